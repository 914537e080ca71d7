"""Finding snippets, for people and for reuse. Any text is a valid query."""

from collections.abc import Iterable

from sqlmodel import Session, col

from agentcoder.agents.request import Known
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.text import listed
from agentcoder.bot.library.patron import LibraryError, Patron, by_name
from agentcoder.bot.store.full_text import best_matches
from agentcoder.bot.store.snippets import Snippet, current, line
from agentcoder.bot.store.words import words

QUERY_WORDS = 16
LIKELY = 3  # snippets that one request may try

FOUND = 10


def search(session: Session, patron: Patron, query: str, limit: int) -> list[Snippet]:
    """Best first: that very name, then by words, or else by a part of the name. No text gives the latest."""
    typed = line(query)
    found = [*by_name(session, patron, typed), *_ranked(session, patron, words(query, QUERY_WORDS), limit)]
    return list({snippet.id: snippet for snippet in found}.values())[:limit] or named_like(
        session, patron, typed, limit
    )


def named_like(session: Session, patron: Patron, part: str, limit: int) -> list[Snippet]:
    matching = patron.snippets().where(col(Snippet.name).icontains(line(part), autoescape=True))
    return list(session.exec(matching.order_by(col(Snippet.saved_at).desc()).limit(limit)))


def likely(session: Session, patron: Patron, request: str) -> tuple[Known, ...]:
    """Snippets that are worth testing against a new request. Only those tests can say that one fits."""
    asked = words(request, QUERY_WORDS)
    ranked = _ranked(session, patron, asked, 2 * LIKELY)
    alike = (as_known(session, one) for one in ranked if one.trusted and _resembles(asked, one))
    # New tests would not reach what never ran in a partial result, and would not know of it either.
    whole = (known for known in alike if known.result.verdict is Verdict.VERIFIED)
    return tuple(known for known in whole if not known.result.project)[:LIKELY]


def with_results(session: Session, snippets: Iterable[Snippet]) -> list[tuple[Snippet, Result]]:
    return [(snippet, current(session, snippet).result) for snippet in snippets]


def as_known(session: Session, snippet: Snippet) -> Known:
    origin = f"“{snippet.name}”, which {snippet.author_name or 'a teammate'} asked for"
    return Known(
        id=snippet.reference,
        result=current(session, snippet).result,
        origin=f"{origin}, saved on {snippet.saved_at:%Y-%m-%d}",
    )


def _resembles(asked: list[str], snippet: Snippet) -> bool:
    """One shared word is chance, and trying a snippet delays the programmer."""
    ours, name, theirs = (
        {word[:4] for word in each if len(word) > 1 or not word.isascii()}
        for each in (asked, snippet.name_words.split(), snippet.words.split())
    )
    shared = len(ours & (name | theirs))
    return (bool(name) and name <= ours) or shared >= max(2, min(len(ours), len(theirs)) / 3)


def _ranked(session: Session, patron: Patron, terms: list[str], limit: int) -> list[Snippet]:
    if not terms:
        return []
    ids = best_matches(session, patron.place, patron.audiences, terms, limit)
    # One by one, since SQLite would sooner walk the workspace's index than look a list of ids up.
    found = (session.exec(patron.snippets().where(Snippet.id == id_)).first() for id_ in ids)
    return [snippet for snippet in found if snippet]


def named(session: Session, patron: Patron, name: str) -> Snippet:
    if found := by_name(session, patron, line(name)):
        return found[0]
    near = [snippet.name for snippet in search(session, patron, name, 3)]
    advice = (
        f"the nearest {'is' if len(near) == 1 else 'are'} {listed(near)}" if near else "try `snippets list`"
    )
    raise LibraryError(f"There is no snippet called {name!r}: {advice}.")
