"""One short call that says what kind of request a message is, and proposes its interface."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentcoder.agents.asking import Asker, Declined
from agentcoder.agents.intake import cues
from agentcoder.agents.languages import LANGUAGES, fences
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.models.protocol import CallKey, Prompt, Reply, Turn
from agentcoder.agents.programmer import two_sentences
from agentcoder.agents.prompts import render
from agentcoder.agents.requirement import Interface

_FIELD = r"^[\W_]*{}[\W_]*?:[*_` ]*({})"
_KIND = re.compile(_FIELD.format("KIND", r"[a-z-]+") + r"[*_`]*", re.MULTILINE | re.IGNORECASE)
_NAME = re.compile(_FIELD.format("NAME", r"[\w-]+"), re.MULTILINE)
_USAGE = re.compile(_FIELD.format("USAGE", r"(?s:.+?)") + r"(?=^[\W_]*NOT RUN|\Z)", re.MULTILINE)
_NOT_RUN = re.compile(_FIELD.format("NOT RUN", r".+"), re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    kind: str  # write, fix, test, optimise, new, answer or other-language
    interface: Interface | None = None
    answer: str = ""
    not_run: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reader:
    asker: Asker
    packages: Callable[[str], Sequence[str]]
    rules: str

    def screen(self, message: str) -> None:
        if self.asker.compact and cues.is_harmful(message):
            raise Declined("This looks like a request for harmful code.")

    async def read(
        self, message: str, language: Language, *, code: str = "", code_language: str = "", earlier: str = ""
    ) -> Reading | None:
        """A small model cannot sort requests, so for it the words decide, and it only names the interface."""
        shape = cues.shape(message)
        if self.asker.compact:
            asks_for_work = code and not earlier and cues.kind_of_work(message)
            if cues.is_question(message) and not asks_for_work:
                return Reading("answer", answer=await self.answer(message, code, code_language))
            if earlier:
                unrelated = cues.asks_for_new_code(message) and not cues.refers_back(message)
                return Reading("new" if unrelated else "write")
            if shape == "script":
                return Reading("write", language.script("script", message))
        turns = self._render(
            "read",
            message=message,
            language=language,
            code=code,
            code_language=code_language,
            earlier=earlier,
            shape=shape,
            languages=[one.title for one in LANGUAGES.values()],
            packages=self.packages(language.name),
            rules=self.rules,
        )
        return await self._propose(turns, language, shape, follows=bool(earlier), has_code=bool(code))

    async def reshape(self, message: str, language: Language, interface: Interface) -> Interface | None:
        """For a small model: the interface again, with the parameters that the message asks for."""
        turns = self._render("reshape", message=message, language=language, interface=interface)
        reading = await self._propose(turns, language, interface.shape, follows=True, has_code=True)
        return reading.interface if reading else None

    async def answer(self, message: str, code: str = "", code_language: str = "") -> str:
        turns = self._render("answer", message=message, code=code, code_language=code_language)
        prompt = Prompt(key=CallKey(role="reader", purpose="answer"), turns=turns, max_tokens=150)
        return await self.asker.ask(prompt, _whole_sentences) or "The model gave no answer."

    async def explain(self, code: str, language: Language) -> str | None:
        """For a small model, whose programs come with no words around them."""
        turns = self._render(
            "answer",
            message="How does it work? Say it in two sentences.",
            code=code,
            code_language=language.name,
        )
        prompt = Prompt(
            key=CallKey(role="reader", purpose="answer", candidate=1),
            turns=turns,
            opening="It",
            stop=("\n",),
            max_tokens=60,
            temperature=0.0,
        )
        return await self.asker.ask(prompt, lambda reply: two_sentences(reply.text) or None, attempts=1)

    async def _propose(
        self, turns: tuple[Turn, ...], language: Language, shape: str, *, follows: bool, has_code: bool
    ) -> Reading | None:
        prompt = Prompt(
            key=CallKey(role="reader", purpose="read", candidate=follows),
            turns=turns,
            opening=f"```{language.name}\n",
            stop=("\n```",) if shape == "class" else ("\n```", "\n ", "\n\t"),  # a signature is enough
            max_tokens=300,
            temperature=0.0,
        )
        return await self.asker.ask(prompt, lambda reply: _reading(reply, language, has_code=has_code))

    def _render(self, name: str, **values: object) -> tuple[Turn, ...]:
        return render(name, compact=self.asker.compact, **values)


def _reading(reply: Reply, language: Language, *, has_code: bool) -> Reading | None:
    text = reply.text
    marker = _KIND.search(text)
    kind = marker[1].lower().replace("optimize", "optimise") if marker else "write"
    if marker and kind == "answer":
        answer = text[marker.end() :].lstrip(" \n.:").strip()
        return Reading(kind, answer=answer) if answer else None
    if kind in ("other-language", "new"):
        return Reading(kind)
    listed = _NOT_RUN.search(text)
    parts = [part.strip(" .`") for part in listed[1].split(";")] if listed else []
    not_run = tuple(part for part in parts if part and part.lower() not in ("none", "nothing", "n/a"))
    name, usage = _NAME.search(text), _USAGE.search(text)
    if usage:
        # A description may quote a command line, but code in it would reach the test designer.
        interface: Interface | None = language.script(
            name[1] if name else "script", language.split(usage[1]).prose
        )
    else:
        interface = _declared(text, language)
    if interface is None and not (marker and has_code):
        return None
    return Reading(kind if kind in ("fix", "test", "optimise") else "write", interface, not_run=not_run)


def _declared(text: str, language: Language) -> Interface | None:
    for code in [block.code for block in fences.blocks(text)] or [language.split(text).code]:
        interface = language.interface(code)
        if interface and interface.shape != "script":
            first = next((name for name in interface.names if name != "main"), interface.name)
            return language.interface(interface.declaration, f"{first}()") if "KIND" in text else interface
    return None


def _whole_sentences(reply: Reply) -> str | None:
    text = reply.text.strip()
    return (text[: text.rfind(".") + 1] if reply.cut_off else text) or None
