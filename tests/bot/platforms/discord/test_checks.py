import socket
from urllib.parse import parse_qs, urlsplit

from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.platforms.discord.checks import check
from agentcoder.bot.platforms.discord.install import invite_link
from tests.servers.discord.world import ORDINARY


async def problems(server, **variables):
    findings = await check(parse_settings(server.env | variables))
    return [
        f"{finding.status}: {finding.detail} {finding.fix}" for finding in findings if finding.status != "ok"
    ]


async def test_a_sound_installation_has_no_problem_and_joins_no_gateway(server):
    await server.permit("forum", allow=["Manage Threads"])
    assert await problems(server) == []
    assert server.gateway.sessions == []


async def test_each_problem_comes_with_its_fix(server):
    server.message_content = False
    server.portal = {"bot_public": True, "interactions_endpoint_url": "https://example.com/interactions"}
    for channel in ("general", "help"):
        await server.permit(channel, deny=["Attach Files", "Add Reactions"])
    await server.permit("secret", deny=["View Channel"])
    intent, public, endpoint, channels, forum = await problems(server)
    assert intent.startswith("warning") and "switch on Bot > Message Content Intent" in intent
    assert "AGENTCODER_ALLOW_WORKSPACES" in public and "Install Link" in public
    assert public not in await problems(server, AGENTCODER_ALLOW_WORKSPACES=server.workspace)
    assert endpoint.startswith("failed") and "Interactions Endpoint URL" in endpoint
    assert "lacks Attach Files, Add Reactions in #general, #help." in channels
    assert "lacks Manage Threads in #forum." in forum


async def test_large_servers_need_a_review_of_the_intent_until_it_is_granted(server):
    await server.permit("forum", allow=["Manage Threads"])
    server.world.guilds[server.workspace]["approximate_member_count"] = 12_000
    for server.message_content in (True, False):
        [problem] = await problems(server)
        assert "about 12,000 members" in problem and "Apply for it" in problem
        assert ("go unread" in problem) != server.message_content
    server.portal |= {"flags": 1 << 18}
    assert await problems(server) == []


async def test_a_bot_in_no_server_is_given_its_link(server):
    server.world.guilds.clear()
    [problem] = await problems(server)
    assert await invite_link(parse_settings(server.env)) in problem


async def test_a_wrong_token_fails_without_being_shown(server):
    [problem] = await problems(server, DISCORD_TOKEN="not-the-token")
    assert problem.startswith("failed") and "Reset Token" in problem and "not-the-token" not in problem


async def test_an_endpoint_that_does_not_answer_fails(server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        [problem] = await problems(server, DISCORD_API_URL=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert problem.startswith("failed: Discord cannot be reached")


async def test_the_link_asks_for_what_the_other_tests_run_with_and_no_more(server):
    query = parse_qs(urlsplit(await invite_link(parse_settings(server.env))).query)
    assert query == {
        "client_id": [server.id_of("agentcoder")],
        "scope": ["bot applications.commands"],
        "permissions": [str(ORDINARY)],
    }
