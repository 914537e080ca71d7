"""Which of a reply's fenced blocks is which file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agentcoder.agents.edits.lines import plain, replacements_in, with_replacements
from agentcoder.agents.edits.merging import completed, merged, refuse_marks
from agentcoder.agents.edits.pairing import Removals
from agentcoder.agents.files import Files
from agentcoder.agents.languages import fences
from agentcoder.agents.languages.fences import Block
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import implements
from agentcoder.agents.languages.syntax import text, walk
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.spec import Interface

_NEW_PATH = re.compile(r"(?:\w[\w-]*/)*\w[\w.-]*")
_SAME_LENGTH = 40  # characters within which two scripts count as equally long


def files_in(
    reply: str, start: Files, interface: Interface, language: Language, *, edit: bool, removes: str = ""
) -> Files:
    """The files after the reply. With `edit`, `start` is somebody's code; without, at most a stub."""
    return _Reader(start, interface, language, edit, removes).read(reply)


@dataclass(frozen=True)
class _Reader:
    start: Files
    interface: Interface
    language: Language
    edit: bool
    removes: str

    def read(self, reply: str) -> Files:
        blocks = fences.blocks(reply) or self._unfenced(reply)
        by_path = defaultdict(list)
        for block in blocks:
            if path := self._path(block, blocks):
                by_path[path].append(block)
        texts = {path: new for path, own in by_path.items() if (new := self._file(path, own)) is not None}
        if not texts:
            wanted = f"`{self.interface.name}`" if self.interface.names else "the script"
            raise Unusable(f"Your reply holds no fenced block with {wanted}.")
        files = Files(main=self.start.main, texts=self.start.texts | texts)
        self._check(files)
        return files

    def _unfenced(self, reply: str) -> list[Block]:
        """A reply that is nothing but code needs no fence. A word or two parse as well."""
        code = reply.strip("\n").rstrip()
        is_code = not self.language.parse(code).has_error and re.search("[(=]", code)
        return [Block("", code, "", 0, len(reply), closed=True)] if is_code or replacements_in(code) else []

    def _path(self, block: Block, blocks: Sequence[Block]) -> str | None:
        """None for a block that is no part of the program, such as a test."""
        language, sources = self.language, self.language.sources(self.start)
        pairs = replacements_in(block.code)
        if not pairs and block.tag not in ("", language.name, *language.aliases):
            return None
        if known := self._known(block.path):
            return known if known in sources else None
        # A heading such as `Stack.pop` only looks like a path.
        is_path = block.path.lower().endswith(language.extensions)
        if block.path and not language.is_source(block.path) and (is_path or not block.tag):
            return None
        if pairs:
            return max(sources, key=lambda path: pairs[0][0].strip() in plain(sources[path]))
        defined = self._defined(block.code)
        # A model that is not told a file's name makes one up.
        stands_beside = self.interface.names or any(self._known(other.path) for other in blocks)
        if is_path and stands_beside and not defined & self._wanted(self.start.main):
            return block.path if _NEW_PATH.fullmatch(block.path) else None
        return max(sources, key=lambda path: (len(defined & self._wanted(path)), path == self.start.main))

    def _known(self, path: str) -> str | None:
        paths = [self.start.main, *self.start.texts]
        namesakes = (
            known for known in paths if f"/{known}".endswith(f"/{path}") or path.endswith(f"/{known}")
        )
        return path if path in paths else next(namesakes, None)

    def _file(self, path: str, blocks: Sequence[Block]) -> str | None:
        """None where no block is meant for it."""
        old = self.start.texts.get(path, "")
        if pairs := [pair for block in blocks for pair in replacements_in(block.code)]:
            refuse_marks(old, new := with_replacements(old, pairs, path), self.language)
            return new
        best = max(reversed(blocks), key=lambda block: self._fitness(block, path))
        is_script = self.interface.shape == "script"
        if not (best.path or self._defined(best.code) & self._wanted(path) or is_script or self.edit):
            return None
        code = self._joined(best, blocks, old)
        if not old.strip():
            return self.language.pasted(code + "\n")[0]  # Go's package clause goes without saying
        if not self.edit:
            return completed(old, code, self.language, removes=self.removes)
        try:
            new = merged(old, code, self.language, removes=self.removes, script=is_script)
        except Unusable:
            self._check_syntax("Your block", code)  # which would be the real reason
            raise
        self._check_module(path, old, new)
        return new

    def _fitness(self, block: Block, path: str) -> tuple[int, ...]:
        """Of blocks that are as fit, the last is meant: those before it plan the new code."""
        units, old = self.language.units(block.code), self.start.texts.get(path, "")
        is_new = not {*map(str.strip, block.code.split("\n"))} <= {"", *map(str.strip, old.split("\n"))}
        is_test = any(unit.role == "test" for unit in units)
        parses = not self.language.parse(block.code).has_error
        if self.interface.shape == "script":
            length = len(block.code) // _SAME_LENGTH
            return bool(block.path), not is_test, bool(block.tag), is_new, parses, length
        entry = implements([unit for unit in units if unit.name == self.interface.name], self.language)
        defines = bool(self._defined(block.code) & self._wanted(path))
        return bool(block.path), defines and is_new, entry, defines, parses, not is_test

    def _joined(self, best: Block, blocks: Sequence[Block], old: str) -> str:
        """The best block, among those that hold other parts of the same file."""
        chosen, given = [best], self._given(best.code)
        wanted = {name for unit in self.language.units(best.code) for name in unit.needs}
        wanted |= {*self.interface.names, *self._given(old)}
        for block in reversed(blocks):
            own, units = self._given(block.code), self.language.units(block.code)
            only_defines = all(unit.role not in ("other", "assertion", "test") for unit in units)
            parses = not self.language.parse(block.code).has_error
            if own & wanted and not own & given and only_defines and parses:
                chosen.append(block)
                given |= own
        return "\n\n".join(block.code for block in blocks if block in chosen)

    def _given(self, code: str) -> set[str]:
        return {name for unit in self.language.units(code) for name in unit.names} - {"package"}

    def _defined(self, code: str) -> set[str]:
        units = [unit for unit in self.language.units(code) if unit.role != "import"]
        return {name for unit in units for name in unit.binds or (unit.name,)} - {""}

    def _wanted(self, path: str) -> set[str]:
        """The names that belong in a file."""
        sources = self.language.sources(self.start)
        homes = (code for other, code in sources.items() if not other.endswith(self.language.headers))
        homeless = set(self.interface.names).difference(*map(self._defined, homes))
        return self._defined(sources.get(path, "")) | (homeless if path == self.start.main else set())

    def _check_module(self, path: str, old: str, new: str) -> None:
        """Other files rely on how this one is loaded, and on what it offers."""
        language = self.language
        if re.search("export|package", self.removes) or language.parse(old).has_error:
            return
        if (system := language.module_system(old)) != language.module_system(new):
            raise Unusable(
                f"{path} is {system}: keep it so. If the request says otherwise, use SEARCH and REPLACE."
            )
        lost = (language.exports(old).keys() - language.exports(new).keys()) & self._defined(new)
        if lost := lost - Removals(self.removes).names:
            raise Unusable(f"{path} no longer exports `{min(lost)}`. Keep its exports as they are.")

    def _check_syntax(self, title: str, code: str, fallback: Files | None = None) -> None:
        for node in walk(self.language.parse(code)) if self.language.trusts_grammar else ():
            if node.is_error or node.is_missing:
                where = f"line {node.start_point[0] + 1}, near: {text(node)[:80]}"
                raise Unusable(f"{title} has a syntax error in {where}", fallback)

    def _check(self, files: Files) -> None:
        language, interface = self.language, self.interface
        for path in files.changed_since(self.start):
            # The grammar may be behind the language, so the file is still worth running.
            self._check_syntax(path, files.texts[path], files)
        units = [unit for code in language.sources(files).values() for unit in language.units(code)]
        defined = {name for unit in units for name in unit.binds}
        # An edit may delete or rename what was there, but for the entry point.
        before = set[str]().union(*map(self._defined, language.sources(self.start).values()))
        excused = before - {interface.name} if self.edit else set()
        if lacking := [name for name in interface.names if name not in defined | excused]:
            raise Unusable(f"Your file does not define {', '.join(f'`{name}`' for name in lacking)}.")
        entry = [unit for unit in units if unit.name == interface.name and language.outermost(unit.node)]
        if entry and interface.names and not implements(entry, language):
            raise Unusable(f"`{interface.name}` has no body in your file.")
