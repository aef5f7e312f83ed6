"""A folder is its own lock."""

import os
import sys
from pathlib import Path

assert sys.platform != "win32"

import fcntl


def open_lock(folder: Path) -> int:
    return os.open(folder, os.O_RDONLY)


def try_lock(fd: int, *, shared: bool) -> bool:
    """False if another holder is in the way. Raises OSError where the file system has no locks."""
    try:
        fcntl.flock(fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
