"""What differs between platforms in handling files."""

import errno
import os
import sys
import time
from pathlib import Path

_HELD_WAITS = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0) if sys.platform == "win32" else ()


def replace(source: str | Path, target: str | Path) -> None:
    """Windows refuses while either is open. A virus scanner or an indexer soon lets go."""
    for seconds in (*_HELD_WAITS, None):
        try:
            return os.replace(source, target)
        except PermissionError:
            if not _HELD_WAITS:
                raise
            time.sleep(seconds or 0)
    raise PermissionError(errno.EACCES, "The file is read-only, or open in another program", str(target))


def make_runnable(path: Path) -> None:
    """And read-only, except on Windows, where it could then not be deleted."""
    if sys.platform != "win32":
        path.chmod(0o555)


def is_runnable(path: Path) -> bool:
    return path.suffix.lower() in (".exe", ".bat", ".cmd") if sys.platform == "win32" else os.access(path, os.X_OK)
