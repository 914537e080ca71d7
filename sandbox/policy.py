"""Everything that untrusted code may and may not do. Both backends take their rules from here."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

MB = 1024 * 1024
NOBODY = 65534

# The whole environment. Nothing comes from the bot's.
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",  # sets come out in the same order in every run
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",  # numeric libraries would start a thread for each of the host's cores
    "OPENBLAS_NUM_THREADS": "1",
    "GOMAXPROCS": "2",
}


class Limits(BaseModel, frozen=True):
    cpu_seconds: float = 5.0  # for each test or call, unless the caller sets another
    build_seconds: float = 60.0  # of CPU, to compile a job's files
    memory: int = 1024 * MB
    processes: int = 128  # threads included
    disk: int = 128 * MB
    files: int = 10_000
    output: int = 4 * MB  # printed by one test or call
    request: int = 32 * MB
    reply: int = 32 * MB
    silence_seconds: float = 120  # after which a container counts as dead

    @property
    def container_memory(self) -> int:
        """The kernel's limit also covers both scratch folders and the supervisor."""
        return self.memory + 2 * self.disk + 128 * MB


def docker_rules(limits: Limits, runtime: str | None = None, podman: bool = False) -> dict[str, Any]:
    scratch = f"exec,nosuid,nodev,mode=1777,size={limits.disk}"
    if not podman:  # which refuses the option; there the memory limit bounds the number of files
        scratch += f",nr_inodes={limits.files}"
    return {
        "network_mode": "none",
        "read_only": True,
        "cap_drop": ["ALL"],
        "security_opt": ["no-new-privileges"],
        "ipc_mode": "none",
        "init": False,  # the supervisor must be process 1, which its children cannot signal
        "tmpfs": {"/tmp": scratch, "/dev/shm": scratch},
        "mem_limit": limits.container_memory,
        "memswap_limit": limits.container_memory,
        # gVisor needs several threads of the host for each process inside, and some for itself.
        "pids_limit": limits.processes * 4 + 128 if runtime else limits.processes,
        "runtime": runtime,
        "log_config": {"type": "none"},
        "auto_remove": True,
    }


def bubblewrap_rules(limits: Limits, root: Path, *, as_root: bool) -> list[str]:
    # The kernel exempts root from the process limit, even in a user namespace. So for root the
    # supervisor keeps the right to change its user, and gives it up before it reads a request.
    become_nobody = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    be_nobody = ["--unshare-user", "--uid", str(NOBODY), "--gid", str(NOBODY)]
    scratch = ["--perms", "1777", "--size", str(limits.disk), "--tmpfs"]
    return [
        *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
        *("--cap-drop", "ALL", *(become_nobody if as_root else be_nobody)),
        *("--as-pid-1", "--new-session", "--hostname", "sandbox"),
        *("--ro-bind", str(root), "/", "--proc", "/proc", "--dev", "/dev"),
        *(*scratch, "/tmp", *scratch, "/dev/shm", "--remount-ro", "/dev", "--chdir", "/"),
    ]
