"""Exceptions and values as short text. Their own methods are untrusted: they may fail or never end."""

import errno
import linecache
import os
import re
import sys
import traceback
from collections import deque
from contextlib import suppress
from importlib.machinery import PathFinder
from itertools import groupby
from typing import NoReturn

from agentcoder.sandbox.runners.job import Reporter, clip
from agentcoder.sandbox.runners.scratch import WORK

ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}")
LIMITS = {errno.ENOSPC: "disk", errno.EFBIG: "disk", errno.EMFILE: "disk", errno.ENOMEM: "memory"}


def show(value: object, size: int = 1000) -> str:
    try:
        return _tidy(repr(value), size)
    except BaseException as error:
        return f"<{type(value).__name__} whose repr raised {type(error).__name__}>"


def text_of(error: BaseException, size: int = 1000) -> str:
    try:
        return _tidy(str(error), size)
    except BaseException:
        return ""


def _tidy(text: str, size: int) -> str:
    # Addresses differ between runs, and these texts go into prompts that must be repeatable.
    return ADDRESS.sub("", clip(text, size)).replace(f"{WORK}/", "")


def headline(error: BaseException) -> str:
    first = clip(text_of(error).strip().partition("\n")[0], 300)
    if isinstance(error, AssertionError) and first.startswith("assert "):
        return first
    return f"{type(error).__name__}: {first}" if first else type(error).__name__


def trace(error: BaseException) -> str:
    """The last frames in the job's own files, then the exception."""
    frames = ((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    own = (frame for frame, _ in groupby(frames) if _own_path(frame[0].co_filename))
    lines = []
    for code, line in deque(own, maxlen=6):
        lines.append(f"{_own_path(code.co_filename)}:{line} in {code.co_name}")
        if source := linecache.getline(code.co_filename, line).strip():
            lines.append(f"    {clip(source, 300)}")
    if isinstance(error, SyntaxError) and error.text:
        if path := _own_path(str(error.filename)):  # its own message has only the last part
            lines.append(f"{path}:{error.lineno} in <module>")
        lines.append(f"    {clip(error.text.strip(), 300)}")
    return "\n".join([*lines, f"{type(error).__name__}: {text_of(error)}".removesuffix(": ")])


def _own_path(file: str) -> str | None:
    path = os.path.relpath(WORK / file, WORK)
    return clip(path, 500) if path.endswith(".py") and not path.startswith("../") else None


def limit_behind(error: BaseException) -> str | None:
    if isinstance(error, RecursionError):
        return "recursion"
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, RuntimeError) and text_of(error) == "can't start new thread":
        return "processes"
    if isinstance(error, BlockingIOError) and error.errno == errno.EAGAIN:
        return "processes"
    return LIMITS.get(error.errno or 0) if isinstance(error, OSError) else None


def missing_package(error: BaseException) -> str | None:
    if type(error) is ImportError:  # pandas wraps the error of an optional package
        error = error.__cause__ or error.__context__ or error
    if isinstance(error, ModuleNotFoundError) and error.name:
        name = error.name.partition(".")[0]
        if name not in sys.modules and not PathFinder.find_spec(name):
            return clip(name, 100)
    return None


def fail_to_load(error: BaseException, reporter: Reporter) -> NoReturn:
    reporter.load_failed(trace(error), missing_package(error), limit_behind(error))


def flush_output() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with suppress(OSError, ValueError):
            if stream:
                stream.flush()
