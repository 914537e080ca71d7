"""What the user's own code does, as the measure of an edit or a translation."""

from dataclasses import replace

from agentcoder.agents.evidence.agreement import Comparison, Seen, compare, differ
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.files import Files
from agentcoder.agents.languages import of_path
from agentcoder.agents.languages.calls import arguments, call_of, callee
from agentcoder.agents.languages.outline import interface_of, script_interface
from agentcoder.agents.roles.executor import Executor


def original_executor(inquiry: Inquiry) -> Executor | None:
    """None where the original is in a language that does not run here."""
    task = inquiry.task
    given, wanted = task.spec.given, task.spec.brief.interface
    if task.spec.goal != "translate":
        return task.executor
    if (language := of_path(given.main)) is None:
        return None
    own = (
        None
        if wanted.shape == "script"
        else interface_of(given.code, language, f"{wanted.name} {task.spec.brief.intent}")
    )
    return task.executor.for_another(language, own or script_interface("script", "", language))


def original_calls(inquiry: Inquiry, executor: Executor) -> dict[str, str]:
    """Each input, and the same input as the original takes it."""
    task, calls = inquiry.task, inquiry.probes.calls
    if executor is task.executor:
        return {call: call for call in calls}
    name = callee(executor.interface, executor.language)
    new_name = callee(task.spec.brief.interface, task.language)

    def translated(call: str) -> str | None:
        values = arguments(call, task.language) if call.startswith(f"{new_name}(") else None
        return None if values is None else call_of(name, values, executor.interface, executor.language)

    return {call: own for call in calls if (own := inquiry.generated.originals.get(call) or translated(call))}


async def original_results(inquiry: Inquiry) -> Seen:
    """Only where it answers, or refuses on purpose, the same way twice. After a crash, anything will do."""
    executor, task = original_executor(inquiry), inquiry.task
    if executor is None:
        return {}
    calls = original_calls(inquiry, executor)
    seen = await executor.observe(task.spec.given, list(calls.values()))
    again = await executor.observe_twice(task.spec.given, list(calls.values()))
    return {
        call: seen[own]
        for call, own in calls.items()
        if seen[own].status in ("returned", "raised")
        and (seen[own].raised or "") in "".join(executor.language.sources(task.spec.given).values())
        and not differ(seen[own], again[own], inquiry.probes)
    }


async def against_original(inquiry: Inquiry, files: Files) -> Comparison:
    """In one language, the order of items, changed arguments and the type of an error all count."""
    before = await original_results(inquiry)
    after = await inquiry.task.executor.observe(files, list(before))
    probes = inquiry.probes
    if inquiry.task.spec.goal == "translate":
        return compare(probes, before, after)
    found = compare(probes, before, after, strict=True)
    errors = [
        call for call, one in before.items() if one.raised and after[call].raised not in (None, one.raised)
    ]
    return replace(found, differences=probes.plainest_first((*found.differences, *errors)))
