"""Tells a command that the image lacks, which is no fault of the script, from a slip in its text."""

import os
import re
import shutil
from functools import cache

from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job

NOT_FOUND = HOME / "not_found"
# A script may discard its errors, so they are noted apart.
HANDLER = f"""command_not_found_handle() {{
  printf '%s: command not found\\n' "$1" >> {NOT_FOUND}
  printf '%s: line %s: %s: command not found\\n' "${{BASH_SOURCE[1]:-bash}}" "$BASH_LINENO" "$1" >&2
  return 127
}}"""
_WORDS = """alias break case cd continue declare do done elif else esac eval exec exit export fi for function
getopts if in let local mapfile read return set shift shopt source then trap type unset until wait while"""
_NAME = r"[A-Za-z][\w.+-]*"
_COMPLAINT = re.compile(
    rf"(?:^|: )({_NAME}): (?:command )?not found$"
    rf"|^(?:xargs|find|env|timeout|nohup|nice): [^'\u2018\n]*?['\u2018]?({_NAME})['\u2019]?: No such file"
    rf"|line \d+: (?:\S*bin/({_NAME})|\S*?({_NAME}\.sh)): No such file",
    re.MULTILINE,
)
_PROBE = re.compile(rf"\b(?:command -v|which|hash|type(?: -[pP])?) +({_NAME}) *[&>|);2]")


def missing(job: Job, printed: str, *, failed: bool) -> str | None:
    """The command that the last run wanted. A script that first looks for one stops without calling it."""
    scripts = (text for path, text in job.files.items() if path != job.test_file)
    code = re.sub(r"(?m)^\s*#.*", "", "\n".join(scripts))
    noted = NOT_FOUND.read_text(errors="replace")[:10_000] if NOT_FOUND.exists() else ""
    NOT_FOUND.unlink(missing_ok=True)
    names = ["".join(found) for found in _COMPLAINT.findall(f"{noted}\n{printed}")]
    tests = "\n".join([job.files.get(job.test_file, ""), *job.cases])
    names += [name for name in _PROBE.findall(code) if failed and f"stand_in {name}" not in tests]
    return next((name for name in names if name not in job.files and _is_a_command(name, code)), None)


def missing_interpreter(script: str) -> str | None:
    found = re.match(r"#! ?\S*/(?:env +(?:-S +)?)?(\w+)", script)
    return found[1] if found and not shutil.which(found[1]) else None


def _is_a_command(name: str, code: str) -> bool:
    """Not so a variable, a function, a value after `x= `, or a known command with its letters mixed up."""
    word = re.escape(name)
    own = rf"(?<![\w-]){word} *(?:\+?=|\(\))|function +{word}\b|\$\{{?{word}\b|\w=(?:\w*| +){word}\b"
    is_written = re.search(rf"(?<![\w.-]){word}(?![\w-])", code)
    return bool(is_written) and not re.search(own, code) and _letters(name) not in _known()


def _letters(name: str) -> str:
    return "".join(sorted(name.lower()))


@cache
def _known() -> set[str]:
    return set(map(_letters, [*_WORDS.split(), *os.listdir("/usr/bin")]))  # noqa: PTH208
