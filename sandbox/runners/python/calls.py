"""Runs calls against the code file, hundreds to a process."""

import ast
import asyncio
import importlib
import os
import random
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Iterator
from itertools import islice
from types import CodeType
from typing import Any

from agentcoder.sandbox.runners.folder import Folder
from agentcoder.sandbox.runners.forms import bounded
from agentcoder.sandbox.runners.job import Job, Json, Reporter
from agentcoder.sandbox.runners.python import errors
from agentcoder.sandbox.runners.python.display import display
from agentcoder.sandbox.runners.python.modules import JobModules
from agentcoder.sandbox.runners.python.values import neutral
from agentcoder.sandbox.runners.scratch import WORK

MOST_ITEMS = 10_000  # taken from an iterator, which may be endless
CHEAP_IMPORT = 0.01  # seconds of CPU; costlier modules are shared between calls
# No source text can spell these names.
POSITIONAL, NAMED, VALUE = "@positional", "@named", "@value"


def run(files: JobModules, job: Job, reporter: Reporter) -> None:
    folder = Folder(job.files)
    streams = sys.stdin, sys.stdout, sys.stderr
    try:
        names = _import(files, job)
    except BaseException as error:
        errors.fail_to_load(error, reporter)
    reporter.loaded()
    costly_imports = 0
    for index, source in enumerate(job.cases):
        # The import may be what wrote the files, so it is repeated whenever they are put back.
        if index and (costly_imports < 3 or folder.touched):
            folder.restore(reporter)
            started = time.process_time()
            try:
                names = _import(files, job)
            except BaseException:  # it can be imported only once in a process
                if not job.traced:
                    reporter.start_afresh()
            costly_imports = costly_imports + 1 if time.process_time() - started > CHEAP_IMPORT else 0
        errors.flush_output()
        reporter.printed()
        result = _observe(source, dict(names), job)
        sys.stdin, sys.stdout, sys.stderr = streams
        sys.argv = [job.code_file]
        errors.flush_output()
        printed = reporter.printed()
        if job.pictures:  # for people, who never chose that folder
            printed = printed.replace(f"{WORK}/", "")
        extras = {"printed": printed, "files": folder.changes()}
        reporter.result(index, result | {key: extra for key, extra in extras.items() if extra})
        if result.get("limit") not in (None, "recursion"):
            reporter.start_afresh()


def _reset(seed: int) -> None:
    os.chdir(WORK)
    random.seed(seed)


def _import(files: JobModules, job: Job) -> dict[str, Any]:
    _reset(job.seed)
    files.forget()
    return vars(importlib.import_module(files.name_of(job.code_file)))


class Spy:
    """The arguments of the outermost call pass through here, so that changes to them can be seen."""

    def __init__(self) -> None:
        self.arguments: list[object] = []
        self.before: object = []
        self.started = time.process_time()

    def positional(self, *given: object) -> tuple[object, ...]:
        self.arguments += given
        return given

    def named(self, /, **given: object) -> dict[str, object]:
        self.arguments += given.values()
        self.before = neutral(self.arguments)
        self.started = time.process_time()
        return given


def _observe(source: str, scope: dict[str, Any], job: Job) -> Json:
    try:
        code = _compile(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"status": "not_run", "shown": errors.headline(error)}
    spy = Spy()
    scope |= {POSITIONAL: spy.positional, NAMED: spy.named}
    try:
        _reset(job.seed)
        waiting = eval(code, scope)  # a coroutine, if the call awaits
        value = _settle(_value_after(waiting, scope) if waiting else scope[VALUE])
        seconds = time.process_time() - spy.started
        result = {"status": "returned", "value": bounded(neutral(value)), "shown": errors.show(value)}
        if (after := neutral(spy.arguments)) != spy.before:
            result["arguments"] = bounded(after)
        if job.pictures:
            result |= display(value, job.files)
    except BaseException as error:
        seconds = time.process_time() - spy.started
        result = {"status": "raised", "raised": type(error).__name__, "shown": errors.text_of(error, 300)}
        if limit := errors.limit_behind(error):
            result |= {"status": "limit", "limit": limit}
    scope.clear()  # closes the files that the call left open
    return result | {"cpu_seconds": seconds}


def _compile(source: str) -> CodeType:
    """A last line `f(a, b=c)` becomes `VALUE = f(*POSITIONAL(a), **NAMED(b=c))`."""
    tree = ast.parse(source.strip(), "<call>")
    if not tree.body or not isinstance(last := tree.body.pop(), ast.Expr):
        raise SyntaxError("a call must end in an expression")
    at: Any = {"lineno": last.lineno, "col_offset": 0}
    call = last.value.value if isinstance(last.value, ast.Await) else last.value
    if isinstance(call, ast.Call):
        positional = ast.Call(ast.Name(POSITIONAL, ast.Load(), **at), call.args, [], **at)
        named = ast.Call(ast.Name(NAMED, ast.Load(), **at), [], call.keywords, **at)
        call.args = [ast.Starred(positional, ast.Load(), **at)]
        call.keywords = [ast.keyword(None, named, **at)]
    tree.body.append(ast.Assign([ast.Name(VALUE, ast.Store(), **at)], last.value, **at))
    code: CodeType = compile(tree, "<call>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return code


async def _value_after(waiting: Awaitable[None], scope: dict[str, Any]) -> object:
    await waiting
    return scope[VALUE]


def _settle(value: object) -> object:
    if isinstance(value, Awaitable | AsyncIterator):
        value = asyncio.run(_await(value))
    return list(islice(value, MOST_ITEMS)) if isinstance(value, Iterator) else value


async def _await(value: object) -> object:
    while isinstance(value, Awaitable):
        value = await value
    if not isinstance(value, AsyncIterator):
        return value
    items = []
    async for item in value:
        items.append(item)
        if len(items) == MOST_ITEMS:
            break
    return items
