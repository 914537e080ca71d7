"""Builds one program for a job. A test or call that does not compile is left out, and costs only itself."""

from collections.abc import Iterator
from typing import NamedTuple

from agentcoder.sandbox.runners.compiled.compiler import Compiler, Error, in_bundle, write
from agentcoder.sandbox.runners.compiled.source import Call, bodies, is_whole
from agentcoder.sandbox.runners.job import Job, Json

ROUNDS = 12  # a compiler may name one culprit at a time


class BuildError(Exception):
    """The files do not compile."""

    def __init__(self, errors: list[Error]) -> None:
        super().__init__("\n".join(error.text for error in errors[:10]))
        self.package = next((error.package for error in errors if error.package), None)


class CaseLines(NamedTuple):
    case: str
    first: int  # line
    last: int


class Build:
    def __init__(self, compiler: Compiler, job: Job, limits: Json) -> None:
        self._compiler = compiler
        self._job = job
        self._limits = limits
        self.left_out: dict[str, str] = {}  # each with its compiler errors; a call goes by its number
        self._imports = True
        self._first_said: dict[str, str] = {}
        self._forms: dict[str, list[str]] = {}
        for text, number in numbered(job).items():
            if is_whole(text):
                self._forms[str(number)] = list(dict.fromkeys(compiler.forms(job, number, Call.parse(text))))
            else:
                self.left_out[str(number)] = "error: a bracket, a string or a comment is not closed"

    def run(self) -> None:
        first: list[Error] = []
        for _ in range(ROUNDS):
            root, spans = self._write_tests() if self._job.kind == "test" else self._write_calls()
            if not (errors := self._compiler.compile(self._job, root, self._limits)):
                return
            first = first or errors
            blamed = list(_blame(errors, root, spans))
            if not blamed or blamed[0][1] is not errors[0]:
                own = self._in_the_code(errors, root)
                if not own and self._job.kind == "call" and self._imports:
                    self._imports = False
                    continue
                raise BuildError(own or [it for it in errors if not any(it is error for _, error in blamed)])
            self._leave_out(blamed)
            if self._job.kind == "test" and all(span.case in self.left_out for span in spans):
                break
        raise BuildError(self._in_the_code(first, root) or first)

    def _leave_out(self, blamed: list[tuple[str, Error]]) -> None:
        for case in dict(blamed):
            said = "\n".join([error.text for its, error in blamed if its == case][:5])
            self._first_said.setdefault(case, said)
            if len(self._forms.get(case, ())) > 1:
                del self._forms[case][0]
            else:
                self._forms.pop(case, None)
                self.left_out[case] = self._first_said[case]

    def _in_the_code(self, errors: list[Error], root: str) -> list[Error]:
        """A brace that the code leaves open is noticed only in what follows, so it may be compiled alone."""
        job = self._job
        if not errors[0].places:
            return []
        if errors[0].places[0][0] in job.files.keys() - {root}:
            return [it for it in errors if not it.places or it.places[0][0] != in_bundle(root)]
        write(job.code_file, job.files[job.code_file])
        return self._compiler.compile(job, None, self._limits)

    def _write_tests(self) -> tuple[str, list[CaseLines]]:
        name = self._job.test_file
        source, spans = self._job.files[name], []
        for test, start, end in reversed(bodies(source, self._compiler.test)):
            first, lines = source.count("\n", 0, start) + 1, source.count("\n", start, end)
            if test in self.left_out:
                source = source[:start] + self._compiler.failing + "\n" * lines + source[end:]
            else:
                spans.append(CaseLines(test, first, first + lines))
        write(name, source)
        return name, spans

    def _write_calls(self) -> tuple[str, list[CaseLines]]:
        unit = self._compiler.unit(self._job, list(map(int, self._forms)), self._imports)
        line, spans = unit.before.count("\n") + 1, []
        for case, forms in self._forms.items():
            spans.append(CaseLines(case, line + 1, line := line + 1 + forms[0].count("\n")))
        write(unit.path, unit.before, *(f"\n{forms[0]}" for forms in self._forms.values()), "\n", unit.after)
        return unit.path, spans


def numbered(job: Job) -> dict[str, int]:
    return {text: n for n, text in enumerate(dict.fromkeys(job.cases))} if job.kind == "call" else {}


def _blame(errors: list[Error], root: str, spans: list[CaseLines]) -> Iterator[tuple[str, Error]]:
    cases = {
        (in_bundle(root), line): span.case for span in spans for line in range(span.first, span.last + 1)
    }
    for error in errors:
        if case := next((cases[place] for place in error.places if place in cases), None):
            yield case, error
