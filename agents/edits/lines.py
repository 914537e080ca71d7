"""The lines of an edited file: those that the edit leaves alone keep every byte."""

import re
from collections.abc import Callable, Sequence

from agentcoder.agents.files import Change, changes, lines_of
from agentcoder.agents.models.protocol import Unusable

BOM = "\ufeff"
_REPLACEMENT = re.compile(r"^<{5,} ?SEARCH *\n(.*?)^={5,} *\n(.*?)^>{5,} ?REPLACE", re.M | re.DOTALL)


def plain(text: str) -> str:
    """As a model sees and writes it."""
    return text.removeprefix(BOM).replace("\r\n", "\n")


def in_place(old: str, new: str, meant: Callable[[Change], bool] = lambda change: True) -> str:
    """`old`, with the lines in which `new` differs. They get its line ends. Changes not `meant` are left out."""
    was, now = lines_of(old.removeprefix(BOM)), lines_of(new)
    found = changes([line.rstrip() for line in was], [line.rstrip() for line in now])
    return _spliced(
        old, [(change.old, now[change.new.start : change.new.stop]) for change in found if meant(change)]
    )


def has_replacements(block: str) -> bool:
    return bool(_REPLACEMENT.search(block))


def with_replacements(old: str, block: str, path: str) -> str:
    """Applies each pair of texts between the marks SEARCH and REPLACE. The first must stand once in the file."""
    for search, replace in _REPLACEMENT.findall(block):
        was, wanted = (
            [line.rstrip() for line in lines_of(plain(old))],
            [line.rstrip() for line in lines_of(search)],
        )
        starts = (
            [at for at in range(len(was)) if was[at] == wanted[0] and was[at : at + len(wanted)] == wanted]
            if wanted
            else [len(was)]
        )
        if len(starts) != 1:
            raise Unusable(
                f"This text to search for stands {len(starts)} times in {path}. "
                f"Copy whole lines exactly, and enough of them to stand only once:\n{search}"
            )
        lines, start = lines_of(replace), starts[0]
        found = changes(lines_of(search), lines)
        old = _spliced(
            old,
            [
                (range(start + c.old.start, start + c.old.stop), lines[c.new.start : c.new.stop])
                for c in found
            ],
        )
    return old


def _spliced(old: str, edits: Sequence[tuple[range, Sequence[str]]]) -> str:
    lines = lines_of(old.removeprefix(BOM))
    ending = "\r\n" if 2 * old.count("\r\n") > old.count("\n") else "\n"
    left_open = bool(lines) and not lines[-1].endswith("\n")
    if left_open:
        lines[-1] += ending
    for rows, new in reversed(edits):
        lines[rows.start : rows.stop] = [line.rstrip("\r\n") + ending for line in new]
    text = "".join(lines)
    return BOM * old.startswith(BOM) + (text.removesuffix(ending) if left_open else text)
