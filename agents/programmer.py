"""The programmer: writes a program in four steps, and repairs it from the executor's feedback."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from agentcoder.agents.asking import Asker
from agentcoder.agents.events import Emit, Written
from agentcoder.agents.languages import fences
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.models.protocol import CallKey, Prompt, Purpose, Reply, Turn
from agentcoder.agents.prompts import render
from agentcoder.agents.requirement import Kind, Requirement

# Different starting points make two programs less likely to share a mistake.
_ANGLES = (
    "choose an efficient one that is easy to read.",
    "choose the one that follows the request's own words most closely.",
    "trace an example and the smallest inputs through your idea before you settle on it.",
)
_SUMMARY = re.compile(r"^[\W_]*SUMMARY[\W_]*:[*_ ]*(.+(?:\n(?!\W*ASSUMED).+)*)", re.MULTILINE | re.IGNORECASE)
_ASSUMED = re.compile(r"^[\W_]*ASSUMED[\W_]*:[*_ ]*(.+)", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    code: str
    blind: bool = False  # written from the request alone: it saw no other program and no test feedback
    reasoning: str = ""
    explanation: str | None = None
    guesses: tuple[str, ...] = ()  # calls whose result, in its author's view, the request leaves open
    turns: tuple[Turn, ...] = field(default=(), compare=False)  # the conversation that wrote it


@dataclass
class Programmer:
    asker: Asker
    requirement: Requirement
    language: Language
    packages: Sequence[str]
    rules: str
    emit: Emit
    _candidates: "count[int]" = field(default_factory=count)

    async def write(self) -> Program | None:
        """A program that builds on the user's code, where there is some."""
        return await self._program("write", self.requirement.code)

    async def write_blind(self) -> Program | None:
        """A program that owes nothing to any other."""
        return await self._program("write", self._skeleton)

    async def repair(self, program: Program, feedback: str) -> Program | None:
        traceback = self.requirement.traceback if program.code == self.requirement.code else ""
        return await self._program(
            "repair", self.requirement.code, code=program.code, feedback=feedback, traceback=traceback
        )

    async def reflect(self, program: Program, feedback: str) -> str:
        """The programmer's own account of what is wrong."""
        key = CallKey(role="programmer", purpose="reflect", round=self.asker.budget.round)
        turns = self._render("reflect", code=program.code, feedback=feedback)
        prompt = Prompt(key=key, turns=turns, max_tokens=100)
        return await self.asker.ask(prompt, lambda reply: reply.text, attempts=1) or ""

    @property
    def _skeleton(self) -> str:
        """The user's code, if it only waits to be filled in."""
        code = self.requirement.code
        return code if self.requirement.kind is Kind.WRITE and self.language.unfinished(code) else ""

    async def _program(self, purpose: Purpose, start: str, **values: str) -> Program | None:
        candidate, round = next(self._candidates), self.asker.budget.round
        blind = purpose == "write" and start == self._skeleton
        interface = self.requirement.brief.interface
        if _words(start) == _words(interface.declaration):
            start = ""
        prompt = Prompt(
            key=CallKey(role="programmer", purpose=purpose, candidate=candidate, round=round),
            turns=self._render(purpose, start=start, angle=_ANGLES[candidate % len(_ANGLES)], **values),
            opening=f"```{self.language.name}\n{'' if start else self.language.code_opening(interface)}",
            stop=("\n```",),
            max_tokens=400 + len(values.get("code", start)) // 3,
            temperature=0.7 if candidate else 0.2,
        )
        program = await self.asker.ask(prompt, lambda reply: self._read(reply, prompt))
        if program is None:
            return None
        await self.emit(
            Written(candidate=candidate, round=round, code=program.code, reasoning=program.reasoning)
        )
        return replace(program, blind=blind)

    def _render(self, name: str, **values: str) -> tuple[Turn, ...]:
        requirement = self.requirement
        return render(
            name,
            compact=self.asker.compact,
            brief=requirement.brief,
            kind=requirement.kind,
            start_language=requirement.code_language or self.language.name,
            not_run=requirement.not_run,
            language=self.language,
            packages=self.packages,
            rules=self.rules,
            **values,
        )

    def _read(self, reply: Reply, prompt: Prompt) -> Program | None:
        interface = self.requirement.brief.interface
        given = "" if self.requirement.kind is Kind.TRANSLATE else self.requirement.code
        # Half a function can still parse, so a reply that was cut off inside its code is of no use.
        if reply.cut_off and reply.text.count("```") < 2:
            return None
        code = self.language.program(reply.text, interface, given)
        if code is None:
            return None
        prose = fences.prose(reply.text) if "```" in reply.text else ""
        summary = _SUMMARY.search(prose)
        guesses = self.language.examples("\n".join(_ASSUMED.findall(prose)), interface)
        return Program(
            code=code,
            reasoning=_ASSUMED.sub("", _SUMMARY.sub("", prose)).strip(),
            explanation=two_sentences(summary[1]) if summary else None,
            guesses=tuple(guess.call for guess in guesses),
            turns=(*prompt.turns, Turn(role="assistant", content=reply.text)),
        )


def _words(code: str) -> list[str]:
    return [word for word in code.split() if word not in ("...", "pass")]


def two_sentences(text: str) -> str:
    sentences = re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) ", " ".join(text.split()))
    whole = [sentence for sentence in sentences if sentence.endswith((".", "!", "?"))]
    return " ".join((whole or sentences)[:2])[:500]
