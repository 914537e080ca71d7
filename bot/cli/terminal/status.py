"""What is going on, on stderr: notices, downloads and a task's progress."""

from time import monotonic

from rich.console import Group
from rich.live import Live
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn
from rich.spinner import Spinner
from rich.text import Text

from agentcoder.agents.events import Reviewed
from agentcoder.agents.models.config import Preparing
from agentcoder.bot.cli.terminal.inert import inert
from agentcoder.bot.cli.terminal.view import View, plain
from agentcoder.bot.core.card import Card, Step
from agentcoder.bot.delivery.progress import progress_card
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store.tasks import State, TaskRow


class StatusLine:
    """A terminal is redrawn in place. A pipe or a log gets each line once."""

    def __init__(self) -> None:
        self._view = View(stderr=True)
        self._console = self._view.console
        self._bar: Progress | None = None
        self._said: set[str] = set()

    def notify(self, message: str) -> None:
        self.close()
        self._view.say(message)

    def prepare(self, step: Preparing) -> None:
        if step.total is None:
            self.notify(step.message)
        elif not self._console.is_terminal:
            percent = 100 * step.done // max(step.total, 1) // 25 * 25
            self._once(plain(f"{step.message}: {percent}% of {step.total / 1e6:,.0f} MB"))
        else:
            if self._bar is None:
                label = TextColumn("{task.description}", markup=False)
                self._bar = Progress(
                    label, BarColumn(), DownloadColumn(), TimeRemainingColumn(), console=self._console
                )
                self._bar.add_task("")
                self._bar.start()
            self._bar.update(
                self._bar.task_ids[0], description=inert(step.message), completed=step.done, total=step.total
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    async def watch(self, jobs: Jobs, task_id: str) -> TaskRow:
        """Show a task's progress until it ends."""
        self.close()
        self._said.clear()
        card, started, spinner = Card(headline="Starting"), monotonic(), Spinner("dots", style="cyan")

        def frame() -> Group:
            spinner.update(text=Text(f"{monotonic() - started:.0f} s · Ctrl-C stops", "dim"))
            return Group(self._view.render(card), spinner)

        # Live counts the lines that it must redraw, so its console has to do the wrapping.
        self._console.soft_wrap = not self._console.is_terminal
        live = Live(get_renderable=frame, console=self._console, transient=True, redirect_stdout=False)
        try:
            if self._console.is_interactive:
                live.start()
            async for progress in jobs.follow(task_id):
                if progress.task.state in (State.RUNNING, State.ENDED):
                    card = progress_card(progress)
                    # A log gets the tally of reviews once it is whole, not at each step.
                    tallying = (
                        not progress.task.result
                        and progress.events
                        and isinstance(progress.events[-1], Reviewed)
                    )
                    if not (live.is_started or tallying) and (card.blocks or card.tone == "working"):
                        self._new_lines(card)
        finally:
            if live.is_started:
                live.stop()
            self._console.soft_wrap = True
        if self._console.is_interactive and card.blocks:
            self._view.show(card, end="\n\n")
        return progress.task

    def _new_lines(self, card: Card) -> None:
        self._once(plain(card.headline))
        for block in card.blocks:
            if isinstance(block, Step):
                self._once(self._view.step(block))

    def _once(self, line: Text) -> None:
        if line.plain not in self._said:
            self._said.add(line.plain)
            self._console.print(line)
