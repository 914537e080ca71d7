"""The lines that a task answers for. The rest of a user's files is not held against it."""

from agentcoder.agents.files import Files, Lines, changed_lines
from agentcoder.agents.languages.functions import functions_in
from agentcoder.agents.languages.outline import is_main_guard
from agentcoder.agents.languages.syntax import DEFINITIONS, needed_by, rows
from agentcoder.agents.roles.executor import Executor
from agentcoder.agents.task import Task


def focus(task: Task, files: Files) -> Lines:
    """Every line of an edit. Of new code, or of code that stays as it is, all that the interface reaches."""
    if task.spec.target:
        functions = functions_in(files.code, task.language)
        return {files.main: {line for one in functions if one.name == task.spec.target for line in one.lines}}
    if files == task.spec.given:
        return subject_lines(task.executor, files)
    subject = subject_lines(task.executor, files, whole=task.programmer.edits)
    changed = changed_lines(task.spec.given, files)
    return {path: lines & changed.get(path, set()) for path, lines in subject.items()}


def subject_lines(executor: Executor, files: Files, *, whole: bool = False) -> Lines:
    interface, language = executor.interface, executor.language
    units = {unit: path for path, code in language.sources(files).items() for unit in language.units(code)}
    reached = list(units) if whole or interface.shape == "script" else needed_by(interface.names, list(units))
    lines: Lines = {}
    for unit in reached:
        if unit.role in (*DEFINITIONS, "other") and (interface.shape == "script" or not is_main_guard(unit)):
            lines.setdefault(units[unit], set()).update(row + 1 for row in rows(unit.node))
    return lines
