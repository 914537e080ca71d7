"""A sandbox that runs each test and each call on a program only once, so that many seeds are cheap.

It takes tests and calls to be independent of each other, and to end the same way every time.
"""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import TypeVar

from pydantic import TypeAdapter

from agentcoder.agents.evaluation.memory import Memory, digest
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import Unit, replaced, words
from agentcoder.sandbox.protocol import (
    Bundle,
    Display,
    Limit,
    Observation,
    Outcome,
    Reach,
    Report,
    Sandbox,
    Session,
    Tell,
)

T = TypeVar("T", Outcome, Observation)
_FORMAT = 3  # of what the sandbox reports
_REACH = TypeAdapter(dict[str, Reach])


class CachingSandbox:
    def __init__(self, sandbox: Sandbox, memory: Memory) -> None:
        self._sandbox = sandbox
        self._memory = memory
        self._version = f"{version('agentcoder')}/{_FORMAT}"
        self.languages = sandbox.languages

    async def ready(self, language: str, tell: Tell) -> None:
        await self._sandbox.ready(language, tell)

    def packages(self, language: str) -> Sequence[str]:
        return self._sandbox.packages(language)

    @asynccontextmanager
    async def session(self, language: str) -> AsyncIterator[Session]:
        async with self._sandbox.session(language) as session:
            setting = digest(self._version, language, list(self.packages(language)))
            yield _Session(session, self._memory, LANGUAGES[language], setting)


class _Session:
    def __init__(self, session: Session, memory: Memory, language: Language, setting: str) -> None:
        self._session = session
        self._language = language
        self._memory = memory
        self._setting = setting

    async def test(
        self,
        bundle: Bundle,
        names: Sequence[str],
        *,
        apart: bool = False,
        coverage: bool = False,
        first_failure: bool = False,
        cpu_seconds: float | None = None,
        large: Collection[str] = (),
        patience: int | None = None,
    ) -> Report:
        program, tests = self._program(bundle, cpu_seconds), bundle.files[bundle.test_file]
        whole = digest(program, tests, list(names), coverage, first_failure)
        unhurried = self._program(bundle, None)
        keys = [
            digest(unhurried if name in large else program, "test", source)
            for name, source in zip(names, sources(tests, names, self._language), strict=True)
        ]
        stored = await self._memory.recall([whole] if coverage else [whole, *keys])
        if whole in stored:
            return Report.model_validate_json(stored[whole])
        outcomes = [Outcome.model_validate_json(stored[key]) if key in stored else None for key in keys]

        def due() -> int:
            failed = [one is not None and one.status != "passed" for one in outcomes]
            slow = [bool(one and one.timed_out and names[at] not in large) for at, one in enumerate(outcomes)]
            return min(_until(failed, first_failure), _until(slow, patience or 0))

        if (missing := [at for at in range(due()) if outcomes[at] is None]) or not names:
            report = await self._session.test(
                bundle,
                [names[at] for at in missing],
                apart=apart,
                coverage=coverage,
                first_failure=first_failure,
                cpu_seconds=cpu_seconds,
                large=large,
                patience=patience,
            )
            # Coverage and a failure to load belong to the whole file, not to one test.
            if coverage or report.load_error or not names:
                if report.load_error:
                    every = tuple(report.outcomes[0].model_copy(update={"name": name}) for name in names)
                    report = report.model_copy(update={"outcomes": every})
                if all(map(_lasting, report.outcomes)):
                    await self._memory.keep({whole: report.model_dump_json()})
                return report
            await self._fill(outcomes, keys, missing, report.outcomes, keep=not report.missing_package)
        else:
            report = Report(outcomes=())
        ran = outcomes[: due()] + [None] * (len(names) - due())
        named = (
            one.model_copy(update={"name": name}) if one else Outcome(name=name, status="not_run")
            for name, one in zip(names, ran, strict=True)
        )
        return report.model_copy(update={"outcomes": tuple(named)})

    async def call(
        self,
        bundle: Bundle,
        calls: Sequence[str],
        *,
        cpu_seconds: float | None = None,
        patience: int = 3,
        seed: int = 0,
    ) -> tuple[Observation, ...]:
        program = self._program(bundle, cpu_seconds)
        keys = [digest(program, "call", call, seed) for call in calls]
        stored = await self._memory.recall(keys)
        seen = [Observation.model_validate_json(stored[key]) if key in stored else None for key in keys]

        def due() -> int:
            return _until([one is not None and one.status == "limit" for one in seen], patience)

        if missing := [at for at in range(due()) if seen[at] is None]:
            asked = [calls[at] for at in missing]
            fresh = await self._session.call(
                bundle, asked, cpu_seconds=cpu_seconds, patience=patience, seed=seed
            )
            await self._fill(seen, keys, missing, fresh)
        ran = seen[: due()] + [None] * (len(calls) - due())
        return tuple(one or Observation(status="not_run") for one in ran)

    async def show(self, bundle: Bundle, call: str, *, cpu_seconds: float | None = None) -> Display:
        return await self._session.show(bundle, call, cpu_seconds=cpu_seconds)

    async def reach(
        self, bundle: Bundle, calls: Sequence[str], *, cpu_seconds: float | None = None
    ) -> dict[str, Reach]:
        key = digest(self._program(bundle, cpu_seconds), "reach", list(calls))
        if stored := await self._memory.recall([key]):
            return _REACH.validate_json(stored[key])
        reach = await self._session.reach(bundle, calls, cpu_seconds=cpu_seconds)
        await self._memory.keep({key: _REACH.dump_json(reach).decode()})
        return reach

    def _program(self, bundle: Bundle, cpu_seconds: float | None) -> str:
        others = {
            name: text
            for name, text in bundle.files.items()
            if name != bundle.test_file or name == bundle.code_file
        }
        return digest(self._setting, others, bundle.code_file, cpu_seconds)

    async def _fill(
        self, known: list[T | None], keys: list[str], places: list[int], fresh: Sequence[T], keep: bool = True
    ) -> None:
        values = {}
        for at, one in zip(places, fresh, strict=True):
            known[at] = one
            if keep and _lasting(one):
                values[keys[at]] = one.model_dump_json(exclude_defaults=True)
        await self._memory.keep(values)


def sources(test_file: str, names: Sequence[str], language: Language) -> list[object]:
    """For each test, the file without the other tests and without the test's own name.

    A method keeps the rest of its class. Any doubt leaves more in the key.
    """
    units = () if language.parse(test_file).has_error else language.units(test_file)
    tests = _separable(units, [name.partition("::")[0] for name in names])
    shared = digest([unit.text for unit in units if unit not in tests.values()])

    def source(name: str) -> object:
        top, _, method = name.partition("::")
        if (unit := tests.get(top)) and not method:
            return shared, unit.text.replace(top, "", 1)
        own = [other.removeprefix(f"{top}::") for other in names if other.startswith(f"{top}::")]
        if unit and method in (methods := _separable(language.members(unit), own)):
            rest = replaced(unit.node, [(one.node, "") for one in methods.values()]).rstrip()
            return shared, rest.replace(top, "", 1), methods[method].text.replace(method, "", 1)
        return test_file, name

    return [source(name) for name in names]


def _separable(units: Sequence[Unit], names: Sequence[str]) -> dict[str, Unit]:
    """The named tests that stand once, and that no other unit mentions."""
    mentions = Counter(name for unit in units for name in {unit.name, *words(unit.text)})
    return {u.name: u for u in units if u.role == "test" and u.name in names and mentions[u.name] == 1}


def _until(flags: Sequence[bool], count: int) -> int:
    """How many items run, where the run ends with the count-th flagged one. A count of 0 never ends it."""
    flagged = [at for at, flag in enumerate(flags) if flag]
    return flagged[count - 1] + 1 if 0 < count <= len(flagged) else len(flags)


def _lasting(one: Outcome | Observation) -> bool:
    """The wall clock also runs out on a busy machine."""
    return one.status != "not_run" and one.limit != Limit.WALL
