"""A problem's io/ folder: what is in it, whose each file is, and changing it without losing anything.

Changes are queued and then committed. The record announces them first, and each file is replaced in one
step, so a run that is killed at any point leaves whole files that the next run can tell apart.
"""

import asyncio
import itertools
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from problemsetting.diagnostics import BonError, some
from problemsetting.engine.step import Blob
from problemsetting.model.names import TestId, visible_entries
from problemsetting.process import files
from problemsetting.stages.context import Context
from problemsetting.stages.record import RECORD_NAME, Row, Rows, format_record, read_record
from problemsetting.text import broken_utf16

INPUT = ".in"
ANSWER_EXTENSIONS = (".sol", ".out")
_PARTIAL = ".bon-partial"


class _Change(NamedTuple):
    name: str
    blob: Blob | None  # None removes the file
    row: Row | None
    back_up: bool  # even if the old file is bon's own


def replace_file(path: str, fill: Callable[[str], object]) -> None:
    """`fill` writes the new content to the path that it is given. Hold the problem's lock."""
    partial = os.path.join(os.path.dirname(path), _PARTIAL)
    try:
        fill(partial)
        files.replace(partial, path)
    except OSError as error:
        with suppress(OSError):
            os.unlink(partial)
        error.filename, error.filename2 = path, None
        raise


def replace_with_bytes(path: Path, content: bytes) -> None:
    replace_file(str(path), lambda partial: Path(partial).write_bytes(content))


class IoFolder:
    """Files are known by their names from io/, such as `1/2.in`. Hold the problem's lock to change any."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._path = context.problem.part("io")
        self._changes: list[_Change] = []
        self._backup: Path | None = None
        self._files: dict[tuple[TestId, str], str] = {}
        self._folders: dict[str, str] = {}  # by set
        self._scan()
        self.rows, pending = read_record(self._path / RECORD_NAME, self.label(RECORD_NAME))
        self._saved: Rows | None = None if pending else dict(self.rows)
        self.rows |= {name: row for name, row in pending.items() if self.digest(name) == row.sha256}
        # The row of a deleted test goes too, or a later test of that name would inherit it.
        self.rows = {name: self.rows[name] for name in self._files.values() if name in self.rows}

    def _scan(self) -> None:
        descriptor = self._context.problem.descriptor
        folders = {entry.name for entry in visible_entries(self._path) if entry.is_dir()}
        spelt = {name.lower(): name for name in (descriptor.sets if descriptor else ()) if name not in folders}
        for folder in sorted(folders):
            set_name = spelt.pop(folder.lower(), folder)
            self._folders[set_name] = folder
            for entry in visible_entries(self._path / folder):
                stem, extension = os.path.splitext(entry.name)
                # A link to a test that is yet to be generated is a test too.
                linked = extension.lower() == INPUT and entry.is_symlink()
                if linked or (extension.lower() in (INPUT, *ANSWER_EXTENSIONS) and entry.is_file()):
                    name = f"{folder}/{entry.name}"
                    other = self._files.setdefault((TestId(set_name, stem), extension.lower()), name)
                    if other != name:
                        message = f"{other} and {name} differ only in letter case"
                        raise BonError("ambiguous-test", message, file=self.label(name), help="Keep one of them.")

    def label(self, name: str) -> str:
        return f"{self._context.io_label}/{name}"

    def inputs(self) -> dict[TestId, str]:
        return {test: name for (test, extension), name in self._files.items() if extension == INPUT}

    def find(self, test: TestId, extension: str) -> str | None:
        return self._files.get((test, extension))

    def is_link(self, test: TestId) -> bool:
        return os.path.islink(f"{self._path}/{self.find(test, INPUT)}")

    def digest(self, name: str) -> str | None:
        return self._context.index.digest(f"{self._path}/{name}")

    async def content(self, name: str) -> Blob:
        """The file in the form that programs get."""
        try:
            return await self._context.engine.clean(self._context.index.blob(f"{self._path}/{name}"))
        except UnicodeError:
            raise broken_utf16(self.label(name)) from None

    async def is_own(self, name: str) -> bool:
        """Whether bon wrote it and nobody has edited it. Line ends that git has changed are no edit."""
        row = self.rows.get(name)
        if row is None or row.by != "bon":
            return False
        return self.digest(name) == row.sha256 or (await self.content(name)).digest == row.sha256

    def write(self, test: TestId, extension: str, blob: Blob, row: Row, *, back_up: bool = False) -> bool:
        """Make a file bon's own, with these bytes. Returns whether that changes the file."""
        existing = self.find(test, extension)
        if existing and self.digest(existing) == blob.digest:
            self.rows[existing] = row
            return False
        name = existing or f"{self._folders.get(test.set, test.set)}/{test.stem}{extension}"
        self._files[test, extension] = name
        self._changes.append(_Change(name, blob, row, back_up))
        return True

    def remove(self, test: TestId, extension: str) -> None:
        """A file that is not bon's own goes to the backup."""
        self._changes.append(_Change(self._files.pop((test, extension)), None, None, False))

    def make_sets(self, names: list[str]) -> None:
        """Also clears away what a killed run was in the middle of writing."""
        self._path.mkdir(exist_ok=True)
        for name in names:
            if name not in self._folders:
                (self._path / name).mkdir(exist_ok=True)
        for folder in ("", *self._folders.values()):
            if os.path.lexists(partial := self._path / folder / _PARTIAL):
                partial.unlink()

    async def commit(self) -> None:
        changes, self._changes = self._changes, []
        backed_up: list[str] = []
        try:
            if changes:
                self._save({change.name: change.row for change in changes if change.row})
            for number, change in enumerate(changes, 1):
                self._apply(change, backed_up)
                if number % 200 == 0 or (change.blob and change.blob.size > 1 << 20):
                    await asyncio.sleep(0)  # lets other runs start, and Ctrl-C through
        finally:
            if backed_up and self._backup:
                where = self._context.problem.workspace.label(self._backup)
                self._context.tell("warning", "backed-up", f"the old {some(backed_up)} went to {where}/")
            if self.rows != self._saved:
                self._save({})

    def _apply(self, change: _Change, backed_up: list[str]) -> None:
        name, blob, row, back_up = change
        path = f"{self._path}/{name}"
        # Looked at again now: the file may have been edited while the generators ran.
        old, known = self.digest(name), self.rows.get(name)
        if old and (back_up or not (known and known.by == "bon" and known.sha256 == old)):
            self._back_up(name)
            backed_up.append(name)
        if blob and row:
            replace_file(path, lambda partial: self._context.engine.store.copy_to(blob, partial))
            self._context.index.wrote(path, blob.digest)
            self.rows[name] = row
        else:
            Path(path).unlink(missing_ok=True)
            self._context.index.removed(path)
            self.rows.pop(name, None)

    def _back_up(self, name: str) -> None:
        if self._backup is None:
            stamp = time.strftime("%Y-%m-%d_%H-%M-%S")
            names = (stamp + (f"_{number}" if number else "") for number in itertools.count())
            self._backup = next(
                path for each in names if not (path := self._context.problem.part("backup") / each).exists()
            )
        target = self._backup / name
        target.parent.mkdir(parents=True, exist_ok=True)

        def copy(partial: str) -> None:
            shutil.copyfile(self._path / name, partial)
            with open(partial, "rb+") as file:
                os.fsync(file.fileno())
            shutil.copystat(self._path / name, partial)

        replace_file(str(target), copy)

    def _save(self, pending: Rows) -> None:
        content = format_record(self.rows, pending)
        replace_with_bytes(self._path / RECORD_NAME, content)
        self._saved = None if pending else dict(self.rows)
