"""The one rule for every command's `-o`: it replaces only what that same command wrote, and nobody has changed."""

import os
import shutil
import stat
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from problemsetting import state
from problemsetting.diagnostics import BonError
from problemsetting.engine.step import digest_of
from problemsetting.engine.store import file_digest
from problemsetting.process import files
from problemsetting.process.locks import FolderLock

_TOPIC = "outputs"


@dataclass(frozen=True)
class Output:
    """A file or a folder that a command is asked to write.

    bon remembers what it writes on this machine. A kind of file that carries its own checksum is known on any
    machine, by `is_sealed`.
    """

    path: Path
    command: str
    is_folder: bool = False
    is_sealed: Callable[[Path], bool] | None = None

    def require_replaceable(self) -> None:
        """Call this before the work starts, so that a refusal comes early."""
        if blocker := next((each for each in self.path.parents if each.is_file()), None):
            raise BonError("usage", f"{blocker} is a file, not a folder", help="Name another path with -o.")
        if os.path.lexists(self.path) and not self._is_replaceable():
            message = f"{self.path} exists, and is not as `bon {self.command}` left it"
            raise BonError("usage", message, help="Name a new path with -o, or delete that one.")

    async def write(self, fill: Callable[[Path], Awaitable[None]]) -> None:
        """`fill` makes the file or folder under a name of its own. It then takes its place whole."""
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        beside = Path(tempfile.mkdtemp(prefix=".bon-output-", dir=target.parent))
        try:
            await fill(new := beside / "new")
            with FolderLock(target.parent) as lock:
                await lock.wait()
                self.require_replaceable()
                _move_into_place(new, target, beside / "old")
                if not self.is_sealed:
                    state.remember(_TOPIC, target, [self.command, _fingerprint(target)])
        finally:
            shutil.rmtree(beside, ignore_errors=True)

    async def write_bytes(self, content: bytes) -> None:
        async def fill(path: Path) -> None:
            path.write_bytes(content)

        if self._is_stream():
            self.path.write_bytes(content)
        else:
            await self.write(fill)

    def _is_stream(self) -> bool:
        """Such as /dev/stdout, which holds nothing to lose."""
        return self.path.is_char_device() or self.path.is_fifo()

    def _is_replaceable(self) -> bool:
        path = self.path
        if not (path.is_dir() if self.is_folder else path.is_file()):
            return not self.is_folder and self._is_stream()
        if not (any(path.iterdir()) if self.is_folder else path.stat().st_size):
            return True
        if self.is_sealed:
            return self.is_sealed(path)
        remembered = state.recall(_TOPIC, path)
        return bool(remembered) and bool(remembered == [self.command, _fingerprint(path)])


def _fingerprint(path: Path) -> str:
    if path.is_file():
        return file_digest(path)
    statuses = ((each.relative_to(path).as_posix(), each.lstat()) for each in sorted(path.rglob("*")))
    return digest_of([(name, it.st_size, it.st_mtime_ns) for name, it in statuses if not stat.S_ISDIR(it.st_mode)])


def _move_into_place(new: Path, target: Path, old: Path) -> None:
    if target.is_dir() and not any(target.iterdir()):
        # The folder itself stays, since a shell may be standing in it.
        for made in list(new.iterdir()):
            made.rename(target / made.name)
        return
    if target.is_dir():
        target.rename(old)
    files.replace(new, target)
