"""Which of a reply's fenced blocks is which file."""

import re
from pathlib import PurePosixPath

from agentcoder.agents.edits.lines import has_replacements, plain, with_replacements
from agentcoder.agents.edits.merging import completed, merged
from agentcoder.agents.files import Files
from agentcoder.agents.languages import fences
from agentcoder.agents.languages.fences import Block
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import implements
from agentcoder.agents.languages.syntax import text, walk
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.spec import Interface

_NEW_PATH = re.compile(r"(?:\w[\w-]*/)*\w[\w.-]*")


def files_in(
    reply: str, start: Files, interface: Interface, language: Language, *, edit: bool, removes: str = ""
) -> Files:
    """The files after the reply. With `edit`, `start` is somebody's code; without, at most a stub."""
    files, blocks = start, fences.blocks(reply) or [Block("", reply.strip(), "", 0, len(reply), closed=True)]
    whole: dict[str, list[Block]] = {}
    for block in blocks:
        path = _path(block, files, interface, language)
        if path and has_replacements(block.code):
            files = files.having(path, with_replacements(files.texts.get(path, ""), block.code, path))
        elif path and block.tag in ("", language.name, *language.aliases):
            whole.setdefault(path, []).append(block)
    for path, rivals in whole.items():
        old = files.texts.get(path, "")
        wanted = _defined(old, language) | {*interface.names}
        block = max(reversed(rivals), key=lambda block: _fitness(block, wanted, interface, language))
        edited = files.texts.get(path) != start.texts.get(path)
        if edited or not (
            block.path
            or _defined(block.code, language) & wanted
            or interface.shape == "script"
            or (edit and len(blocks) == 1 and "```" in reply)
        ):
            continue
        _refuse_stray_members(old, block.code, language)
        if edit and old:
            new = merged(old, block.code, language, removes=removes, script=interface.shape == "script")
        else:
            new = completed(plain(old), block.code, language, removes=removes) if old else block.code + "\n"
        files = files.having(path, new)
        if block.code.strip() == reply.strip() and language.parse(block.code).has_error:
            raise Unusable("Your reply holds no fenced block of code.")
    if files is start:
        raise Unusable(
            f"Your reply holds no fenced block with {f'`{interface.name}`' if interface.names else 'the script'}."
        )
    _check(files, start, interface, language)
    return files


def _path(block: Block, files: Files, interface: Interface, language: Language) -> str | None:
    """None for a block that is no part of the program, such as a test."""
    sources, defined = language.sources(files), _defined(block.code, language)
    name = PurePosixPath(block.path).name
    if same := [path for path in files.texts if path == block.path] or [
        p for p in files.texts if name and PurePosixPath(p).name == name
    ]:
        return same[0] if same[0] in sources else None
    if block.path and not language.is_source(block.path):
        return None
    if has_replacements(block.code):
        first = block.code.partition("SEARCH")[2].strip().partition("\n")[0]
        return next((path for path, code in sources.items() if first in code), files.main)
    if block.path and interface.names and not defined & {*interface.names, *_defined(files.code, language)}:
        return block.path if _NEW_PATH.fullmatch(block.path) else None
    return max(sources, key=lambda path: len(defined & _defined(sources[path], language)))


def _defined(code: str, language: Language) -> set[str]:
    units = [unit for unit in language.units(code) if unit.role != "import"]
    return {name for unit in units for name in unit.binds or (unit.name,)} - {""}


def _fitness(block: Block, wanted: set[str], interface: Interface, language: Language) -> tuple[int, ...]:
    """Of blocks that are as fit, the last is meant: those before it quote the old code, or plan the new."""
    units = language.units(block.code)
    entry = implements([unit for unit in units if unit.name == interface.name], language)
    is_test = any(unit.role == "test" for unit in units)
    if interface.shape == "script":
        return bool(block.path), not is_test, not language.parse(block.code).has_error, len(block.code) // 40
    return (
        bool(block.path),
        entry,
        not language.parse(block.code).has_error,
        bool(_defined(block.code, language) & wanted),
    )


def _refuse_stray_members(old: str, new: str, language: Language) -> None:
    owners = {
        m.name: unit.name
        for unit in language.units(old)
        for m in language.members(unit)
        if m.role == "function"
    }
    known, given = _defined(old, language), _defined(new, language)
    for name in sorted(given - known):
        if name in owners and owners[name] not in given:
            raise Unusable(f"`{name}` belongs in the class `{owners[name]}`: give it inside that class.")


def _check(files: Files, start: Files, interface: Interface, language: Language) -> None:
    sources = language.sources(files)
    units = [unit for code in sources.values() for unit in language.units(code)]
    for path in files.changed_since(start):
        wrong = (node for node in walk(language.parse(files.texts[path])) if node.is_error or node.is_missing)
        if error := next(wrong, None):
            # The grammar may be behind the language, so the file is still worth running.
            raise Unusable(
                f"{path} has a syntax error in line {error.start_point[0] + 1}, near: {text(error)[:80]}",
                files,
            )
    defined = {name for unit in units for name in unit.binds}
    if lacking := [name for name in interface.names if name not in defined]:
        raise Unusable(f"Your file does not define {', '.join(f'`{name}`' for name in lacking)}.")
    entry = [unit for unit in units if unit.name == interface.name and language.outermost(unit.node)]
    if entry and not implements(entry, language):
        raise Unusable(f"`{interface.name}` has no body in your file.")
