"""The test designer: writes tests from the brief alone. It is never handed code or what code gave."""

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


@dataclass(frozen=True)
class Ruling:
    finding: Finding = "unsure"
    case: Case | None = None  # where settled: the test as the designer now sees it
    grounded: bool = False  # it quoted words of the brief that bear the test out
    words: str = ""  # those words, or the question to ask


class _Answer(BaseModel):
    id: int
    working: str = ""
    finding: Finding = "unsure"
    grounds: str = ""
    name: str = ""
    result: str | None = None
    raises: str | None = None
    test: str | None = None
    question: str = ""


class _Answers(BaseModel):
    rulings: list[_Answer]


@dataclass
class Designer:
    asker: Asker
    brief: Brief
    language: Language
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
        """Each index is paid for once. The tests are to stand `beside` others, and to cover the `inputs`.

        `errors` are those of earlier tests that could not run. `after` continues a conversation. Only the baseline that has no separate designer passes one.
        """
        if index not in self._suites:
            key = CallKey(role="tester", purpose="design", candidate=index)
            values = {
                "beside": beside,
                "helpers": suites.support_of(beside),
                "inputs": inputs,
                "errors": list(dict.fromkeys(errors))[:3],
            }
            prompt = prompts.prompt(key, {**self.setting, **values})
            if after:
                prompt = prompt.model_copy(update={"turns": (*after, prompt.turns[-1])})
            self._suites[index] = await self.asker.ask(prompt, lambda reply: self._read(reply, beside)) or ()
            if self._suites[index]:
                await self.emit(Designed(cases=self._suites[index]))
        return self._suites[index]

    async def review(self, doubts: Sequence[Doubt], beside: Sequence[Case] = ()) -> list[Ruling]:
        """One ruling on each doubt, from one call. Of a test that checks one result, only the input is shown."""
        key = CallKey(
            role="tester", purpose="review", candidate=next(self._reviews), round=self.asker.budget.round
        )
        prompt = prompts.prompt(key, {**self.setting, "doubts": doubts}, json_schema=schema_of(_Answers))
        found = await self.asker.ask(prompt, _answers, attempts=2) or []
        answers = {answer.id: answer for answer in found}
        support = suites.support_of(beside)
        return [self._ruling(answers.get(number), doubt, support) for number, doubt in enumerate(doubts, 1)]

    def _ruling(self, answer: _Answer | None, doubt: Doubt, support: tuple[str, ...]) -> Ruling:
        if answer is None or answer.finding != "settled":
            return Ruling(answer.finding, words=answer.question) if answer else Ruling()
        case, interface = doubt.case, self.brief.interface
        kind = case.kind if case else "edge"
        if answer.test:
            source = (
                next((block.code for block in fences.blocks(answer.test)), answer.test)
                if answer.test.startswith("```")
                else answer.test
            )
            written = suites.cases_in(
                source, interface, self.language, case.support + support if case else support
            )
            case = written[0].model_copy(update={"kind": kind}) if written else None
        elif doubt.call and (answer.result or answer.raises):
            claim = Claim(
                call=doubt.call,
                expected=None if answer.raises else answer.result,
                raises=answer.raises or None,
            )
            title = answer.name or (case.name.removeprefix("test").removeprefix("Test") if case else "")
            case = suites.case_of(claim, kind, interface, self.language, title)
        elif doubt.call:
            case = None
        quote = " ".join(answer.grounds.split()).strip("\"'`. ")
        grounded = len(quote) > 3 and quote.casefold() in " ".join(self.brief.text.split()).casefold()
        return Ruling("settled", case, grounded, quote) if case else Ruling()

    def _read(self, reply: Reply, beside: Sequence[Case]) -> tuple[Case, ...]:
        language, text = self.language, reply.text.replace("\r\n", "\n")
        blocks = [
            block.code for block in fences.blocks(text) if block.tag in ("", language.name, *language.aliases)
        ]
        source = "\n\n".join(blocks) or text
        if reply.cut_off:  # its last statement may parse and still be half of one
            source = (
                source[: source.rfind(last.text)]
                if (last := next(reversed(language.units(source)), None))
                else source
            )
        written = suites.cases_in(source, self.brief.interface, language, suites.support_of(beside))[
            :MOST_CASES
        ]
        clashes = {case: name for case in written if (name := suites.clash(case, beside, language))}
        cases = tuple(case for case in written if case not in clashes)
        if clashes:
            raise Unusable(
                f"`{next(iter(clashes.values()))}` already means something else in the file.", cases or None
            )
        if not cases:
            raise Unusable(
                "Your reply holds no top-level test that calls the code, in the form that was asked for."
            )
        if not reply.cut_off and (
            error := next((n for n in walk(language.parse(source)) if n.is_error), None)
        ):
            raise Unusable(f"Your file has a syntax error in line {error.start_point[0] + 1}.", cases)
        return cases


def _answers(reply: Reply) -> list[_Answer]:
    return decision(reply, _Answers).rulings if reply.text else []
