"""Which code a task starts from: attached files, pastes, or the last result."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath

from agentcoder.agents import languages
from agentcoder.agents.edits.merging import merged
from agentcoder.agents.files import is_data
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import snake_case
from agentcoder.agents.languages.outline import completed, implements, interface_of
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.reading import tracebacks
from agentcoder.agents.reading.attachments import new_path, safe_path
from agentcoder.agents.reading.blinding import is_stub
from agentcoder.agents.reading.conversation import Conversation, bare
from agentcoder.agents.reading.pastes import Paste, pointed_at, scraps_in
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.spec import Interface

_MOST_PASTES = 40  # the latest; choosing among them compares each with each


@dataclass(frozen=True)
class Given:
    files: dict[str, str]  # the newest code first
    pastes: dict[Paste, str]  # with the path that each went to
    language: Language | None  # of the code; None where there is none, or it does not run here

    @property
    def code(self) -> dict[str, str]:
        if self.language:
            return {path: text for path, text in self.files.items() if self.language.is_source(path)}
        return {path: text for path, text in self.files.items() if not is_data(path)}


def code_to_work_on(conversation: Conversation, reading: Reading) -> Given:
    pastes = _pointed_at(conversation, reading) or _likeliest(conversation, reading)
    pastes = [_in_its_language(paste, reading) for paste in pastes if _is_a_file(paste, conversation)]
    return _gathered(
        pastes, conversation.before.files.texts if conversation.before else {}, conversation, reading
    )


def start_of_new_code(conversation: Conversation, reading: Reading, wish: Interface | None) -> Given:
    """A stub, or the types that the contract builds on. Any other paste stays a part of the request."""
    pointed, wanted = _pointed_at(conversation, reading), languages.named(reading.language)
    pastes = [_in_its_language(paste, reading) for paste in pointed or _likeliest(conversation, reading)]
    pastes = [paste for paste in pastes if paste.language and wanted in (None, paste.language)]
    is_start = any(_starts(paste, wish, pointed=bool(pointed)) for paste in pastes)
    old = conversation.before.files.texts if conversation.before else {}
    data = {path: text for path, text in old.items() if is_data(path)}
    return _gathered(pastes if is_start else [], data, conversation, reading)


def _starts(paste: Paste, wish: Interface | None, *, pointed: bool) -> bool:
    assert paste.language
    if "\n" not in paste.text:
        return False  # a mere signature, which the sentence around it needs
    if wish is None or wish.name in paste.unfinished:
        return bool(paste.unfinished)
    is_written = implements([unit for unit in paste.units if unit.name == wish.name], paste.language)
    return not is_written and bool(paste.defined if pointed else paste.defined & set(wish.names))


def _pointed_at(conversation: Conversation, reading: Reading) -> list[Paste]:
    found = {}
    for pointer in reading.code[:_MOST_PASTES]:
        newest_first = reversed(list(enumerate(conversation.messages)))
        pastes = (pointed_at(message, number, pointer) for number, message in newest_first)
        if paste := next(filter(None, pastes), None):
            found[paste.message, paste.start] = paste
    return _without_commands([found[place] for place in sorted(found)], conversation, reading)


def _without_commands(pastes: list[Paste], conversation: Conversation, reading: Reading) -> list[Paste]:
    """Beside code in another language, a shell's lines only show how that is installed or run."""
    shell, stated = languages.named("shell"), languages.named(reading.language)
    files = (*conversation.attached_code, *([conversation.before.files.main] if conversation.before else ()))
    beside = {*(paste.language for paste in pastes), *map(languages.of_path, files)} - {shell, None}
    # A translation names the new language, and so starts from another.
    if not beside or (stated in beside if reading.goal == "translate" else stated is shell):
        return pastes
    return [paste for paste in pastes if paste.language is not shell]


def _likeliest(conversation: Conversation, reading: Reading) -> list[Paste]:
    """The definitions of the latest message that has any, or else a script, and what those rely on."""
    has_files = conversation.attached_code or conversation.before
    quoted = bare("".join(example.quote for example in reading.examples))
    pastes = (conversation.new_pastes if has_files else conversation.pastes)[-_MOST_PASTES:]
    pastes = _without_commands(list(pastes), conversation, reading)
    pastes = [paste for paste in pastes if paste.defined or bare(paste.text) not in quoted]
    if not pastes and not has_files:
        pastes = [one for n, message in enumerate(conversation.messages) for one in scraps_in(message, n)]
    by_message = groupby(pastes, key=lambda paste: min(paste.message, conversation.request_start))
    chosen: list[Paste] = []
    for group in reversed([list(group) for _, group in by_message]):
        found = _latest_versions(group) or [max(group, key=lambda one: (bool(one.language), len(one.code)))]
        if not chosen or _is_about(chosen, found):
            chosen = found
    return [paste for paste in pastes if paste in chosen or _supports(paste, chosen)]


def _latest_versions(pastes: list[Paste]) -> list[Paste]:
    """Of two versions of the same definitions the later counts, unless it is a stub or an error report."""
    files = [paste for paste in pastes if paste.defined or paste.path]
    files.sort(
        key=lambda paste: (paste.parses or not tracebacks.error_lines(paste.text), not _is_stub(paste))
    )
    return [
        paste
        for at, paste in enumerate(files)
        if not any(paste.path == later.path and paste.defined <= later.defined for later in files[at + 1 :])
    ]


def _is_about(later: list[Paste], earlier: list[Paste]) -> bool:
    """Whether the later pastes only call the earlier code, quote it, or show a command."""
    if any(paste.defined for paste in later):
        return False
    used, code = words(" ".join(paste.code for paste in later)), bare("".join(one.code for one in earlier))
    only_quotes = all(bare(paste.code) in code for paste in later)
    return only_quotes or any(paste.defined & used for paste in earlier)


def _supports(paste: Paste, chosen: list[Paste]) -> bool:
    """Whether it is a file that the chosen code imports, or gives names that it lacks without using it."""
    units = [unit for one in chosen if one.language is paste.language for unit in one.units]
    if paste.path:
        imported = words(" ".join(unit.text for unit in units if unit.role == "import"))
        return PurePosixPath(paste.path).stem in imported and all(paste.path != one.path for one in chosen)
    lacking = {name for unit in units for name in unit.needs} - {
        name for unit in units for name in unit.binds
    }
    uses_it = any(one.defined & words(paste.code) for one in chosen)
    return paste.parses and not uses_it and any(unit.binds & lacking for unit in paste.units)


def _is_a_file(paste: Paste, conversation: Conversation) -> bool:
    """Beside files, a paste may only quote them, show a call, or say in a stub what they should do."""
    before, attached = conversation.before, conversation.attached_code
    if attached:
        is_new = not paste.unfinished and paste.defined - words(" ".join(attached.values()))
        return paste.path not in attached and bool(paste.path or is_new)
    if (
        before
        and before.spec.brief.interface.shape == "script"
        and len(paste.code) * 2 > len(before.files.code)
    ):
        return paste.language is not None
    return before is None or bool(paste.path or (paste.defined and not _is_stub(paste)))


def _is_stub(paste: Paste) -> bool:
    return bool(paste.language and is_stub(paste.code, paste.language))


def _in_its_language(paste: Paste, reading: Reading) -> Paste:
    """Without a tag, the reader knows better than a guess. For a translation it names the new language."""
    if paste.tag:
        return paste
    if reading.goal == "translate":
        return paste if paste.parses else replace(paste, language=None)
    return replace(paste, language=languages.named(reading.language)) if reading.language else paste


def _gathered(
    pastes: list[Paste], old: dict[str, str], conversation: Conversation, reading: Reading
) -> Given:
    emptied = {conversation.notes.get(paste.message) for paste in pastes}
    sent = {path: text for path, text in conversation.attached.items() if path not in emptied}
    unnamed = [paste for paste in pastes if not paste.path]  # they share one file
    shared = new_path(_name_for(unnamed, conversation, reading), sent) if unnamed else ""
    named = {one: one.path or (one.language and one.language.required_name(one.code)) for one in pastes}
    paths = {paste: safe_path(name) if name else shared for paste, name in named.items()}
    files = {
        path: _updated(
            old.get(path, ""), "\n\n".join(_code(one) for one in paths if paths[one] == path), path
        )
        for path in paths.values()
    }
    files |= {path: text for path, text in (sent | old | sent).items() if path not in files}
    found = [language for path in files if (language := languages.of_path(path))]
    stated = None if reading.goal == "translate" else languages.named(reading.language)
    return Given(files, paths, stated if stated in found else next(iter(found), None))


def _code(paste: Paste) -> str:
    """A stub that breaks off before its body is completed. Any other syntax error may be the question."""
    return completed(paste.code, paste.language) if paste.language and paste.unfinished else paste.code


def _name_for(pastes: list[Paste], conversation: Conversation, reading: Reading) -> str:
    """A new version of the last result takes its place."""
    language, before = pastes[0].language, conversation.before
    if language is None:
        return f"original.{snake_case(pastes[0].tag) or 'code'}"
    if before and reading.goal != "write" and before.spec.brief.language == language.name:
        return before.files.main
    interface = interface_of("\n\n".join(paste.code for paste in pastes), language, conversation.messages[-1])
    return language.file_name(interface.name if interface else reading.name or "script")


def _updated(old: str, new: str, path: str) -> str:
    """A paste of some definitions leaves the file's others in place."""
    language = languages.of_path(path)
    if not old or language is None or interface_of(new, language) is None:
        return new
    was, now = ({name for unit in language.units(code) for name in unit.binds} for code in (old, new))
    with suppress(Unusable):
        return new if was <= now else merged(old, new, language)
    others = [unit.text for unit in language.units(old) if unit.binds and now.isdisjoint(unit.binds)]
    return "\n\n\n".join([*others, new])
