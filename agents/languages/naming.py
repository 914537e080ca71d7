"""Names of tests and files."""

import re
from collections.abc import Container

from agentcoder.agents.spec import CaseKind

_KINDS: dict[CaseKind, re.Pattern[str]] = {
    "large": re.compile(r"large(?!st|r)|\bscal(e|ab)|stress|performance|\bhuge"),
    "edge": re.compile(r"\bedge|boundary|corner"),
    "basic": re.compile(r"basic|typical|\bnormal\b"),
}
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def snake_case(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    return "_".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def kind_named(text: str) -> CaseKind | None:
    """The kind of test that a heading or a name speaks of first."""
    words = snake_case(text).replace("_", " ")
    found = [(match.start(), kind) for kind, pattern in _KINDS.items() if (match := pattern.search(words))]
    return min(found)[1] if found else None


def title_of(source: str) -> list[str]:
    """Words that name a test after the call or the sentence that it checks."""
    call = re.split(r"==|->| is ", re.sub(r"^assert[\w.]*", "", source))[0]
    spelled = re.sub(r"\[\]|\{\}|''|\"\"", " empty ", re.sub(r"-(?=\d)", " minus ", call[:300]))
    return snake_case(spelled).split("_")[:8] if snake_case(spelled) else ["case"]


def file_stem(name: str) -> str:
    """A file name that every system accepts, and that no test runner takes for a test."""
    stem = snake_case(name)[:60].strip("_") or "solution"
    if stem[0].isdigit() or stem.partition("_")[0] == "test" or _WINDOWS_DEVICE.fullmatch(stem):
        stem = f"my_{stem}"
    return f"{stem}_code" if stem.endswith("_test") else stem


def unique(name: str, taken: Container[str]) -> str:
    """The name, or the next free one in its series."""
    series = re.fullmatch(r"(.+)_(\d{1,6})", name)
    stem, number = (series[1], int(series[2])) if series else (name, 1)
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name


def free_path(stem: str, ending: str, taken: Container[str]) -> str:
    """A path for a file of ours that replaces none of the user's."""
    while stem + ending in taken:
        stem += "_more"
    return stem + ending
