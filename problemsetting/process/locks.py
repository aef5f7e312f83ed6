"""Locks on folders. The system frees them when their holder dies."""

import asyncio
import os
import sys
from pathlib import Path
from typing import Self

if sys.platform == "win32":
    from problemsetting.process.windows.locks import open_lock, try_lock
else:
    from problemsetting.process.posix.locks import open_lock, try_lock


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._fd = open_lock(folder)

    def take(self, *, shared: bool = False) -> bool:
        """Whether this process now holds the lock. It does not wait."""
        try:
            return try_lock(self._fd, shared=shared)
        except OSError:
            return False

    async def wait(self, *, shared: bool = False) -> bool:
        """Wait for the lock. Returns False, at once, on a file system that has no locks, as some network ones do.

        Work that replaces whole files may go on there. Work that deletes what another bon may be using may not.
        """
        try:
            while not try_lock(self._fd, shared=shared):
                await asyncio.sleep(0.02)
        except OSError:
            return False
        return True

    def release(self) -> None:
        os.close(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
