"""A folder is its own lock."""

import os
import sys
from pathlib import Path

assert sys.platform != "win32"

import fcntl


def open_lock(folder: Path) -> int:
    return os.open(folder, os.O_RDONLY)


def try_lock(fd: int, *, shared: bool) -> bool:
    try:
        fcntl.flock(fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        # Some network file systems have no locks. Writes are atomic there too.
        return True
    return True
