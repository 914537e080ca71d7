"""Commands, clicks and forms reach the listener, and its response goes back within Discord's 3 seconds."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any, cast

import discord
from discord import ui

from agentcoder.bot.core.card import Action, Card, Form
from agentcoder.bot.core.incoming import Click, Command, Listener, Response
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.platforms.discord import cards, forms, permissions, reading
from agentcoder.bot.platforms.discord.markup import escape, one_line

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.5
FAILED = Card(headline="Something went wrong on my side. Please try again.", tone="bad")
# The commands and buttons that lead to a post in the channel.
_POSTING = {
    "ask",
    "fix",
    "test",
    "verify",
    Action.START,
    Action.ANSWER,
    Action.WRONG,
    Action.FIX,
    Action.RETRY,
    Action.RERUN,
    Action.REWRITE,
    Action.RECHECK,
    Action.DISPUTE,
}


class DiscordInteractions:
    def __init__(self, client: discord.Client, listener: Listener, visitors: reading.Visitors) -> None:
        assert client.user is not None
        self._bot_id = client.user.id
        self._listener = listener
        self._visitors = visitors

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data = cast(dict[str, Any], interaction.data or {})
        pressed = cards.read_custom_id(data.get("custom_id", ""))
        if pressed is None:
            return  # commands come through the command tree
        action, target = pressed

        async def click() -> Response:
            if refusal := await _refusal(interaction, action):
                return refusal
            place, author = await self._origin(interaction)
            values = forms.values(data["components"]) if "components" in data else None
            return await self._listener.on_click(
                Click(
                    id=str(interaction.id),
                    place=place,
                    author=author,
                    action=action,
                    target=target,
                    values=values,
                )
            )

        await _respond(interaction, click())

    async def command(
        self,
        interaction: discord.Interaction,
        name: str,
        text: str = "",
        *,
        file: discord.Attachment | None = None,
        about: discord.Message | None = None,
    ) -> None:
        async def run() -> Response:
            if refusal := await _refusal(interaction, name):
                return refusal
            place, author = await self._origin(interaction)
            command = Command(
                id=str(interaction.id),
                place=place,
                author=author,
                name=name,
                text=text,
                uploads=(await reading.download(file),) if file else (),
                about=await reading.post_of(about, self._bot_id) if about else None,
            )
            return await self._listener.on_command(command)

        await _respond(interaction, run())

    async def suggest(self, interaction: discord.Interaction, text: str) -> list[str]:
        return await self._listener.suggest(*await self._origin(interaction), text)

    async def _origin(self, interaction: discord.Interaction) -> tuple[Place, Person]:
        channel = interaction.channel
        assert channel is not None
        if isinstance(channel, discord.abc.GuildChannel | discord.Thread):
            return reading.place_of(channel), reading.person_of(interaction.user, interaction.permissions)
        return await self._visitors.identify(channel.id, interaction.user)


async def _refusal(interaction: discord.Interaction, name: str) -> Card | None:
    """A task whose result could not be posted is not worth starting."""
    if name not in _POSTING:
        return None
    channel = interaction.channel
    reason = permissions.why_mute(channel) or await permissions.why_shut_out(interaction.client, channel)
    return Card(headline=reason, tone="bad") if reason else None


async def _respond(interaction: discord.Interaction, work: Coroutine[Any, Any, Response]) -> None:
    task = asyncio.create_task(_guarded(work))
    await asyncio.wait([task], timeout=PATIENCE_SECONDS)
    match task.result() if task.done() else None:
        case Form() as form if interaction.type is not discord.InteractionType.modal_submit:
            await interaction.response.send_modal(forms.modal(form))
        case Card() as card:
            view, files = cards.render(card)
            await interaction.response.send_message(view=view, files=files, ephemeral=True)
        case None if task.done() and interaction.message is not None:
            await interaction.response.defer()
        case _:
            try:
                await interaction.response.defer(ephemeral=True, thinking=True)
            finally:
                response = await task
            await _respond_late(interaction, response)


async def _respond_late(interaction: discord.Interaction, response: Response) -> None:
    match response:
        case Form():
            await interaction.edit_original_response(
                content=escape(one_line(response.title, 100)), view=_Opener(response)
            )
        case Card():
            view, files = cards.render(response)
            await interaction.edit_original_response(view=view, attachments=files)
        case None:
            await interaction.delete_original_response()


async def _guarded(work: Coroutine[Any, Any, Response]) -> Response:
    try:
        return await work
    except Exception:
        log.exception("Could not handle a Discord interaction")
        return FAILED


class _Opener(ui.View):
    """A modal must be the first response, and cannot answer another, so such a form needs a fresh click."""

    def __init__(self, form: Form) -> None:
        super().__init__(timeout=600)
        self._form = form

    @ui.button(label="Open the form", style=discord.ButtonStyle.primary)
    async def open(self, interaction: discord.Interaction, _: ui.Button["_Opener"]) -> None:
        await interaction.response.send_modal(forms.modal(self._form))
