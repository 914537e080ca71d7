"""Where settings come from: the environment, then `./.env`, then the `.env` in the data folder."""

import io
import os
import re
from pathlib import Path

from dotenv.parser import parse_stream
from platformdirs import user_data_path

from agentcoder.bot.core.attachments import AttachmentError, read_text
from agentcoder.bot.core.errors import UsageError

USUAL_PREFIXES = ("OPENAI_", "SLACK_", "DISCORD_")  # of variables that keep their platform's own names
PREFIXES = ("AGENTCODER_", *USUAL_PREFIXES)
_OURS = re.compile(rf"\s*(?:export\s+|set\s+|\$env:)?((?:{'|'.join(PREFIXES)})\w+)", re.IGNORECASE)
_QUOTED = re.compile(r"""["'“”‘’](.*)["'“”‘’]""")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")


def read_environment(*, here: bool = True) -> dict[str, str]:
    """Our variables that have a value, by their names in upper case. Only `here` reads `./.env`."""
    near = (read_env_file(Path(".env")) if here else {}) | _tidy(dict(os.environ))
    home = Path(near.get("AGENTCODER_HOME") or default_home()).expanduser().absolute()
    return read_env_file(home / ".env") | near | {"AGENTCODER_HOME": str(home)}


def default_home() -> Path:
    return user_data_path("agentcoder", appauthor=False)


def read_env_file(path: Path) -> dict[str, str]:
    """The file may serve other programs too, so only a bad line of ours is an error."""
    try:
        if not path.is_file():  # `.env` is also a common name for a virtual environment
            return {}
        text = read_text(path.name, path.read_bytes())
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}): check its permissions.") from error
    except AttachmentError as error:
        raise UsageError(f"{path} is not a short text file: save it again as UTF-8.") from error
    values = {}
    for binding in parse_stream(io.StringIO(_INVISIBLE.sub("", text))):
        source = binding.original.string
        if not (ours := _OURS.match(source)):
            continue
        if binding.key != ours[1] or binding.value is None or "\n" in binding.value:
            line = binding.original.line + source.count("\n", 0, ours.start(1))
            raise UsageError(f"Line {line} of {path} cannot be read: write it as {ours[1].upper()}=value.")
        values[ours[1]] = binding.value
    return _tidy(values)


def _tidy(variables: dict[str, str]) -> dict[str, str]:
    """Editors curl quotes, and `docker run --env-file` leaves straight ones in."""
    tidied = {}
    for name, value in variables.items():
        value = _INVISIBLE.sub("", value).strip()
        value = quoted[1].strip() if (quoted := _QUOTED.fullmatch(value)) else value
        if value and _OURS.fullmatch(name):
            tidied[name.upper()] = value
    return tidied
