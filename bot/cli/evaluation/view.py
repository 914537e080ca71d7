"""An evaluation's progress on stderr, and its table on stdout."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table

from agentcoder.agents.evaluation.summary import Summary
from agentcoder.agents.models.config import Preparing
from agentcoder.bot.cli.terminal.inert import inert

_MB = 1_000_000
_STRATEGIES_ABREAST = 3  # fit 80 columns


def say(text: str) -> None:
    Console(stderr=True).out(inert(text), highlight=False)


class Bars:
    def __init__(self, total: int, done: int) -> None:
        console = Console(stderr=True)
        self._progress = Progress(
            *(TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            speed_estimate_period=1800,
        )
        self._runs = self._progress.add_task("Evaluating", total=total, completed=done)
        self._model = self._progress.add_task("", visible=False)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    def advance(self, runs: int) -> None:
        self._progress.advance(self._runs, runs)

    def prepare(self, step: Preparing) -> None:
        self._progress.update(
            self._model,
            description=f"{step.message} (MB)",
            completed=step.done // _MB,
            total=(step.total or 0) // _MB,
            visible=bool(step.total),
        )
        if not step.total:
            say(step.message)


def show(summaries: Sequence[Summary]) -> None:
    console = Console(highlight=False, markup=False)
    for start in range(0, len(summaries), _STRATEGIES_ABREAST):
        abreast = summaries[start : start + _STRATEGIES_ABREAST]
        table = Table("", *(summary.strategy for summary in abreast), box=box.SIMPLE_HEAD, pad_edge=False)
        for label, cell in _ROWS.items():
            if any(cells := [cell(summary) for summary in abreast]):
                table.add_row(label, *(text or "-" for text in cells))
        console.print(table)
    console.print("Ranges are 95% intervals over tasks. Costs are means per run.")


def show_surprises(tasks: int, surprises: Mapping[str, str]) -> None:
    for task_id, surprise in surprises.items():
        print(inert(f"{task_id}: {surprise}"))
    print(f"{tasks - len(surprises)} of {tasks} tasks score their own solutions as they should.")


def _share(summary: Summary, name: str) -> str:
    low, high = summary.intervals[name]
    return f"{getattr(summary, name):.1%} ({low * 100:.0f}-{high * 100:.0f})" if summary.runs else ""


def _percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{fraction:.1%}"


def _by_round(summary: Summary) -> str:
    shares = summary.pass_at_1_by_round
    return "\n".join(f"{n}: {share:.1%}" for n, share in enumerate(shares, 1)) if len(set(shares)) > 1 else ""


_ROWS: dict[str, Callable[[Summary], str]] = {
    "Tasks": lambda s: f"{s.tasks}" + (f" ({s.runs} runs)" if s.runs != s.tasks else ""),
    "pass@1": lambda s: _share(s, "pass_at_1"),
    "Verified": lambda s: _share(s, "verified"),
    "False verified": lambda s: _share(s, "false_verified") if s.verified else "",
    "Verified, of right": lambda s: _share(s, "right_verified") if s.verified and s.pass_at_1 else "",
    "Verified, of wrong": lambda s: _share(s, "wrong_verified") if s.verified and s.pass_at_1 < 1 else "",
    "pass@1 by round": _by_round,
    "Test accuracy": lambda s: _percent(s.test_accuracy),
    "Line coverage": lambda s: _percent(s.line_coverage),
    "Model calls": lambda s: f"{s.calls:.2f}",
    "Reviews of tests": lambda s: f"{s.reviews:.2f}" if s.reviews else "",
    "Tokens": lambda s: f"{s.tokens:,.0f}" if s.tokens else "",
    "Seconds": lambda s: f"{s.seconds:.1f}",
    "Errors": lambda s: str(s.errors or ""),
    "Unfinished": lambda s: str(s.unfinished or ""),
}
