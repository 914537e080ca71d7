"""What code makes, for the asker to see: its output, its result on their data, its plot."""

from collections.abc import Iterator

from agentcoder.agents import feedback
from agentcoder.agents.files import Files, is_data
from agentcoder.agents.languages.calls import call_of
from agentcoder.agents.reading import tracebacks
from agentcoder.agents.result import Showing
from agentcoder.agents.roles.executor import Executor
from agentcoder.agents.task import Task
from agentcoder.sandbox.protocol import Display, Observation

SECONDS = 5.0


async def show(executor: Executor, files: Files, call: str) -> Display:
    session = await executor.bench.session(executor.language.name)
    bundle = executor.language.bundle(files, executor.interface, None)
    return await session.show(bundle, call, cpu_seconds=SECONDS)


def as_printed(seen: Observation) -> str:
    """What a terminal would have shown. The call gives it, or prints it."""
    if seen.limit:
        return f"{seen.printed}\n[It {feedback.result_of(seen)}.]".strip()
    if seen.status != "returned":
        return seen.printed + ": ".join(filter(None, (seen.raised, seen.shown)))
    if isinstance(seen.value, str):
        return feedback.shortened(seen.value, 2000) + seen.printed
    return seen.printed + ("" if seen.value is None else seen.shown)


async def showing(task: Task, files: Files) -> Showing | None:
    """The reader names the call. A guess counts if it draws, needs the asker's data, or is the only one."""
    data = [path for path in task.spec.given.texts if is_data(path)]
    without = Files(main=files.main, texts={p: text for p, text in files.texts.items() if p not in data})
    for call in _calls(task, files, data):
        shown = await show(task.executor, files, call)
        if not _went_well(shown):
            continue
        reads = data and _text(await show(task.executor, without, call)) != _text(shown)
        if reads or shown.pictures or call == task.spec.show or task.fixes_without_input(files):
            return Showing(
                source=", ".join([path for path in data if path in call + files.code] or data)
                if reads
                else "",
                table=shown.table,
                text="" if shown.table or (shown.pictures and not shown.seen.printed) else _text(shown),
                pictures=shown.pictures,
            )
    return None


def _calls(task: Task, files: Files, data: list[str]) -> Iterator[str]:
    interface, language = task.spec.brief.interface, task.language
    yield from filter(None, [task.spec.show])
    if not (data or "matplotlib" in files.code or task.fixes_without_input(files)):
        return
    if interface.shape == "script":
        yield language.script_call
    elif interface.shape == "function":
        yield from filter(None, [call_of(interface.name, data[:1], interface, language)])
        yield from [case.claim.call for case in task.examples if case.claim][:1]


def _text(shown: Display) -> str:
    return shown.seen.printed if shown.pictures else as_printed(shown.seen)


def _went_well(shown: Display) -> bool:
    made = shown.table or shown.pictures or _text(shown).strip()
    return shown.seen.status == "returned" and bool(made) and not tracebacks.error_lines(shown.seen.printed)
