"""What a card shows of work inside a project: a patch, where the project's whole files would be too much."""

from collections.abc import Iterator

from agentcoder.agents.result import Failure, Result, Verdict
from agentcoder.bot.core.card import Block, Text
from agentcoder.bot.core.text import count, listed
from agentcoder.bot.delivery.edits import diff_block, edited
from agentcoder.bot.delivery.wording import clip


def patch_name(result: Result) -> str:
    return f"{result.goal or 'change'}.patch"


def handed_over(result: Result) -> dict[str, str]:
    """The files that go with a result. Of a project, only the patch or the new tests."""
    if not result.project:
        return dict(result.files)
    if result.patch:
        return {patch_name(result): result.patch}
    return {result.test_file: result.files[result.test_file]} if result.test_file else {}


def change_blocks(result: Result) -> Iterator[Block]:
    if len(paths := list(edited(result))) == 1:
        yield Text(text=f"In `{paths[0]}`:", quiet=True)
    yield diff_block(result.diff or "")


def own_failure(result: Result, failure: Failure) -> str:
    """Its owners know one of the project's tests by its name. Empty for any other test."""
    return clip(failure.message) if result.project and failure.message.startswith(f"{failure.test}: ") else ""


def own_tests_line(result: Result) -> str:
    """Where they fail or could not run, the card says that elsewhere."""
    if passed := result.evidence.own_tests:
        verb = "passes" if passed == 1 else "pass"
        return f"The project's {count(passed, 'test')} that passed before still {verb}."
    has_none = result.project and result.patch and result.verdict is Verdict.VERIFIED
    return "No test of the project's own passed before, so none guards this edit." if has_none else ""


def patch_line(result: Result) -> str:
    if not (result.project and result.patch and result.work):
        return ""
    theirs = result.work.spec.theirs
    changed = [f"`{path}`" for path, text in result.files.items() if theirs.get(path, text) != text]
    added = [f"`{path}`" for path in result.files if path not in theirs]
    does = [
        f"{verb} {clip(listed(paths))}" for verb, paths in (("changes", changed), ("adds", added)) if paths
    ]
    base = f"at commit `{result.commit[:12]}`" if result.commit else "as it was when I read it"
    return f"The patch {', and '.join(does)}. It applies to {clip(result.project, 60)} {base}."
