"""Inputs and conditions that have broken other bots."""

import asyncio
from contextlib import nullcontext
from functools import partialmethod

from agentcoder.bot.platforms.discord.client import DiscordChat
from agentcoder.bot.platforms.slack.client import SlackChat
from tests.bot.scenarios.helpers import ANSWER, QUESTION, Model, only_on, requests_to, tasks_of
from tests.scripted import fenced, reading

FENCE = "```"
LOUD = f"{FENCE} @everyone <@123> <!channel>"


class RunOnce:
    """The real sandbox, but tasks with the same code share its runs, and so all end at the same moment."""

    def __init__(self, sandbox):
        self.packages, self.languages, self.ready = sandbox.packages, sandbox.languages, sandbox.ready
        self._sandbox, self._runs = sandbox, {}

    def session(self, language):
        return nullcontext(self)

    async def _shared(self, method, *args, **options):
        async def run():
            async with self._sandbox.session("python") as session:
                return await getattr(session, method)(*args, **options)

        key = repr((method, args, options))
        if key not in self._runs:
            self._runs[key] = asyncio.create_task(run())
        return await self._runs[key]

    test = partialmethod(_shared, "test")
    call = partialmethod(_shared, "call")


async def test_awkward_code_and_output_arrive_unchanged_and_notify_nobody(chat, start):
    body = "def norm(a, b):\n    y = a**2 + b**2\n    return y\n"
    code = f'DOC = """\n{FENCE}sh\nls\n{FENCE}\n"""\n# area\nSQUARES = 2**2 + 3**2\n\n\n{body}'
    loud = fenced(f"def norm(a, b):\n    loud = {LOUD!r}\n    raise ValueError(loud)")
    tests = fenced("assert norm(1, 1) == 2\nassert norm(0, 5) == 25")
    await start(Model(write=[loud, loud, fenced(body)], repair=[fenced(code)], design=[tests]))
    asked = await chat.mention("Write `def norm(a, b)`, the sum of both squares. norm(3, 4) -> 25")

    result = await chat.card("Verified", under=asked, files=True)
    assert result.files["norm.py"] == code.encode()
    assert result.code[0].startswith("DOC = ")
    assert "# area\nSQUARES = 2**2 + 3**2\n" in result.code[0]
    await chat.card("<!channel>", under=asked)
    assert "<!channel>" in (await chat.click(result, "How it was checked")).text


async def test_a_result_outlasts_failures_dropped_sockets_and_a_restart(chat, start):
    model = Model(held=True)
    bot = await start(model)
    chat.fail(429)
    await chat.command(QUESTION)
    progress = await chat.card(button="Stop")
    await chat.drop_sockets()
    await bot.restart()
    chat.fail(500)
    model.going.set()
    answer = await chat.card(ANSWER, under=progress)
    await chat.until(lambda: chat.current(progress) is None)
    assert [post.id for post in chat.posts(answer) if post.thread] == [answer.id]


async def test_thirty_tasks_keep_to_the_rates_and_results_go_first(chat, start, sandbox, monkeypatch):
    def allow_edits(per_minute):
        for adapter in (SlackChat, DiscordChat):
            monkeypatch.setattr(adapter, "edits_per_minute", per_minute)

    allow_edits(1)  # so that edits are surely waiting, however slow the machine
    model = Model(
        held=True,
        write=[fenced("def double(n):\n    return 2 * n")],
        design=[fenced("assert double(3) == 6")],
    )
    bot = await start(model, sandbox=RunOnce(sandbox))
    chat.enforce_rates(speed=30)
    request = "Write `def double(n)`. double(2) -> 4"
    asked = await asyncio.gather(*(chat.mention(request, user=f"user{n}") for n in range(30)))
    progress = [await chat.card(under=message, button="Stop") for message in asked]
    model.going.set()

    for message in asked:
        result = await chat.card("Verified", under=message, files=True)
        assert list(result.files) == ["double.py", "test_double.py"]
    assert sum("Stop" in chat.current(message).buttons for message in progress) > 20

    allow_edits(6000)
    await bot.restart()
    for message in asked:
        await chat.card("Round 1", under=message)
    await chat.until(lambda: not any(chat.current(message).buttons for message in progress))
    assert len(chat.posts()) == 60
    assert sum(len(chat.current(message).earlier) for message in progress) < 40  # for about 150 changes


@only_on("slack")
async def test_slacks_escapes_links_and_curly_quotes_are_undone(chat, start):
    model = Model(
        read=[reading("test")],
        design=[fenced("assert label(1) == 'a &lt; b'\nassert label(2) == 'example.com: it’s “big”'")],
    )
    await start(model)
    typed = """def label(n):
    if n < 2: return ‘a &lt; b’
    host = "example.com"
    return host + ': it’s “big”' """.strip()
    asked = await chat.mention(f"write tests for this {FENCE}{typed}{FENCE}")
    result = await chat.card("Verified", under=asked, files=True)
    assert result.files["label.py"].decode().strip() == typed.replace("‘a &lt; b’", "'a &lt; b'")


@only_on("slack")
async def test_repeated_events_and_changes_to_the_parent_start_nothing(chat, start):
    bot = await start(Model())
    asked = await chat.mention(QUESTION)
    await chat.card(ANSWER, under=asked)
    await chat.announce(asked)
    await bot.restart()
    await chat.announce(asked)
    await chat.edit(asked, QUESTION)
    assert await requests_to(bot) == [QUESTION]
    assert [ANSWER in post.text for post in chat.posts() if "edited" in post.text or ANSWER in post.text] == [
        True
    ]


@only_on("slack")
async def test_a_shared_file_is_part_of_the_task_and_a_sign_in_page_is_reported(chat, start):
    bot = await start(Model())
    await chat.card(under=await chat.say("fix this", channel="dm", files={"a.py": b"x = 1\n"}))
    assert (await tasks_of(bot))[0].request.attachments[0].text == "x = 1\n"
    chat.state.scopes.remove("files:read")
    await chat.card(
        "I could not download a.py", under=await chat.mention("fix this", files={"a.py": b"x = 1\n"})
    )
