"""What a strategy is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agentcoder.agents import feedback
from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Emit, RoundEnded
from agentcoder.agents.files import Files, is_data
from agentcoder.agents.languages import suites
from agentcoder.agents.languages.language import Language
from agentcoder.agents.projects.own_tests import OwnTests
from agentcoder.agents.result import Agreement, Failure, Question, SetAside
from agentcoder.agents.roles.executor import Executor, Outcomes
from agentcoder.agents.roles.input_writer import InputWriter
from agentcoder.agents.roles.programmer import Program, Programmer
from agentcoder.agents.roles.test_designer import Designer
from agentcoder.agents.spec import Case, Spec


@dataclass
class Task:
    spec: Spec
    inherited: tuple[Case, ...]  # the tests of the result that this follows up
    language: Language
    programmer: Programmer
    designer: Designer
    input_writer: InputWriter
    executor: Executor
    budget: Budget
    emit: Emit
    in_project: bool = False
    own_tests: OwnTests | None = None  # the project's
    so_far: "Proposal | None" = None  # what to deliver if the time runs out

    @cached_property
    def original(self) -> Program:
        return Program(self.spec.given)

    @cached_property
    def examples(self) -> list[Case]:
        """The user's examples as tests, and the tests in the files that they sent."""
        interface, language = self.spec.brief.interface, self.language
        shown = (suites.example_case(example, interface, language) for example in self.spec.brief.examples)
        sent = (
            code for path, code in self.spec.given.texts.items() if language.tester.test_files.search(path)
        )
        own = (case for code in sent for case in suites.cases_in(code, interface, language))
        cases = [*filter(None, shown), *(case.model_copy(update={"kind": "example"}) for case in own)]
        return list({case.essence: case for case in cases}.values())

    def fixes_without_input(self, files: Files) -> bool:
        """Whether they seem the fix of a script with no input. No pattern knows every way to read some."""
        is_script = self.spec.goal == "fix" and self.spec.brief.interface.shape == "script"
        texts = (*self.spec.given.texts.items(), *files.texts.items())
        return is_script and not any(
            is_data(path) or self.language.reads_input.search(text) for path, text in texts
        )

    async def end_round(
        self, program: Program, outcomes: Outcomes, *, set_aside: int = 0, best_round: int | None = None
    ) -> None:
        failures = feedback.failures(outcomes)
        if best_round in (None, self.budget.round):
            self.so_far = Proposal(program, list(outcomes))
        await self.emit(
            RoundEnded(
                round=self.budget.round,
                code=program.code,
                passed=len(outcomes) - len(failures),
                total=len(outcomes),
                set_aside=set_aside,
                failures=failures,
                best_round=best_round,
            )
        )


@dataclass
class Findings:
    """What was found out about a program, beyond its tests."""

    agreement: Agreement | None = None
    speedup: float | None = None
    reproduced: Failure | None = None
    cause: str | None = None
    runs_one_way: bool = False  # the writer of inputs, who sees the code, found nothing to vary
    shown: list[str] = field(default_factory=list)  # behaviour that the request did not settle, or ask for
    not_run: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Proposal:
    """A strategy's last word. It holds no verdict: that comes from running these very files once more."""

    program: Program | None
    cases: Sequence[Case] = ()
    doubt: str | None = None  # why passing tests are not enough
    question: Question | None = None
    set_aside: tuple[SetAside, ...] = ()
    findings: Findings = field(default_factory=Findings)
    failed: Outcomes = field(default_factory=dict)  # these stand, though one more run may pass
