"""The terminal as a `Chat`."""

from collections.abc import Sequence

from agentcoder.bot.cli.terminal.pictures import write_pictures
from agentcoder.bot.cli.terminal.view import View
from agentcoder.bot.core.card import Button, Card, Tone
from agentcoder.bot.core.incoming import Post
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.core.text import listed
from agentcoder.bot.store.tasks import TERMINAL
from agentcoder.sandbox.protocol import Picture


class Screen:
    """Prints cards, and remembers the latest buttons and files. What is printed cannot be changed."""

    platform = TERMINAL
    edits_per_minute = 0

    def __init__(self) -> None:
        self.buttons: dict[str, Button] = {}
        self.files: dict[str, str] = {}
        self.pictures: tuple[Picture, ...] = ()
        self._view = View()

    def show(self, card: Card) -> None:
        numbered: dict[str, Button] = {}

        def number(buttons: Sequence[Button]) -> str:
            row = {f"/{index}": button for index, button in enumerate(buttons, len(numbered) + 1)}
            numbered.update(row)
            return "  ".join(f"[{key} {button.label}]" for key, button in row.items())

        self._view.show(card, number, end="\n" if card.files else "\n\n")
        self.buttons, self.files = numbered or self.buttons, card.files or self.files
        if card.files or card.pictures:
            self.pictures = card.pictures
        if card.pictures:
            self.say(write_pictures(card.pictures))
        if card.files:
            self.say(f"/out DIR writes {listed(card.files)}.")

    def say(self, text: str) -> None:
        self._view.say(text, end="\n\n")

    async def open_thread(self, place: Place, message_id: str | None, title: str, key: str = "") -> Place:
        return place

    async def post(self, place: Place, card: Card, *, key: str, again: bool = False) -> str:
        self.show(card)
        return key

    async def edit(self, place: Place, message_id: str, card: Card) -> None:
        self.show(card)

    async def delete(self, place: Place, message_id: str) -> None:
        pass

    async def react(self, place: Place, message_id: str, tone: Tone) -> None:
        pass

    async def mark_solved(self, place: Place) -> None:
        pass

    async def history(self, place: Place, limit: int) -> list[Post]:
        return []

    async def reach(
        self, origin: Place, person: Person, *, channel: str = "", user: str = ""
    ) -> Place | None:
        return None
