"""How much can run at once."""

import os


def usable_cores() -> int:
    """Those that this process may run on, which a cpuset makes fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
