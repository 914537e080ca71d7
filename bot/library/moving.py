"""Snippets on their way out of the store, and on their way back in."""

from sqlmodel import Session

from agentcoder.bot.delivery.wording import never_ran, passes
from agentcoder.bot.library.checking import check
from agentcoder.bot.library.folders import Exported
from agentcoder.bot.library.keeping import add_version, new_snippet, read_name
from agentcoder.bot.library.patron import LibraryError, Patron, by_name, everything
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.snippets import line, versions, why_not
from agentcoder.sandbox.protocol import Sandbox


def entries(session: Session, patron: Patron) -> list[Exported]:
    return [
        Exported(
            **snippet.model_dump(include=set(Exported.model_fields)),
            versions=tuple(version.saved for version in versions(session, snippet)),
        )
        for snippet in everything(session, patron)
    ]


async def verify(entry: Exported, sandbox: Sandbox) -> Exported:
    """The entry with the very files that have just passed. Its own verdict cannot raise the new one."""
    stored, found = entry.result, await check(entry.result, sandbox)
    if not passes(found):
        raise LibraryError(why_not(found))
    if found.files == stored.files:  # then the rest of what was recorded is about these files too
        evidence = stored.evidence.model_copy(update={"passed": found.evidence.passed})
        anew = {"verdict": found.verdict, "not_run": found.not_run, "name": found.name, "evidence": evidence}
        found = stored.model_copy(update=anew | {"reused": None})
    return entry.with_result(found).model_copy(update={"checked_at": now(), "failure": None})


def admit(session: Session, patron: Patron, entry: Exported) -> str:
    """Store an entry that passed, and say how. Under a name in use, it is that snippet's next version."""
    name, gap = read_name(entry.name), never_ran(entry.result)
    standing = f"partly verified ({gap})" if gap else "verified"
    if taken := by_name(session, patron, name):
        snippet, arriving = taken[0], entry.versions[-1:]
        for version in versions(session, snippet):
            if version.saved.result.files == entry.result.files:
                return f"{standing}, and already here as version {version.number}"
    else:
        snippet, arriving = new_snippet(patron, name, entry.author, entry.author_name), entry.versions
    for saved in arriving:
        add_version(session, snippet, saved)
    snippet.checked_at, snippet.dispute = entry.checked_at, entry.dispute and line(entry.dispute)
    return f"{standing}, and imported as version {snippet.version}"
