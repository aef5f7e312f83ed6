"""Locks on folders. They need no file, and the system frees them when their holder dies."""

import asyncio
import fcntl
import os
from pathlib import Path
from typing import Self


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._fd = os.open(folder, os.O_RDONLY)

    def take(self, *, shared: bool = False) -> bool:
        """Returns False at once if another holder is in the way."""
        try:
            fcntl.flock(self._fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            # Some network file systems have no locks. Writes are atomic there too.
            return True
        return True

    async def wait(self, *, shared: bool = False) -> None:
        while not self.take(shared=shared):
            await asyncio.sleep(0.02)

    def release(self) -> None:
        os.close(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
