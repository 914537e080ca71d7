"""Programs by checks. It changes only through the transitions below."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from agentcoder.agents.languages import suites
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.mutation import fingerprint
from agentcoder.agents.result import SetAside
from agentcoder.agents.roles.executor import Outcomes, passed
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.roles.test_designer import Ruling
from agentcoder.agents.spec import Case

MOST_DELIVERED = 20  # beside the user's examples


class Status(Enum):
    # These count.
    UNCHALLENGED = auto()
    APPEALED = auto()  # the programmer holds it to be wrong, so it is due for a review
    CONFIRMED = auto()  # its author worked it out twice, to the same result
    # These count only once some program passes them.
    DOUBTED = auto()  # every program fails it, and its author could not confirm it
    CORRECTION = auto()  # its author's second answer
    # This is delivered, and is no evidence.
    VOID = auto()  # it passes on code that does nothing
    # These are set aside.
    BROKEN = auto()  # it cannot run, whatever the code
    MOOT = auto()  # it was replaced or outdated, or was only a guess: it casts no doubt on the code
    INFERRED = auto()  # the user's code fails it, but only the reader's words ask for it
    WITHDRAWN = auto()


_COUNTING = (Status.UNCHALLENGED, Status.APPEALED, Status.CONFIRMED)
_PROVISIONAL = (Status.DOUBTED, Status.CORRECTION)


@dataclass(frozen=True)
class Check:
    """One test, with one status and its reason."""

    case: Case
    status: Status = Status.UNCHALLENGED
    reason: str = ""
    reviews: int = 0


class Ledger:
    def __init__(self, language: Language, *, has_original: bool) -> None:
        self._language = language
        self._has_original = has_original  # then witnesses vouch for nothing
        self._checks: dict[Case, Check] = {}
        self._outcomes: dict[Program, Outcomes] = {}
        self._twins: set[Program] = set()
        self._rulings: dict[str, Ruling] = {}
        self._excused: set[str] = set()

    # Transitions

    def enter(self, program: Program) -> None:
        """A text that is here already adds nothing, unless it was written without sight of the first."""
        self._appeal(program.disputes)
        same = [other for other in self._outcomes if self._fingerprint(other) == self._fingerprint(program)]
        if program.origin != "witness":
            if not any(other.files == program.files and other.origin != "original" for other in same):
                self._outcomes.setdefault(program, {})
        elif (blind := [other for other in same if other.origin != "repair"]) and not self._has_original:
            self._twins.add(blind[0])
        else:
            self._outcomes.setdefault(program, {})

    def _appeal(self, disputes: str) -> None:
        """No test is worked out more than twice again, and the user's examples never are."""
        for case in self.live if disputes else ():
            named = re.search(rf"(?<!\w){re.escape(case.name)}(?!\w)", disputes)
            if named and case.kind != "example" and self._checks[case].reviews < 2:
                self.mark(case, Status.APPEALED)

    def add(
        self,
        cases: Iterable[Case],
        status: Status = Status.UNCHALLENGED,
        reason: str = "",
        *,
        first: bool = False,
    ) -> None:
        """A test that is here already, or cannot share a file with those that are, adds nothing.

        `first` puts them before the others, of which the last may not be delivered.
        """
        seen = {case.essence for case, check in self._checks.items() if check.status is not Status.BROKEN}
        earlier, new = self._checks, dict[Case, Check]()
        for case in cases:
            if (
                case.essence not in seen
                and case not in earlier
                and not suites.clash(case, [*self.running, *new], self._language)
            ):
                seen.add(case.essence)
                new[case] = Check(case, status, reason, reviews=int(status is not Status.UNCHALLENGED))
        self._checks = new | earlier if first else earlier | new

    def record(self, program: Program, outcomes: Outcomes) -> None:
        """A failure stands, even if the test has passed before or passes later."""
        known = self._outcomes[program]
        for case, one in outcomes.items():
            if case not in known or known[case].status in ("passed", "not_run"):
                known[case] = one

    def mark(self, case: Case, status: Status, reason: str = "", *, reviewed: bool = False) -> None:
        check = self._checks[case]
        self._checks[case] = replace(check, status=status, reason=reason, reviews=check.reviews + reviewed)

    def rule(self, call: str, ruling: Ruling) -> None:
        self._rulings[call] = ruling

    def excuse(self, calls: Iterable[str]) -> None:
        """Programs may differ on these inputs."""
        self._excused.update(calls)

    # What stands

    @property
    def programs(self) -> list[Program]:
        return list(self._outcomes)

    @property
    def checks(self) -> list[Check]:
        return list(self._checks.values())

    @property
    def rulings(self) -> dict[str, Ruling]:
        return dict(self._rulings)

    def is_excused(self, call: str) -> bool:
        return call in self._excused

    def written_twice(self, program: Program) -> bool:
        return program in self._twins

    def having(self, *statuses: Status) -> list[Case]:
        return [case for case, check in self._checks.items() if check.status in statuses]

    @property
    def running(self) -> list[Case]:
        """The tests that every program is put to."""
        return self.having(*_COUNTING, *_PROVISIONAL, Status.VOID)

    @property
    def credible(self) -> list[Program]:
        """The programs whose word counts: those that do best on the user's examples."""
        examples = [case for case in self.running if case.kind == "example"]
        programs = [one for one in self._outcomes if one.origin != "witness" or not self._has_original]
        score = {one: sum(self.passes(one, case) for case in examples) for one in programs}
        return [one for one in programs if score[one] == max(score.values()) or one.origin == "original"]

    def counts(self, case: Case) -> bool:
        status = self._checks[case].status
        return status in _COUNTING or (
            status in _PROVISIONAL and any(self.passes(one, case) for one in self.credible)
        )

    @property
    def live(self) -> list[Case]:
        return [case for case in self._checks if self.counts(case)]

    @property
    def unconfirmed(self) -> list[Case]:
        """Tests that are set aside only because every program fails them."""
        return [case for case in self.having(*_PROVISIONAL) if not self.counts(case)]

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        aside = [c for c in self.checks if c.status is not Status.VOID and not self.counts(c.case)]
        return tuple(SetAside(test=check.case.shown, reason=check.reason) for check in aside)

    @property
    def mostly_set_aside(self) -> bool:
        return len(self.unconfirmed) + len(self.having(Status.WITHDRAWN)) > len(self.live)

    def passes(self, program: Program, case: Case) -> bool:
        return case in self._outcomes[program] and passed(self._outcomes[program][case])

    def outcomes(self, program: Program) -> Outcomes:
        return dict(self._outcomes[program])

    def standing(self, program: Program) -> Outcomes:
        return {case: self._outcomes[program][case] for case in self.live}

    def failed(self, program: Program) -> list[Case]:
        return [case for case in self.live if not self.passes(program, case)]

    def faults(self, program: Program) -> tuple[int, int, int]:
        """Failed examples, then failed confirmed tests, then all failed tests: less is better."""
        failed = self.failed(program)
        confirmed = [case for case in failed if self._checks[case].status is Status.CONFIRMED]
        return sum(case.kind == "example" for case in failed), len(confirmed), len(failed)

    def delivered(self, program: Program) -> list[Case]:
        """The examples, and a bounded number of the rest. Those that found a fault come first."""
        cases = [
            c
            for c in self._checks
            if self.counts(c) or (self._checks[c].status is Status.VOID and self.passes(program, c))
        ]
        generated = sorted(
            (case for case in cases if case.kind != "example"),
            key=lambda case: (
                self.passes(program, case),
                all(self.passes(one, case) for one in self._outcomes) and case.kind != "recorded",
            ),
        )
        kept = [case for case in cases if case.kind == "example" or case in generated[:MOST_DELIVERED]]
        return sorted(kept, key=lambda case: case.kind != "example")

    def _fingerprint(self, program: Program) -> list[str]:
        return [fingerprint(code, self._language) for code in self._language.sources(program.files).values()]
