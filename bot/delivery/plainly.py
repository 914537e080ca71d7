"""What a test found, for somebody who has not seen the tests. Where there are no plain words, none."""

import re

from agentcoder.agents.feedback import in_a_line
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.result import Failure
from agentcoder.bot.delivery.wording import clip

_RUNNERS = "|".join(sorted({language.script_runner for language in LANGUAGES.values()}))
_HARNESS = re.compile(rf"\b(?:{_RUNNERS}|assert|Assert|pytest|tmp_path|monkeypatch|capsys)")
_STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_PRINTED = re.compile(rf"\b(?:{_RUNNERS})\(((?:{_STRING}|[^()'\"])*+)\)\.stdout(?:\.\w+\(\))*(?![.\[\w])")
_CRASH = re.compile(r": ((?!Assert)[\w.]*(?:Error|Exception)\b.*)", re.DOTALL)
_PLACED = re.compile(r": (?:did not load: )?([\w./-]+:\d+: .*)", re.DOTALL)  # by a compiler or a sanitizer


def reworded(text: str) -> str:
    """With a run of a script named by what it was given."""

    def given(run: re.Match[str]) -> str:
        inputs = re.findall(_STRING, run[1])
        return f"the input {' '.join(inputs)}" if inputs else "the program"

    return _PRINTED.sub(given, text)


def plainly(text: str) -> str:
    text = reworded(text)
    return "" if _HARNESS.search(text) else text


def names_its_input(failure: Failure) -> bool:
    return not failure.message.startswith(in_a_line(failure.test)) and bool(plainly(failure.message))


def plain_failure(failure: Failure) -> str:
    rest = failure.message.removeprefix(in_a_line(failure.test))
    has_values = rest.startswith((" got ", " ran out"))
    return evident_failure(failure) or (clip(plainly(f"a test{rest}")) if has_values else "")


def evident_failure(failure: Failure) -> str:
    """A call with what it gave, or a crash. Any other message means something only beside its test."""
    rest = failure.message.removeprefix(in_a_line(failure.test))
    if rest == failure.message:
        return clip(plainly(failure.message))
    if crash := _CRASH.match(rest):
        return clip(plainly(f"it raised {crash[1]}"))
    if (placed := _PLACED.match(rest)) and not _in_tests(placed[1]):
        return clip(plainly(placed[1]))
    return ""


def _in_tests(place: str) -> bool:
    return any(language.test_files.search(place.partition(":")[0]) for language in LANGUAGES.values())
