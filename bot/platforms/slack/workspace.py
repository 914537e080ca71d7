"""Who and what is in the workspace: Slack's ids as people, places and posts."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from slack_sdk.web.async_client import AsyncWebClient

from agentcoder.bot.core.card import Card, Mention
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.incoming import Post
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.platforms.slack.api import Refused, call, paged
from agentcoder.bot.platforms.slack.attached import whole_text
from agentcoder.bot.platforms.slack.files import download
from agentcoder.bot.platforms.slack.text import Json, typed_text

REMEMBER_SECONDS = 60
_VISIBILITY = {"channel": Visibility.PUBLIC, "im": Visibility.DIRECT}  # a group's messages are private

T = TypeVar("T")


class Workspace:
    def __init__(self, web: AsyncWebClient) -> None:
        self._web = web
        self._known: dict[str, tuple[float, asyncio.Future[Any]]] = {}
        self.id = self.bot = self.bot_id = self._enterprise = ""

    async def sign_in(self) -> None:
        if not self.id:
            me = await call(self._web.auth_test())
            self.id, self.bot, self.bot_id = me["team_id"], me["user_id"], me["bot_id"]
            self._enterprise = me.get("enterprise_id") or ""

    async def place(self, channel: str, message: Json, kind: str | None = None) -> Place:
        """Where `message` stands. `kind` is the event's channel type, which saves a call."""
        if kind is None:
            about = await self._channel(channel)
            kind = "im" if about.get("is_im") else "group" if about.get("is_private") else "channel"
        thread = message.get("thread_ts")
        return Place(
            platform="slack",
            workspace=self.id,
            channel=channel,
            thread=None if thread == message.get("ts") else thread,
            visibility=_VISIBILITY.get(kind, Visibility.PRIVATE),
        )

    async def direct(self, user: str) -> Place:
        opened = await call(self._web.conversations_open(users=user))
        return await self.place(opened["channel"]["id"], {}, "im")

    async def has_bot(self, channel: str) -> bool:
        try:
            about = await self._channel(channel)
        except Refused as refusal:
            if refusal.code == "channel_not_found":
                return False
            raise
        if about.get("is_im") or about.get("is_member"):
            return True
        self._known.pop(channel, None)  # an invitation is likely to follow
        return False

    async def may_post(self, person: Person, channel: str) -> bool:
        self._known.pop(channel, None)
        if not await self.has_bot(channel):
            return False
        about = await self._channel(channel)
        if about.get("is_archived") or about.get("is_read_only"):
            return False
        allowed = about.get("properties", {}).get("posting_restricted_to")
        if allowed and not person.moderator and person.id not in allowed.get("user", ()):
            return False
        members = paged(self._web.conversations_members, "members", channel=channel)
        return person.id in [member async for member in members]

    async def person(self, user: str, *, fresh: bool = False) -> Person:
        if fresh:
            self._known.pop(user, None)
        about, groups = await asyncio.gather(self._user(user), self._remember("groups", self._groups))
        # On Enterprise Grid, `team_id` is any one of a person's workspaces, or is missing.
        grid = about.get("enterprise_user") or {}
        colleague = bool(self._enterprise) and grid.get("enterprise_id") == self._enterprise
        member = about.get("team_id") == self.id or (colleague and self.id in (grid.get("teams") or ()))
        return Person(
            id=user,
            name=_name(about),
            roles=frozenset(group["id"] for group in groups if user in group.get("users", ())),
            moderator=member and bool(about.get("is_admin") or about.get("is_owner")),
            outsider=not (member or colleague) or bool(about.get("is_stranger") or about.get("deleted")),
        )

    async def names(self, card: Card) -> dict[str, str]:
        """The names of the people whom a card mentions. A card goes out without one that is not to be had."""
        people = {block.id for block in card.blocks if isinstance(block, Mention) and block.kind == "person"}
        names = {}
        for user in people:
            try:
                names[user] = _name(await self._user(user))
            except ChatError:
                names[user] = "a teammate"
        return names

    async def in_full(self, event: Json) -> Json:
        """The message that an event tells of, or the event itself where that cannot be had."""
        replies = self._web.conversations_replies(channel=event["channel"], ts=event["ts"], limit=1)
        try:
            found = (await call(replies))["messages"]
        except ChatError:
            return event
        return next((message | event for message in found if message["ts"] == event["ts"]), event)

    async def post(self, message: Json) -> Post:
        ours = message.get("bot_id") == self.bot_id or message.get("user") == self.bot
        files = () if ours else message.get("files") or ()
        return Post(
            id=message["ts"],
            author_id=message.get("user") or message.get("bot_id") or "",
            text=(typed_text if ours else whole_text)(message, self.bot),
            uploads=tuple(await asyncio.gather(*(download(self._web, file) for file in files))),
            from_bot=ours or bool(message.get("bot_id")),
        )

    async def _channel(self, channel: str) -> Json:
        reply = await self._remember(channel, lambda: call(self._web.conversations_info(channel=channel)))
        return dict(reply["channel"])

    async def _user(self, user: str) -> Json:
        reply = await self._remember(user, lambda: call(self._web.users_info(user=user)))
        return dict(reply["user"])

    async def _groups(self) -> list[Json]:
        try:
            return list((await call(self._web.usergroups_list(include_users=True)))["usergroups"])
        except Refused:  # free plans have no user groups
            return []

    async def _remember(self, key: str, fetch: Callable[[], Awaitable[T]]) -> T:
        """Callers share one lookup, so that a burst of messages stays within Slack's rates."""
        now = time.monotonic()
        while self._known and self._known[oldest := next(iter(self._known))][0] < now:
            del self._known[oldest]
        if key not in self._known:
            self._known[key] = (now + REMEMBER_SECONDS, asyncio.ensure_future(fetch()))
        lookup: asyncio.Future[T] = self._known[key][1]
        try:
            return await asyncio.shield(lookup)
        except ChatError:
            self._known.pop(key, None)
            raise


def _name(user: Json) -> str:
    return str(user.get("profile", {}).get("display_name") or user.get("real_name") or user.get("name") or "")
