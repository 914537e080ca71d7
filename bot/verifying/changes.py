"""Which functions have changed, and which changes cannot be checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agentcoder.agents import languages
from agentcoder.agents.files import is_data
from agentcoder.agents.languages.functions import Function
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.projects.tree import is_code, is_test
from agentcoder.agents.request import Origin, Request, Target
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.settings import Settings, language_named
from agentcoder.bot.projects.folders import origin_of
from agentcoder.bot.projects.sending import ProjectError
from agentcoder.bot.verifying.comparing import Version
from agentcoder.bot.verifying.revisions import Revision
from agentcoder.bot.verifying.summary import OVER_THE_LIMIT, Skipped


@dataclass
class Changes:
    origin: Origin
    since: str  # the commit
    spec: str
    limit: int
    targets: list[Target] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def request(self, target: Target) -> Request:
        text = f"Check `{target.name}` in {target.path}, and nothing else.\n\n{self.spec}".strip()
        return Request(text=text, goal=GoalName.REVIEW, origin=self.origin, target=target)

    def add(self, path: str, new: Version, old: Version) -> None:
        named = words(self.spec)

        def is_specified(function: Function) -> bool:
            return function.is_documented or function.own_name in named

        for function in (*new.edited_since(old), *new.reached_since(old, is_specified)):
            if function.is_stub:
                self.skip(path, function.name, "has no body")
            elif not is_specified(function):
                self.skip(path, function.name, "nothing says what it should do")
            elif len(self.targets) >= self.limit:
                self.skip(path, function.name, OVER_THE_LIMIT)
            else:
                self.targets.append(Target(path=path, name=function.name))
        for function in new.removed_since(old):
            self.skip(path, function.name, "removed")
        if new.differs_outside_functions(old):
            self.skip(path, None, "a change outside any function")

    def skip(self, path: str, name: str | None, reason: str) -> None:
        self.skipped.append(Skipped(path=path, name=name, reason=reason))


def find_changes(
    settings: Settings, folder: Path, since: str, *, spec: str, limit: int, within: Sequence[Path] = ()
) -> Changes:
    """`within` are the files and folders to look in. It blocks."""
    origin = origin_of(folder)
    revision = Revision.named(Path(origin.name), since, settings.secrets)
    places = [_place(revision.folder, path) for path in within] or [PurePosixPath()]
    switched_on = set(map(language_named, settings.sandbox_languages)) or set(languages.LANGUAGES)
    changes, gone = Changes(origin, revision.commit, spec, limit), _Gone(revision)

    def matters(path: str) -> bool:
        return not (is_test(path) or is_data(path)) and any(map(PurePosixPath(path).is_relative_to, places))

    for path in filter(revision.differs, filter(matters, revision.paths)):
        language, new, old = languages.of_path(path), revision.now(path), revision.then(path)
        if new == old or (new is None and language is None):
            continue
        if language is None or language.name not in switched_on:
            changes.skip(path, None, "not in a language that runs here")
        elif new is None:
            changes.skip(path, None, "too large, or not readable as text")
        else:
            version = Version(new, language)
            changes.add(path, version, (not old and gone.take(version)) or Version(old, language))
    for path in filter(matters, gone.versions):
        changes.skip(path, None, "removed")
    return changes


class _Gone:
    """The source files that are no longer there. Some have only moved."""

    def __init__(self, revision: Revision) -> None:
        self.versions = {
            path: Version(revision.then(path), language)
            for path in filter(is_code, revision.removed())
            if (language := languages.of_path(path))
        }
        self._homes = {piece: path for path, version in self.versions.items() for piece in version.pieces}

    def take(self, new: Version) -> Version | None:
        """The one that a new file has the most of."""
        homes = (self._homes.get(piece, "") for piece in sorted(new.pieces))
        shares = Counter(path for path in homes if path in self.versions)
        return self.versions.pop(shares.most_common(1)[0][0]) if shares else None


def _place(folder: Path, path: Path) -> PurePosixPath:
    if not (path.exists() and path.resolve().is_relative_to(folder)):
        raise ProjectError(f"{path} is not in {folder}: check the path, or name the project with --project.")
    return PurePosixPath(path.resolve().relative_to(folder).as_posix())
