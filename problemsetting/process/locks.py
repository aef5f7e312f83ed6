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
        """Returns False at once if another holder is in the way."""
        return try_lock(self._fd, shared=shared)

    async def wait(self, *, shared: bool = False) -> None:
        while not self.take(shared=shared):
            await asyncio.sleep(0.02)

    def release(self) -> None:
        os.close(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
