"""What keeps code from running here, found before any round is spent on it, and what would let it run."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from agentcoder.agents.events import Delayed, Emit
from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import script_interface
from agentcoder.agents.languages.syntax import Unit, needed_by
from agentcoder.agents.roles.executor import Bench, Executor
from agentcoder.agents.spec import Spec
from agentcoder.sandbox.protocol import MissingToolchain, Sandbox

_MOST_PACKAGES = 12


@dataclass(frozen=True)
class Obstacle:
    reason: str  # for the asker, with the remedy
    missing: tuple[str, ...] = ()  # packages
    is_in_code: bool = False  # loading it failed, which says more than a look at its syntax


def lacking(packages: Sequence[str], language: Language) -> Obstacle:
    names, it = ", ".join(packages), "them" if packages[1:] else "it"
    remedy = (
        f"an admin can add {it} to AGENTCODER_SANDBOX_PACKAGES"
        if language.name == "python"
        else f"{language.title} runs with its standard library only"
    )
    own = "Attach any that is your own code." if packages[1:] else "If it is your own code, attach it."
    return Obstacle(f"The sandbox has no {names}: {remedy}. {own}", tuple(packages))


@dataclass
class Workshop:
    """A task's way into the sandbox, which knows what the sandbox lacks."""

    sandbox: Sandbox
    bench: Bench
    emit: Emit

    @property
    def languages(self) -> dict[str, Sequence[str]]:
        """Those that are switched on, with their packages."""
        return {name: self.sandbox.packages(name) for name in LANGUAGES if name in self.sandbox.languages}

    def for_scripts(self, language: Language, path: str = "script") -> Executor:
        return Executor(self.bench, language, script_interface(PurePosixPath(path).name, "", language))

    def other_language(self, name: str) -> Obstacle:
        return Obstacle(f"I cannot run {name[:30]} here, so try it on your own machine.")

    async def toolchain(self, language: Language) -> Obstacle | None:
        try:
            await self.sandbox.ready(language.name, lambda news: self.emit(Delayed(message=news)))
        except MissingToolchain as error:
            return Obstacle(str(error))
        return None

    async def missing(self, language: Language, files: Files, named: Iterable[str] = ()) -> tuple[str, ...]:
        """Of the packages that the reader named and those that the files import, the ones that are not here.

        Only Python has packages to choose from. In other languages, an import shows once the code is loaded.
        """
        own = {PurePosixPath(part).stem for path in files.texts for part in path.split("/")}
        here = {name.lower() for name in self.sandbox.packages(language.name)}
        names = [name.strip()[:60] for name in named if name.strip().lower() not in {"", *own, *here}]
        if language.name != "python":
            return tuple(dict.fromkeys(names))[:_MOST_PACKAGES]
        imported = (module for unit in _units(files, language) for module in _modules(unit, language))
        tops = dict.fromkeys(re.split(r"[^\w-]", name)[0] for name in (*imported, *names))
        doubtful = [name for name in tops if name and name not in {*own, *sys.stdlib_module_names}]
        if not doubtful:
            return ()
        call = f"import importlib.util\n[name for name in {doubtful} if not importlib.util.find_spec(name)]"
        nothing = Files(main="script.py", texts={"script.py": ""})
        absent = (await self.for_scripts(language).observe(nothing, [call]))[call].value
        return tuple(name for name in doubtful if isinstance(absent, list) and name in absent)[
            :_MOST_PACKAGES
        ]

    async def pure_part(self, spec: Spec, missing: Sequence[str]) -> Spec | None:
        """The same task with the packages out of the way, if what it is about needs none of them."""
        interface, language = spec.brief.interface, LANGUAGES[spec.brief.language]
        if language.name != "python" or interface.shape == "script" or spec.goal in ("write", "translate"):
            return None

        def absent(units: Iterable[Unit]) -> set[str]:
            modules = (module.split(".") for unit in units for module in _modules(unit, language))
            wanted = (parts for parts in modules if parts[0] in missing)
            return {".".join(parts[: end + 1]) for parts in wanted for end in range(len(parts))}

        units = _units(spec.given, language)
        starred = (unit for unit in units if "*" in unit.binds)
        if absent([*starred, *needed_by(interface.names, units)]) or not absent(units) >= set(missing):
            return None
        interface = interface.model_copy(update={"absent": tuple(sorted(absent(units)))})
        if not await Executor(self.bench, language, interface).loads(spec.given):
            return None
        not_run = (f"the parts that use {', '.join(missing)}",)
        brief = spec.brief.model_copy(update={"interface": interface, "not_run": not_run})
        return spec.model_copy(update={"brief": brief})


def _units(files: Files, language: Language) -> list[Unit]:
    return [unit for code in language.sources(files).values() for unit in language.units(code)]


def _modules(unit: Unit, language: Language) -> list[str]:
    lines = language.imports(unit.node).values() if unit.role == "import" else ()
    return [module for line in lines for module in line.split()[1:2]]
