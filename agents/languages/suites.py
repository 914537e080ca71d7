"""A test file as its tests, each with what it needs, and tests as one file again. No test is rewritten."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from agentcoder.agents.files import Files
from agentcoder.agents.languages.calls import claim_in, function_of
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import kind_named, title_of, unique
from agentcoder.agents.languages.outline import is_main_guard
from agentcoder.agents.languages.syntax import Unit, needed_by, replaced, text, words
from agentcoder.agents.languages.text import one_line
from agentcoder.agents.spec import Case, CaseKind, Claim, Example, Interface
from agentcoder.sandbox.protocol import Bundle

_MOST_UNITS = 500


@lru_cache(maxsize=256)  # an evaluation reads the same replies for each seed
def cases_in(
    source: str, interface: Interface, language: Language, known: tuple[str, ...] = ()
) -> tuple[Case, ...]:
    """The whole tests that reach the interface. `known` is the support of tests that came before.

    Whatever defines or imports the interface is left out: a suite must not bring its own solution.
    """
    subjects = set(interface.names or (language.script_runner,))
    written = language.units(source.replace("\r\n", "\n"))[:_MOST_UNITS]
    units = [
        unit
        for unit in written
        if not (
            unit.node.has_error
            or is_main_guard(unit)
            or subjects & {*unit.binds, unit.name * (unit.role == "method")}
        )
    ]
    taken = {name for unit in units for name in unit.binds}
    earlier = [unit for part in known for unit in language.units(part) if not unit.binds & taken]
    reader = _Reader(interface, language, subjects, [*earlier, *units])
    found = {case.essence: case for case in reversed(list(reader.cases()))}
    return tuple(reversed(found.values()))


class _Reader:
    def __init__(
        self, interface: Interface, language: Language, subjects: set[str], units: list[Unit]
    ) -> None:
        self._interface, self._language, self._subjects, self._units = interface, language, subjects, units
        ignored = {unit.name for unit in units if unit.role == "test"} | {"main", "print", "console"}
        self._pool = [unit for unit in units if unit.role not in ("test", "assertion")]
        self._loose = [
            u for u in self._pool if u.role == "other" and not ignored & words(u.text.partition("(")[0])
        ]

    def cases(self) -> Iterator[Case]:
        kind: CaseKind = "basic"
        for unit in self._units:
            heading = kind_named(unit.comments) if len(unit.comments.split()) < 8 else None
            kind = heading or kind
            if unit.role == "test":
                shared = [
                    one for one in self._pool if one.role == "hook" or (one in self._loose and not one.binds)
                ]
                yield from self._tests(unit, kind, shared, self._pool)
            elif unit.role == "assertion":
                source = self._language.test(
                    title_of(unit.text), "\n".join(one.text for one in self._steps(unit))
                )
                pool = [one for one in self._pool if one.role != "other"]
                yield from self._tests(self._language.units(source)[0], kind, [], pool)

    def _steps(self, assertion: Unit) -> list[Unit]:
        """An assertion outside any test, after the statements that set up its variables."""
        steps, wanted = [assertion], set(assertion.needs)
        before = self._units[: self._units.index(assertion)]
        variables = {name for unit in before if unit.role == "other" for name in unit.binds}
        for unit in reversed(before):
            # An object remembers the calls that earlier assertions made on it.
            acts = unit in self._loose or (unit.role == "assertion" and self._interface.shape == "class")
            if acts and wanted & variables & (unit.binds or unit.needs):
                steps.insert(0, unit)
                rebinds = unit.binds - words(unit.text.partition("=")[2])
                wanted = (wanted | unit.needs) - rebinds
        return steps

    def _tests(self, unit: Unit, kind: CaseKind, shared: list[Unit], pool: list[Unit]) -> Iterator[Case]:
        methods = [member for member in self._language.members(unit) if member.role == "test"]
        group = re.sub(r"\n\s*\n", "\n\n", replaced(unit.node, [(one.node, "") for one in methods])).rstrip()
        for test in methods or [unit]:
            source = " " * test.node.start_point[1] + test.text if methods else test.text
            own = f"{group}\n{source}" if methods else source
            names = words(own).union(*(one.needs for one in shared))
            needed = {*needed_by(names, pool), *shared}
            if not self._subjects & names.union(*(one.needs for one in needed)):
                continue
            function = next(iter(self._language.outermost(test.node)), test.node)
            claim = claim_in(function, self._language.parse(own), self._interface, self._language)
            steps = self._language.statements(function)
            brief = text(steps[0]).removeprefix("assert ") if len(steps) == 1 else ""
            yield Case(
                name=test.name,
                kind=kind_named(test.name.replace(self._interface.name, "")) or kind,
                source=source,
                support=tuple(
                    part for one in pool if one in needed for part in self._support(one, names, needed)
                ),
                group=group if methods else "",
                shown=_shown(claim)
                if claim
                else brief
                if brief and "\n" not in brief and len(brief) < 200
                else test.name,
                claim=claim,
            )

    def _support(self, unit: Unit, names: set[str], needed: set[Unit]) -> list[str]:
        if unit.role != "import":
            return [unit.text]
        used = names.union(*(one.needs for one in needed if one.role != "import"))
        return [line for name, line in self._language.imports(unit.node).items() if name in used]


def case_of(claim: Claim, kind: CaseKind, interface: Interface, language: Language, title: str = "") -> Case:
    units = language.units(claim.call)
    before = units[:-1]
    call = units[-1].text.removesuffix(";") if before else claim.call
    check = language.assertion(
        claim.model_copy(update={"call": call}), function_of(call, interface, language)
    )
    lead = {"example": ["example"], "recorded": ["today"]}.get(kind, [])
    source = language.test(
        [*lead, *title_of(title or call)], "\n".join([*(one.text for one in before), check])
    )
    return Case(
        name=language.units(source)[0].name, kind=kind, source=source, shown=_shown(claim), claim=claim
    )


def example_case(example: Example | Claim, interface: Interface, language: Language) -> Case | None:
    """None where the example cannot become a test that reaches the interface."""
    if isinstance(example, Claim):
        return case_of(example, "example", interface, language)
    source = example.test or ""
    units = language.units(source)
    if language.parse(source).has_error:
        return None
    if not any(unit.role == "test" for unit in units):
        imports = [unit.text for unit in units if unit.role == "import"]
        steps = "\n".join(unit.text for unit in units if unit.role != "import")
        source = "\n".join([*imports, language.test(["example", *title_of(example.quote)], steps)])
    case = next(iter(cases_in(source, interface, language)), None)
    shown = case and (case.shown if case.claim else one_line(example.quote))
    return case and case.model_copy(update={"kind": "example", "shown": shown})


def support_of(cases: Sequence[Case]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part for case in cases for part in case.support))


def clash(case: Case, others: Sequence[Case], language: Language) -> str | None:
    """A name that the case's helpers and those of the others use for different things."""

    def meanings(cases: Sequence[Case]) -> set[tuple[str, str]]:
        units = (unit for part in support_of(cases) for unit in language.units(part) if unit.role != "import")
        return {(name, " ".join(unit.text.split())) for unit in units for name in unit.binds}

    theirs = meanings(others)
    taken = {name for name, _ in theirs}
    return next((name for name, _ in sorted(meanings([case]) - theirs) if name in taken), None)


def bundle(
    files: Files, interface: Interface, cases: Sequence[Case], language: Language
) -> tuple[Bundle, list[str]]:
    """The files to run and to deliver, and each case's name in them. A second test of one name is numbered."""
    support = [unit for part in support_of(cases) for unit in language.units(part)]
    imports = {
        name: line
        for unit in reversed(support)
        if unit.role == "import"
        for name, line in language.imports(unit.node).items()
    }
    helpers = [unit for unit in support if unit.role != "import"]
    defined = {*imports, *(name for unit in helpers for name in unit.binds)}
    names: list[str] = []
    classes: dict[str, str] = {}
    tests: dict[str, str] = {}
    for case in cases:
        if case.group and case.group not in classes:
            own = language.units(f"{case.group}\n{case.source}")[0].name
            classes[case.group] = unique(own, {*classes.values(), *defined})
            tests[case.group] = case.group.replace(own, classes[case.group], 1)
        prefix = f"{classes[case.group]}::" if case.group else ""
        names.append(unique(prefix + case.name, {*names, *defined}))
        source = case.source
        if (name := names[-1].removeprefix(prefix)) != case.name:
            source = re.sub(
                rf"(?<!\w){re.escape(case.name)}(?=[('\"`])", name.replace("\\", r"\\"), source, count=1
            )
        key = case.group or names[-1]
        tests[key] = f"{tests[key]}\n\n{source}" if key in tests else source
    texts = [unit.text for unit in helpers]
    used = {
        name for part in (*texts, *tests.values()) for unit in language.units(part) for name in unit.needs
    }
    suite = Suite(imports, texts, list(tests.values()), frozenset(used - defined))
    return language.bundle(files, interface, suite), names


def _shown(claim: Claim) -> str:
    call = (
        "; ".join(line.strip().removesuffix(";") for line in claim.call.split("\n"))
        if len(claim.call) < 2000
        else claim.call
    )
    return one_line(f"{call} {claim.result if claim.raises else f'== {claim.expected}'}")
