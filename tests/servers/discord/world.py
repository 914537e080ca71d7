"""Discord's state, kept in the shapes that its API sends."""

import re
import time
from datetime import UTC, datetime

TEXT, DM, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 1, 11, 12, 15
EPHEMERAL, LAYOUT, HAS_THREAD = 1 << 6, 1 << 15, 1 << 5
BITS = {
    "Add Reactions": 1 << 6,
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Manage Messages": 1 << 13,
    "Attach Files": 1 << 15,
    "Read Message History": 1 << 16,
    "Manage Threads": 1 << 34,
    "Create Public Threads": 1 << 35,
    "Send Messages in Threads": 1 << 38,
}
MODERATION = BITS["Manage Messages"] | BITS["Manage Threads"]
ORDINARY = sum(BITS.values()) - MODERATION


class Refusal(Exception):
    def __init__(self, status, code, message):
        super().__init__(f"{code}: {message}")
        self.status, self.code, self.message = status, code, message


def timestamp():
    return datetime.now(UTC).isoformat()


def walk(components):
    for component in components:
        yield component
        yield from walk(component.get("components", ()))
        yield from walk([component["component"]] if "component" in component else ())


class World:
    def __init__(self):
        self._last_id = 0
        self.ids = {}  # by name, for people, roles, channels and servers
        self.users, self.guilds, self.channels, self.messages, self.files = {}, {}, {}, {}, {}
        self.members = {}  # (server, user) -> role ids
        self.uninvited = set()  # the private threads that the bot is not in
        self.bot = self.add_user("agentcoder") | {"bot": True}
        self.users[self.bot["id"]] = self.bot

    def new_id(self, name=None):
        self._last_id = max(self._last_id + 1, (int(time.time() * 1000) - 1420070400000) << 22)
        if name:
            self.ids[name] = str(self._last_id)
        return str(self._last_id)

    def add_user(self, name):
        user = {"id": self.new_id(name), "username": name, "discriminator": "0", "avatar": None}
        self.users[user["id"]] = user
        return user

    def add_guild(self, name):
        guild_id = self.new_id(name)
        everyone = {"id": guild_id, "name": "@everyone", "permissions": str(ORDINARY)}
        self.guilds[guild_id] = {"id": guild_id, "name": name, "owner_id": "1", "roles": [everyone]}
        own = self.add_role(guild_id, f"agentcoder in {name}", tags={"bot_id": self.bot["id"]}, managed=True)
        self.members[guild_id, self.bot["id"]] = [own]
        return guild_id

    def add_role(self, guild_id, name, permissions=0, **fields):
        role = {"id": self.new_id(name), "name": name, "permissions": str(permissions), **fields}
        self.guilds[guild_id]["roles"].append(role)
        return role["id"]

    def add_channel(self, guild_id, name, kind=TEXT, tags=()):
        channel = {"id": self.new_id(name), "guild_id": guild_id, "name": name, "type": kind, "position": 0}
        channel["permission_overwrites"] = []
        channel["available_tags"] = [{"id": self.new_id(t), "name": t, "emoji_name": None} for t in tags]
        self.channels[channel["id"]] = channel
        return channel

    def add_thread(self, parent, name, owner, thread_id=None, kind=PUBLIC_THREAD, tags=()):
        metadata = {"archived": False, "locked": False, "auto_archive_duration": 1440}
        thread = {
            "id": thread_id or self.new_id(),
            "guild_id": parent["guild_id"],
            "parent_id": parent["id"],
            "owner_id": owner,
            "name": name,
            "type": kind,
            "message_count": 0,
            "member_count": 1,
            "applied_tags": [self.ids[tag] for tag in tags],
            "thread_metadata": metadata | {"archive_timestamp": timestamp()},
        }
        self.channels[thread["id"]] = thread
        return thread

    def direct(self, user_id):
        name = f"dm with {user_id}"
        if name not in self.ids:
            channel = {"id": self.new_id(name), "type": DM, "recipients": [self.users[user_id]]}
            self.channels[channel["id"]] = channel
        return self.channels[self.ids[name]]

    def add_message(self, channel, author, content="", **fields):
        message = {
            "id": fields.pop("id", None) or self.new_id(),
            "channel_id": channel["id"],
            "author": self.users[author],
            "type": 0,
            "flags": 0,
            "timestamp": timestamp(),
            "edited_timestamp": None,
            "attachments": [],
            "components": [],
            "embeds": [],
            "reactions": [],
            **self.content(content),
            **fields,
        }
        self.messages[message["id"]] = message
        if not message["flags"] & EPHEMERAL:
            channel["last_message_id"] = message["id"]
        return message

    def content(self, text):
        mentions = [self.users[found] for found in re.findall(r"<@!?(\d+)>", text) if found in self.users]
        return {"content": text, "mentions": mentions, "mention_roles": re.findall(r"<@&(\d+)>", text)}

    def attach(self, base_url, name, data):
        """No content type, which Discord also leaves out of a long paste."""
        file_id = self.new_id()
        self.files[file_id] = data
        url = f"{base_url}/attachments/{file_id}"
        picture = {"width": 1, "height": 1} if data.startswith(b"\x89PNG") else {}
        return {"id": file_id, "filename": name, "size": len(data), "url": url, "proxy_url": url, **picture}

    def member(self, guild_id, user_id):
        if (guild_id, user_id) not in self.members:
            raise Refusal(404, 10007, "Unknown Member")
        return {"user": self.users[user_id], "roles": self.members[guild_id, user_id], "flags": 0}

    def permissions(self, channel, user_id):
        if channel["type"] == DM:
            return ORDINARY
        guild_id = channel["guild_id"]
        held = [guild_id, *self.members[guild_id, user_id]]
        granted = 0
        for role in self.guilds[guild_id]["roles"]:
            granted |= int(role["permissions"]) if role["id"] in held else 0
        overwrites = self.channels[channel.get("parent_id", channel["id"])]["permission_overwrites"]
        for holder in (*held, user_id):
            for overwrite in overwrites:
                if overwrite["id"] == holder:
                    granted = granted & ~int(overwrite["deny"]) | int(overwrite["allow"])
        return granted if granted & BITS["View Channel"] else 0

    def bot_may(self, channel, name):
        granted = self.permissions(channel, self.bot["id"])
        if channel["id"] in self.uninvited and not granted & BITS["Manage Threads"]:
            return False
        return bool(granted & BITS[name])

    def over_gateway(self, channel):
        """Of a channel that the bot cannot see, Discord hides the name and the permissions."""
        if self.bot_may(channel, "View Channel"):
            return channel
        closed = {"id": channel["guild_id"], "type": 0, "allow": "0", "deny": str(BITS["View Channel"])}
        return channel | {"name": "___hidden___", "flags": 1 << 17, "permission_overwrites": [closed]}

    def in_channel(self, channel_id):
        found = self.messages.values()
        return [m for m in found if m["channel_id"] == channel_id and not m["flags"] & EPHEMERAL]

    def for_bot(self, message, intent):
        """Without the intent, Discord blanks what is not the bot's own business."""
        message = message | (
            {"thread": self.channels[message["id"]]} if message["flags"] & HAS_THREAD else {}
        )
        if quoted := message.get("referenced_message"):
            message["referenced_message"] = self.for_bot(quoted, intent)
        direct = self.channels[message["channel_id"]]["type"] == DM
        if intent or direct or self.bot in (message["author"], *message["mentions"]):
            return message
        return message | {"content": "", "attachments": [], "components": [], "embeds": []}
