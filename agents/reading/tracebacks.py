"""The error reports that people paste beside their code, and which quote it."""

import re

_PYTHON = (
    r"(?:Traceback \(most recent call last\):| {0,2}File \"[^\"\n]*\", line \d).*"
    r"(?:\n(?:[ \t]|File \").*)*(?:\n[\w.]+(?:: .*)?$)?"
)
_NODE = r"\S{1,200}:\d+\n.*\n[ \t]*\^+$|(?:Uncaught )?\w{0,80}Error\b.*(?:\n[ \t]+at .*)+(?:\n+Node\.js v.*)?"
_GO = r"(?:panic|fatal error): .*(?:\n{1,2}(?:goroutine |\t|\[signal|exit |[\w./*()]{1,200}\(.*\)$).*)*"
_JAVA = (
    r"(?:Exception in thread \"[^\"\n]*\" |Caused by: )?(?:\w+\.){0,9}\w{0,80}Exception\b.*"
    r"(?:\n[ \t]*(?:at |\.\.\. \d).*)+|\d+ errors?$"
    r"|\S{1,200}\.java:\d+: .*(?:\n.*\n[ \t]*\^$)?(?:\n +(?:symbol|location|required|found|reason):.*)*"
)
# The lines that GCC and rustc quote below an error.
_EXCERPT = r"(?:\n(?: *\d* *[|+~-](?: .*|[-|>].*)?| *= .*|\.\.\.|(?:help|note): .*| *--> .*)$)*"
_RUSTC = r"(?:error|warning)(?:\[E\d+\])?: .*(?=\n *--> )"
_PANIC = r"thread '.{0,80}' (?:\(\d+\) )?panicked at .*"
_SANITIZER = r"==\d+==ERROR: .*"
_COMPILER = r"\S{1,200}:\d+:\d+: .*"
_TRACEBACK = re.compile(
    rf"^(?:{_PYTHON}|{_JAVA}|{_NODE}|{_GO}|(?:{_COMPILER}|{_RUSTC}){_EXCERPT}|\S{{1,200}}: In function .*"
    rf"|{_PANIC}(?:(?<=:)\n.*)?(?:\nnote: .*)?|{_SANITIZER}(?:\n(?: +#\d|READ|WRITE|SUMMARY).*)*)",
    re.M,
)
# Never indented, as the errors that a docstring lists are. "E" is pytest's margin.
_ERROR = re.compile(
    r"^(?:E +|> ?|Uncaught |Exception in thread \"[^\"\n]*\" )?"
    r"(?:\w+\.){0,9}(?P<type>\w*(?:Error|Exception)(?=:|$)|panic(?=:)).*"
    rf"|^(?:fatal error: .*|[\w.]+\.[A-Z]\w*: .*|{_COMPILER}|\S{{1,200}}\.java:\d+: .*"
    rf"|error\[E\d+\]: .*|{_RUSTC}|{_PANIC}(?:(?<=:)\n.*)?|{_SANITIZER})",
    re.M,
)


def removed(text: str) -> str:
    return _TRACEBACK.sub("", text)


def without_failed_prompts(session: str) -> str:
    """In a file, a statement that failed at a console's prompt would stop all that follows."""
    return re.sub(r"(?m)^>>> .*\n(?=Traceback \()", "", session)


def masked(text: str, filler: str) -> str:
    """Everything else keeps its position."""
    return _TRACEBACK.sub(lambda found: filler * len(found[0]), text)


def without_frames(text: str) -> str:
    """Of each traceback, only the error is left."""
    return _TRACEBACK.sub(lambda found: "\n".join(error_lines(found[0])), text)


def error_lines(text: str) -> list[str]:
    return [found[0] for found in _ERROR.finditer(text)]


def reported_error(text: str) -> str | None:
    """The type of the last error that the text quotes."""
    return next(filter(None, reversed(_ERROR.findall(text))), None)
