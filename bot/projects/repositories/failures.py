"""Why a repository could not be read, in our own words: git's may hold an address, or the remote's text."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from agentcoder.bot.core.remotes import SETTING, Remote
from agentcoder.bot.projects.repositories.git import GitFailed
from agentcoder.bot.projects.sending import ProjectError

_FULL = "my disk is full", "free some space in AGENTCODER_HOME"
# By what git says, the cause and what an admin can do. The first that fits counts.
_CAUSES = (
    (("no space left", "quota exceeded"), _FULL),
    (
        ("authentication failed", "could not read username", "error: 401", "error: 403"),
        ("its host wants a valid token", f"put one that may read it in {SETTING}"),
    ),
    (
        ("dubious ownership",),
        ("its folder belongs to another user", "add it to safe.directory in the system's git config"),
    ),
    (
        ("not found", "not appear to be a git repository", "not valid: is this a git", "dumb http"),
        ("git finds no repository at its address", f"check the address and the token in {SETTING}"),
    ),
    (
        ("certificate",),
        ("its host's certificate is not trusted", "set GIT_SSL_CAINFO to the file of the one who signed it"),
    ),
    (
        ("unable to access", "early eof", "hung up", "rpc failed"),
        ("its host does not answer", "check the address and the network, if trying again does not help"),
    ),
)


class RepositoryError(ProjectError):
    def __init__(self, name: str, cause: str, fix: str) -> None:
        super().__init__(f"I cannot read the repository {name}, since {cause}: an admin can {fix}.")


@contextmanager
def explained(remote: Remote) -> Iterator[None]:
    try:
        yield
    except GitFailed as failure:
        said = str(failure).lower()
        found = (cause for signs, cause in _CAUSES if any(sign in said for sign in signs))
        unknown = "git failed on it", "run `git clone` on its address to see why"
        raise RepositoryError(remote.name, *next(found, unknown)) from None
    except OSError as error:
        if error.filename == "git":
            raise RepositoryError(remote.name, "git is missing", "install git 2.31 or newer") from None
        closed = f"my cache cannot be written ({error.strerror})", "check AGENTCODER_HOME"
        raise RepositoryError(remote.name, *(_FULL if error.errno == errno.ENOSPC else closed)) from None
