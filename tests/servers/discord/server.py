"""The people's side: a test types, clicks and looks through this."""

import re

from aiohttp import web

from tests.servers.chat import ChatServer, Seen, SeenForm
from tests.servers.discord import interactions, screen
from tests.servers.discord.api import Api
from tests.servers.discord.gateway import Gateway
from tests.servers.discord.limits import INPUT
from tests.servers.discord.world import BITS, EPHEMERAL, FORUM, MODERATION, PRIVATE_THREAD, World, timestamp


class DiscordServer(ChatServer):
    """Beyond the common people and channels, it has the forum "forum" and the roles "moderators" and "devs".

    "guest" shares no server with the bot, so can only write to it directly. Other names join on first use.
    `spec` holds each payload to Discord's OpenAPI file as well, where that file is present.
    """

    platform = "discord"
    token = "local.discord.token"

    def __init__(self, *, message_content=True, spec=True):
        super().__init__()
        self.message_content, self.spec = message_content, spec
        self.portal = {"bot_public": False, "interactions_endpoint_url": None}
        world = self.world = World()
        self.gateway = Gateway(self)
        self.interactions = interactions.Interactions(self)
        self.api = Api(self)
        self.workspace = world.add_guild("team")
        world.add_user("guest")
        roles = {"mod": [world.add_role(self.workspace, "moderators", MODERATION)], "bob": []}
        for name, held in (roles | {"ada": [world.add_role(self.workspace, "devs")]}).items():
            world.members[self.workspace, world.add_user(name)["id"]] = held
        world.add_channel(self.workspace, "general")
        world.add_channel(self.workspace, "help")
        world.add_channel(self.workspace, "forum", FORUM, tags=("Python", "Unsolved", "Solved"))
        secret = world.add_channel(self.workspace, "secret")
        self._overwrite(secret, "team", deny=["View Channel"])
        for name in ("agentcoder", "ada", "mod"):
            self._overwrite(secret, name, allow=["View Channel"])

    async def __aenter__(self):
        app = web.Application(client_max_size=25 * 2**20)
        app.add_routes([*self.api.routes(), web.get("/gateway", self.gateway.serve)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self.gateway.drop()
        await self._runner.cleanup()

    @property
    def env(self):
        return {
            "DISCORD_TOKEN": self.token,
            "DISCORD_API_URL": f"{self.url}/api/v10",
            "DISCORD_GATEWAY_URL": f"{self.url.replace('http', 'ws')}/gateway",
        }

    def id_of(self, name):
        if name not in self.world.ids:
            self.world.members[self.workspace, self.world.add_user(name)["id"]] = []
        return self.world.ids[name]

    async def connected(self):
        await self.until(lambda: self.gateway.connected, "the bot's connection")

    async def say(
        self, text, *, user="ada", channel="general", under=None, mention=False, files=None, **fields
    ):
        """`reply_to` makes it a Discord reply, and other `fields` go into the payload."""
        world, user_id = self.world, self.id_of(user)
        where = await self._thread_of(under, user_id) if under else self._channel(channel, user)
        text, files = f"<@{world.bot['id']}> {text}".strip() if mention else text, dict(files or {})
        if len(text) > 2000:  # as the client does with a long paste
            mentioned, text = re.fullmatch(r"(<@\d+> )?(.*)", text, re.DOTALL).groups("")
            text, files["message.txt"] = mentioned.strip(), text.encode()
        if quoted := fields.pop("reply_to", None):
            reference = {"message_id": quoted.id, "channel_id": where["id"]}
            fields |= {
                "type": 19,
                "message_reference": reference,
                "referenced_message": world.messages[quoted.id],
            }
        attachments = [world.attach(self.url, name, _bytes(data)) for name, data in files.items()]
        message = world.add_message(where, user_id, text, attachments=attachments, **fields)
        if where.get("thread_metadata", {}).get("archived"):
            await self.api.reopen(where)
        if where["id"] in world.uninvited and world.bot in message["mentions"]:
            world.uninvited.remove(where["id"])
            await self.gateway.send("THREAD_CREATE", where)
        await self.gateway.send_message("MESSAGE_CREATE", message)
        return self._seen(message)

    async def edit(self, message, text):
        stored = self.world.messages[message.id]
        mention = f"<@{self.world.bot['id']}> " if self.world.bot in stored["mentions"] else ""
        stored.update(self.world.content(mention + text), edited_timestamp=timestamp())
        await self.gateway.send_message("MESSAGE_UPDATE", stored)

    async def delete(self, message):
        await self.api.remove(self.world.messages[message.id])

    async def command(self, text, *, user="ada", channel="general", under=None, file=None):
        """The first word picks the subcommand, and the rest fills its first option. Else it is a request."""
        data, option = self._slash(text)
        if option and option["type"] == 6:
            person = option["value"] = option["value"].strip("<@>")
            data["resolved"] = {"users": {person: self.world.users[person]}}
        if file:
            attachment = self.world.attach(self.url, *file)
            data["options"][0]["options"].append({"name": "file", "type": 11, "value": attachment["id"]})
            data["resolved"] = {"attachments": {attachment["id"]: attachment}}
        where = await self._thread_of(under, self.id_of(user)) if under else self._channel(channel, user)
        return await self._interact(interactions.COMMAND, data, user, where)

    async def suggestions(self, text, *, user="ada", channel="general"):
        """What autocomplete offers while `/agentcoder text` is being typed."""
        data, option = self._slash(text)
        option["focused"] = True
        exchange = await self.interactions.send(
            interactions.AUTOCOMPLETE, data, user, self._channel(channel, user)
        )
        return [choice["name"] for choice in exchange.response["choices"]]

    async def act_on(self, message, action, *, user="ada"):
        [command] = [command for command in self.api.commands if command["name"] == action]
        stored = self.world.messages[message.id]
        data = {"id": command["id"], "name": action, "type": 3, "target_id": message.id}
        data["resolved"] = {"messages": {message.id: stored}}
        return await self._interact(
            interactions.COMMAND, data, user, self.world.channels[stored["channel_id"]]
        )

    async def click(self, message, label, *, user="ada"):
        """A button that `message` showed, even if an edit has removed it since."""
        stored = self.world.messages[message.id]
        versions = [stored, *reversed(self.api.earlier[message.id])]
        found = [
            button for version in versions for button in screen.buttons(version) if button["label"] == label
        ]
        assert found, f"no button {label!r} among {message.buttons}"
        data = {"custom_id": found[0]["custom_id"], "component_type": 2}
        return await self._interact(
            interactions.CLICK, data, user, self.world.channels[stored["channel_id"]], stored
        )

    async def submit(self, form, **values):
        opened = self.interactions.exchanges[form.id]
        assert values.keys() <= form.fields.keys(), f"the form has only {list(form.fields)}"
        labels = []
        for item in (label["component"] for label in opened.response["components"]):
            value = values.get(item["custom_id"], form.fields[item["custom_id"]])
            assert value or not item.get("required", True), f"{item['custom_id']} is required"
            given = {"value": value} if item["type"] == INPUT else {"values": [value] if value else []}
            labels.append(
                {"type": 18, "component": {"type": item["type"], "custom_id": item["custom_id"], **given}}
            )
        data = {"custom_id": opened.response["custom_id"], "components": labels}
        return await self._interact(interactions.SUBMIT, data, form.user, opened.channel, opened.message)

    def posts(self, under=None):
        """A direct message has no threads, so what stands under it is what follows it."""
        found = [m for m in self.world.messages.values() if m["author"] == self.world.bot and m["type"] == 0]
        if under and "guild_id" not in self.world.channels[under.channel]:
            found = [m for m in found if m["channel_id"] == under.channel and int(m["id"]) > int(under.id)]
        elif under:
            found = [m for m in found if m["channel_id"] == (under.thread or under.id)]
        return [self._seen(message) for message in found if not message["flags"] & EPHEMERAL]

    def current(self, message):
        stored = self.world.messages.get(message.id)
        return stored and self._seen(stored)

    def enforce_rates(self, speed=1):
        self.api.rates.speed = speed

    def fail(self, status, times=1):
        self.api.failures += [status] * times

    async def drop_sockets(self):
        await self.gateway.drop()

    async def open_post(self, title, text, *, user="ada", tags=(), meanwhile=None, **options):
        """A forum post. `meanwhile` is awaited between the thread's creation and its first message."""
        thread = self.world.add_thread(self._channel("forum", user), title, self.id_of(user), tags=tags)
        await self.gateway.send("THREAD_CREATE", thread | {"newly_created": True})
        if meanwhile:
            await meanwhile(thread["id"])
        post = Seen(thread["id"], thread["parent_id"], thread["id"])
        return await self.say(text, user=user, under=post, id=thread["id"], **options)

    def open_private_thread(self, *, user="ada", channel="general"):
        """The bot hears nothing of it until it is mentioned there."""
        parent = self._channel(channel, user)
        thread = self.world.add_thread(parent, "Between us", self.id_of(user), kind=PRIVATE_THREAD)
        self.world.uninvited.add(thread["id"])
        return Seen(thread["id"], parent["id"], thread["id"])

    def thread(self, message):
        """The payload of the thread that `message` starts or is in."""
        return self.world.channels[message.thread or message.id]

    def tags(self, post):
        names = {value: name for name, value in self.world.ids.items()}
        return [names[tag] for tag in self.thread(post)["applied_tags"]]

    async def close_thread(self, message, *, archived=True, locked=False):
        self.thread(message)["thread_metadata"].update(archived=archived, locked=locked)
        await self.gateway.send("THREAD_UPDATE", self.thread(message))

    async def permit(self, channel, *, allow=(), deny=(), who="agentcoder"):
        """Override a person's or the bot's permissions, which are named as in Discord's settings."""
        self._overwrite(self._channel(channel, who), who, allow, deny)
        await self.gateway.send("CHANNEL_UPDATE", self.world.over_gateway(self._channel(channel, who)))

    def _overwrite(self, channel, who, allow=(), deny=()):
        masks = {"allow": str(sum(BITS[n] for n in allow)), "deny": str(sum(BITS[n] for n in deny))}
        holder = self.id_of(who)
        others = [overwrite for overwrite in channel["permission_overwrites"] if overwrite["id"] != holder]
        channel["permission_overwrites"] = [
            *others,
            {"id": holder, "type": int(holder in self.world.users), **masks},
        ]

    def _channel(self, name, user):
        return (
            self.world.direct(self.id_of(user)) if name == "dm" else self.world.channels[self.world.ids[name]]
        )

    async def _thread_of(self, message, user_id):
        if "guild_id" not in self.world.channels[message.channel]:
            return self.world.channels[message.channel]
        if (message.thread or message.id) not in self.world.channels:
            await self.api.branch(self.world.messages[message.id], "A thread", user_id)
        return self.thread(message)

    def _slash(self, text):
        [command] = [command for command in self.api.commands if command["name"] == "agentcoder"]
        subcommands = {option["name"]: option for option in command["options"]}
        name, _, rest = text.partition(" ")
        name, rest = (name, rest) if name in subcommands else ("ask", text)
        options = []
        for declared in subcommands[name]["options"][:1]:
            if rest or declared["required"]:
                options.append({"name": declared["name"], "type": declared["type"], "value": rest})
        assert options or not rest, f"/agentcoder {name} takes no text"
        data = {"id": command["id"], "name": "agentcoder", "type": 1}
        return data | {"options": [{"name": name, "type": 1, "options": options}]}, options[
            0
        ] if options else None

    async def _interact(self, kind, data, user, channel, message=None):
        self.id_of(user)
        exchange = await self.interactions.send(kind, data, user, channel, message)
        if exchange.responded != interactions.MODAL:
            return exchange.response and self._seen(exchange.response)
        inputs = [label["component"] for label in exchange.response["components"]]
        fields = {item["custom_id"]: item.get("value") or "" for item in inputs}
        return SeenForm(exchange.id, user, exchange.response["title"], fields)

    def _seen(self, message):
        channel = self.world.channels[message["channel_id"]]
        return Seen(
            id=message["id"],
            channel=channel.get("parent_id", channel["id"]),
            thread=channel["id"] if "parent_id" in channel else None,
            text=screen.text(message),
            code=screen.code(message),
            buttons=tuple(button["label"] for button in screen.buttons(message)),
            files={name: self.world.files.get(id_) for name, id_ in screen.file_ids(message).items()},
            reactions=tuple(reaction["emoji"]["name"] for reaction in message["reactions"]),
            earlier=tuple(screen.text(version) for version in self.api.earlier[message["id"]]),
        )


def _bytes(data):
    return data.encode() if isinstance(data, str) else data
