"""The people of the workspace: what they do, and what they see."""

import asyncio
import mimetypes
import time
from dataclasses import replace

from agentcoder.bot.platforms.slack.install import manifest
from tests.servers.chat import Seen, SeenForm
from tests.servers.slack.blockkit import nodes, read, read_line
from tests.servers.slack.composer import compose
from tests.servers.slack.methods import display
from tests.servers.slack.service import Service
from tests.servers.slack.state import APP, BOT, TEAM

_EMOJI = {"eyes": "👀", "white_check_mark": "✅", "x": "❌", "question": "❓", "speech_balloon": "💬"}
_VALUE_KEYS = {"conversations_select": "selected_conversation", "users_select": "selected_user"}


class SlackServer(Service):
    def __init__(self, **options):
        super().__init__(**options)
        self._sources = {}  # the payload behind each message or view that somebody has seen

    def id_of(self, name):
        return (
            self.state.channel(name)["id"]
            if f"C0{name.upper()}" in self.state.channels
            else self.state.user(name)["id"]
        )

    async def say(
        self, text, *, user="ada", channel="general", under=None, mention=False, files=None, **fields
    ):
        """`fields` go into the message as they are."""
        channel = under.channel if under else self._channel(channel, user)
        fields = {**compose(f"<@{BOT}> {text}" if mention else text), **fields}
        if files:
            fields = {
                "subtype": "file_share",
                "files": [self.upload(*file) for file in files.items()],
                **fields,
            }
        thread = under and (under.thread or under.id)
        message = self.state.add(channel, thread, user=self.state.user(user)["id"], **fields)
        seen = self._seen(channel, message)
        await self.announce(seen)
        self.echo(channel, message)
        return seen

    def upload(self, name, data):
        return self.state.add_file(
            name, data, self.url, mimetype=mimetypes.guess_type(name)[0] or "text/plain"
        )

    async def announce(self, message):
        """Send a message's events, as Slack may do again at any time. A mention in a channel makes two.

        The first has no files or attachments. With files, the second comes only once the first is done.
        """
        event = {**self._stored(message), "channel": message.channel}
        kind = self.state.kind(message.channel)
        events = [{**event, "channel_type": kind}]
        if kind != "im" and f"<@{BOT}>" in event["text"]:
            bare = {key: event[key] for key in event.keys() - {"subtype", "files", "attachments"}}
            events.insert(0, bare | {"type": "app_mention"})
            if "files" in event:
                await self.event(events.pop(0))
        await asyncio.gather(*map(self.event, events))

    async def edit(self, message, text):
        stored = self._stored(message)
        before = dict(stored)
        stored |= compose(f"<@{BOT}> {text}" if f"<@{BOT}>" in before["text"] else text)
        stored["edited"] = {"user": stored["user"], "ts": self.state.new_ts()}
        await self._change_event(message, subtype="message_changed", message=stored, previous_message=before)
        if f"<@{BOT}>" in stored["text"] and self.state.kind(message.channel) != "im":
            await self.event({**stored, "type": "app_mention", "channel": message.channel})

    async def delete(self, message):
        before = dict(self._stored(message))
        if before.get("reply_count"):
            stone = {
                "subtype": "tombstone",
                "user": "USLACKBOT",
                "text": "This message was deleted.",
                "blocks": [],
            }
            stone = self.state.messages[message.channel][message.id] = before | stone
            await self._change_event(
                message, subtype="message_changed", message=stone, previous_message=before
            )
        else:
            del self.state.messages[message.channel][message.id]
            await self._change_event(
                message, subtype="message_deleted", deleted_ts=message.id, previous_message=before
            )

    async def command(self, text, *, user="ada", channel="general"):
        payload = {
            "command": "/agentcoder",
            "text": compose(text)["text"],
            "team_id": TEAM,
            "user_id": self.state.user(user)["id"],
            "channel_id": self._channel(channel, user),
        }
        return await self._interact("slash_commands", payload, user)

    async def act_on(self, message, action, *, user="ada"):
        [shortcut] = [each for each in manifest()["features"]["shortcuts"] if each["name"] == action]
        payload = {"type": "message_action", "callback_id": shortcut["callback_id"], "message_ts": message.id}
        payload |= {"channel": {"id": message.channel}, "message": self._stored(message)}
        return await self._interact("interactive", payload, user)

    async def click(self, message, label, *, user="ada"):
        """A button can be pressed as it was last seen, as on a screen that is out of date."""
        source = self._sources[message.id, message.buttons]
        button = next(each for each in nodes(source["blocks"], "button") if each["text"]["text"] == label)
        payload = {
            "type": "block_actions",
            "actions": [{**button, "block_id": "b", "action_ts": self.state.new_ts()}],
        }
        if "id" in source:
            payload |= {"container": {"type": "view", "view_id": message.id}, "view": source}
        else:
            ephemeral = "user" not in source
            container = {"type": "message", "message_ts": message.id, "channel_id": message.channel}
            container |= {
                "is_ephemeral": ephemeral,
                **({"thread_ts": message.thread} if message.thread else {}),
            }
            payload |= {"container": container, "channel": {"id": message.channel}}
            payload |= {} if ephemeral else {"message": source}
        return await self._interact("interactive", payload, user)

    async def submit(self, form, **values):
        view = self._sources[form.id, ()]
        assert set(values) <= set(form.fields), f"The form has only {list(form.fields)}"
        state = {}
        for block in nodes(view, "input"):
            kind, name = block["element"]["type"], block["element"]["action_id"]
            value = (form.fields | values)[name]
            assert (value or block["optional"]) and len(value) <= 3000, f"Slack does not accept this {name}"
            state[block["block_id"]] = {name: {"type": kind, _VALUE_KEYS.get(kind, "value"): value or None}}
        payload = {"type": "view_submission", "view": view | {"state": {"values": state}}}
        return await self._interact("interactive", payload, form.user)

    async def home(self, user="ada"):
        """Open the Home tab."""
        id_ = self.state.user(user)["id"]
        await self.event(
            {"type": "app_home_opened", "tab": "home", "user": id_, "channel": self._channel("dm", user)}
        )
        return self._seen("", self.state.homes[id_])

    def posts(self, under=None):
        cards, last = {}, {}
        for channel in [under.channel] if under else list(self.state.messages):
            for message in self.state.messages[channel].values():
                inside = not under or (under.thread or under.id) in (message["ts"], message.get("thread_ts"))
                if message.get("user") != BOT or not inside:
                    continue
                seen = self._seen(channel, message)
                if seen.files and (card := last.pop((channel, seen.thread), None)):
                    seen = replace(card, files=seen.files)
                elif "Stop" not in seen.buttons:  # the next task's progress can slip in before the files
                    last[channel, seen.thread] = seen
                cards[seen.id] = seen
        return [cards[id_] for id_ in sorted(cards)]

    def current(self, message):
        stored = self.state.messages[message.channel].get(message.id)
        if not stored or stored.get("subtype") == "tombstone":
            return None
        if stored["user"] == BOT:
            return next(post for post in self.posts(message) if post.id == message.id)
        return self._seen(message.channel, stored)

    def _channel(self, name, user):
        about = self.state.direct(self.state.user(user)["id"]) if name == "dm" else self.state.channel(name)
        return about["id"]

    def _stored(self, message):
        return self.state.messages[message.channel][message.id]

    async def _change_event(self, changed, **fields):
        where = {"channel": changed.channel, "channel_type": self.state.kind(changed.channel)}
        await self.event({"type": "message", "hidden": True, "ts": self.state.new_ts(), **where, **fields})

    async def _interact(self, kind, payload, user):
        id_ = self.state.user(user)["id"]
        trigger = self.state.new_id("trigger-")
        modal = payload["view"]["id"] if payload.get("view", {}).get("type") == "modal" else None
        self.state.triggers[trigger] = (id_, modal, time.monotonic())
        payload |= {"trigger_id": trigger, "api_app_id": APP}
        if kind == "interactive":
            payload |= {
                "team": {"id": TEAM},
                "user": {"id": id_, "team_id": self.state.users[id_]["team_id"]},
            }
        responses = self.state.responses[id_]
        count = len(responses)
        ack = await self.send(kind, payload)
        assert ack is not None, "The bot did not acknowledge it"
        if "view" in ack:
            pushed = ack["response_action"] == "push"
            display(self, id_, ack["view"], self.state.modals[modal][1] + pushed, None if pushed else modal)
            self.changed()
        if len(responses) == count:
            return None
        # A window with an external id only says to wait. What it then shows is the response.
        await self.until(lambda: "external_id" not in responses[-1], "the window to be filled")
        response = responses[-1]
        seen = self._seen(response.get("channel", ""), response)
        if "id" in response and "private_metadata" not in response and seen.text == "Done":
            return None
        if "submit" not in response:
            return seen
        inputs = (block["element"] for block in nodes(response, "input"))
        fields = {element["action_id"]: element.get("initial_value", "") for element in inputs}
        return SeenForm(seen.id, user, response["title"]["text"], fields)

    def _seen(self, channel, source):
        id_, blocks = source.get("ts") or source["id"], source.get("blocks") or []
        files = [
            self.state.files[file["id"]] for file in source.get("files", ()) if file["id"] in self.state.files
        ]
        seen = Seen(
            id=id_,
            channel=channel,
            thread=None if source.get("thread_ts") == id_ else source.get("thread_ts"),
            text=read(blocks),
            code=tuple(map(read_line, nodes(blocks, "rich_text_preformatted"))),
            buttons=tuple(button["text"]["text"] for button in nodes(blocks, "button")),
            files={file["about"]["name"]: file["data"] for file in files},
            reactions=tuple(_EMOJI[reaction["name"]] for reaction in source.get("reactions", ())),
            earlier=tuple(map(read, self.state.earlier.get(id_, ()))),
        )
        self._sources[id_, seen.buttons] = dict(source)
        return seen
