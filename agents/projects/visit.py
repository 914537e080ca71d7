"""One task's stay in a project: what it is shown, what it may change, and what it leaves behind."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from agentcoder.agents import languages
from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import Files, Project, changed_lines, lines_of, patch
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.functions import functions_in, without_bodies
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import outline
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.obstacles import Workshop
from agentcoder.agents.projects import excerpts
from agentcoder.agents.projects.finding import Finder, Found, Unrelated
from agentcoder.agents.projects.go import GoLayout
from agentcoder.agents.projects.javascript import NodeLayout
from agentcoder.agents.projects.layout import Layout
from agentcoder.agents.projects.own_tests import OwnTests
from agentcoder.agents.projects.python import PythonLayout
from agentcoder.agents.projects.tree import is_code, is_test, meant
from agentcoder.agents.reading import Conversation, follow_up, told
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.request import Attachment, Request, Target
from agentcoder.agents.result import Result
from agentcoder.agents.roles.asking import Asker, Declined
from agentcoder.agents.roles.executor import Bench
from agentcoder.agents.spec import Brief, GoalName, Spec

CODE_TOKENS = 7000  # for the files that may change, in any one prompt
REFERENCE_TOKENS = 1500  # for the tests, settings and documents beside them
_LONGEST_REQUEST = 12_000  # characters, for finding the files
_READ_ONLY = " (read only)"  # after a path, which then is no source file to anybody
_LAYOUTS: dict[str, type[Layout]] = {
    "python": PythonLayout,
    "javascript": NodeLayout,
    "typescript": NodeLayout,
    "go": GoLayout,
}


@dataclass
class ProjectWork:
    project: Project
    _found: Found = field(default_factory=lambda: Found({}))
    _whole: dict[str, str] = field(default_factory=dict)  # the task's files, as it starts from them
    _references: dict[str, str] = field(default_factory=dict)
    _earlier_tests: dict[str, str] = field(default_factory=dict)  # that the project does not have yet
    _last_brief: Brief | None = None
    _target: str = ""
    _notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._texts = self.project.texts
        self.layout = cache(self._layout)

    def _layout(self, language: str) -> Layout:
        kind, project = _LAYOUTS.get(language, Layout), self.project
        return kind(self._texts, LANGUAGES[language], project.encodings, project.fixtures)

    # Before the reading

    async def prepared(self, request: Request, asker: Asker) -> Request:
        """The request as if the user had attached excerpts of the files that matter."""
        homes = {file: self._home_of(file) for file in request.attachments}
        sent = {path: file.text for file, path in homes.items() if path}
        others = tuple(file for file, path in homes.items() if not path)
        self._texts = self._texts | sent
        request = request.model_copy(update={"attachments": others, "known": ()})
        edits, parent = self._earlier_edits(request.parent), request.parent
        before = parent.work if parent else None
        self._last_brief = before.spec.brief if before else None
        texts, conversation = self._texts | edits, Conversation.of(request)
        kept = [path for path in (before.files.main, *edits) if path in texts] if before else []
        said = shortened(told([*conversation.earlier, *conversation.messages]), _LONGEST_REQUEST)
        at_hand = not sent and bool(request.repository or (request.origin and request.origin.inherited))
        apart = list(before.files.texts) if at_hand and parent and before and not parent.project else []
        earlier = [] if apart else [*sent, *kept]
        finder = Finder(asker, texts, said, earlier, at_hand, [*apart, *(file.name for file in others)])
        only_answers = parent and parent.question and follow_up.chosen_option(parent.question, request.text)
        if only_answers and apart:
            raise Unrelated
        if target := request.target:
            self._found, self._target = self._one_function(target), target.name
        elif not only_answers and not (sent and request.goal in ("review", "test")):
            self._found = await finder.find()
        wanted = (
            self._found.wanted
            | finder.named_in(one for one in (*sent, *kept) if one not in self._found.wanted).wanted
        )
        if before and (main := before.files.main) in wanted.keys() - self._found.wanted.keys():
            wanted[main] = set(before.spec.brief.interface.names)
        self._found = Found(wanted, self._found.must_pass)
        self._whole = {path: texts.get(path, "") for path in wanted if is_code(path)}
        read = {path: texts[path] for path in wanted if not is_code(path)}
        read = excerpts.excerpts(read, wanted, REFERENCE_TOKENS + CODE_TOKENS * (not self._whole))
        self._references = {path + _READ_ONLY: text for path, text in read.items()}
        shown = self._excerpts(self._whole)
        attached = [Attachment(name=path, text=text) for path, text in (shown | self._references).items()]
        return request.model_copy(
            update={
                "attachments": others if only_answers else (*attached, *others),
                "parent": parent and self._as_shown(parent, shown),
            }
        )

    def _one_function(self, target: Target) -> Found:
        language, code = languages.of_path(target.path), self._texts.get(target.path, "")
        if language is None or target.name not in (one.name for one in functions_in(code, language)):
            raise Declined(f"{target.path} no longer defines {target.name}: check it again as it is now.")
        return Found({target.path: {target.name}})

    def _home_of(self, file: Attachment) -> str | None:
        """A namesake that only shares a file's last name stands for it only if it has its text."""
        path = meant(file.name, self._texts)
        return path if path and (path == file.name or self._texts[path] == file.text) else None

    def _earlier_edits(self, parent: Result | None) -> dict[str, str]:
        """Those that the project has neither taken over nor overtaken."""
        if parent is None or parent.work is None:
            return {}
        files, theirs, edits = parent.work.files.texts, parent.work.spec.theirs, {}
        for path, text in files.items():
            if text not in (theirs.get(path), now := self._texts.get(path)) and is_code(path):
                if now == theirs.get(path):
                    edits[path] = text
                else:
                    self._notes.append(
                        f"Note: {path} has changed since my last edit, so I started from it as it is."
                    )
        tests = parent.files.keys() - files.keys() - self._texts.keys() if parent.patch else set()
        self._earlier_tests = {path: parent.files[path] for path in sorted(tests) if is_test(path)}
        return edits

    def _as_shown(self, parent: Result, shown: dict[str, str]) -> Result:
        """Once the project has the last result's tests, they are its own, and are not inherited."""
        if (work := parent.work) is None:
            return parent
        brief = {
            "files": Files(main=work.files.main, texts=shown),
            "spec": work.spec.model_copy(update={"theirs": {}}),
            "cases": () if parent.test_file in self._texts else work.cases,
        }
        return parent.model_copy(update={"work": work.model_copy(update=brief)})

    def amended(self, reading: Reading) -> Reading:
        """New code in a project is a change to it. Without a contract, the found definitions are one."""
        if not self._whole:
            return reading
        if reading.goal == "write":
            reading = reading.model_copy(update={"goal": GoalName.CHANGE})
        if reading.interface and words(self._target) <= words(reading.interface):
            return reading
        main, code = next(iter(self._whole.items()))
        names, last, language = self._found.wanted[main], self._last_brief, languages.of_path(main)
        if last and any(name.partition(".")[0] in last.interface.names for name in names):
            settled = reading.assumptions or list(last.assumptions)
            return reading.model_copy(
                update={"interface": last.interface.declaration, "assumptions": settled}
            )
        assert language
        public = {name for name in names if not name.startswith("_")} or names
        return reading.model_copy(update={"interface": outline(excerpts.only(main, code, public), language)})

    # After the reading

    def settled(self, spec: Spec) -> Spec:
        """With whole files in place of the excerpts. The brief keeps their outlines."""
        texts = {path: self._whole.get(path, text) for path, text in spec.given.texts.items()}
        texts = {path: text for path, text in texts.items() if path not in self._references}
        main, name = spec.given.main, spec.brief.interface.name
        if main in self._whole and spec.brief.interface.names and name not in texts[main]:
            main = next(iter(self._whole))
        outlines = {path: text for path, text in spec.brief.files.items() if path not in self._references}
        path = spec.brief.path if spec.goal == "translate" else main
        theirs = {path: text for path, text in texts.items() if path not in self._whole}
        return spec.model_copy(
            update={
                "given": Files(main=main, texts=texts),
                "brief": spec.brief.model_copy(update={"files": outlines, "path": path}),
                "target": self._target if spec.goal == "review" else "",
                "theirs": theirs | {path: self._texts[path] for path in self._whole if path in self._texts},
            }
        )

    def language(self, spec: Spec, *, inherits: bool, parent: Result | None) -> Language:
        """A test file that inherits the last result's tests takes the place of that result's."""
        if inherits and parent:
            self._earlier_tests.pop(parent.test_file or "", None)
        return self.layout(spec.brief.language).language(spec.brief, list(self._earlier_tests))

    def own_tests(self, spec: Spec, bench: Bench) -> OwnTests | None:
        """A review changes nothing, and adds nothing."""
        if spec.goal == "review":
            return None
        return OwnTests(bench, self.layout(spec.brief.language), self._found.must_pass, self._earlier_tests)

    def around_witness(self, spec: Spec) -> Files:
        """The project needs the rest of the main file, so only what the contract declares is emptied."""
        given, declared = spec.given, words(spec.brief.interface.declaration)
        functions = [
            one
            for one in functions_in(given.code, LANGUAGES[spec.brief.language])
            if one.name == spec.target
            or (one.top_name in spec.brief.interface.names and one.own_name in declared)
        ]
        return given.having(given.main, without_bodies(given.code, functions) if functions else "")

    def shown(self, files: Files) -> Files:
        """For a prompt. What an edit has touched is always whole."""
        own = {path: text for path, text in files.texts.items() if is_code(path)}
        return Files(main=files.main, texts=files.texts | self._excerpts(own) | self._references)

    def _excerpts(self, texts: dict[str, str]) -> dict[str, str]:
        before = Files(main="", texts={path: self._texts.get(path, "") for path in texts})
        changed = changed_lines(before, Files(main="", texts=texts))
        wanted = {
            path: self._found.wanted.get(path, set()) | excerpts.defined_at(path, text, changed.get(path, ()))
            for path, text in texts.items()
        }
        return excerpts.excerpts(texts, wanted, CODE_TOKENS)

    def vet(self, start: Files, files: Files) -> None:
        """Raises `Unusable` for an edit of a file that the programmer was not given."""
        for path in (path for path in files.changed_since(start) if path not in self._whole):
            if is_test(path):
                raise Unusable(f"{path} belongs to the project's tests, which you may not change or add to.")
            if path in self._texts:
                raise Unusable(f"{path} exists, and you have not seen it. Change only the files above.")

    def delivered(self, result: Result) -> Result:
        """Only new and changed files are handed over, and the patch holds them all."""
        if result.work is None:
            return result
        theirs, main = result.work.spec.theirs, result.work.files.main
        texts = self._earlier_tests | result.files
        changed = {
            path: text for path, text in texts.items() if text != theirs.get(path, self._texts.get(path))
        }
        changed = {path: text for path, text in changed.items() if text or path in theirs}
        whole = self._patch(theirs, changed)
        edited = changed.keys() & result.work.files.texts.keys()
        return result.model_copy(
            update={
                "files": changed if edited else {main: result.work.files.code} | changed,
                "patch": (whole or None) if result.goal != "review" else None,
                "assumptions": (*self._notes, *result.assumptions),
            }
        )

    def _patch(self, theirs: dict[str, str], changed: dict[str, str]) -> str:
        parts = {
            path: patch(Files(main="", texts=theirs), Files(main="", texts={path: text}), self._is_inexact)
            for path, text in changed.items()
        }
        for path in filter(theirs.__contains__, parts):
            if any(self._is_inexact(path, line) for line in lines_of(parts[path])[2:]):
                encoding = self.project.encodings.get(path)
                why = f"it is in {encoding}" if encoding else f"I saw a secret in it as {self.project.mask}"
                self._notes.append(f"Note: `git apply` will not get {path} right, since {why}.")
        return "".join(parts.values())

    def _is_inexact(self, path: str, line: str) -> bool:
        """Whether the line, as a patch in UTF-8 holds it, is not the one in the project."""
        encoding = self.project.encodings.get(path, "utf-8")
        is_masked = bool(self.project.mask) and self.project.mask in line
        return is_masked or line.encode(encoding, "replace") != line.encode(errors="replace")


@dataclass
class ProjectWorkshop(Workshop):
    visit: ProjectWork

    async def missing(self, language: Language, files: Files, named: Iterable[str] = ()) -> tuple[str, ...]:
        layout = self.visit.layout(language.name)
        return tuple(name for name in await super().missing(language, files, named) if not layout.owns(name))
