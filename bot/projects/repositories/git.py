"""Real git on one bare repository. It gets none of the bot's secrets, and runs nothing that it fetched."""

import asyncio
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from agentcoder.bot.core.remotes import Remote

_MOST_OUTPUT = 32_000_000  # bytes
_INHERITED = ("PATH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR")
# `printf` is the shell's own, so the token is in no process's arguments.
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$REMOTE_USER" "$REMOTE_TOKEN"; }; f"""


class GitFailed(Exception):
    """Holds what git said, in which the remote has a say. It is for matching, and never for showing."""


class TooMuch(Exception):
    pass


@dataclass(frozen=True)
class Git:
    folder: Path
    remote: Remote | None = None  # only for the commands that reach it

    async def __call__(self, *arguments: str, given: bytes = b"", most: int = _MOST_OUTPUT) -> bytes:
        """What the command prints, up to `most` bytes. Cancelling it ends git and its helpers."""
        process = await asyncio.create_subprocess_exec(
            "git",
            *arguments,
            env=self._environment(),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        assert process.stdin and process.stdout and process.stderr
        process.stdin.write(given)
        process.stdin.close()
        reading = [asyncio.create_task(_read(pipe, most)) for pipe in (process.stdout, process.stderr)]
        try:
            output, said = await asyncio.gather(*reading)
            await process.wait()
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await asyncio.gather(*reading, return_exceptions=True)
            await process.communicate()
            raise
        if process.returncode:
            raise GitFailed(said.decode(errors="replace"))
        return output

    def _environment(self) -> dict[str, str]:
        kept = (name for name in os.environ if name in _INHERITED or name.lower().endswith("_proxy"))
        variables = {name: os.environ[name] for name in kept} | {
            "GIT_DIR": str(self.folder),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file:http:https" if self.remote else "",
            "LC_ALL": "C",
        }
        config = {
            "core.hooksPath": os.devnull,
            "credential.helper": "",  # drops the system's, which might store the token
            "fetch.unpackLimit": "1",
            "maintenance.auto": "false",
        }
        if self.remote and (token := self.remote.token.get_secret_value()):
            # For this host alone, so that a redirect to another gets nothing.
            host = urlsplit(self.remote.url)._replace(path="").geturl()
            config[f"credential.{host}.helper"] = _HELPER
            variables |= {"REMOTE_USER": self.remote.user, "REMOTE_TOKEN": token}
        for number, (key, value) in enumerate(config.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables | {"GIT_CONFIG_COUNT": str(len(config))}


async def _read(pipe: asyncio.StreamReader, most: int) -> bytes:
    try:
        await pipe.readexactly(most + 1)
    except asyncio.IncompleteReadError as ended:
        return ended.partial
    raise TooMuch
