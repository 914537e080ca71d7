"""An edit of somebody's code, in a form that they can paste."""

from collections.abc import Iterator

from agentcoder.agents.files import Change, changes, lines_of
from agentcoder.agents.result import Result
from agentcoder.bot.core.card import Block, Code, Text

SHORT_FILE = 25  # lines; about a phone's screen
SHORT_DIFF = 20
FEW_PLACES = 3  # with more, the whole file is easier to paste


def edited(result: Result) -> dict[str, list[Change]]:
    """Where each file differs from the one that the task started from."""
    if result.work is None:
        return {}
    before, after = result.work.spec.given, result.work.files
    return {
        path: changes(lines_of(before.texts.get(path, "")), lines_of(after.texts[path]))
        for path in after.changed_since(before)
    }


def code_blocks(result: Result, *, excerpts: bool = False) -> Iterator[Block]:
    """Each file that changed, or else the main one. `excerpts` shows only the new lines of a long file."""
    language, places = result.language or "", edited(result)
    if result.work is None or not places or not result.diff:
        yield Code(code=result.code or "", language=language)
        return
    texts = result.work.files.texts
    for path, found in places.items():
        lines = lines_of(texts[path])
        is_old = path in result.work.spec.given.texts
        if excerpts and is_old and len(lines) > SHORT_FILE and len(found) <= FEW_PLACES:
            for change in found:
                yield Text(text=f"In {path}, {_instruction(change)}", quiet=True)
                if change.new:
                    yield Code(code="".join(lines[change.new.start : change.new.stop]), language=language)
        else:
            yield from [Text(text=f"{path}:", quiet=True)] * (len(texts) > 1)
            yield Code(code=texts[path], language=language)


def diff_block(diff: str) -> Code:
    """The headers of a lone file's diff name no file that the reader has."""
    return Code(code=diff.removeprefix("--- before\n+++ after\n").replace("\ufeff", ""), language="diff")


def what_changed(result: Result, *, context: bool = True) -> list[Block]:
    """Under the code itself, the lines around a change would only repeat it."""
    if not result.diff:
        return []
    diff = diff_block(result.diff)
    if not context:
        changed = (line for line in diff.code.split("\n") if line.startswith(("+", "-")))
        diff = Code(code="\n".join(changed), language="diff")
    return [Text(text="What changed:", quiet=True), diff]


def has_short_diff(result: Result) -> bool:
    return len(lines_of(result.diff or "")) <= SHORT_DIFF


def _instruction(change: Change) -> str:
    first, last = change.old.start + 1, change.old.stop
    if not change.old:
        return f"add after line {last}:" if last else "add at the top:"
    where = f"line {last}" if first == last else f"lines {first} to {last}"
    return f"replace {where} with:" if change.new else f"delete {where}."
