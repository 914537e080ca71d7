"""The test designer: writes tests from the brief alone. It is never handed code or what code gave."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import count

from agentcoder.agents.asking import Asker
from agentcoder.agents.events import Designed, Emit
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.models.protocol import CallKey, Prompt, Turn
from agentcoder.agents.prompts import render
from agentcoder.agents.requirement import Brief, Case, CaseKind

MAX_CASES = 40  # in one suite
PRIMERS = 3
_ANGLES = ("a hasty solution would get wrong", "tell one reading of the request from another")
_RULING = re.compile(r"^[\W_]*(?:ANSWER\W+)?(RIGHT|INVALID|OPEN|CANNOT TELL)\b", re.MULTILINE)
_ANSWER = re.compile(r"^[\W_]*ANSWER[\W_]*?:[*_ ]*(.+)", re.MULTILINE)


class Unsettled(Enum):
    """Why the designer gives a case no result."""

    INVALID = "INVALID"
    OPEN = "OPEN"
    CANNOT_TELL = "CANNOT TELL"


@dataclass
class Designer:
    asker: Asker
    brief: Brief
    language: Language
    packages: Sequence[str]
    not_run: tuple[str, ...]
    emit: Emit
    _suites: dict[int, tuple[Case, ...]] = field(default_factory=dict)
    _reviews: "count[int]" = field(default_factory=count)

    async def suite(self, index: int = 0, *, after: tuple[Turn, ...] = ()) -> tuple[Case, ...]:
        """Each index is one independent suite, and is paid for once.

        `after` continues a conversation. Only the baseline that has no separate designer passes one.
        """
        if index not in self._suites:
            system, user = self._render("design", index=index, angle=_ANGLES[index % len(_ANGLES)])
            primer = self._primer()
            prompt = Prompt(
                key=CallKey(role="tester", purpose="design", candidate=index),
                turns=(*(after or [system]), user),
                opening=f"```{self.language.name}\n{primer}{self.language.test_opening(self.brief.interface)}",
                stop=("\n```",),
                max_tokens=120 if self.brief.interface.shape == "function" else 300,
                temperature=0.4,
            )
            cases = await self.asker.ask(
                prompt, lambda reply: self._cases(reply.text.replace(primer, "", self.asker.compact)) or None
            )
            self._suites[index] = cases or ()
            if cases:
                await self.emit(Designed(cases=cases))
        return self._suites[index]

    async def derive(self, call: str, kind: CaseKind = "edge") -> Case | Unsettled:
        """What a call must give, worked out from the brief with no earlier answer in sight."""
        text = await self._review(call=call, test="")
        if ruling := _last_ruling(text):
            return Unsettled.CANNOT_TELL if ruling == "RIGHT" else Unsettled(ruling)
        interface = self.brief.interface
        answers = [answer.strip("` ") for answer in _ANSWER.findall(text)]
        examples = [
            *self.language.examples(answers[-1] if answers else text, interface),
            *(case.example for case in self._cases(text) if case.example),
        ]
        wanted = self.language.arguments(call, interface)
        for example in reversed(examples):
            same = wanted is not None and self.language.arguments(example.call, interface) == wanted
            if same or example.call == call:
                return self.language.case(example.model_copy(update={"call": call}), kind, interface)
        return Unsettled.CANNOT_TELL

    async def review(self, case: Case) -> Case | Unsettled:
        """The case as the designer now sees it."""
        if case.example:
            return await self.derive(case.example.call, case.kind)
        if self.asker.compact:
            return Unsettled.CANNOT_TELL  # a small model only echoes a test that it is shown
        text = await self._review(call="", test="\n\n".join((*case.support, case.source)))
        if ruling := _last_ruling(text):
            return case if ruling == "RIGHT" else Unsettled(ruling)
        rewritten = self._cases(text)
        if any(other.shown == case.shown for other in rewritten) and len(rewritten) > 1:
            return case
        return rewritten[0].model_copy(update={"kind": case.kind}) if rewritten else Unsettled.CANNOT_TELL

    async def _review(self, *, call: str, test: str) -> str:
        round = self.asker.budget.round
        prompt = Prompt(
            key=CallKey(role="tester", purpose="review", candidate=next(self._reviews), round=round),
            turns=self._render("review", call=call, test=test),
            opening=f"`{call}` returns `",
            stop=("`", "\n"),
            max_tokens=80,
            temperature=0.0,
        )
        text = await self.asker.ask(prompt, lambda reply: "" if reply.cut_off else reply.text, attempts=1)
        return (text or "").replace(prompt.opening, f"{call} -> ")

    def _primer(self) -> str:
        """The user's examples as first tests. A small model copies their form, and would repeat them."""
        interface = self.brief.interface
        lead = self.language.test_opening(interface).removesuffix(f"{interface.name}(")
        primer = ""
        for example in self.brief.examples[:PRIMERS]:
            line = f"{lead}{self.language.case(example, 'basic', interface).shown}\n"
            if [case.example for case in self._cases(line)] == [example]:
                primer += line
        return primer

    def _cases(self, text: str) -> tuple[Case, ...]:
        return self.language.cases(text, self.brief.interface)[:MAX_CASES]

    def _render(self, name: str, **values: object) -> tuple[Turn, ...]:
        return render(
            name,
            compact=self.asker.compact,
            brief=self.brief,
            language=self.language,
            packages=self.packages,
            not_run=self.not_run,
            **values,
        )


def _last_ruling(text: str) -> str | None:
    """The reply's closing word, unless an answer follows it."""
    rulings = list(_RULING.finditer(text))
    return rulings[-1][1] if rulings and not _ANSWER.search(text, rulings[-1].end()) else None
