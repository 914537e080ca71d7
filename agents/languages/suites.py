"""A test file as its tests, each with what it needs, and tests as one file again. No test is rewritten."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from agentcoder.agents.files import Files
from agentcoder.agents.languages.calls import claim_in, function_of
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.literals import quoted
from agentcoder.agents.languages.mutation import renamed
from agentcoder.agents.languages.naming import kind_named, title_of, unique
from agentcoder.agents.languages.outline import is_main_guard
from agentcoder.agents.languages.syntax import Unit, edited, name_in, needed_by, rows, text, walk, words
from agentcoder.agents.languages.text import one_line
from agentcoder.agents.spec import Case, CaseKind, Claim, Example, Interface
from agentcoder.sandbox.protocol import Bundle

_MOST_UNITS = 500
_LONGEST_HEADING = 7  # words
_NO_SET_UP = re.compile(r"print\b|console\.|[\w.]*\bmain\(|[rbu]?['\"]")
_EXPECTS_ERROR = re.compile(
    r"pytest\.raises|assertRaises|assert\.(?:throws|rejects)|assertThrows|should_panic|\.is_err\(\)"
    r"|recover\(\) == nil"
)


@lru_cache(maxsize=256)  # an evaluation reads the same replies for each seed
def cases_in(
    source: str, interface: Interface, language: Language, known: tuple[str, ...] = ()
) -> tuple[Case, ...]:
    """The whole tests that reach the interface. `known` is the support of tests that came before."""
    cases: dict[object, Case] = {}
    source = language.tester.loose_tests(source.replace("\r\n", "\n"))
    for case in _Reader(source, interface, language, known).cases():
        cases.setdefault(case.essence, case)
    return tuple(cases.values())


class _Reader:
    def __init__(self, source: str, interface: Interface, language: Language, known: Sequence[str]) -> None:
        self._subjects = set(interface.names or (language.script_runner,))
        language = language.tester
        self._interface, self._language = interface, language
        own = [unit for unit in language.units(source)[:_MOST_UNITS] if self._is_usable(unit)]
        taken = {name for unit in own for name in unit.binds}
        earlier = [unit for part in known for unit in language.units(part) if not unit.binds & taken]
        self._units = [*earlier, *own]
        self._helpers = [unit for unit in self._units if unit.role not in ("test", "assertion")]
        self._variables = {name for unit in self._helpers if unit.role == "other" for name in unit.binds}
        self._actions = [unit for unit in self._helpers if unit.role == "other" and not unit.binds]
        self._shared = [unit for unit in self._helpers if unit.role == "hook" or self._is_setting(unit)]
        self._kind: CaseKind = "basic"

    def cases(self) -> Iterator[Case]:
        outside = [one for one in self._helpers if one.role != "other" or self._is_shared_value(one)]
        for unit in self._units:
            self._heed_heading(unit)
            if unit.role == "test":
                yield from self._tests(unit, self._helpers)
            elif unit.role == "assertion":
                steps = "\n".join(step.text for step in self._steps(unit))
                test = self._language.units(self._language.test(title_of(unit.text), steps))[0]
                yield from self._tests(test, outside)

    def _is_usable(self, unit: Unit) -> bool:
        """Whatever defines or imports the interface is left out: a suite must not bring its own solution."""
        defines = self._subjects & {*unit.binds, unit.name if unit.role == "method" else ""}
        idle = is_main_guard(unit) or (unit.role == "other" and _NO_SET_UP.match(unit.text))
        return not (defines or idle or unit.node.has_error or unit.role == "group")

    def _is_setting(self, unit: Unit) -> bool:
        """Whether a statement such as `random.seed(0)` is for all tests, and runs none of them."""
        if unit not in self._actions:
            return False
        tests = {one.name for one in self._units if one.role == "test"}
        reached = words(unit.text).union(*(one.needs for one in needed_by(unit.needs, self._helpers)))
        return not reached & (self._subjects | tests | self._variables)

    def _is_shared_value(self, unit: Unit) -> bool:
        """Whether a helper needs the statement, so that it cannot move into a test."""
        helpers = (one for one in self._helpers if one.role != "other")
        return "require(" in unit.text or any(unit.binds & one.needs for one in helpers)

    def _heed_heading(self, unit: Unit) -> None:
        if len(unit.comments.split()) <= _LONGEST_HEADING:
            self._kind = kind_named(unit.comments) or self._kind

    def _steps(self, assertion: Unit) -> list[Unit]:
        """An assertion outside any test, after the statements that set up its variables."""
        steps, wanted = [assertion], assertion.needs & self._variables
        for unit in reversed(self._units[: self._units.index(assertion)]):
            # An object remembers the calls that earlier assertions made on it.
            acts = unit.role == "other" or (unit.role == "assertion" and self._interface.shape == "class")
            if acts and wanted & (unit.binds or unit.needs) and "require(" not in unit.text:
                steps.insert(0, unit)
                rebinds = unit.binds - words(unit.text.partition("=")[2])
                wanted = (wanted | unit.needs & self._variables) - rebinds
        return steps

    def _tests(self, unit: Unit, helpers: list[Unit]) -> Iterator[Case]:
        """A function as one case, or a class as one for each method."""
        methods = [member for member in self._language.members(unit) if member.role == "test"]
        group = _without(unit, methods) if methods else ""
        for test in methods or [unit]:
            self._heed_heading(test)
            source = _margin(test, unit) + test.text
            support, names = self._support(words(f"{group}\n{source}"), helpers)
            if self._subjects & names or self._imports_package(support):
                yield self._case(test, source, group, support)

    def _imports_package(self, support: Sequence[str]) -> bool:
        if not (packages := set(self._interface.packages)):
            return False
        units = (unit for part in support for unit in self._language.units(part))
        return any(unit.role == "import" and words(unit.text) & packages for unit in units)

    def _support(self, names: set[str], helpers: list[Unit]) -> tuple[tuple[str, ...], set[str]]:
        """What a test with these names needs from its file, and all the names that it reaches so."""
        names = names.union(*(unit.needs for unit in self._shared))
        variables = {name for unit in needed_by(names, helpers) for name in unit.binds} & self._variables
        actions = [unit for unit in self._actions if unit.needs & variables and unit in helpers]
        names = names.union(*(unit.needs for unit in actions))
        needed = {*needed_by(names, helpers), *actions, *self._shared}
        needed |= {unit for unit in helpers if unit.role == "import" and self._language.keeps_imports}
        names = names.union(*(unit.needs for unit in needed if unit.role != "import"))
        support: list[str] = []
        for unit in (unit for unit in self._helpers if unit in needed):
            if unit.role == "import":
                lines = self._language.imports(unit.node).items()
                support += [line for name, line in lines if name in names or self._language.keeps_imports]
            else:
                support.append(unit.text)
        return tuple(support), names

    def _case(self, test: Unit, source: str, group: str, support: tuple[str, ...]) -> Case:
        language = self._language
        function = next(reversed(language.outermost(test.node)), test.node)
        claim = claim_in(function, language.parse(f"{group}\n{source}"), self._interface, language)
        steps = language.statements(function)
        only = text(steps[0]).removeprefix("assert ") if len(steps) == 1 else ""
        return Case(
            name=test.name,
            kind=kind_named(test.name.replace(self._interface.name, "")) or self._kind,
            source=source,
            support=support,
            group=group,
            shown=_shown(claim) if claim else only if only and only == one_line(only) else test.name,
            claim=claim,
        )


def _margin(member: Unit, unit: Unit) -> str:
    line = unit.text.split("\n")[rows(member.node).start - rows(unit.node).start]
    return line[: len(line) - len(line.lstrip())]


def _without(unit: Unit, methods: Sequence[Unit]) -> str:
    """A class without these methods and the comments above them."""
    gone: set[int] = set()
    for method in methods:
        own = rows(method.node)
        gone.update(range(own.start - len(method.comments.splitlines()), own.stop))
    lines = enumerate(unit.text.split("\n"), rows(unit.node).start)
    rest = "\n".join(line for row, line in lines if row not in gone)
    return re.sub(r"(?<=:\n)\n+|(?<=\n\n)\n+", "", rest).rstrip()


def expects_only_errors(case: Case) -> bool:
    """Whether all that the test asserts is that calls fail, and with which error."""
    if case.claim:
        return bool(case.claim.raises)
    lines = case.source.split("\n")
    errors = [line for line in lines if _EXPECTS_ERROR.search(line)]
    caught = set(re.findall(r"(?<= as )\w+|\w+(?= = )", "\n".join(errors)))
    return bool(errors) and all(line in errors or caught & words(line) for line in lines if "assert" in line)


def case_of(claim: Claim, kind: CaseKind, interface: Interface, language: Language, title: str = "") -> Case:
    language = language.tester
    steps = f"{claim.call};" if language.parse(claim.call).has_error else claim.call
    *before, last = [unit.text for unit in language.units(steps)] or [claim.call]
    call = last.removesuffix(";") if before else claim.call
    function = function_of(call, interface, language)
    check = language.assertion(claim.model_copy(update={"call": call}), function)
    lead = {"example": ["example"], "recorded": ["today"]}.get(kind, [])
    source = language.test([*lead, *title_of(title or call)], "\n".join([*before, check]))
    name = language.units(source)[0].name
    return Case(name=name, kind=kind, source=source, shown=_shown(claim), claim=claim)


def example_case(example: Example | Claim, interface: Interface, language: Language) -> Case | None:
    """None where the example cannot become a test that reaches the interface."""
    if isinstance(example, Claim):
        return case_of(example, "example", interface, language)
    source, tester = example.test or "", language.tester
    units = tester.units(source)
    if tester.parse(source).has_error:
        return None
    if not any(unit.role == "test" for unit in units):
        imports = [unit.text for unit in units if unit.role == "import"]
        steps = "\n".join(unit.text for unit in units if unit.role != "import")
        source = "\n".join([*imports, tester.test(["example", *title_of(example.quote)], steps)])
    case = next(iter(cases_in(source, interface, language)), None)
    shown = case and (case.shown if case.claim else one_line(example.quote))
    return case and case.model_copy(update={"kind": "example", "shown": shown})


def support_of(cases: Sequence[Case]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part for case in cases for part in case.support))


def clash(case: Case, others: Sequence[Case], language: Language) -> str | None:
    """A name that the case's helpers and those of the others use for different things."""

    def meaning(unit: Unit) -> str:
        """Two imports of one name differ where one gives a module, and the other a part of it."""
        return unit.text.split()[0] if unit.role == "import" else " ".join(unit.text.split())

    def meanings(cases: Sequence[Case]) -> set[tuple[str, str]]:
        units = (unit for part in support_of(cases) for unit in language.tester.units(part))
        return {(name, meaning(unit)) for unit in units for name in unit.binds}

    theirs = meanings(others)
    taken = {name for name, _ in theirs}
    return next((name for name, _ in sorted(meanings([case]) - theirs) if name in taken), None)


def bundle(
    files: Files, interface: Interface, cases: Sequence[Case], language: Language
) -> tuple[Bundle, list[str]]:
    """The files to run and to deliver, and each case's name in them. Namesakes are numbered."""
    joined = _joined(files, language) if language.tests_join_code else {}
    cases = _clear_of(joined, cases, language)
    support = [unit for part in support_of(cases) for unit in language.tester.units(part)]
    imports = [
        pair
        for unit in support
        if unit.role == "import"
        for pair in language.tester.imports(unit.node).items()
    ]
    reserved = _reserved(files, language) if language.tests_share_names else set(joined)
    helpers = [unit for unit in support if unit.role != "import" and not unit.names & reserved]
    defined = {name for unit in support for name in unit.binds} | reserved
    tests, names = _tests(cases, defined, language.tester)
    units = [*helpers, *(unit for test in tests for unit in language.tester.units(test))]
    free = {name for unit in units for name in unit.needs} - defined
    suite = Suite(imports, [unit.text for unit in helpers], tests, frozenset(free))
    return language.bundle(files, interface, suite), names


def _joined(files: Files, language: Language) -> dict[str, Unit]:
    """What the code defines."""
    units = (unit for code in language.sources(files).values() for unit in language.units(code))
    return {name: unit for unit in units if unit.role != "import" for name in unit.binds}


def _clear_of(code: dict[str, Unit], cases: Sequence[Case], language: Language) -> Sequence[Case]:
    """A helper that has the name of one in the code gets another. The code's must not stand in for it."""
    helpers = (unit for part in support_of(cases) for unit in language.units(part) if unit.role != "type")
    shared = {name for unit in helpers if unit.role != "import" for name in unit.binds & code.keys()}

    def apart(source: str) -> str:
        for name in sorted(shared):
            source = renamed(source, name, f"{name}_in_tests", language)
        return source

    return [
        case.model_copy(update={"source": apart(case.source), "support": tuple(map(apart, case.support))})
        for case in cases
    ]


def _reserved(files: Files, language: Language) -> set[str]:
    """The names that the user's own tests define in the scope of a new test file."""
    tests = (code for path, code in files.texts.items() if language.test_files.search(path))
    own = (code for code in tests if language.module_system(code) == language.module_system(files.code))
    units = (unit for code in own for unit in language.units(code) if unit.role != "import")
    return {name for unit in units for name in unit.names} | language.taken_names


def _tests(cases: Sequence[Case], defined: set[str], language: Language) -> tuple[list[str], list[str]]:
    """The tests, with methods back in their classes, and the name of each case."""
    taken, names = set(defined), []
    classes: dict[str, str] = {}  # the name of each group
    parts: dict[str, str] = {}  # by that name, or by the test's own

    def free(name: str) -> str:
        taken.add(name := unique(name, taken))
        return name

    for case in cases:
        if case.group and case.group not in classes:
            own = language.units(f"{case.group}\n{case.source}")[0].name
            classes[case.group] = free(own)
            parts[classes[case.group]] = re.sub(rf"\b{re.escape(own)}\b", classes[case.group], case.group)
        owner = classes.get(case.group, "")
        prefix = f"{owner}::" if owner else ""
        names.append(free(prefix + case.name))
        source = _renamed(case, names[-1].removeprefix(prefix), language)
        if owner:
            parts[owner] += ("\n" if parts[owner].endswith(":") else "\n\n") + source
        else:
            parts[names[-1]] = source
    return list(parts.values()), names


def _renamed(case: Case, name: str, language: Language) -> str:
    """A test has a function's name, or else a title."""
    root = language.parse(case.source)
    if name == case.name:
        return case.source
    for function in language.outermost(root):
        if (own := name_in(function)) and text(own) == case.name:
            return edited(case.source, [(own, name)])
    titles = [(node, quoted(name)) for node in walk(root) if node.type in ("string", "template_string")]
    return edited(case.source, titles[:1])


def _shown(claim: Claim) -> str:
    call = "; ".join(line.strip().removesuffix(";") for line in claim.call[:2000].split("\n"))
    return one_line(f"{call} {claim.result if claim.raises else f'== {claim.expected}'}")
