"""The library as a folder: for each snippet a subfolder, with its files and a `snippet.json`."""

import json
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field

from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.naming import file_stem, unique
from agentcoder.agents.languages.suites import cases_in
from agentcoder.agents.result import Result
from agentcoder.bot.core.attachments import decoded
from agentcoder.bot.core.paths import folders_to, stays_inside
from agentcoder.bot.core.text import normalised
from agentcoder.bot.library.patron import LibraryError
from agentcoder.bot.store.snippets import Saved
from agentcoder.bot.store.upgrades import FORMAT, upgraded

MANIFEST = "snippet.json"
MAX_FILE_BYTES = 20_000_000
_NOT_SEARCHED = ("build", "dist", "node_modules", "venv", "vendor", "testdata")  # by pytest, Node or Go


class Exported(BaseModel, frozen=True):
    format: int = FORMAT
    name: str
    author: str
    author_name: str
    checked_at: AwareDatetime
    failure: str | None = None
    dispute: str | None = None
    versions: tuple[Saved, ...] = Field(min_length=1)

    @property
    def result(self) -> Result:
        return self.versions[-1].result

    def with_result(self, result: Result) -> "Exported":
        latest = self.versions[-1].model_copy(update={"result": result})
        return self.model_copy(update={"versions": (*self.versions[:-1], latest)})


def write(folder: Path, entries: Sequence[Exported]) -> None:
    if folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise LibraryError(f"{folder} is not empty, and nothing in it is replaced: name a new folder.")
    if strays := [path for entry in entries for path in entry.result.files if not stays_inside(path)]:
        raise LibraryError(f"A snippet names a file outside its folder ({strays[0]}): delete that snippet.")
    taken = set(_NOT_SEARCHED)
    for entry in entries:
        taken.add(name := unique(file_stem(entry.name), taken))
        for file, text in {**entry.result.files, MANIFEST: entry.model_dump_json(indent=2) + "\n"}.items():
            (folder / name / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / file).write_bytes(text.encode())
    modules = Counter(module for entry in entries for module in _modules(entry.result))
    if max(modules.values(), default=0) > 1:
        (folder / "conftest.py").write_bytes(files(__package__).joinpath("conftest.py.txt").read_bytes())


def _modules(result: Result) -> set[str]:
    return {path.partition("/")[0].removesuffix(".py") for path in result.files if path.endswith(".py")}


def find(folder: Path) -> list[Path]:
    """The manifests of an exported library, or of one snippet out of it."""
    if not folder.is_dir():
        raise LibraryError(f"{folder} is not a folder: name the one that `snippets export` wrote.")
    if found := sorted([*folder.glob(MANIFEST), *folder.glob(f"*/{MANIFEST}")]):
        return found
    raise LibraryError(f"{folder} holds no {MANIFEST}: name the folder that `snippets export` wrote.")


def read(manifest: Path) -> Exported:
    """The code and tests are those in the folder, which somebody may have edited since the export."""
    entry = _entry(manifest)
    result, work = entry.result, entry.result.work
    if (
        work is None
        or result.language not in LANGUAGES
        or work.spec.brief.language != result.language
        or work.files.main not in result.files
    ):
        raise LibraryError(f"{manifest} describes no code that I can run: export it again.")
    if not all(stays_inside(path) for saved in entry.versions for path in saved.result.files):
        raise LibraryError(f"{manifest} names a file outside its folder: export it again.")
    found = {path: _file(manifest.parent, path, stored) for path, stored in result.files.items()}
    # A `go.mod` or `package.json` that we supplied becomes one of the program's files once it is edited.
    own = {
        path: text
        for path, text in found.items()
        if path != result.test_file and (path in work.files.texts or text != result.files[path])
    }
    program, tests = Files(main=work.files.main, texts=own), found.get(result.test_file or "")
    if (found, program, program.code, tests) == (result.files, work.files, result.code, result.tests):
        return entry
    cases = work.cases
    if tests != result.tests:
        cases = cases_in(normalised(tests or ""), work.spec.brief.interface, LANGUAGES[result.language])
    edited = Result(  # what was known of the old text no longer holds
        verdict=result.verdict,
        not_run=result.not_run,
        language=result.language,
        code=program.code,
        work=work.model_copy(update={"files": program, "cases": cases}),
    )
    return entry.with_result(edited)


def _entry(manifest: Path) -> Exported:
    text = normalised(_text(manifest, _bytes(manifest)))
    try:
        data = json.loads(text)
        if data["format"] <= FORMAT:
            versions = [upgraded("Saved", saved, data["format"]) for saved in data["versions"]]
            return Exported.model_validate(data | {"format": FORMAT, "versions": versions})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise LibraryError(f"{manifest} is damaged: export it again.") from error
    raise LibraryError(f"{manifest} comes from a later release of agentcoder: upgrade this one.")


def _file(folder: Path, name: str, stored: str) -> str:
    """A file that Git or an editor only gave other line endings or another encoding is the same file."""
    if any(parent.is_symlink() for parent in folders_to(folder, name)):
        raise LibraryError(f"{folder / name} lies behind a link: export it again.")
    if name == MANIFEST or (data := _bytes(folder / name)) == stored.encode():
        return stored
    text = _text(folder / name, data)
    return stored if normalised(text).rstrip() == normalised(stored).rstrip() else text


def _bytes(path: Path) -> bytes:
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise LibraryError(f"{path} is missing, a link, or over 20 MB: export it again.")
        return path.read_bytes()
    except OSError as error:
        raise LibraryError(f"{path} cannot be read ({error.strerror}): check its permissions.") from error


def _text(path: Path, data: bytes) -> str:
    if file := decoded(path.name, data):
        return file.text
    raise LibraryError(f"{path} is not text: export it again.")
