"""The programmer: writes or edits a program in four steps, and repairs it from the executor's feedback."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal, cast

from agentcoder.agents import prompts
from agentcoder.agents.edits.replies import files_in
from agentcoder.agents.events import Emit, Written
from agentcoder.agents.files import Files
from agentcoder.agents.languages import fences
from agentcoder.agents.languages.language import Language
from agentcoder.agents.models.protocol import CallKey, Prompt, Purpose, Reply, Turn, Unusable
from agentcoder.agents.roles.asking import Asker
from agentcoder.agents.spec import Spec

Origin = Literal[
    "original",  # the user's own code, or the last result
    "first",  # written or edited without any feedback
    "witness",  # the plainest program for the brief, written without sight of any other
    "repair",
]
_NOTE = re.compile(r"^(?:[^\w\n]|_)*(SUMMARY|CAUSE|ASSUMED|REMOVES|DISPUTES)[*_ ]*:[*_ ]*(.*)", re.MULTILINE)
_ADVICE = re.compile(r"^[*_#]* ?ADVICE[*_ ]*:[*_ ]*", re.MULTILINE)
LONGEST_ADVICE = 2000  # characters; more would crowd the code off the card


@dataclass(frozen=True)
class Program:
    files: Files
    origin: Origin = "original"
    reasoning: str = ""
    explanation: str | None = None
    advice: str | None = None  # Markdown for the asker: how to use it, and what else to know
    cause: str | None = None  # why the code that it started from was wrong
    assumptions: tuple[str, ...] = ()  # what its author had to decide
    guesses: tuple[str, ...] = ()  # inputs on which those decisions show
    disputes: str = ""  # the tests that its author holds to be wrong
    turns: tuple[Turn, ...] = field(default=(), compare=False)  # the conversation that wrote it

    @property
    def code(self) -> str:
        return self.files.code


@dataclass
class Programmer:
    asker: Asker
    spec: Spec
    language: Language
    start: Files  # what a first program is written into
    edits: bool  # whether that is somebody's code, of which as little as possible may change
    setting: Mapping[str, Any]  # for the prompts
    emit: Emit
    shown: Callable[[Files], Files] = lambda files: files  # what prompts show of them
    vet: Callable[[Files, Files], None] = lambda old, new: None  # raises Unusable for a forbidden edit
    around: Files | None = None  # what a witness is written into, where other files need more than it
    written: list[Program] = field(default_factory=list)  # without the witnesses
    # A gateway can tell witnesses by their odd numbers.
    _authors: "count[int]" = field(default_factory=lambda: count(0, 2))
    _witnesses: "count[int]" = field(default_factory=lambda: count(1, 2))

    async def write(self) -> Program | None:
        return await self._program("write", "first", self.start)

    async def witness(self, doubt: str = "") -> Program | None:
        """`doubt` tells a later witness what it is for."""
        blank = self.start if self.spec.goal == "write" else self.start.having(self.start.main, "")
        return await self._program("write", "witness", self.around or blank, doubt=doubt)

    async def repair(self, program: Program, feedback: str) -> Program | None:
        repaired = await self._program("repair", "repair", program.files, feedback=feedback)
        return repaired and replace(repaired, cause=program.cause or repaired.cause)

    async def reflect(self, program: Program, feedback: str) -> str:
        """The programmer's own account of what is wrong."""
        key = CallKey(role="programmer", purpose="reflect", round=self.asker.budget.round)
        prompt = prompts.prompt(
            key, {**self.setting, "files": self.shown(program.files), "feedback": feedback}
        )
        return await self.asker.ask(prompt, lambda reply: reply.text, attempts=1) or ""

    async def _program(self, purpose: Purpose, origin: Origin, files: Files, **values: str) -> Program | None:
        witness = origin == "witness"
        candidate, round = next(self._witnesses if witness else self._authors), self.asker.budget.round
        key = CallKey(role="programmer", purpose=purpose, candidate=candidate, round=round)
        edits = self.edits and not witness
        shown = {"files": self.shown(files), "witness": witness, "edits": edits, "doubt": ""}
        prompt = prompts.prompt(key, {**self.setting, **shown, **values}, witness=witness)
        program = await self.asker.ask(prompt, lambda reply: self._read(reply, prompt, files, origin))
        if program:
            self.written += [program] * (not witness)
            await self.emit(
                Written(candidate=candidate, round=round, code=program.code, reasoning=program.reasoning)
            )
        return program

    def _read(self, reply: Reply, prompt: Prompt, start: Files, origin: Origin) -> Program:
        text, advice = _without_advice(reply.text.replace("\r\n", "\n"))
        # Half a function can still parse.
        if reply.cut_off and not any(block.closed for block in fences.blocks(text)[-1:]):
            raise Unusable("Your reply was cut off.")
        prose = fences.prose(text) if fences.blocks(text) or _NOTE.search(text) else ""
        notes: dict[str, list[str]] = {}
        for name, said in _NOTE.findall(prose):
            if not _is_nothing(said):
                notes.setdefault(name, []).append(said.strip())
        assumed = [said.partition(" | ") for said in notes.get("ASSUMED", ())]
        reasoning = _NOTE.sub("", prose).strip()
        program = Program(
            files=start,
            origin=origin,
            reasoning=reasoning,
            explanation=_two_sentences(notes.get("SUMMARY", [""])[0]),
            advice=advice if len(advice) <= LONGEST_ADVICE and advice and not reply.cut_off else None,
            cause=_two_sentences(notes.get("CAUSE", [reasoning])[0]) if self.spec.goal == "fix" else None,
            assumptions=tuple(sentence.strip() for sentence, _, _ in assumed[:3]),
            guesses=tuple(call.strip("` ") for _, _, call in assumed[:3] if call),
            disputes="\n".join(notes.get("DISPUTES", ())),
            turns=(*prompt.turns, Turn(role="assistant", content=reply.text)),
        )
        if program.disputes and not fences.blocks(text):
            return program
        edit = self.edits and origin != "witness"
        # A repair of new code is that code's author's to write afresh.
        base = (
            start
            if edit or origin != "repair" or "SEARCH" in text
            else start.having(start.main, self.start.code)
        )
        removes = "\n".join(notes.get("REMOVES", ()))

        def having(files: Files) -> Program:
            self.vet(start, files)
            return replace(program, files=files)

        try:
            files = files_in(text, base, self.spec.brief.interface, self.language, edit=edit, removes=removes)
        except Unusable as problem:
            raise Unusable(str(problem), problem.fallback and having(cast(Files, problem.fallback))) from None
        return having(files)


def _without_advice(text: str) -> tuple[str, str]:
    """The advice's fenced blocks are no part of the program. A note that strays into it is."""
    blocks = fences.blocks(text)
    starts = (
        found
        for found in _ADVICE.finditer(text, blocks[0].end if blocks else 0)
        if not any(block.start <= found.start() < block.end for block in blocks)
    )
    if (start := next(starts, None)) is None:
        return text, ""
    rest = text[start.end() :]
    notes = [note[0] for note in _NOTE.finditer(rest)]
    advice = _NOTE.sub("", rest).strip()
    return "\n".join([text[: start.start()], *notes]), "" if _is_nothing(advice) else advice


def _is_nothing(said: str) -> bool:
    return said.strip("`*_. ").lower() in ("", "none", "nothing")


def _two_sentences(text: str) -> str | None:
    sentences = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\b\d\.) ", " ".join(text.split()))
    return " ".join(sentences[:2])[:500] or None
