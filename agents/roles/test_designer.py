"""The test designer: writes tests from the brief alone. It is never handed code or what code gave."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

from pydantic import BaseModel

from agentcoder.agents import prompts
from agentcoder.agents.events import Designed, Emit
from agentcoder.agents.languages import fences, suites
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import walk
from agentcoder.agents.models.protocol import CallKey, Reply, Turn, Unusable
from agentcoder.agents.roles.asking import Asker, decision, schema_of
from agentcoder.agents.spec import Brief, Case, Claim

MOST_CASES = 30  # in one suite
_LONGEST_INPUT = 600  # characters that can be worked out by hand

Finding = Literal[
    "settled",  # the request says what must happen
    "invalid",  # the request rules the input out, or nobody would pass it
    "free",  # several results are right, and the user would not mind which
    "open",  # the user would mind, and has not said
    "unsure",
]


@dataclass(frozen=True)
class Doubt:
    """An input to work out, or a test to look at again."""

    call: str = ""
    case: Case | None = None
    error: str = ""  # why the test cannot run, whatever the code

    @classmethod
    def about(cls, case: Case) -> "Doubt":
        """Of a test that checks one result only the input is shown, so that it is worked out afresh."""
        return cls(case.claim.call if case.claim and len(case.claim.call) < _LONGEST_INPUT else "", case)


@dataclass(frozen=True)
class Ruling:
    finding: Finding = "unsure"
    case: Case | None = None  # where settled: the test as the designer now sees it
    grounds: str = ""  # words that bear the test out, if they really stand in the brief
    working: str = ""  # how they lead to the result
    inferred: bool = False  # it rests on the reader's words, and not on the user's
    question: str = ""  # where open


class _Answer(BaseModel):
    id: int
    working: str = ""
    finding: Finding = "unsure"
    grounds: str = ""
    name: str = ""
    result: str = ""
    raises: str = ""
    test: str = ""
    question: str = ""


class _Answers(BaseModel):
    rulings: list[_Answer]


@dataclass
class Designer:
    asker: Asker
    brief: Brief
    language: Language
    accuses: bool  # whether a failing test is a charge against the user's own code
    setting: Mapping[str, Any]  # for the prompts
    emit: Emit
    _suites: dict[int, tuple[Case, ...]] = field(default_factory=dict)
    _reviews: "count[int]" = field(default_factory=count)

    async def suite(
        self,
        index: int = 0,
        *,
        beside: Sequence[Case] = (),
        inputs: Sequence[str] = (),
        errors: Sequence[str] = (),
        after: tuple[Turn, ...] = (),
    ) -> tuple[Case, ...]:
        """Each index is paid for once.

        The tests are to stand `beside` others, cover the `inputs`, and avoid the `errors` of broken ones.
        `after` continues a conversation. Only the baseline that has no separate designer passes one.
        """
        if index not in self._suites:
            key = CallKey(role="tester", purpose="design", candidate=index)
            values = {"beside": beside, "inputs": inputs, "errors": list(dict.fromkeys(errors))[:3]}
            prompt = prompts.prompt(key, {**self.setting, **values, "helpers": suites.support_of(beside)})
            if after:
                prompt = prompt.model_copy(update={"turns": (*after, prompt.turns[-1])})
            self._suites[index] = await self.asker.ask(prompt, lambda reply: self._read(reply, beside)) or ()
            if self._suites[index]:
                await self.emit(Designed(cases=self._suites[index]))
        return self._suites[index]

    async def review(self, doubts: Sequence[Doubt], beside: Sequence[Case] = ()) -> list[Ruling]:
        """One ruling on each doubt, from one call."""
        round = self.asker.budget.round
        key = CallKey(role="tester", purpose="review", candidate=next(self._reviews), round=round)
        values = {**self.setting, "doubts": doubts, "accuses": self.accuses}
        prompt = prompts.prompt(key, values, json_schema=schema_of(_Answers))
        answers = {answer.id: answer for answer in await self.asker.ask(prompt, _answers, attempts=2) or ()}
        return [
            self._ruling(answers[number], doubt, beside) if number in answers else Ruling()
            for number, doubt in enumerate(doubts, 1)
        ]

    def _read(self, reply: Reply, beside: Sequence[Case]) -> tuple[Case, ...]:
        language, source = self.language, self._code_in(reply.text)
        if reply.cut_off and (units := language.tester.units(source)):
            source = source[: source.rfind(units[-1].text)]  # it may parse, and still be half a test
        written = suites.cases_in(source, self.brief.interface, language, suites.support_of(beside))
        clashes = {case: name for case in written if (name := suites.clash(case, beside, language))}
        cases = tuple(case for case in written[:MOST_CASES] if case not in clashes)
        if clashes:
            name = next(iter(clashes.values()))
            raise Unusable(f"`{name}` already means something else in the file.", cases or None)
        if not cases:
            raise Unusable("Your reply holds no top-level test that calls the code, in the form asked for.")
        errors = (node for node in walk(language.tester.parse(source)) if node.is_error)
        if not reply.cut_off and (error := next(errors, None)):
            raise Unusable(f"Your file has a syntax error in line {error.start_point[0] + 1}.", cases)
        return cases

    def _code_in(self, text: str) -> str:
        tester = self.language.tester
        text, tags = text.replace("\r\n", "\n"), ("", tester.name, *tester.aliases)
        return "\n\n".join(block.code for block in fences.blocks(text) if block.tag in tags) or text

    def _ruling(self, answer: _Answer, doubt: Doubt, beside: Sequence[Case]) -> Ruling:
        if answer.finding != "settled":
            return Ruling(answer.finding, question=answer.question)
        case = self._settled(answer, doubt, beside)
        if case is None:
            return Ruling()
        brief = self.brief
        outline = brief.files.get(brief.path) or brief.interface.declaration
        own = " ".join((brief.intent, outline, *brief.files.values(), *map(str, brief.examples)))
        in_contract = _is_quote(answer.grounds, brief.text)
        # Against somebody's code only their own words count, and not what the reader made of them.
        if _is_quote(answer.grounds, own) or (in_contract and not self.accuses):
            return Ruling("settled", case, grounds=answer.grounds, working=answer.working)
        return Ruling("settled", case, inferred=in_contract)

    def _settled(self, answer: _Answer, doubt: Doubt, beside: Sequence[Case]) -> Case | None:
        """The test that the answer stands for. A corrected one keeps the helpers of its suite."""
        old, interface = doubt.case, self.brief.interface
        kind = old.kind if old else "edge"
        if answer.test:
            source = self._code_in(answer.test) if answer.test.startswith("```") else answer.test
            support = suites.support_of([old, *beside] if old else beside)
            written = suites.cases_in(source, interface, self.language, support)
            return written[0].model_copy(update={"kind": kind}) if written else None
        if not doubt.call:
            return old
        result = {"raises": answer.raises} if answer.raises else {"expected": answer.result}
        claim, title = Claim(call=doubt.call, **result), answer.name
        return suites.case_of(claim, kind, interface, self.language, title) if claim.result else None


def _is_quote(quote: str, text: str) -> bool:
    parts = [_spoken(part) for part in re.split(r"\.\.\.|…", quote) if re.search(r"\w", part)]
    said = _spoken(text)
    return bool(parts) and all(part in said for part in parts)


def _spoken(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def _answers(reply: Reply) -> list[_Answer]:
    return decision(reply, _Answers).rulings if reply.text else []
