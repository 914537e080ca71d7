"""A task under investigation: its ledger, its inputs, and what has been asked for so far."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from agentcoder.agents.evidence.agreement import Comparison, compare_programs
from agentcoder.agents.evidence.generating import Generated, generate
from agentcoder.agents.evidence.ledger import Ledger
from agentcoder.agents.evidence.probes import Probes
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.task import Task
from agentcoder.sandbox.protocol import Outcome


@dataclass
class Inquiry:
    task: Task
    ledger: Ledger
    generated: Generated = field(default_factory=Generated)
    asked: Counter[str] = field(default_factory=Counter)  # how often each remedy has been tried
    final: bool = False  # no round will follow

    def may_ask(self, remedy: str, most: int) -> bool:
        return self.asked[remedy] < most and not (self.final or self.task.budget.last_round)

    @property
    def probes(self) -> Probes:
        task, calls = self.task, self.generated.calls
        probes = Probes.of(self.ledger.live, calls, task.spec.brief, task.language)
        guesses = tuple(call for program in self.ledger.programs for call in program.guesses)
        return replace(probes, made=(*probes.made, *guesses))

    @property
    def has_original(self) -> bool:
        return self.task.original in self.ledger.programs

    async def take_inputs(self, source: str) -> None:
        """A later generator's inputs are added to those of the earlier."""
        old, new = (
            self.generated,
            await generate(self.task.executor.bench, source, translating=self.task.spec.goal == "translate"),
        )
        if source:
            calls = tuple(dict.fromkeys((*old.calls, *new.calls)))
            self.generated = Generated(source, calls, old.originals | new.originals, new.error)

    async def compare(self, one: Program, other: Program) -> Comparison:
        found = await compare_programs(self.task.executor, self.probes, one.files, other.files)
        return replace(
            found, differences=tuple(c for c in found.differences if not self.ledger.is_excused(c))
        )

    def arose_in(self, program: Program, outcome: Outcome) -> bool:
        """Whether the failure's trace passes through the program's own files."""
        paths = self.task.language.sources(program.files)
        return any(re.search(rf"(?<![\w.]){re.escape(path)}:", outcome.detail) for path in paths)

    def is_crash(self, program: Program, raised: str | None) -> bool:
        """Whether an error is one that neither the program nor the request means to raise."""
        texts = (
            *self.task.language.sources(program.files).values(),
            self.task.spec.brief.interface.declaration,
        )
        reported = raised == self.task.spec.error
        return (
            raised is not None
            and not any(raised in text for text in texts)
            and (reported or raised not in self.task.spec.brief.text)
        )
