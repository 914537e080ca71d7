"""The limits that a process puts on itself, and a look at those that the container put on it."""

import ctypes
import os
import resource
import signal
import socket
from contextlib import suppress
from pathlib import Path

from agentcoder.sandbox.runners.job import Json

PR_SET_DUMPABLE = 4
_prctl = ctypes.CDLL(None).prctl


def confine_supervisor(limits: Json, user: int | None) -> None:
    """`user` is given where no cgroup counts processes: it is then this container's alone."""
    if user is not None:
        if os.getuid() == 0:
            os.setgroups([])
            os.setgid(user)
            os.setuid(user)
        _limit(resource.RLIMIT_NPROC, limits["processes"])
    # Process 1 gets only the signals that it handles, and a process that cannot dump cannot be traced.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)


def confine_worker(limits: Json) -> None:
    _prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    _limit(resource.RLIMIT_CORE, 0)
    _limit(resource.RLIMIT_NOFILE, 1024)
    _limit(resource.RLIMIT_FSIZE, limits["disk"])
    if not limits.get("reserves_memory"):
        # This also counts what is only reserved: each thread's stack, and 512 MB for Node's compiled code.
        _limit(resource.RLIMIT_DATA, limits["memory"] + 2**30)


def _limit(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def observed() -> Json:
    """What really holds in here, for the bot to compare with its policy."""
    status = dict(line.partition(":")[::2] for line in Path("/proc/self/status").read_text().splitlines())
    mounts = {line.split()[1]: line.split()[3] for line in Path("/proc/mounts").read_text().splitlines()}
    disk = os.statvfs("/tmp")
    return {
        "root": os.getuid() == 0,
        "capabilities": int(status["CapEff"], 16) != 0,
        "read_only": "ro" in mounts["/"].split(","),
        "network": _has_route(),
        "disk": disk.f_blocks * disk.f_frsize,
        "memory": _cgroup("memory.max", "memory/memory.limit_in_bytes"),
        "processes": _cgroup("pids.max", "pids/pids.max"),
    }


def _has_route() -> bool:
    """Some kernels put idle tunnel devices in every namespace, so interfaces alone prove nothing."""
    with suppress(OSError):
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
        return any(route.split()[0] != "lo" for route in routes)
    return any(name != "lo" for _, name in socket.if_nameindex())


def _cgroup(*names: str) -> int | None:
    for name in names:
        with suppress(OSError, ValueError):
            return int(Path("/sys/fs/cgroup", name).read_text())
    return None
