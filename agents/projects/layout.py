"""What a language must know of a project to run in it. This base knows nothing, and says so."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.obstacles import Obstacle, Workshop
from agentcoder.agents.projects.tree import Texts
from agentcoder.agents.roles.executor import Bench
from agentcoder.agents.spec import Brief, Interface
from agentcoder.sandbox.protocol import Bundle


@dataclass(frozen=True)
class SuiteRun:
    """One run of a project's own tests. A test's name starts with the path of its file."""

    passed: frozenset[str] = frozenset()
    failures: dict[str, str] = field(default_factory=dict)  # the first line of each says what went wrong
    problem: str = ""  # why it did not run to its end, as a clause that starts with "which"
    left_out: tuple[str, ...] = ()  # tests that cannot run here, in words
    missing: tuple[str, ...] = ()  # the packages that those need
    examples: dict[str, list[str]] = field(default_factory=dict)  # of the tests that stand in documentation
    seconds: float = 0.0
    builds: frozenset[str] = frozenset()  # those of `passed` that only show that some code compiles


@dataclass
class Layout:
    texts: Texts
    plain: Language
    encodings: Mapping[str, str] = field(default_factory=dict)  # of the files that are not in UTF-8
    fixtures: Mapping[str, bytes] = field(default_factory=dict)

    def language(self, brief: Brief, taken: Sequence[str]) -> Language:
        """The language, with a test file that fits this project and has none of the `taken` paths."""
        return self.plain

    def style(self, brief: Brief) -> str:
        """How the test designer is to write, where that is not as usual."""
        return ""

    def beneath(self, bundle: Bundle, calls: Sequence[str] = ()) -> Bundle:
        """With those of the project's files that it can need."""
        return bundle

    def owns(self, package: str) -> bool:
        return False

    async def obstacle(self, workshop: Workshop, files: Files) -> Obstacle | None:
        return None

    async def run_tests(self, bench: Bench, changed: Texts, seconds: float) -> SuiteRun:
        """With `changed` laid over the project."""
        return SuiteRun(problem=f"which I cannot run in {self.plain.title}")


def with_bundle(plain: Language, bundle: Callable[[Files, Interface, Suite | None], Bundle]) -> Language:
    """Caches keep a language, so `bundle` must not refer to the whole project."""
    language = copy(plain)
    vars(language).update(bundle=bundle, parse=plain.parse, units=plain.units)
    return language
