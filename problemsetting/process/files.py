"""Replace files whole and mark them as programs, in the way that each platform needs."""

import errno
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

PARTIAL_PREFIX = ".bon-partial"
_WRITER = os.urandom(4).hex()  # two machines may share a folder, and so a process's number is not enough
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


def replace_file(path: str | Path, fill: Callable[[str], object]) -> None:
    """Replace a file in one step. `fill` writes the new content to the path that it is given."""
    partial = os.path.join(os.path.dirname(path), f"{PARTIAL_PREFIX}-{_WRITER}-{threading.get_native_id()}")
    try:
        fill(partial)
        replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError):
            error.filename, error.filename2 = str(path), None
        raise


def replace_with_bytes(path: Path, content: bytes) -> None:
    replace_file(path, lambda partial: Path(partial).write_bytes(content))
