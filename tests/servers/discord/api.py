"""The REST API. Paths are spelled as in Discord's OpenAPI file."""

import json
from collections import defaultdict

from aiohttp import web

from tests.servers.discord import limits
from tests.servers.discord.world import DM, FORUM, HAS_THREAD, LAYOUT, TEXT, Refusal, timestamp, walk

CHANNEL = "/channels/{channel_id}"
MESSAGE = CHANNEL + "/messages/{message_id}"
REACTION = MESSAGE + "/reactions/{emoji_name}"
ORIGINAL = "/webhooks/{webhook_id}/{webhook_token}/messages/@original"
BROKEN_LIMITS = (10062, 40005, 40060, 50006, 50035)


def reply(data, status=200, headers=None):
    """discord.py reads JSON only under this exact content type, and takes a 429 without Via for a ban."""
    headers = {"Content-Type": "application/json", "Via": "1.1 google", **(headers or {})}
    if data is None:
        return web.Response(status=204, headers=headers | {"Content-Type": "text/html"})
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


class Api:
    def __init__(self, server):
        self.server, self.world, self.gateway = server, server.world, server.gateway
        self.rates = limits.Rates()
        self.failures = []  # statuses for the next posts and edits
        self.calls = []  # (method, path, status)
        self.commands = []
        self.nonces = {}
        self.earlier = defaultdict(list)  # a message's versions before each edit
        self.closed_to_direct_messages = set()

    def routes(self):
        table = {
            ("GET", "/users/@me"): self.me,
            ("GET", "/oauth2/applications/@me"): self.application,
            ("PUT", "/applications/{application_id}/commands"): self.set_commands,
            ("GET", "/users/@me/guilds"): self.guilds,
            ("POST", "/users/@me/channels"): self.open_direct,
            ("GET", "/guilds/{guild_id}"): self.guild,
            ("GET", "/guilds/{guild_id}/channels"): self.channels,
            ("GET", "/guilds/{guild_id}/members/{user_id}"): self.member,
            ("GET", CHANNEL): self.get_channel,
            ("PATCH", CHANNEL): self.edit_thread,
            ("GET", CHANNEL + "/messages"): self.history,
            ("POST", CHANNEL + "/messages"): self.post,
            ("GET", MESSAGE): self.get_message,
            ("PATCH", MESSAGE): self.edit,
            ("DELETE", MESSAGE): self.delete,
            ("POST", MESSAGE + "/threads"): self.start_thread,
            ("PUT", REACTION + "/@me"): self.react,
            ("DELETE", REACTION + "/@me"): self.unreact,
            (
                "POST",
                "/interactions/{interaction_id}/{interaction_token}/callback",
            ): self.server.interactions.respond,
            ("PATCH", ORIGINAL): self.server.interactions.edit_original,
            ("DELETE", ORIGINAL): self.server.interactions.delete_original,
        }
        routes = [
            web.route(m, f"/api/v10{path}", self._wrap(path, call)) for (m, path), call in table.items()
        ]
        return [*routes, web.get("/attachments/{file_id}", self.download)]

    def _wrap(self, path, call):
        async def handle(request):
            headers, wait = self.rates.take(request.method, path, request.match_info.get("channel_id"))
            failure = self.failures.pop(0) if self.failures and call in (self.post, self.edit) else None
            try:
                if (
                    "_token}" not in path
                    and request.headers.get("Authorization") != f"Bot {self.server.token}"
                ):
                    raise Refusal(401, 0, "401: Unauthorized")
                if wait or failure == 429:
                    wait = wait or 0.05
                    response = reply(
                        {"retry_after": wait, "global": False}, 429, headers | {"Retry-After": "1"}
                    )
                elif failure:
                    raise Refusal(failure, 0, "Server Error")
                else:
                    response = reply(await call(**await self._arguments(request, path)), headers=headers)
            except Refusal as refusal:
                if refusal.code in BROKEN_LIMITS:
                    self.server.refused.append(f"{request.method} {path}: {refusal}")
                response = reply({"code": refusal.code, "message": refusal.message}, refusal.status, headers)
            self.calls.append((request.method, path, response.status))
            self.server.changed()
            return response

        return handle

    async def _arguments(self, request, path):
        arguments = {**request.match_info, **request.query}
        if request.content_type == "multipart/form-data":
            parts = await request.post()
            arguments["files"] = {p.filename: p.file.read() for k, p in parts.items() if k != "payload_json"}
            arguments["body"] = json.loads(parts["payload_json"])
        elif request.content_type == "application/json":
            arguments["body"] = await request.json()
        if "body" in arguments and self.server.spec:
            limits.check_against_spec(request.method, path, arguments["body"])
        return arguments

    async def download(self, request):
        data = self.world.files.get(request.match_info["file_id"])
        return web.Response(status=404) if data is None else web.Response(body=data)

    async def me(self):
        return self.world.bot

    async def application(self):
        return {
            "id": self.world.bot["id"],
            "name": "agentcoder",
            "description": "",
            "icon": None,
            "bot_require_code_grant": False,
            "owner": self.world.users[self.world.ids["mod"]],
            "verify_key": "0",
            "flags": self.server.message_content << 19,
            **self.server.portal,
        }

    async def set_commands(self, application_id, body):
        limits.check_commands(body)
        self.commands = [{"id": self.world.new_id(), "application_id": application_id} | c for c in body]
        return [{"description": ""} | command for command in self.commands]

    async def guilds(self, limit, after="0", with_counts="0", **_):
        found = [guild for guild in self.world.guilds.values() if int(guild["id"]) > int(after)]
        hidden = {} if int(with_counts) else {"approximate_member_count": None}
        return [guild | hidden for guild in found[: int(limit)]]

    async def guild(self, guild_id, **_):
        return self.world.guilds[guild_id]

    async def channels(self, guild_id):
        return [c for c in self.gateway.guild(guild_id)["channels"] if self.world.bot_may(c, "View Channel")]

    async def member(self, guild_id, user_id):
        return self.world.member(guild_id, user_id)

    async def open_direct(self, body):
        return self.world.direct(str(body["recipient_id"]))

    async def get_channel(self, channel_id):
        return self._channel(channel_id)

    async def edit_thread(self, channel_id, body):
        thread = self._channel(channel_id, "Send Messages")
        if thread["thread_metadata"]["locked"] or body.keys() != {"archived"}:
            self._channel(channel_id, "Manage Threads")
        if body.get("archived") is not False:
            self._require_active(thread)
        limits.require(len(body.get("applied_tags", ())) <= 5, "over 5 tags")
        thread["applied_tags"] = body.get("applied_tags", thread["applied_tags"])
        await self.reopen(thread)
        return thread

    async def history(self, channel_id, limit, before=2**64):
        if not self.world.bot_may(self._channel(channel_id), "Read Message History"):
            return []
        found = [m for m in reversed(self.world.in_channel(channel_id)) if int(m["id"]) < int(before)]
        return [self.world.for_bot(message, self.server.message_content) for message in found[: int(limit)]]

    async def get_message(self, channel_id, message_id):
        message = self._message(self._channel(channel_id, "Read Message History"), message_id)
        return self.world.for_bot(message, self.server.message_content)

    async def post(self, channel_id, body, files=None):
        channel = self._channel(channel_id)
        self._channel(channel_id, "Send Messages in Threads" if "parent_id" in channel else "Send Messages")
        self._channel(channel_id, *["Attach Files"] * bool(files))
        self._require_unlocked(channel)
        if channel["type"] == FORUM:
            raise Refusal(400, 50008, "Cannot send messages in a non-text channel")
        if channel["type"] == DM and channel["recipients"][0]["id"] in self.closed_to_direct_messages:
            raise Refusal(403, 50007, "Cannot send messages to this user")
        in_forum = self.world.channels.get(channel.get("parent_id"), {}).get("type") == FORUM
        if in_forum and "last_message_id" not in channel:
            raise Refusal(403, 40058, "Cannot message this thread until after the post author has sent one")
        if body.get("enforce_nonce") and body["nonce"] in self.nonces:
            return self.nonces[body["nonce"]]
        message = self.nonces[body.get("nonce")] = self.create(channel, body, files or {})
        if channel.get("thread_metadata", {}).get("archived"):
            await self.reopen(channel)
        await self.gateway.send_message("MESSAGE_CREATE", message)
        return message

    async def edit(self, channel_id, message_id, body, files=None):
        channel = self._channel(channel_id, *["Attach Files"] * bool(files))
        message = self._message(channel, message_id)
        if message["author"] != self.world.bot:
            raise Refusal(403, 50005, "Cannot edit a message authored by another user")
        self._require_active(channel)
        self._require_unlocked(channel)
        self.change(message, body, files or {})
        await self.gateway.send_message("MESSAGE_UPDATE", message)
        return message

    async def delete(self, channel_id, message_id):
        message = self._message(self._channel(channel_id), message_id)
        channel = self._channel(channel_id, *["Manage Messages"] * (message["author"] != self.world.bot))
        self._require_active(channel)  # the documentation allows it, but the service does not
        await self.remove(message)

    async def start_thread(self, channel_id, message_id, body):
        channel = self._channel(channel_id, "Create Public Threads", "Read Message History")
        if channel["type"] != TEXT:
            raise Refusal(400, 50024, "Cannot execute action on this channel type")
        message = self._message(channel, message_id)
        if message_id in self.world.channels:
            raise Refusal(400, 160004, "A thread has already been created for this message")
        limits.require_length(body["name"], 100, "name")
        return await self.branch(message, body["name"], self.world.bot["id"])

    async def react(self, channel_id, message_id, emoji_name):
        channel = self._channel(channel_id, "Add Reactions", "Read Message History")
        await self.unreact(channel_id, message_id, emoji_name)
        reaction = {"emoji": {"id": None, "name": emoji_name}, "count": 1, "me": True}
        self._message(channel, message_id)["reactions"].append(reaction)

    async def unreact(self, channel_id, message_id, emoji_name):
        channel = self._channel(channel_id)
        message = self._message(channel, message_id)
        self._require_active(channel)
        message["reactions"] = [r for r in message["reactions"] if r["emoji"]["name"] != emoji_name]

    def create(self, channel, body, files):
        return self.world.add_message(channel, self.world.bot["id"], **self._fields(body, files))

    def change(self, message, body, files):
        flags = body.get("flags", 0) | message["flags"]  # the layout flag cannot be taken off
        fields = self._fields({"content": message["content"]} | body | {"flags": flags}, files)
        self.earlier[message["id"]].append(dict(message))
        message.update(fields, edited_timestamp=timestamp())

    async def remove(self, message):
        del self.world.messages[message["id"]]
        channel = self.world.channels[message["channel_id"]]
        where = {"guild_id": channel["guild_id"]} if "guild_id" in channel else {}
        await self.gateway.send("MESSAGE_DELETE", {"id": message["id"], "channel_id": channel["id"], **where})

    async def branch(self, message, name, owner):
        thread = self.world.add_thread(self.world.channels[message["channel_id"]], name, owner, message["id"])
        message["flags"] |= HAS_THREAD
        self.world.add_message(thread, message["author"]["id"], type=21)  # a pointer to the first message
        await self.gateway.send("THREAD_CREATE", thread | {"newly_created": True})
        await self.gateway.send_message("MESSAGE_UPDATE", message)
        return thread

    async def reopen(self, thread):
        thread["thread_metadata"]["archived"] = False
        await self.gateway.send("THREAD_UPDATE", thread)

    def _fields(self, body, files):
        limits.check_message(body, files)
        self.server.notified += limits.pings(body)
        attachments = {name: self.world.attach(self.server.url, name, data) for name, data in files.items()}
        for component in walk(body.get("components") or ()):
            if component["type"] == limits.FILE:  # such a file is not listed among the attachments
                file = attachments.pop(component["file"]["url"].removeprefix("attachment://"))
                media = {"url": file["url"], "attachment_id": file["id"]}
                component |= {"name": file["filename"], "size": file["size"], "file": media}
        flags = body.get("flags", 0)
        content = "" if flags & LAYOUT else body.get("content") or ""
        return {
            "content": content,
            "components": body.get("components") or [],
            "attachments": list(attachments.values()),
            "flags": flags,
        }

    def _channel(self, channel_id, *needed):
        if channel_id not in self.world.channels:
            raise Refusal(404, 10003, "Unknown Channel")
        channel = self.world.channels[channel_id]
        if not self.world.bot_may(channel, "View Channel"):
            raise Refusal(403, 50001, "Missing Access")
        if not all(self.world.bot_may(channel, name) for name in needed):
            raise Refusal(403, 50013, "Missing Permissions")
        return channel

    def _message(self, channel, message_id):
        message = self.world.messages.get(message_id)
        if message is None or message["channel_id"] != channel["id"]:
            raise Refusal(404, 10008, "Unknown Message")
        return message

    def _require_active(self, channel):
        if channel.get("thread_metadata", {}).get("archived"):
            raise Refusal(400, 50083, "Thread is archived")

    def _require_unlocked(self, channel):
        if channel.get("thread_metadata", {}).get("locked") and not self.world.bot_may(
            channel, "Manage Threads"
        ):
            raise Refusal(403, 160005, "Thread is locked")
