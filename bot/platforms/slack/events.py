"""Slack's events, passed on as messages, edits and deletions."""

import asyncio
from collections import deque
from contextlib import suppress

from agentcoder.bot.core.incoming import Listener, Message, Post
from agentcoder.bot.core.place import Place, Visibility
from agentcoder.bot.core.turns import Turns
from agentcoder.bot.platforms.slack.attached import is_quoted
from agentcoder.bot.platforms.slack.text import Json, mentions
from agentcoder.bot.platforms.slack.workspace import Workspace

_TYPED = {None, "file_share", "thread_broadcast", "me_message"}  # other subtypes are Slack's own notices
TWIN_SECONDS = 1  # of the three that Slack waits for an acknowledgement


class Events:
    def __init__(self, workspace: Workspace, listener: Listener) -> None:
        self._workspace = workspace
        self._listener = listener
        self._turns = Turns()
        self._passed_on = deque[tuple[str, str]](maxlen=200)  # a mention comes twice, as two kinds of event
        self._arrived = deque[tuple[str, str]](maxlen=200)
        self._arrival = asyncio.Condition()

    async def on_event(self, event: Json) -> None:
        # An edited mention also comes as a changed message, which shows what it said before.
        is_mention = event["type"] == "app_mention" and "edited" not in event
        if event["type"] == "message":
            async with self._arrival:
                self._arrived.append((event["channel"], event["ts"]))
                self._arrival.notify_all()
        elif not is_mention or await self._twin_arrives(event):
            return
        message = event.get("message") or event.get("previous_message") or event
        # One at a time in a thread, or a reply could overtake a request whose files are downloading.
        async with self._turns.of(event["channel"], message.get("thread_ts") or message["ts"]):
            await self._on_message(event, await self._workspace.in_full(event) if is_mention else message)

    async def _twin_arrives(self, mention: Json) -> bool:
        """`app_mention` may lack the files of its `message`, which may be late or go to another process."""
        with suppress(TimeoutError):
            async with asyncio.timeout(TWIN_SECONDS), self._arrival:
                return await self._arrival.wait_for(
                    lambda: (mention["channel"], mention["ts"]) in self._arrived
                )
        return False

    async def _on_message(self, event: Json, message: Json) -> None:
        place = await self._workspace.place(event["channel"], message, event.get("channel_type"))
        subtype = event.get("subtype")
        # A deleted message that has replies stays, as a tombstone.
        if subtype == "message_deleted" or message.get("subtype") == "tombstone":
            await self._listener.on_delete(place, event.get("deleted_ts") or message["ts"])
        elif message.get("bot_id") or message.get("user") in (None, "USLACKBOT", self._workspace.bot):
            return
        elif subtype == "message_changed":
            await self._on_change(place, message, event.get("previous_message") or message)
        elif subtype in _TYPED:
            await self._on_new(place, message)

    async def _on_new(self, place: Place, message: Json) -> None:
        key = (place.channel, message["ts"])
        if key not in self._passed_on and (said := await self._read(place, message)):
            await self._listener.on_message(said)
            self._passed_on.append(key)

    async def _on_change(self, place: Place, message: Json, before: Json) -> None:
        """Link previews and new replies also change a message, but not its words."""
        if message.get("text") != before.get("text") and (said := await self._read(place, message)):
            await self._listener.on_edit(said)

    async def _read(self, place: Place, message: Json) -> Message | None:
        addressed = place.visibility is Visibility.DIRECT or mentions(message, self._workspace.bot)
        opens_topic = place.thread is None
        if not addressed and not await self._listener.wants(place, opens_topic=opens_topic):
            return None
        author, post = await asyncio.gather(
            self._workspace.person(message["user"]), self._workspace.post(message)
        )
        return Message(
            place=place,
            author=author,
            post=post,
            addressed=addressed,
            replied_to=await self._forwarded(message),
            opens_topic=opens_topic,
        )

    async def _forwarded(self, message: Json) -> Post | None:
        """Forwarding a message, or linking to it, is the nearest that Slack has to a quoted reply."""
        for quoted in message.get("attachments") or ():
            if is_quoted(quoted):
                original = (quoted.get("message_blocks") or [{}])[0].get("message", {})
                about = {"ts": str(quoted.get("ts", "")), "user": quoted.get("author_id")}
                return await self._workspace.post(quoted | original | about)
        return None
