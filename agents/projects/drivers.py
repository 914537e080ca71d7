"""A driver runs a project's test runner inside the sandbox, as a call. Its report comes back in pages."""

import base64
import zlib
from dataclasses import dataclass

from pydantic import BaseModel

from agentcoder.agents.feedback import shortened
from agentcoder.sandbox.protocol import Bundle, Limit, Observation, Session

_LONGEST_REPORT = 64 << 20  # bytes, unpacked


class SuiteReport(BaseModel):
    status: int
    events: list[tuple[str, str, list[str]]]  # a test's name, what became of it, and what was said
    output: str
    seconds: float

    def having(self, outcome: str) -> dict[str, list[str]]:
        return {name: said for name, own, said in reversed(self.events) if own == outcome}

    @property
    def failures(self) -> dict[str, str]:
        return {name: "\n".join(said) for name, said in sorted(self.having("failed").items())}

    @property
    def passed(self) -> frozenset[str]:
        return frozenset(self.having("passed").keys() - self.having("failed").keys())


@dataclass(frozen=True)
class SuiteDriver:
    path: str
    source: str  # it defines `run` and `page(number)`, which gives a part of the packed report
    pages: int

    async def report(
        self, session: Session, files: dict[str, str], call: str, seconds: float
    ) -> SuiteReport | str:
        """Or else the problem, as for a `Run`."""
        bundle = Bundle(files=files | {self.path: self.source}, code_file=self.path, test_file="")
        calls = [call, *(f"page({number})" for number in range(self.pages))]
        ran, *pages = await session.call(bundle, calls, cpu_seconds=seconds, patience=1)
        if ran.status != "returned":
            return _stopped(ran, seconds)
        try:
            data = base64.b64decode("".join(str(page.value) for page in pages))
            return SuiteReport.model_validate_json(zlib.decompressobj().decompress(data, _LONGEST_REPORT))
        except (ValueError, zlib.error):
            return "which gave a report that is too long or garbled"


def _stopped(ran: Observation, seconds: float) -> str:
    last = "".join(f", in {name}" for name in ran.printed.splitlines()[-1:])
    if ran.limit in (Limit.CPU, Limit.WALL):
        return f"which did not finish within {seconds:.0f} seconds{last}"
    return f"which stopped{last} ({shortened(ran.shown).rstrip('.')})"
