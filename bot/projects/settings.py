"""The settings of a command that runs inside somebody's project."""

import os
from pathlib import Path
from typing import Any

from agentcoder.bot.core.environment import read_environment
from agentcoder.bot.core.settings import Settings, parse_settings
from agentcoder.bot.projects.git import git
from agentcoder.bot.projects.sending import ProjectError


def own_settings(**flags: Any) -> Settings:
    """A `./.env` that came with the code could send the key elsewhere, or have a package installed."""
    return parse_settings(read_environment(here=not _came_with_the_code()), **flags)


def _came_with_the_code() -> bool:
    here = Path.cwd()
    if not (os.path.lexists(".env") and any(os.path.lexists(one / ".git") for one in (here, *here.parents))):
        return False
    try:
        return bool(git(here, "ls-files", "--", ":(icase).env"))
    except ProjectError:
        return True
