"""One task from its start to its result, through outages and until it is stopped."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Concatenate, ParamSpec, TypeVar

from sqlmodel import Session

from agentcoder.agents.events import Delayed, Event
from agentcoder.agents.files import Project
from agentcoder.agents.models.journal import Journal
from agentcoder.agents.models.protocol import Model, ModelError, Reply
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.retrying import retried
from agentcoder.bot.core.errors import StoreError, first_of
from agentcoder.bot.core.logs import current_task
from agentcoder.bot.intake import Intake, Taken
from agentcoder.bot.jobs.apart import solve_apart
from agentcoder.bot.projects.loading import Projects
from agentcoder.bot.projects.sending import ProjectError
from agentcoder.bot.store import intake, lifecycle, replies
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.lifecycle import Tenure
from agentcoder.sandbox.protocol import Sandbox, SandboxError

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.25
_FIRST_PAUSE_SECONDS = 1.0
_OVERTIME_SECONDS = 900  # the engine minds its own budget; this ends a task that hangs


@dataclass(frozen=True)
class Engine:
    model: Model
    sandbox: Sandbox
    intake: Intake = field(default_factory=Intake)
    projects: Projects = field(default_factory=Projects)


class TaskRunner:
    """Runs tasks. `patience` is how many seconds of outage a task sits out; with 0, it fails at once."""

    def __init__(self, store: Store, engine: Engine, patience: float = 0, holder: str = "") -> None:
        self._holder = holder
        self._store = store
        self._engine = engine
        self._patience = patience
        self._working: dict[Tenure, asyncio.Task[tuple[Result, Taken | None]]] = {}

    async def run(self, task_id: str) -> Result | None:
        """The result that this run stored: none where the task was stopped, or went to another worker."""
        current_task.set(task_id)
        if not (started := await self.write(lifecycle.start, task_id, self._holder)):
            return None
        tenure, request, options = started
        log.info("task started" if tenure.run == 1 else "task resumed", extra={"run": tenure.run})
        work = self._working[tenure] = asyncio.create_task(self._solve(tenure, request, options))
        try:
            await asyncio.wait([work])
        finally:
            del self._working[tenure]
            if work.cancel():
                await asyncio.wait([work])
        result, taken = (None, None) if work.cancelled() else work.result()
        if not result or not await self.write(_end, tenure, result, taken):
            log.info("task stopped or taken over")
            return None
        log.info("task ended", extra={"verdict": result.verdict, **result.usage.model_dump()})
        return result

    async def watch(self) -> None:
        """Cancel the work on tasks that were stopped or taken over, with one query for all of them."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if tenures := set(self._working):
                for lost in tenures - await self.read(lifecycle.held):
                    if (work := self._working.get(lost)) and not work.cancelling():
                        work.cancel()

    async def read(self, query: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._persist(lambda: self._store.read(query, *args, **kwargs))

    async def write(
        self, change: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._persist(lambda: self._store.write(change, *args, **kwargs))

    async def _persist(self, transaction: Callable[[], Awaitable[T]]) -> T:
        """A worker outwaits the database however long it takes, since even an error must be stored."""
        return await retried(
            transaction,
            lambda error: isinstance(error, StoreError) and self._patience > 0,
            first=0.2,
            longest=3,
        )

    async def _solve(self, tenure: Tenure, request: Request, options: Options) -> tuple[Result, Taken | None]:
        """After an outage the engine starts over, and the journal answers what it had asked before."""
        sent = await self.read(intake.unread, tenure.task_id)
        taken: Taken | None = None
        project: Project | None = None
        deadline = None

        async def attempt() -> Result:
            nonlocal taken, project
            engine, checkpoints = self._engine, _Checkpoints(self, tenure)
            async with asyncio.timeout(options.max_seconds + _OVERTIME_SECONDS):
                if request.origin and not project:
                    project = await engine.projects.load(request.origin)
                    if request.repository:
                        await self.write(lifecycle.pin, tenure, project.commit)
                taken = taken or await engine.intake.take(sent, options, engine.model, checkpoints)
                result = await taken.instead(request, options) or await solve_apart(
                    taken.added_to(request),
                    taken.left_of(options),
                    model=Journal(engine.model, checkpoints),
                    sandbox=engine.sandbox,
                    emit=checkpoints.emit,
                    project=project,
                )
                return taken.told_in(result)

        def may_pass(raised: Exception) -> bool:
            nonlocal deadline
            error, deadline = first_of(raised), deadline or monotonic() + self._patience
            return isinstance(error, ModelError | SandboxError) and error.transient and monotonic() < deadline

        async def tell(raised: Exception) -> None:
            error = first_of(raised)
            log.warning("task delayed", extra={"cause": type(error).__name__})
            part = "model" if isinstance(error, ModelError) else "sandbox"
            notice = Delayed(message=f"The {part} is not answering. I will keep trying.")
            await self.write(lifecycle.record, tenure, notice)

        try:
            result = await retried(
                attempt, may_pass, first=_FIRST_PAUSE_SECONDS, longest=30, before_pause=tell
            )
        except Exception as raised:
            result = Result(verdict=Verdict.ERROR, message=_explain(first_of(raised)))
        return result, taken


class _Checkpoints:
    """What one try at a task stores on its way: the model's replies and the events."""

    def __init__(self, runner: TaskRunner, tenure: Tenure) -> None:
        self._runner = runner
        self._tenure = tenure
        self._afresh = True
        self._in_order = asyncio.Lock()

    async def get(self, key: str, digest: str) -> Reply | None:
        return await self._runner.read(replies.find, self._tenure.task_id, key, digest)

    async def put(self, key: str, digest: str, reply: Reply) -> None:
        # The reply is paid for, even if the task is cut off now.
        await asyncio.shield(self._runner.write(replies.keep, self._tenure.task_id, key, digest, reply))

    async def emit(self, event: Event) -> None:
        async with self._in_order:
            await self._runner.write(lifecycle.record, self._tenure, event, afresh=self._afresh)
            self._afresh = False


def _end(session: Session, tenure: Tenure, result: Result, taken: Taken | None) -> bool:
    if (
        (ended := lifecycle.end(session, tenure.task_id, result, run=tenure.run))
        and taken
        and not taken.is_empty
    ):
        intake.replace(session, tenure.task_id, taken.pasted, taken.files)
    return ended


def _explain(error: BaseException) -> str:
    if isinstance(error, ModelError | SandboxError | StoreError | ProjectError):
        log.warning("task failed: %s", error)
        return str(error)
    log.error("task failed unexpectedly", exc_info=error)
    if isinstance(error, TimeoutError):
        return "The task took far longer than it may, so it was ended: try again, or ask for less at once."
    return f"agentcoder failed unexpectedly ({type(error).__name__}): try again, and report it if it recurs."
