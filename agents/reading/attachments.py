"""Attached files as they go into the sandbox: under safe paths, and a notebook as the code that it holds."""

import json
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from agentcoder.agents import languages
from agentcoder.agents.files import ending
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.request import Attachment


def by_path(attachments: Iterable[Attachment]) -> dict[str, str]:
    files: dict[str, str] = {}
    for file in attachments:
        file = _as_code(file) if ending(file.name) == "ipynb" else file
        files[new_path(safe_path(file.name), files)] = _with_line_feeds(file)
    return files


def _with_line_feeds(file: Attachment) -> str:
    """Neither Git nor a parser takes a lone carriage return for the end of a line of code."""
    return (
        file.text.replace("\r", "\n") if "\n" not in file.text and languages.of_path(file.name) else file.text
    )


def safe_path(name: str) -> str:
    """A path that leads out of the folder keeps only its last part."""
    parts = re.sub(r"[\x00-\x1f\x7f]", "_", name).replace("\\", "/").split("/")
    inside = all(part not in ("", "..") and ":" not in part for part in parts)
    kept = [part[-100:] for part in (parts if inside else parts[-1:]) if part.strip(". ")]
    return "/".join(kept) or "attachment"


def new_path(path: str, taken: dict[str, str]) -> str:
    suffix = PurePosixPath(path).suffix
    return free_path(path.removesuffix(suffix), suffix, taken)


def _as_code(file: Attachment) -> Attachment:
    """A notebook's code cells, with its text cells as comments. Its outputs are left out."""
    try:
        notebook = json.loads(file.text.removeprefix("\ufeff"))
        language = languages.named(
            notebook.get("metadata", {}).get("language_info", {}).get("name", "python")
        )
        cells = [(cell["cell_type"], "".join(cell["source"]).strip("\n")) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return file
    if language is None:
        return file
    code = "\n\n".join(_cell(kind, text, language) for kind, text in cells if text)
    return Attachment(name=file.name.rpartition(".")[0] + language.extensions[0], text=code)


def _cell(kind: str, text: str, language: Language) -> str:
    if kind == "code":
        return language.pasted(text + "\n")[0]
    return "".join(f"{language.comment} {line}".rstrip() + "\n" for line in text.split("\n"))
