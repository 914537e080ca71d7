"""What the files of a project are to a task: code that may change, or tests and settings that may not."""

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from agentcoder.agents import languages

MOST_FILES = 50_000

Texts = Mapping[str, str]

_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|testdata)/")
# Code that a test runner loads by itself, or that would stand in for the runner.
_SETTINGS = re.compile(
    r"(?:^|/)(?:(?:conftest|sitecustomize|usercustomize|tests)\.py$|_?pytest(?:\.py$|/)|[^/]*\.config\.\w+$)"
)


def is_test(path: str) -> bool:
    """Also what the tests rely on: their helpers, their data and their settings."""
    language = languages.of_path(path)
    named = language and language.test_files.search(path)
    return bool(named or _TEST_FOLDER.search(path) or _SETTINGS.search(path))


def is_code(path: str) -> bool:
    """Whether the programmer may change it."""
    return languages.of_path(path) is not None and not is_test(path)


def folder_of(path: str) -> str:
    """Empty at the top."""
    return path.rpartition("/")[0]


def folders_of(path: str) -> list[str]:
    """The nearest first, down to the empty name of the top."""
    parts = path.split("/")[:-1]
    return ["/".join(parts[:end]) for end in reversed(range(len(parts) + 1))]


def inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def meant(name: str, texts: Texts) -> str | None:
    """The one file that a path stands for: in a traceback it is longer, and in a sentence shorter."""
    parts = name.replace("\\", "/").split("/")
    if found := next((end for at in range(len(parts)) if (end := "/".join(parts[at:])) in texts), None):
        return found
    ends = [path for path in texts if path.endswith(f"/{parts[-1]}")]
    for size in range(2, len(parts) + 1):
        if len(ends) > 1:
            ends = [path for path in ends if f"/{path}".endswith("/" + "/".join(parts[-size:]))]
    return ends[0] if len(ends) == 1 else None


def nearest_test(path: str, tests: Iterable[str], texts: Texts) -> str | None:
    """The test file that new tests of this file should take after."""
    stem, folders = subject_of(path), set(folders_of(path))

    def nearness(test: str) -> tuple[int, ...]:
        shared = len(folders.intersection(folders_of(test)))
        return shared, stem in test.rpartition("/")[2], stem in texts[test], -test.count("/")

    return max(sorted(tests), key=nearness, default=None)


def subject_of(path: str) -> str:
    """A file's stem or, where that only stands for its folder, the folder's name."""
    file = PurePosixPath(path)
    return (file.parent.name if file.stem in ("__init__", "index") else "") or file.stem
