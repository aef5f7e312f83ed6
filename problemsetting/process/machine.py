"""What this machine offers and what it can enforce."""

import os
import resource
import sys


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def stack_ceiling_mib() -> int | None:
    """The largest stack that a program can be given, if there is a ceiling."""
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    return None if hard == resource.RLIM_INFINITY else hard >> 20


def watches_live_usage() -> bool:
    """Whether a run's CPU time and memory can be read while it runs, not only after it."""
    return os.path.exists("/proc/self/stat")
