"""See which files a program looks for: from a Python program's own log, or from decoys in its working folder.

A decoy is a link that leads nowhere, under the name of a file or folder that the program does not have. Linux notes
the time at which a link is followed, so a decoy shows that the program wanted that path, whatever its language.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from problemsetting.process.machine import IS_LINUX

PYTHON_OBSERVER = str(Path(__file__).with_name("python_observer"))
LOG_VARIABLE, THOROUGH_VARIABLE = "BON_OBSERVER_LOG", "BON_OBSERVER_THOROUGH"
_NOWHERE = "/dev/null/decoy"


def take_log(path: str) -> list[str]:
    """The paths in a Python program's log, which is then removed. Most programs write none."""
    try:
        with open(path, "rb") as log:
            content = log.read()
    except FileNotFoundError:
        return []
    os.unlink(path)
    return [os.fsdecode(name) for name in content.split(b"\0") if name]


def decoys_work(unused_path: str) -> bool:
    """They do not on other systems, nor on a file system that is mounted with `noatime`."""
    if not IS_LINUX:
        return False
    with suppress(OSError):
        os.symlink(_NOWHERE, unused_path)
        _arm(unused_path)
        os.path.exists(unused_path)
        return bool(os.lstat(unused_path).st_atime_ns)
    return False


def lay_decoys(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        with suppress(FileExistsError):
            os.symlink(_NOWHERE, path := f"{folder}/{name}")
            _arm(path)


def watch_for_listing(folder: Path, subfolders: Iterable[str]) -> None:
    for name in subfolders:
        _arm(f"{folder}/{name}")


def touched(folder: Path, names: Iterable[str]) -> list[str]:
    """The decoys that have been followed, or the watched folders that have been listed."""
    found = []
    for name in names:
        try:
            if os.lstat(f"{folder}/{name}").st_atime_ns:
                found.append(name)
        except OSError:  # the program removed it
            found.append(name)
    return found


def _arm(path: str) -> None:
    os.utime(path, ns=(0, 0), follow_symlinks=False)
