"""Work inside a project: the repository that a channel is bound to, or a zip."""

import logging

import pytest

from tests.agents.projects.shop import CART, MENDED, REQUEST, SHOP, applied, fixer, total
from tests.bot.projects.zips import zipped
from tests.bot.scenarios.helpers import ANSWER, QUESTION, Model, tasks_of
from tests.scripted import reading, text_of
from tests.servers.git import TOKEN, GitServer, Repository

CAUSE = "An unknown code is not among the discounts."
PRIVATE = "less the code's discount"  # only the project's own files say this


@pytest.fixture
def shop(tmp_path):
    secrets = {".env": "KEY=kept-back\n", "src/shop/cart.py": f"{CART}\n\n# {TOKEN}\n"}
    return Repository(tmp_path / "remotes" / "shop", SHOP | secrets)


@pytest.fixture
async def remote(shop):
    async with GitServer(shop.folder.parent) as server:
        yield server


@pytest.fixture
def bound(chat, start, remote):
    async def started(model, token=TOKEN):
        listed = f"shop={remote.url('shop', token)}"
        bot = await start(model, repositories=listed, allow_workspaces=chat.workspace)
        assert "repository: shop" in (await chat.command("config repository shop", user="mod")).text
        return bot

    return started


def mender(**script):
    return fixer(write=[f"{total(MENDED)}\nCAUSE: {CAUSE}"], **script)


def heard(model):
    return "\n".join(map(text_of, model.prompts))


def shown(chat):
    return "\n".join(f"{post.text} {post.earlier} {post.files}" for post in chat.posts())


async def test_a_bound_channel_gets_the_cause_the_patch_and_its_commit(chat, bound, shop, home, caplog):
    caplog.set_level(logging.DEBUG, "agentcoder")
    bot = await bound(model := mender())
    asked = await chat.mention(REQUEST)
    card = await chat.card("Verified", under=asked, files=True)
    assert card.text.split("\n")[1] == CAUSE and shop.first[:12] in card.text
    [patch] = card.files.values()
    shop.git("apply", given=patch)
    assert MENDED in (shop.folder / "src/shop/cart.py").read_text()

    details = await chat.click(card, "How it was checked")
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert PRIVATE in heard(model)
    for said in (heard(model), shown(chat), details.text, caplog.text, stored.decode(errors="replace")):
        assert "4tests" not in said and "kept-back" not in said

    await chat.submit(await chat.click(card, "Save"), name="cart_total")
    assert "cart_total" in (await chat.command("search cart_total", user="bob")).buttons
    for channel in ("help", "dm"):
        assert "cart_total" not in (await chat.command("search cart_total", channel=channel)).buttons
    refusal = await chat.submit(await chat.click(card, "Share"), channel=chat.id_of("help"))
    assert "Not shared" in refusal.text

    await chat.command("config repository none", user="mod")
    assert "Not bound" in (await chat.click(card, "How it was checked")).text
    await chat.reply(asked, "show me all of cart.py", mention=True)
    await chat.card("Not bound", under=asked)
    assert len(await tasks_of(bot)) == 1


async def test_only_a_bound_channel_reaches_the_repository_and_only_for_a_request_about_it(
    chat, bound, remote
):
    bot = await bound(model := Model(find=['{"unrelated": true}']))
    for channel in ("help", "dm"):
        await chat.card(ANSWER, under=await chat.mention(f"In shop: {REQUEST}", channel=channel))
    assert remote.passwords == [] and model.asked("find") == []

    card = await chat.card(ANSWER, under=await chat.mention(QUESTION))
    assert "src/shop/cart.py" in model.asked("find")[0] and "cart.py" not in model.asked("read")[-1]
    assert "shop" not in card.text and PRIVATE not in heard(bot.model)


async def test_a_token_that_is_refused_is_named_as_the_cause_and_never_shown(chat, bound, remote, caplog):
    caplog.set_level(logging.DEBUG, "agentcoder")
    await bound(Model(find=['{"unrelated": true}']), "stale-token")
    asked = await chat.mention(QUESTION)
    card = await chat.card("its host wants a valid token", under=asked)
    assert "stale-token" not in shown(chat) + caplog.text and remote.host not in shown(chat)
    remote.token = "stale-token"
    await chat.click(card, "Try again")
    await chat.card(ANSWER, under=asked)


async def test_a_zip_gets_a_patch_and_stays_the_project_of_its_thread(chat, start, tmp_path):
    bot = await start(model := mender())
    sent = {f"shop-main/{path}": text for path, text in (SHOP | {".env": "KEY=kept-back"}).items()}
    asked = await chat.mention(REQUEST, files={"shop.zip": zipped(sent)})
    card = await chat.card("Verified", under=asked, files=True)
    [patch] = card.files.values()
    assert MENDED in applied(patch.decode(), SHOP, tmp_path / "unpacked")["src/shop/cart.py"]
    assert "shop.zip" in card.text and "kept-back" not in heard(model)

    bot.model = model = fixer(read=[reading("answer", answer=ANSWER)])
    await chat.reply(asked, "where do the codes come from?")
    await chat.card(ANSWER, under=asked)
    assert "src/shop/rates.py" in model.asked("find")[0]


async def test_a_zip_that_leaves_its_folder_or_swells_gives_nothing(chat, start):
    bot = await start(Model())
    for said, files in {
        "leaves its folder": SHOP | {"../up.py": "x = 1"},
        "over the limit of 50 MB": {"zeros.txt": bytes(50_000_001)},
    }.items():
        refusal = await chat.card(said, under=await chat.mention(QUESTION, files={"shop.zip": zipped(files)}))
    assert await tasks_of(bot) == []
    await chat.click(refusal, "Go on without it")
    await chat.card(ANSWER)
    assert [task.request.origin for task in await tasks_of(bot)] == [None]
