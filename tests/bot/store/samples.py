"""Tasks for tests that need no worker."""

from datetime import timedelta

from sqlalchemy import insert, text

from agentcoder.agents.files import Files
from agentcoder.agents.request import Request
from agentcoder.agents.result import Result, Verdict, Work
from agentcoder.agents.spec import Brief, GoalName, Interface, Spec
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store import lifecycle, tasks
from agentcoder.bot.store.columns import new_id, now
from agentcoder.bot.store.tasks import State, TaskRow

_INTERFACE = Interface(shape="function", name="f", names=("f",), signature="f()", declaration="def f(): ...")
_BRIEF = Brief(intent="one", language="python", interface=_INTERFACE)
_FILES = Files(main="f.py", texts={"f.py": "def f():\n    return 1\n"})
VERIFIED = Result(
    verdict=Verdict.VERIFIED,
    code=_FILES.code,
    work=Work(spec=Spec(goal=GoalName.WRITE, brief=_BRIEF, given=Files(main="f.py", texts={})), files=_FILES),
)


def add_history(session, count, place, regular):
    """Ended tasks of the last 80 days. Every other one is by `regular`, and the rest by 500 people."""
    task = TaskRow(key="", **place.model_dump(), author="", request=Request(text="sort"))
    row = dict(task) | {"state": State.ENDED, "result": VERIFIED, "delivered": True, "tokens": 1}
    for first in range(0, count, 5000):
        rows = []
        for number in range(first, min(count, first + 5000)):
            moment = now() - timedelta(days=1 + 79 * (1 - number / count))
            names = dict.fromkeys(("id", "key", "message_id", "reply_thread"), f"old{number}")
            author = regular if number % 2 else f"U{number % 1000}"
            rows.append(row | names | {"author": author, "created_at": moment, "ended_at": moment})
        session.execute(insert(TaskRow.__table__), rows)
    if session.bind.dialect.name == "postgresql":
        session.execute(text("ANALYZE task"))  # as autovacuum would have


async def submit(
    jobs, request="sort", *, key=None, user="ada", name="", platform="slack", channel="general", **more
):
    return await jobs.submit(
        key=key or new_id(),
        place=Place(platform=platform, workspace="team", channel=channel),
        author=Person(id=user, name=name),
        request=Request(text=request) if isinstance(request, str) else request,
        **more,
    )


class Tables:
    """A queue that runs nothing, so that a test can move each task along itself."""

    def __init__(self, store):
        self.store = store
        self.jobs = Jobs(store, self)
        self.limit = None

    def wake(self, task_id):
        pass

    async def submit(self, *request, **options):
        return await submit(self.jobs, *request, **options)

    async def start(self, task_id):
        return await self.store.write(lifecycle.start, task_id)

    async def end(self, task_id, result, run=None):
        return await self.store.write(lifecycle.end, task_id, result, run=run)

    async def ready(self):
        return [task.id for task in await self.store.read(tasks.ready)]

    async def progress(self, task_id):
        return await self.store.read(tasks.progress, task_id)

    async def get(self, task_id):
        progress = await self.progress(task_id)
        return progress and progress.task
