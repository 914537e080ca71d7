"""A program's files, byte for byte, and the difference between two versions of them."""

import re
from collections.abc import Callable, Container, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from pydantic import BaseModel

DATA = ("csv", "tsv", "json", "jsonl", "yaml", "yml", "xml", "toml", "ini", "html", "markdown", "mod")
NOTES = ("", "txt", "md", "log", "rst")
_CONTEXT = 3
_SAMPLE_LINES = 12
_SAMPLE_SIZE = 1500

Lines = dict[str, set[int]]  # by path, counted from 1


class Files(BaseModel, frozen=True):
    """Paths to contents. One function is a set of one file."""

    main: str  # the path of the file that holds the entry point
    texts: dict[str, str]

    def __hash__(self) -> int:
        return hash((self.main, frozenset(self.texts.items())))

    @property
    def code(self) -> str:
        return self.texts.get(self.main, "")

    def having(self, path: str, text: str) -> "Files":
        return Files(main=self.main, texts=self.texts | {path: text})

    def changed_since(self, before: "Files") -> list[str]:
        return [path for path, text in self.texts.items() if text != before.texts.get(path)]


class Project(BaseModel, frozen=True):
    """A tree of files that a request is about. It is read anew for each task, and is never stored."""

    name: str
    texts: dict[str, str]  # by relative path, byte for byte
    commit: str | None = None
    encodings: dict[str, str] = {}  # of the files that are not in UTF-8
    fixtures: dict[str, bytes] = {}  # the tests' binary files, which no model sees
    mask: str = ""  # the word that stands in `texts` for a secret


class Change(NamedTuple):
    """Lines `old` of one text became lines `new` of another. Both count from 0."""

    old: range
    new: range


def ending(path: str) -> str:
    return PurePosixPath(path).suffix.lower().lstrip(".")


def is_data(path: str) -> bool:
    return ending(path) in (*DATA, *NOTES)


def sampled(texts: Mapping[str, str]) -> dict[str, str]:
    """For a prompt: code whole, and the start of long data."""

    def start(text: str) -> str:
        lines = text.splitlines()
        shown = "\n".join(lines[:_SAMPLE_LINES])[:_SAMPLE_SIZE]
        return f"{shown}\n… ({len(lines)} lines in all)"

    return {
        path: start(text) if is_data(path) and len(text) > _SAMPLE_SIZE else text
        for path, text in texts.items()
    }


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, it breaks only where Git and compilers do."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def changes(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Change]:
    # Most edits are small, and the matcher is quadratic on repeated lines: so it gets only the middle.
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    tail = next((at for at in range(most - head) if old[~at] != new[~at]), most - head)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, *middles, autojunk=len(middles[1]) > 1000)
    return [
        Change(range(head + a, head + b), range(head + c, head + d))
        for kind, a, b, c, d in matcher.get_opcodes()
        if kind != "equal"
    ]


def patch(before: Files, after: Files, is_inexact: Callable[[str, str], bool] = lambda *_: False) -> str:
    """What `git apply` takes. Empty where nothing changed.

    `is_inexact` is given a path and a line. A line that differs from the real file's is no use as context.
    """
    parts, empty = [], []
    for path in after.changed_since(before):
        old, source, target = before.texts.get(path), _quoted(f"a/{path}"), _quoted(f"b/{path}")
        if old is None and not after.texts[path]:  # with no hunk, only Git's own header can make a file
            empty.append(f"diff --git {source} {target}\nnew file mode 100644\n")
        else:
            parts.append(f"--- {'/dev/null' if old is None else source}\n+++ {target}\n")
            lines = lines_of(old or "")
            inexact = {at for at, line in enumerate(lines) if is_inexact(path, line)}
            parts += _hunks(lines, lines_of(after.texts[path]), inexact)
    return "".join([*parts, *empty])


def diff(before: Files, after: Files) -> str:
    """For people: without line ends, and with paths only where several files changed."""
    changed, parts = after.changed_since(before), []
    for path in changed:
        old, new = (
            [line.rstrip("\r\n") + "\n" for line in lines_of(files.texts.get(path, ""))]
            for files in (before, after)
        )
        parts.append(f"--- {path}\n+++ {path}\n" if changed[1:] else "--- before\n+++ after\n")
        parts += _hunks(old, new)
    return "".join(parts).removesuffix("\n")


def _quoted(path: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f]', lambda sign: f"\\{ord(sign[0]):03o}", path)
    return f'"{escaped}"' if escaped != path or " " in path else path


def _hunks(old: list[str], new: list[str], inexact: Container[int] = ()) -> Iterator[str]:
    def exact(lines: range) -> int:
        return len(list(takewhile(lambda at: 0 <= at < len(old) and at not in inexact, lines)))

    groups: list[list[Change]] = []
    for change in changes(old, new):
        gap = range(groups[-1][-1].old.stop if groups else 0, change.old.start)
        if groups and len(gap) <= 2 * _CONTEXT and exact(gap) in (0, len(gap)):
            groups[-1].append(change)
        else:
            groups.append([change])
    for group in groups:
        first, last = group[0], group[-1]
        above = exact(range(first.old.start - 1, first.old.start - 1 - _CONTEXT, -1))
        # Git takes a hunk with no line below it for the end of the file.
        below = exact(range(last.old.stop, last.old.stop + _CONTEXT)) or int(last.old.stop < len(old))
        was = _span(first.old.start - above, last.old.stop + below)
        yield f"@@ -{was} +{_span(first.new.start - above, last.new.stop + below)} @@\n"
        position = first.old.start - above
        for change in group:
            yield from _marked(" ", old[position : change.old.start])
            yield from _marked("-", old[change.old.start : change.old.stop])
            yield from _marked("+", new[change.new.start : change.new.stop])
            position = change.old.stop
        yield from _marked(" ", old[position : position + below])


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"


def changed_lines(before: Files, after: Files) -> Lines:
    """The lines of `after` that `before` lacks."""
    return {
        path: {
            row + 1
            for one in changes(lines_of(before.texts.get(path, "")), lines_of(after.texts[path]))
            for row in one.new
        }
        for path in after.changed_since(before)
    }
