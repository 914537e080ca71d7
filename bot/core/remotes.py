"""The admin's list of repositories: `NAME=URL`, where the URL may hold a token and end in `#BRANCH`."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, SecretStr

SETTING = "AGENTCODER_REPOSITORIES"
NO_REPOSITORY = ("none", "off", "default")  # what unbinds a channel, and so names no repository

_NAME = re.compile(r"\w[\w.-]{0,59}", re.ASCII)
_BRANCH = re.compile(r"[^\s@~^:?*\[\\]*")
_BETWEEN = re.compile(r"(?<![=\s,;])[\s,;]+(?=[\w.-]+\s*=|\w+://)")  # a path may hold spaces and commas


class Remote(BaseModel, frozen=True):
    name: str
    url: str  # with no user and no token
    branch: str = ""  # by default the remote's own choice
    user: str = ""
    token: SecretStr = SecretStr("")


def read_remotes(text: str) -> tuple[Remote, ...]:
    """No error quotes the text, since a slip can put the token anywhere in it."""
    remotes: dict[str, Remote] = {}
    for number, entry in enumerate(filter(None, _BETWEEN.split(text.strip(" \t\r\n,;"))), 1):
        try:
            remote = _read(entry)
        except _Mistake as mistake:
            raise ValueError(f"its entry {number} {mistake}") from None
        if remotes.setdefault(remote.name, remote) is not remote:
            raise ValueError(f"its entry {number} has the name of an earlier one, so rename it")
    return tuple(remotes.values())


class _Mistake(Exception):
    pass


def _read(entry: str) -> Remote:
    name, _, address = (part.strip() for part in entry.partition("="))
    if not address or not _NAME.fullmatch(name) or name.lower() in NO_REPOSITORY:
        raise _Mistake("should be a name and an address, such as billing=https://example.com/billing.git")
    address, _, branch = address.partition("#")
    if not _BRANCH.fullmatch(branch):
        raise _Mistake("should have a branch's name after its #, and any # in a token percent-encoded")
    remote = Remote(name=name.lower(), url=address, branch=branch)
    return remote if address.startswith("file://") or Path(address).is_absolute() else _on_the_web(remote)


def _on_the_web(remote: Remote) -> Remote:
    try:
        parts = urlsplit(remote.url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or len(remote.url.split()) > 1:
        raise _Mistake("should have an https:// address or an absolute path, since SSH is not supported")
    user, token = unquote(parts.username or ""), unquote(parts.password or "")
    if "@" in parts.path or parts.query or not f"{user}{token}".isprintable():
        raise _Mistake("should have its token before the host, with any / ? or # in it percent-encoded")
    if not token:  # GitHub and GitLab go by the token alone, whoever the user is
        user, token = "x-access-token", user
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return remote.model_copy(update={"url": url, "user": user, "token": SecretStr(token)})
