"""What a strategy is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from agentcoder.agents import feedback
from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Emit, RoundEnded
from agentcoder.agents.executor import Executor, Outcomes
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.programmer import Program, Programmer
from agentcoder.agents.requirement import Case, Requirement
from agentcoder.agents.result import Agreement, Failure, Question, SetAside
from agentcoder.agents.test_designer import Designer
from agentcoder.sandbox.protocol import Sandbox


@dataclass(frozen=True)
class Inheritance:
    """What a follow-up takes over from its parent."""

    programs: tuple[Program, ...] = ()  # empty where the request changed, which outdates them
    cases: tuple[Case, ...] = ()


@dataclass
class Task:
    requirement: Requirement
    inheritance: Inheritance
    language: Language
    programmer: Programmer
    designer: Designer
    executor: Executor
    sandbox: Sandbox
    budget: Budget
    emit: Emit

    @cached_property
    def examples(self) -> list[Case]:
        brief = self.requirement.brief
        return [self.language.case(example, "example", brief.interface) for example in brief.examples]

    async def end_round(
        self, program: Program, outcomes: Outcomes, *, set_aside: int = 0, best_round: int | None = None
    ) -> None:
        failures = feedback.failures(outcomes)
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

    def report(self, outcomes: Outcomes) -> str:
        return feedback.report(outcomes, brief=self.programmer.asker.compact)


@dataclass(frozen=True)
class Proposal:
    """A strategy's last word. It holds no verdict: that comes from running these very files once more."""

    program: Program | None
    cases: Sequence[Case] = ()
    doubt: str | None = None  # why passing tests are not enough
    question: Question | None = None
    set_aside: tuple[SetAside, ...] = ()
    agreement: Agreement | None = None
    echoed: bool = False  # some tests of the designer's are left out, since they repeat the user's examples
    witnesses: tuple[str, ...] = ()
    open_calls: tuple[str, ...] = ()  # where the request did not decide what the program does
    not_run: tuple[str, ...] = ()
    speedup: float | None = None
    reproduced: Failure | None = None


Strategy = Callable[[Task], Awaitable[Proposal]]
