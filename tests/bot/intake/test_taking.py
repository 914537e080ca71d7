"""Links on servers of our own, and screenshots through the real client."""

import asyncio
from datetime import timedelta

import pytest
from aiohttp import web

from agentcoder.agents.models.endpoint import Endpoint
from agentcoder.agents.models.protocol import ModelError
from agentcoder.agents.request import Attachment, Options, Request
from agentcoder.agents.result import Result
from agentcoder.bot.conversation.drafts import compose
from agentcoder.bot.core.incoming import Post, Upload
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.intake import Intake, fetching, sites
from agentcoder.bot.jobs.worker import open_worker
from agentcoder.bot.store import intake, lifecycle
from agentcoder.sandbox.protocol import Picture
from tests.bot.store.samples import Tables
from tests.scripted import ScriptedModel, fenced
from tests.servers.model import ModelServer, error
from tests.servers.site import redirect

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
SHOT = Picture(name="image.png", media_type="image/png", data=PNG)
TOKEN = "ghp_" + "a1" * 18


class Replies(dict):
    async def get(self, key, digest):
        return super().get((key, digest))

    async def put(self, key, digest, reply):
        self[key, digest] = reply


async def take(text="", *hosts, model=None, replies=None, **fields):
    replies = Replies() if replies is None else replies
    return await Intake(frozenset(hosts)).take([Request(text=text, **fields)], Options(), model, replies)


def seeing(server, name):
    return Endpoint(server.config.model_copy(update={"vision_model": name}))


async def test_a_file_comes_once_as_it_was_saved_masked_and_beside_its_namesake(site):
    site.pages = {"/o/r/raw/v1/a.py": redirect("/b"), "/b": f"é = '{TOKEN}'\r\n".encode("utf-16")}
    link = f"{site.url}/o/r/blob/v1/a.py"
    own = (Attachment(name="a.py", text="x = 1"),)
    taken = await take(f"{link}#L1 and {link.replace('https', 'http')}#L5-L3", site.host, attachments=own)
    [file] = taken.files
    assert file.name != "a.py" and file.text.encode(file.encoding) == "é = 'MASKED_SECRET'\r\n".encode(
        "utf-16"
    )
    assert [remark.rpartition(" at ")[2] for remark in taken.remarks] == ["line 1.", "lines 3 to 5."]
    assert [{"Cookie", "Authorization"} & set(request.headers) for request in site.requests] == [set(), set()]


async def test_a_paste_gives_all_its_files_or_on_an_old_server_its_first(site, monkeypatch):
    monkeypatch.setitem(sites._SITES, "127.0.0.1", sites._SITES["bpa.st"])
    listing = '{"files": [{"name": "a.py", "content": "a = 1"}, {"name": null, "content": "KeyError"}]}'
    site.pages = {"/api/v1/paste/NEW": listing, "/raw/OLD": "b = 2"}
    taken = await take(f"{site.url}/NEW {site.url}/OLD", site.host)
    assert taken.files == [Attachment(name="a.py", text="a = 1")]
    assert taken.pasted == ["This is paste 1:\n```\nKeyError\n```", "This is paste 2:\n```\nb = 2\n```"]


async def test_nothing_off_the_list_is_connected_to(site, elsewhere):
    site.pages = {"/away": redirect(f"{elsewhere.url}/a.py"), "/plain": redirect(f"http://{site.host}/a.py")}
    links = f"{elsewhere.url}/a.py {site.url}/away {site.url}/plain https://me:hunter2@{site.host}/a.py"
    direct, away, plain, signed_in = (await take(links, site.host)).unread
    assert f"{elsewhere.host} is not among" in direct and f"{elsewhere.host} is not among" in away
    assert "HTTPS" in plain and "password" in signed_in and "hunter2" not in signed_in
    assert site.connections == 2

    assert "no links" in (await take(f"{site.url}/away", site.host, "none")).unread[0]
    assert site.connections == 2


@pytest.mark.parametrize("length", [50_000_000, None], ids=["50 MB", "endless"])
async def test_a_huge_download_is_broken_off(site, length):
    sent = 0

    async def flood(request):
        nonlocal sent
        response = web.StreamResponse(headers={"Content-Length": str(length)} if length else {})
        await response.prepare(request)
        while True:
            await response.write(b"x" * 50_000)
            sent += 50_000
            await asyncio.sleep(0)

    site.pages["/a.py"] = flood
    assert "limit of 100 kB" in (await take(f"{site.url}/a.py", site.host)).unread[0]
    assert sent < 10_000_000


async def _page(request):
    return web.Response(text="<html>", content_type="text/html")


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (None, "private, or is gone"),
        (_page, "a web page"),
        (PNG, "no text"),
        (" \n", "no text"),
        ("x" * 100_001, "100 kB"),
        (redirect("/a"), "too often"),
        (redirect("https://["), "could not be reached"),
    ],
    ids=lambda value: str(value)[:12],
)
async def test_a_link_that_cannot_be_read_is_told_with_its_cause(site, page, said):
    site.pages["/a"] = page
    taken = await take(f"fix {site.url}/a", site.host)
    assert said in taken.unread[0] and taken.unread[0] in taken.added_to(Request(text="fix")).text


async def test_a_silent_or_untrusted_site_and_a_sixth_link_are_given_up(site, monkeypatch):
    site.pages = {f"/{n}.py": "x = 1" for n in range(6)}
    taken = await take(" ".join(site.url + path for path in site.pages), site.host)
    assert len(taken.files) == 5 and "only 5 links" in taken.unread[0]

    with monkeypatch.context() as patch:
        patch.delenv("SSL_CERT_FILE")
        assert "certificate" in (await take(f"{site.url}/0.py", site.host)).unread[0]
    monkeypatch.setattr(fetching, "SECONDS", 0.2)
    site.pages["/0.py"] = lambda request: asyncio.Future()
    assert "took over" in (await take(f"{site.url}/0.py", site.host)).unread[0]


async def test_screenshots_go_to_the_vision_model_once_and_their_text_is_stored_masked():
    model, replies = ScriptedModel(transcribe=["Sure!", "Here:\n" + fenced(f"key = '{TOKEN}'")]), Replies()
    shots = (SHOT, SHOT.model_copy(update={"data": PNG + b"2"}))
    async with ModelServer(model, models=("usual", "seeing")) as server, seeing(server, "seeing") as endpoint:
        for _ in range(2):
            taken = await take("why?", model=endpoint, replies=replies, screenshots=shots)
    assert list(taken.transcribed.values()) == ["key = 'MASKED_SECRET'"] * 2
    assert [request["model"] for request in server.requests] == ["seeing"] * 3 and taken.usage.calls == 3
    assert {prompt.picture.data for prompt in model.prompts} == {shot.data for shot in shots}
    assert TOKEN not in str(replies)
    assert "revoke it" in taken.told_in(Result(verdict="answer")).unread[0]


async def test_a_worker_drops_the_image_of_a_stopped_task_after_a_day(store, monkeypatch):
    task = await Tables(store).submit(Request(text="why?", screenshots=(SHOT,)))
    await store.write(lifecycle.end, task.id, Result(verdict="stopped"))
    await store.write(intake.expire)
    assert (await store.read(intake.unread, task.id))[0].screenshots == (SHOT,)

    monkeypatch.setattr(intake, "KEPT", timedelta(0))
    async with open_worker(Settings(retention_days=0, drain_seconds=0), store, None), asyncio.timeout(60):
        async for _ in store.changes(0.05):
            if not (request := (await store.read(intake.unread, task.id))[0]).screenshots:
                break
    assert "image.png" in request.context[0]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "this model does not support image input"),  # Ollama
        (400, "messages[1]: unknown variant `image_url`, expected `text`"),  # DeepSeek
        (400, "invalid message format"),
        (404, "No endpoints found that support image input"),  # OpenRouter
        (500, "image input is not supported - hint: you may need to provide the mmproj"),  # llama.cpp
    ],
)
async def test_an_endpoint_that_refuses_images_is_asked_once(status, words):
    async with ModelServer(ScriptedModel()) as server, Endpoint(server.config) as endpoint:
        server.fail(lambda: error(status, words))
        assert (await take(model=endpoint, screenshots=(SHOT,))).unseen == ["image.png"]
        assert len(server.requests) == 1


async def test_a_vision_model_that_does_not_exist_is_an_error_that_names_its_setting():
    async with ModelServer(ScriptedModel()) as server, seeing(server, "typo") as endpoint:
        with pytest.RaisesGroup(pytest.RaisesExc(ModelError, match="AGENTCODER_VISION_MODEL")):
            await take(model=endpoint, screenshots=(SHOT,))


def test_an_image_is_known_by_its_first_bytes_and_four_are_taken():
    starts = [PNG, b"\xff\xd8\xff\xe0", b"RIFF\n\0\0\0WEBPVP8 ", b"GIF89a\x10\x01\x10\x01", PNG]
    uploads = [Upload(name=f"{n}.txt", data=data) for n, data in enumerate(starts)]
    request, problem = compose("", [*uploads, Upload(name="a.gif", data=b"GIF89a is a format")])
    assert [shot.media_type[6:] for shot in request.screenshots] == ["png", "jpeg", "webp", "gif"]
    assert [file.name for file in request.attachments] == ["a.gif"] and "4.txt is over the limit" in problem

    earlier = Post(id="1", author_id="ada", text="", uploads=uploads[:1])
    assert compose("what is wrong here?", (), [earlier])[0].screenshots[0].name == "0.txt"
