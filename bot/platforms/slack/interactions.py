"""Commands, buttons, forms and the Home tab reach the listener."""

from slack_bolt.async_app import AsyncAck
from slack_sdk.web.async_client import AsyncWebClient

from agentcoder.bot.core.card import Action, Card, Code, Text
from agentcoder.bot.core.incoming import Click, Command, Listener, Response
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.place import Place
from agentcoder.bot.platforms.slack import views
from agentcoder.bot.platforms.slack.api import call
from agentcoder.bot.platforms.slack.responses import Outcome, Responses, user_of
from agentcoder.bot.platforms.slack.text import Json, typed_text
from agentcoder.bot.platforms.slack.workspace import Workspace


class SlackInteractions:
    def __init__(
        self, web: AsyncWebClient, workspace: Workspace, listener: Listener, responses: Responses
    ) -> None:
        self._web = web
        self._workspace = workspace
        self._listener = listener
        self._responses = responses

    async def on_command(self, body: Json, ack: AsyncAck) -> None:
        text = typed_text(body, self._workspace.bot)
        await self._responses.give(body, ack, self._command(body, body["channel_id"], name="", text=text))

    async def on_shortcut(self, body: Json, ack: AsyncAck) -> None:
        work = self._command(body, body["channel"]["id"], name=body["callback_id"], text="")
        await self._responses.give(body, ack, work)

    async def on_button(self, body: Json, ack: AsyncAck) -> None:
        await self._responses.give(body, ack, self._press(body))

    async def on_submit(self, body: Json, ack: AsyncAck) -> None:
        await self._responses.give(body, ack, self._submit(body))

    async def on_home(self, event: Json) -> None:
        if event.get("tab") == "home":
            await self._show_home(await self._workspace.direct(event["user"]), event["user"])

    async def _show_home(self, place: Place, user: str) -> None:
        card = await self._listener.home(place, await self._workspace.person(user))
        view = views.home(card, place, await self._workspace.names(card))
        await call(self._web.views_publish(user_id=user, view=view))

    async def _command(self, body: Json, channel: str, *, name: str, text: str) -> Outcome:
        if not await self._workspace.has_bot(channel):
            return await self._workspace.place(channel, {}, "group"), _not_invited(text)
        message = body.get("message")
        command = Command(
            id=body["trigger_id"],
            place=await self._workspace.place(channel, message or {}),
            author=await self._workspace.person(user_of(body), fresh=True),
            name=name,
            text=text,
            about=await self._workspace.post(message) if message else None,
        )
        return command.place, await self._listener.on_command(command)

    async def _press(self, body: Json) -> Outcome:
        if view := body.get("view"):
            place = views.origin(view).place
        else:
            container = body["container"]
            message = body.get("message") or {"thread_ts": container.get("thread_ts")}
            place = await self._workspace.place(container["channel_id"], message)
        button = body["actions"][0]
        action = Action(button["action_id"].partition(":")[0])
        response = await self._click(body, place, action, button.get("value", ""))
        if view and view["type"] == "home":
            self._responses.later(self._show_home(place, user_of(body)))
        return place, response

    async def _submit(self, body: Json) -> Outcome:
        origin, values = views.origin(body["view"]), views.values(body["view"])
        assert origin.action is not None  # only forms can be submitted
        return origin.place, await self._click(body, origin.place, origin.action, origin.target, values)

    async def _click(
        self, body: Json, place: Place, action: Action, target: str, values: dict[str, str] | None = None
    ) -> Response:
        author = await self._workspace.person(user_of(body), fresh=True)
        return await self._listener.on_click(
            Click(
                id=body["trigger_id"], place=place, author=author, action=action, target=target, values=values
            )
        )


def _not_invited(text: str) -> Card:
    advice = Text(text="Invite me with `/invite @agentcoder` and try again, or send me a direct message.")
    return Card(
        headline="I am not in this conversation", tone="unsure", blocks=(advice, Code(code=mask(text)))
    )
