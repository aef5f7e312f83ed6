"""Windows cannot lock a folder, so a file in the temporary folder stands for it."""

import ctypes
import hashlib
import os
import sys
import tempfile
from pathlib import Path

assert sys.platform == "win32"

import msvcrt

from problemsetting.process.windows import api

_AT_ONCE, _EXCLUSIVE = 1, 2


def open_lock(folder: Path) -> int:
    locks = Path(tempfile.gettempdir(), "bon-locks")
    locks.mkdir(exist_ok=True)
    name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve(strict=True)))).hexdigest()[:32]
    return os.open(locks / name, os.O_RDWR | os.O_CREAT)


def try_lock(fd: int, *, shared: bool) -> bool:
    flags, place = _AT_ONCE | (0 if shared else _EXCLUSIVE), (ctypes.c_uint64 * 4)()
    return bool(api.call("LockFileEx", msvcrt.get_osfhandle(fd), flags, 0, 1, 0, ctypes.byref(place)))
