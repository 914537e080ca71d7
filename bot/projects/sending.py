"""What of a project may reach the model and the sandbox, wherever the project comes from."""

import re
from collections.abc import Iterable, Sequence

from agentcoder.agents.files import Project
from agentcoder.agents.projects.tree import MOST_FILES, is_test
from agentcoder.bot.core.attachments import decoded
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.masking import MASK, mask
from agentcoder.bot.core.paths import stays_inside

MOST_FILE_BYTES = 1_000_000
MOST_BYTES = 300_000_000

_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".ssh", ".aws", ".gnupg", ".kube", ".docker", ".env", ".venv", ".tox", ".nox"}
    | {"node_modules", "site-packages", "__pycache__", "__macosx", ".mypy_cache", ".pytest_cache"}
)
_SECRET_FILE = re.compile(
    r"\.env(?:rc|[._-].*)?|.*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate)(?:\.(?:bak|backup|old))?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|git)"
    r"|\.?(?:credentials|secrets?|client_secret.*|service[_-]account.*)\.(?:json|ya?ml|toml|ini)|credentials"
)


class ProjectError(UsageError):
    """The project cannot be had. The message is for whoever asked."""


def may_send(path: str, size: int = 0) -> bool:
    """As far as can be told before the file is read."""
    *folders, name = path.lower().split("/")
    is_plain = path.isprintable() and stays_inside(path) and size <= MOST_FILE_BYTES
    return is_plain and _FOLDERS.isdisjoint(folders) and not _SECRET_FILE.fullmatch(name)


def check_count(name: str, files: int) -> None:
    if files > MOST_FILES:
        raise ProjectError(f"{name} has over {MOST_FILES:,} files, my limit: use one of its folders.")


def gathered(
    name: str, files: Iterable[tuple[str, bytes]], secrets: Sequence[str] = (), commit: str | None = None
) -> Project:
    """The project of those that may be sent. It takes no more of `files` once a limit is passed."""
    texts, encodings, fixtures, size = {}, {}, {}, 0
    for path, data in files:
        if not may_send(path, len(data)):
            continue
        if file := decoded(path, data):
            texts[path], size = mask(file.text, secrets), size + len(data)
            if file.encoding != "utf-8":
                encodings[path] = file.encoding
        elif is_test(path) and mask(text := data.decode("latin-1"), secrets) == text:
            fixtures[path], size = data, size + len(data)
        check_count(name, len(texts))
        if size > MOST_BYTES:
            raise ProjectError(
                f"{name} has over {MOST_BYTES // 10**6} MB of text, my limit: use one of its folders."
            )
    if not texts:
        raise ProjectError(f"{name} has no text file that I may read: check that it is the project.")
    return Project(name=name, texts=texts, commit=commit, encodings=encodings, fixtures=fixtures, mask=MASK)
