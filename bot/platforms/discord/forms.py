"""A Form becomes a modal, and a submitted modal becomes its values."""

from collections.abc import Iterable, Mapping
from typing import Any

import discord
from discord import ui

from agentcoder.bot.core.card import Field, Form
from agentcoder.bot.platforms.discord.cards import custom_id
from agentcoder.bot.platforms.discord.markup import clip, one_line, printable

MAX_INPUT = 4000
_WRITABLE = (discord.ChannelType.text, discord.ChannelType.news, discord.ChannelType.public_thread)


def modal(form: Form) -> ui.Modal:
    made = ui.Modal(title=one_line(form.title, 45), custom_id=custom_id(form.action, form.target))
    for field in form.fields:
        hint = one_line(field.hint, 100) if field.hint else None
        made.add_item(ui.Label(text=one_line(field.label, 45), description=hint, component=_input(field)))
    made.stop()  # read from its custom id, so that a form filled in across a restart still counts
    return made


def values(labels: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    inputs = [label["component"] for label in labels]
    return {item["custom_id"]: item.get("value") or "".join(item.get("values") or ()) for item in inputs}


def _input(field: Field) -> ui.Item[Any]:
    least = int(field.required)
    if field.kind == "person":
        return ui.UserSelect(custom_id=field.name, required=field.required, min_values=least)
    if field.kind == "channel":
        return ui.ChannelSelect(
            custom_id=field.name, required=field.required, min_values=least, channel_types=list(_WRITABLE)
        )
    return ui.TextInput(
        custom_id=field.name,
        style=discord.TextStyle.paragraph if field.kind == "text" else discord.TextStyle.short,
        default=clip(printable(field.initial), MAX_INPUT) or None,
        required=field.required,
    )
