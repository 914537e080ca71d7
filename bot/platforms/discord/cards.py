"""A Card becomes one message of layout components, within Discord's limits."""

import io
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import discord
from discord import ui

from agentcoder.bot.core.card import Action, Block, Button, Buttons, Card, Code, Mention, Step, Text, Tone
from agentcoder.bot.core.prose import Prose
from agentcoder.bot.core.text import normalised
from agentcoder.bot.delivery.archive import archived, encoded
from agentcoder.bot.delivery.fitting import fitted
from agentcoder.bot.platforms.discord.markup import (
    FENCE,
    clip,
    escape,
    fence,
    one_line,
    prose,
    sentence,
    size,
)

MAX_CHARACTERS = 4000
MAX_COMPONENTS = 40
MAX_FILES = 10
MAX_BLOCKS = 50  # leaves each of them a line's worth of characters
ROW = 5
_FIXED_PARTS = 5  # frame, headline, pictures, full text, footer
_NOTE_ROOM = 120  # characters, for the note on what was cut
FULL_TEXT = "full-text.txt"

MARKS: dict[Tone, str] = {"good": "✅", "bad": "❌", "unsure": "❓", "working": "⏳", "neutral": "💬"}
_STEP_MARKS: dict[Tone, str] = {"good": "✓", "bad": "✗", "unsure": "?", "working": "…", "neutral": "·"}
_COLOURS: dict[Tone, int] = {"good": 0x2E9E5B, "bad": 0xD64545, "unsure": 0xE0A020, "working": 0x5865F2}
_STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.primary,
    "danger": discord.ButtonStyle.danger,
}
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")  # Discord rewrites any other

Item = ui.Item[ui.LayoutView]


class Rendered(NamedTuple):
    view: ui.LayoutView
    files: list[discord.File]


def render(card: Card, *, tag: int | None = None, attach: bool = True) -> Rendered:
    """Whatever has to be shortened or altered to fit is attached in full.

    `tag` is an id by which the message can be found again. Without `attach`, files are shown as code.
    """
    card = fitted(card, _fits) if attach else _with_files_inline(card)
    pictures = {picture.name: picture.data for picture in card.pictures}
    files = _pack(card.files, pictures)
    blocks = _select(card.blocks, MAX_COMPONENTS - len(files) - _FIXED_PARTS)
    cap = _largest_cap(card, blocks)
    altered = [b for b in card.blocks if not (_is_blank(b) or (b in blocks and _is_whole(b, cap)))]
    note = ""
    if altered or max(size(card.headline), size(card.footer)) > cap:
        note = "Not all of this fits a message as it is."
        if altered and all(_is_attached(block, card) for block in altered):
            note = "This preview is not the exact code: take the attached file."
        elif attach:
            files[FULL_TEXT] = encoded(_full_text(card))
            note += f" The whole text is in {FULL_TEXT}."
        else:
            note += " With the Attach Files permission, I could send the rest."
    frame: ui.Container[ui.LayoutView] = ui.Container(
        *_items(card, blocks, cap, list(files), note), accent_colour=_COLOURS.get(card.tone), id=tag
    )
    view = ui.LayoutView(timeout=None).add_item(frame)
    view.stop()  # clicks are read from their custom ids, so nothing need stay in memory
    return Rendered(
        view,
        [discord.File(io.BytesIO(data), name, spoiler=False) for name, data in (files | pictures).items()],
    )


def _fits(card: Card) -> bool:
    return (
        len(card.blocks) <= MAX_BLOCKS
        and _total(card, card.blocks, MAX_CHARACTERS) <= MAX_CHARACTERS - _NOTE_ROOM
    )


def custom_id(action: Action, target: str, index: int = 0) -> str:
    """The index is there because ids must differ within a message."""
    return f"{action}:{index}:{target}"


def read_custom_id(text: str) -> tuple[Action, str] | None:
    try:
        action, _, target = text.split(":", 2)
        return Action(action), target
    except ValueError:
        return None


def _items(card: Card, blocks: Sequence[Block], cap: int, names: list[str], note: str) -> list[Item]:
    items: list[Item] = [ui.TextDisplay(_headline(card, cap))]
    count = 0
    for are_buttons, run in groupby(blocks, lambda block: isinstance(block, Buttons)):
        if not are_buttons:
            items.append(ui.TextDisplay("\n".join(_show(block, cap) for block in run)))
            continue
        for buttons in (block.buttons for block in run if isinstance(block, Buttons)):
            made = [_button(button, index) for index, button in enumerate(buttons, count)]
            items += [ui.ActionRow(*made[start : start + ROW]) for start in range(0, len(made), ROW)]
            count += len(made)
    end = len(items)
    while isinstance(items[end - 1], ui.ActionRow):
        end -= 1
    items[end:end] = [ui.File(f"attachment://{name}") for name in names]
    if card.pictures:
        shown = (discord.MediaGalleryItem(f"attachment://{picture.name}") for picture in card.pictures)
        items.insert(end, ui.MediaGallery(*shown))
    if small_print := _small(f"{note}\n{clip(card.footer, cap)}"):
        items.append(ui.TextDisplay(small_print))
    return items


def _button(button: Button, index: int) -> ui.Button[ui.LayoutView]:
    identity = custom_id(button.action, button.target, index)
    return ui.Button(label=one_line(button.label, 80), style=_STYLES[button.style], custom_id=identity)


def _select(blocks: Sequence[Block], room: int) -> list[Block]:
    """The blocks that fit `room` components. Of too many lines, those before the last few go."""
    kept = [block for block in blocks if not _is_blank(block)]
    lines = [index for index, block in enumerate(kept) if not isinstance(block, Buttons)]
    dropped = set(lines[MAX_BLOCKS - 10 : -10])
    kept = [block for index, block in enumerate(kept) if index not in dropped]
    for index, block in enumerate(kept):
        if isinstance(block, Buttons):
            room -= len(block.buttons) + -(-len(block.buttons) // ROW)
        elif index == 0 or isinstance(kept[index - 1], Buttons):
            room -= 1
        if room < 0:
            return kept[:index]
    return kept


def _largest_cap(card: Card, blocks: Sequence[Block]) -> int:
    """How long any one block may be, so that the longest are shortened first."""
    room = MAX_CHARACTERS - _NOTE_ROOM
    if _total(card, blocks, MAX_CHARACTERS) <= room:
        return MAX_CHARACTERS
    return bisect_right(range(MAX_CHARACTERS), room, lo=2, key=lambda cap: _total(card, blocks, cap)) - 1


def _total(card: Card, blocks: Sequence[Block], cap: int) -> int:
    parts = [_headline(card, cap), _small(clip(card.footer, cap)), *(_show(block, cap) for block in blocks)]
    return size("\n".join(parts))


def _headline(card: Card, cap: int) -> str:
    return f"**{escape(one_line(card.headline, cap))}**"


def _show(block: Block, cap: int) -> str:
    match block:
        case Text(text=text, quiet=quiet):
            return (_small if quiet else sentence)(clip(text.strip(), cap))
        case Prose():
            return prose(block) if size(block.text) <= cap else escape(clip(block.text, cap))
        case Code(code=code, language=language):
            return fence(clip(code.rstrip("\n"), cap), language)
        case Step(tone=tone, label=label, text=text):
            return f"{_STEP_MARKS[tone]} **{escape(one_line(label, cap))}**  {sentence(clip(text, cap))}"
        case Mention(text=text, kind=kind, id=identity):
            sign = "@" if kind == "person" else "#"
            name = (
                f"<{sign}{identity}>"
                if re.fullmatch(r"[0-9]{1,20}", identity)
                else escape(clip(identity, cap))
            )
            return f"{escape(clip(text.strip(), cap))} {name}"
        case Buttons():
            return ""


def _small(text: str) -> str:
    return "\n".join(f"-# {sentence(line.strip())}" for line in text.splitlines() if line.strip())


def _plain(block: Block) -> str:
    match block:
        case Code():
            return block.code
        case Step():
            return f"{block.label}: {block.text}"
        case Mention():
            return f"{block.text} {block.id}"
        case Buttons():
            return " ".join(f"[{button.label}]" for button in block.buttons)
        case Text() | Prose():
            return block.text


def _is_blank(block: Block) -> bool:
    return not _plain(block).strip()


def _is_whole(block: Block, cap: int) -> bool:
    if isinstance(block, Code) and FENCE in block.code:
        return False
    return isinstance(block, Buttons) or size(_plain(block)) <= cap


def _is_attached(block: Block, card: Card) -> bool:
    return isinstance(block, Code) and any(
        block.code.strip() in normalised(text) for text in card.files.values()
    )


def _full_text(card: Card) -> str:
    return "\n\n".join([card.headline, *map(_plain, card.blocks), card.footer])


def _with_files_inline(card: Card) -> Card:
    if card.pictures:
        note = Text(
            text="I lack the Attach Files permission here, so I cannot show what it drew.", quiet=True
        )
        card = card.model_copy(update={"blocks": (*card.blocks, note), "pictures": ()})
    if not card.files:
        return card
    shown = {block.code.strip() for block in card.blocks if isinstance(block, Code)}
    extra: list[Block] = [
        Text(text="I lack the Attach Files permission here, so the code is inline.", quiet=True)
    ]
    for name, text in card.files.items():
        if normalised(text).strip() not in shown:
            extra += [Text(text=name), Code(code=text, language=name.rpartition(".")[2])]
    return card.model_copy(update={"blocks": (*card.blocks, *extra), "files": {}})


def _pack(files: dict[str, str], pictures: dict[str, bytes]) -> dict[str, bytes]:
    """The files as they are or, where Discord would refuse or rename one, in an archive."""
    taken = {FULL_TEXT, *pictures}
    plain = all(text and name not in taken and _PLAIN_NAME.fullmatch(name) for name, text in files.items())
    if plain and len(files) + len(taken) <= MAX_FILES:
        return {name: encoded(text) for name, text in files.items()}
    return archived(files)
