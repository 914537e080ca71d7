"""What only the person who acted sees. Slack allows 3 seconds to acknowledge, and to open a window."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from slack_bolt.async_app import AsyncAck
from slack_sdk.web.async_client import AsyncWebClient

from agentcoder.agents.retrying import retried
from agentcoder.bot.core.card import Card, Form, Text
from agentcoder.bot.core.chat import Chat
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.incoming import Response
from agentcoder.bot.core.place import Place
from agentcoder.bot.platforms.slack import blocks, views
from agentcoder.bot.platforms.slack.api import call, log_failure
from agentcoder.bot.platforms.slack.text import Json
from agentcoder.bot.platforms.slack.workspace import Workspace

PATIENCE_SECONDS = 1.5
FILL_TRIES = 3  # a window that an acknowledgement opens is not there at once
MAX_DEPTH = 3  # of a stack of windows

_WORKING = Card(headline="Working…")
_DONE = Card(headline="Done")  # an app cannot close a window
_FAILED = Card(headline="Something went wrong on my side. Please try again.", tone="bad")
_FILES_SENT = Text(text="The files are in your direct messages with me.", quiet=True)

Outcome = tuple[Place, Response]


class Responses:
    def __init__(self, web: AsyncWebClient, workspace: Workspace, chat: Chat) -> None:
        self._web = web
        self._workspace = workspace
        self._chat = chat
        self._running: set[asyncio.Task[Any]] = set()

    async def give(self, body: Json, ack: AsyncAck, work: Coroutine[Any, Any, Outcome]) -> None:
        """Slow work gets a window that says to wait, and goes on after the acknowledgement."""
        task = asyncio.create_task(work)
        self._keep(task)
        await asyncio.wait([task], timeout=PATIENCE_SECONDS)
        await ack()  # Bolt sends the last one, when this returns
        if task.done():
            await self._show(body, ack, *task.result())
            return
        try:
            await self._open(body, ack, views.notice(_WORKING, {}) | {"external_id": body["trigger_id"]})
        finally:
            self.later(self._show_late(body, task))

    def later(self, step: Coroutine[Any, Any, None]) -> None:
        """For what the acknowledgement must not wait for."""
        task = asyncio.create_task(step)
        task.add_done_callback(_report)
        self._keep(task)

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    def _keep(self, task: asyncio.Task[Any]) -> None:
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def _show(self, body: Json, ack: AsyncAck, place: Place, response: Response) -> None:
        """A short card appears in the conversation, and anything else in a window."""
        if response is None:
            return
        if _is_submission(body) and not _is_refusal(response):
            await ack(response_action="update", view=await self._modal(response, place, _depth(body)))
        elif "view" in body or not await self._whisper(body, place, response):
            await self._open(body, ack, await self._modal(response, place, _depth(body) + 1))
        self.later(self._send_files(body, response))

    async def _show_late(self, body: Json, work: asyncio.Task[Outcome]) -> None:
        try:
            place, response = await work
        except Exception as error:
            log_failure(error)
            await self._fill(body, views.notice(_FAILED, {}))
            return
        view = await self._modal(response, place, _depth(body) + 1) if response else views.notice(_DONE, {})
        if _is_submission(body) and not _is_refusal(response):
            view["clear_on_close"] = True  # or the form beneath would invite a second submission
        filled = await self._fill(body, view)
        if response is not None:
            if not filled:
                await self._whisper(body, place, response)
            await self._send_files(body, response)

    async def _open(self, body: Json, ack: AsyncAck, view: Json) -> None:
        """On top of the window that the person is in, so that what was typed is still there beneath it."""
        depth = _depth(body)
        if _is_submission(body):
            await ack(response_action="push" if depth < MAX_DEPTH else "update", view=view)
        elif depth < MAX_DEPTH:
            show = self._web.views_push if depth else self._web.views_open
            await call(show(trigger_id=body["trigger_id"], view=view))
        else:
            await call(self._web.views_update(view_id=body["view"]["id"], view=view))

    async def _fill(self, body: Json, view: Json) -> bool:
        """False if the person has closed the window."""
        try:
            await retried(
                lambda: call(self._web.views_update(external_id=body["trigger_id"], view=view)),
                lambda error: isinstance(error, ChatError),
                first=0.75,
                tries=FILL_TRIES,
            )
        except ChatError:
            return False
        return True

    async def _whisper(self, body: Json, place: Place, response: Card | Form) -> bool:
        if isinstance(response, Form) or not blocks.fits(response, blocks.MESSAGE):
            return False
        content = blocks.message(_with_note(response), await self._workspace.names(response))
        try:
            await call(
                self._web.chat_postEphemeral(
                    channel=place.channel, thread_ts=place.thread, user=user_of(body), **content
                )
            )
        except ChatError:
            return False
        return True

    async def _modal(self, response: Card | Form, place: Place, depth: int) -> Json:
        depth = min(depth, MAX_DEPTH)
        if isinstance(response, Form):
            return views.modal(response, place, {}, depth)
        return views.modal(_with_note(response), place, await self._workspace.names(response), depth)

    async def _send_files(self, body: Json, response: Card | Form) -> None:
        """Neither a window nor a message for one person can hold files."""
        if isinstance(response, Card) and (response.files or response.pictures):
            card = Card(
                headline=response.headline,
                tone=response.tone,
                files=response.files,
                pictures=response.pictures,
            )
            await self._chat.post(await self._workspace.direct(user_of(body)), card, key=body["trigger_id"])


def user_of(body: Json) -> str:
    return str(body.get("user_id") or body["user"]["id"])


def _report(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log_failure(error)


def _depth(body: Json) -> int:
    """How many windows the person has open."""
    return views.origin(body["view"]).depth if body.get("view", {}).get("type") == "modal" else 0


def _is_submission(body: Json) -> bool:
    return body.get("type") == "view_submission"


def _is_refusal(response: Response) -> bool:
    return isinstance(response, Card) and response.tone in ("bad", "unsure")


def _with_note(card: Card) -> Card:
    return (
        card.model_copy(update={"blocks": (*card.blocks, _FILES_SENT)})
        if card.files or card.pictures
        else card
    )
