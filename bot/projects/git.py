"""Git in a folder of this machine. It is only asked for lists, so no hook, filter or textconv runs."""

import os
import subprocess
from pathlib import Path

from agentcoder.bot.projects.sending import ProjectError

_SECONDS = 60
_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-pager")
# With no protocol allowed, a partial clone cannot fetch what it lacks by a command from its config.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_OWN_SETTINGS = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")


class GitRefused(ProjectError):
    pass


class NoGit(ProjectError):
    pass


def git(folder: Path, *arguments: str, given: bytes = b"", seconds: int = _SECONDS, fine: int = 0) -> bytes:
    """Not for `status` or `diff`, which run the repository's filters on the files that they compare.

    `fine` is an exit code that is no failure.
    """
    # A hook that calls us has set GIT_DIR and the like, for what may be another repository.
    inherited = {
        name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _OWN_SETTINGS
    }
    try:
        ran = subprocess.run(
            ["git", "-C", folder, *_SETTINGS, *arguments],
            env=inherited | _ENVIRONMENT,
            input=given,
            capture_output=True,
            timeout=seconds,
        )
    except FileNotFoundError as error:
        raise NoGit("Git tells me which of a project's files I may read: install git.") from error
    except subprocess.TimeoutExpired as error:
        raise ProjectError(f"Git took over {seconds} s to list {folder}: name a smaller folder.") from error
    if ran.returncode not in (0, fine):
        said = ran.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise GitRefused(f"Git cannot read {folder} ({said}): `git status` there says more.")
    return ran.stdout
