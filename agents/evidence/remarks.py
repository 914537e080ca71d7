"""What the language's checker says of a program, and which of that the programmer answers for."""

from collections import Counter
from collections.abc import Sequence

from agentcoder.agents.files import Files, changed_lines
from agentcoder.agents.languages.checker import Remark, remarks_in
from agentcoder.agents.task import Task

_SECONDS = 20.0
_PAGE = 40  # remarks; a call's value is bounded
_MOST_PAGES = 15
_MOST_LISTED = 10


async def remarks_on(task: Task, files: Files) -> list[Remark] | None:
    """None where the files cannot be checked. Any files are checked only once."""
    if files not in task.executor.remarks:
        task.executor.remarks[files] = await _check(task, files)
    return task.executor.remarks[files]


async def _check(task: Task, files: Files) -> list[Remark] | None:
    if (checker := task.language.checker) is None:
        return None
    session, bundle = await task.executor.bench.session(task.language.name), checker.bundle(files)
    found: list[Remark] = []
    for page in range(_MOST_PAGES):
        call = checker.call.format(skipped=page * _PAGE, count=_PAGE)
        [seen] = await session.call(bundle, [call], cpu_seconds=_SECONDS)
        if seen.status != "returned" or not isinstance(seen.value, str):
            break
        found += remarks_in(seen.value)
        if len(seen.value.splitlines()) < _PAGE:
            return found
    return None


def reported_codes(task: Task) -> set[str]:
    """The numbers of the checker's codes that the user's last message quotes."""
    checker = task.language.checker
    return set(checker.codes.findall("".join(task.spec.said[-1:]))) if checker else set()


async def reported(task: Task, files: Files) -> list[Remark]:
    """The remarks that the user complains of in their code, by their code or by their words."""
    if not task.programmer.edits or not task.language.checker:
        return []
    numbers, said = tuple(reported_codes(task)), "".join(task.spec.said[-1:])
    found = await remarks_on(task, files) or []
    return [one for one in found if one.code.endswith(numbers) or one.message.rstrip(".") in said]


async def introduced(task: Task, files: Files) -> list[Remark]:
    """The remarks that the programmer brought about. The user's own are left alone."""
    given = task.spec.given
    found = await remarks_on(task, files) if files != given else None
    if not found:
        return []
    if not task.programmer.edits:
        return [one for one in found if one.path in files.changed_since(given)]
    old = Counter((one.path, one.message) for one in await remarks_on(task, given) or ())
    changed, new = changed_lines(given, files), []
    # Of several with the same words, those on untouched lines are the old ones.
    for one in sorted(found, key=lambda one: one.line in changed.get(one.path, ())):
        old[one.path, one.message] -= 1
        is_new, is_ours = old[one.path, one.message] < 0, one.line in changed.get(one.path, ())
        if {"note": is_ours, "warning": is_new and is_ours}.get(one.level, is_new):
            new.append(one)
    return new


def is_error(remark: Remark) -> bool:
    return remark.level in ("error", "strict")


async def objections(task: Task, files: Files) -> list[str]:
    """What the checker holds against `verified`. Advice never is that, unless the user asked to heed it."""
    if (checker := task.language.checker) is None or files == task.spec.given:
        return []
    found = [*await reported(task, files), *filter(is_error, await introduced(task, files))]
    now, before = (
        Counter(checker.silencer.findall("\n".join(task.language.sources(one).values())))
        for one in (files, task.spec.given)
    )
    hidden = [one for one in now - before if one not in "".join(task.spec.said)]
    return [*map(str, dict.fromkeys(found)), *(f"`{one}` hides an error, and mends none." for one in hidden)]


async def demerits(task: Task, files: Files) -> tuple[int, int]:
    """For a choice between programs that are otherwise equal: less is better."""
    warnings = sum(one.level == "warning" for one in await introduced(task, files))
    return len(await objections(task, files)), warnings


async def checker_doubt(task: Task, files: Files) -> str | None:
    return refusal(task, await objections(task, files))


def refusal(task: Task, found: Sequence[object]) -> str | None:
    checker = task.language.checker
    return f"{checker.name} does not accept the code: {found[0]}" if checker and found else None


async def hints_for_repair(task: Task, files: Files) -> str:
    """To go beside failing tests, which even a note may explain."""
    found = [*await reported(task, files), *await introduced(task, files)]
    return f"\n{listed(task, list(dict.fromkeys(found)))}" if found else ""


def listed(task: Task, found: Sequence[object]) -> str:
    assert task.language.checker
    lead = f"{task.language.checker.name} says this. Change no other lines for it:"
    return "\n".join([lead, *map(str, found[:_MOST_LISTED])])
