"""Who and where the terminal's user is."""

import os
import shlex
import shutil
import sys
from pathlib import Path


def program() -> str:
    """The command as the user can type it: after `./run`, there is no `agentcoder` on the path."""
    script = Path(sys.prefix).with_name("run")
    if shutil.which("agentcoder") or not script.is_file():
        return "agentcoder"
    return "./run" if script.parent.samefile(os.curdir) else shlex.quote(str(script))
