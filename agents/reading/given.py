"""Which code a task starts from: attached files, pastes, or the last result."""

from dataclasses import dataclass

from agentcoder.agents import languages
from agentcoder.agents.files import is_data
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import snake_case
from agentcoder.agents.languages.outline import interface_of
from agentcoder.agents.reading.conversation import Conversation
from agentcoder.agents.reading.pastes import Paste, pointed_at
from agentcoder.agents.reading.reading import Reading


@dataclass(frozen=True)
class Given:
    files: dict[str, str]  # the newest code first
    pastes: dict[tuple[int, Paste], str]  # by their message, with the path that each went to
    language: Language | None  # of the code; None where there is none, or it does not run here

    @property
    def code(self) -> dict[str, str]:
        if self.language:
            return {path: text for path, text in self.files.items() if self.language.is_source(path)}
        return {path: text for path, text in self.files.items() if not is_data(path)}


def gather(conversation: Conversation, reading: Reading, wanted: set[str]) -> Given:
    """`wanted` are the names of the new code, for which only a stub counts as code to start from."""
    writes, before = reading.goal == "write", conversation.before
    old = before.files.texts if before else {}
    kept = {path: text for path, text in old.items() if not writes or is_data(path)}
    attached = [path for path in conversation.attached if not is_data(path)]
    chosen = _pointed_at(conversation, reading) or _likeliest(
        conversation, reading, has_files=bool(attached or (old and not writes))
    )
    stated = None if reading.goal == "translate" else languages.named(reading.language)
    if writes:
        defined = {place: place[1].defined(language) for place in chosen if (language := place[1].language)}
        is_stub = not wanted or any(wanted & names for names in defined.values()) or reading.code
        chosen = [place for place in defined if defined[place] and is_stub]

    pasted: dict[str, str] = {}
    places = {}
    for number, paste in chosen:
        untagged = paste.language and not paste.path and not languages.named(paste.tag)
        language = (stated if untagged else None) or paste.language
        code = paste.code(language) if language else paste.text + "\n"
        path = places[number, paste] = _path(paste, code, language, conversation, pasted, reading)
        pasted[path] = f"{pasted[path]}\n\n{code}" if path in pasted else code
    sent = {
        path: text
        for path, text in conversation.attached.items()
        if path not in {conversation.notes.get(n) for n, _ in chosen}
    }
    files = pasted | sent | {path: text for path, text in kept.items() if path not in pasted | sent}
    found = [language for path in files if (language := languages.of_path(path))]
    return Given(files, places, stated if stated in found else next(iter(found), None))


def _pointed_at(conversation: Conversation, reading: Reading) -> list[tuple[int, Paste]]:
    found = []
    for pointer in reading.code:
        newest_first = reversed(list(enumerate(conversation.messages)))
        pastes = (
            (n, pointed_at(text, pointer.first, pointer.last, pointer.path)) for n, text in newest_first
        )
        found += [(n, paste) for n, paste in pastes if paste][:1]
    return list({(n, paste.start): (n, paste) for n, paste in found}.values())


def _likeliest(conversation: Conversation, reading: Reading, *, has_files: bool) -> list[tuple[int, Paste]]:
    """In the latest message that has code: the pastes that define something, or else the longest."""
    quoted = "".join("".join(example.quote.split()) for example in reading.examples)
    for number, pastes in reversed(list(enumerate(conversation.pastes))):
        names = {paste: paste.defined(paste.language) if paste.language else set() for paste in pastes}
        # Of two versions of the same definitions, the later is the user's own.
        defining = [
            p
            for at, p in enumerate(pastes)
            if names[p] and not any(names[p] <= names[q] for q in pastes[at + 1 :])
        ]
        loose = [paste for paste in pastes if "".join(paste.text.split()) not in quoted and not has_files]
        if (
            chosen := defining
            or sorted(loose, key=lambda paste: (bool(paste.language), len(paste.text)))[-1:]
        ):
            return [(number, paste) for paste in chosen]
        if has_files and number - 1 not in conversation.notes:
            break
    return []


def _path(
    paste: Paste,
    code: str,
    language: Language | None,
    conversation: Conversation,
    pasted: dict[str, str],
    reading: Reading,
) -> str:
    """A new version of the last result takes its place. Pastes with no name share one file."""
    if language is None:
        return f"original.{snake_case(paste.path.rpartition('.')[2] or paste.tag) or 'code'}"
    if (
        language.is_source(paste.path)
        and paste.path.replace("/", "").replace(".", "").replace("-", "_").isidentifier()
        and ".." not in paste.path
        and paste.path[0] != "/"
    ):
        return paste.path
    interface, before = interface_of(code, language, conversation.messages[-1]), conversation.before
    if (
        before
        and before.spec.brief.language == language.name
        and (interface is None or before.spec.brief.interface.name in interface.names)
    ):
        return before.files.main
    unnamed = language.file_name(interface.name if interface else reading.name or "script")
    return next((path for path in pasted if language.is_source(path)), unnamed)
