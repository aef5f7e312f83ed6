"""A problem's io/ folder: what is in it, whose each file is, and changing it without losing anything.

Changes are queued and then committed. The record announces them first, and each file is replaced in one
step, so a run that is killed at any point leaves whole files that the next run can tell apart.
"""

import asyncio
import os
from pathlib import Path
from typing import NamedTuple

from problemsetting.diagnostics import BonError, Sink, some
from problemsetting.engine.engine import Engine
from problemsetting.engine.file_index import FileIndex
from problemsetting.engine.step import Blob
from problemsetting.model.names import TestId, visible_entries
from problemsetting.model.problem import Problem
from problemsetting.process.files import PARTIAL_PREFIX, replace_file, replace_with_bytes
from problemsetting.testset.backup import Backup
from problemsetting.testset.decisions import Owner, needs_backup
from problemsetting.testset.links import link_target, other_owner_of_io
from problemsetting.testset.record import HAND_MADE, RECORD_NAME, Row, Rows, format_record, read_record
from problemsetting.text import broken_utf16

INPUT = ".in"
ANSWER_EXTENSIONS = (".sol", ".out")


class _Change(NamedTuple):
    name: str
    blob: Blob | None  # None removes the file
    row: Row | None


class IoFolder:
    """Files are known by their names from io/, such as `1/2.in`. Hold the problem's lock to change any."""

    def __init__(self, problem: Problem, index: FileIndex, engine: Engine) -> None:
        self._problem, self._index, self._engine = problem, index, engine
        self._path = problem.part("io")
        self._changes: list[_Change] = []
        self._backup = Backup(problem)
        self._files: dict[tuple[TestId, str], str] = {}
        self._folders: dict[str, str] = {}  # by set
        self._irreplaceable: set[str] = set()
        self.linked_sets: dict[str, str] = {}  # each set that is a link to another, with that one's folder
        self._borrowed_sets: set[str] = set()  # those that are links into another problem
        self._scan()
        self.rows, pending = read_record(self._path / RECORD_NAME, self.label(RECORD_NAME))
        self._saved: Rows | None = None if pending else dict(self.rows)
        self.rows |= {name: row for name, row in pending.items() if self.digest(name) == row.sha256}
        # The row of a deleted test goes too, or a later test of that name would inherit it.
        self.rows = {name: self.rows[name] for name in self._files.values() if name in self.rows}

    def _scan(self) -> None:
        if self._path.is_symlink() and (owner := other_owner_of_io(self._problem)):
            message = f"io/ is a link to the io/ of {owner}, so the two would overwrite each other's answers"
            advice = f"Make io/ a folder, and put a link in it to each set of {owner}."
            raise BonError("bad-link", message, file=self._problem.io_label, help=advice)
        entries = visible_entries(self._path)
        targets = {entry.name: link_target(entry.path, self._problem) for entry in entries if entry.is_symlink()}
        folders = {entry.name for entry in entries if entry.is_dir() or targets.get(entry.name)}
        spelt = {name.lower(): name for name in self._problem.listed_sets if name not in folders}
        for folder in sorted(folders):
            set_name = spelt.pop(folder.lower(), folder)
            if target := targets.get(folder):
                if any(not entry.premade for entry in self._problem.entries_of(set_name)):
                    message = f"set {set_name} is a link to the tests of another set, so none can be generated into it"
                    advice = "Remove the link, or that set's entries in the descriptor."
                    raise BonError("bad-link", message, file=self.label(folder), help=advice)
                if target.problem == self._problem.name and len(target.parts) == 1:
                    self.linked_sets[set_name] = target.parts[0]
                    continue
                self._borrowed_sets.add(set_name)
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
        return f"{self._problem.io_label}/{name}"

    def path(self, name: str) -> Path:
        return self._path / name

    def inputs(self) -> dict[TestId, str]:
        return {test: name for (test, extension), name in self._files.items() if extension == INPUT}

    def find(self, test: TestId, extension: str) -> str | None:
        return self._files.get((test, extension))

    def is_link(self, test: TestId) -> bool:
        return os.path.islink(f"{self._path}/{self.find(test, INPUT)}")

    def is_borrowed(self, test: TestId) -> bool:
        """Whether a test's folder is another problem's, and so is not for this one to write to."""
        return test.set in self._borrowed_sets

    def set_in(self, folder: str) -> str:
        """The set whose files are, or will be, in a folder."""
        known = (name for name, each in self._folders.items() if each == folder)
        return next(known, folder)

    def linked_test(self, test: TestId) -> TestId | None:
        """The test of this same problem that a hand-made one is a link to."""
        target = link_target(f"{self._path}/{self.find(test, INPUT)}", self._problem) if self.is_link(test) else None
        if target is None or target.problem != self._problem.name or len(target.parts) != 2:
            return None
        return TestId(self.set_in(target.parts[0]), os.path.splitext(target.parts[1])[0])

    def require_sound_link(self, test: TestId) -> None:
        name = self.find(test, INPUT) or ""
        if not os.path.isfile(path := self._path / name):
            message = f"this is a link to {os.readlink(path)}, where there is no test"
            raise BonError("broken-link", message, file=self.label(name), help="Mend the link, or delete it.")

    def digest(self, name: str) -> str | None:
        return self._index.digest(f"{self._path}/{name}")

    async def content(self, name: str) -> Blob:
        """The file in the form that programs get."""
        try:
            return await self._engine.clean(self._index.blob(f"{self._path}/{name}"))
        except UnicodeError:
            raise broken_utf16(self.label(name)) from None

    async def owner(self, name: str | None) -> Owner:
        """Line ends that git has changed are no edit."""
        if name is None:
            return Owner.NOBODY
        row = self.rows.get(name)
        if row is None or row.by != "bon":
            return Owner.HAND if row == HAND_MADE else Owner.SETTER
        unedited = self.digest(name) == row.sha256 or (await self.content(name)).digest == row.sha256
        return Owner.BON if unedited else Owner.SETTER

    async def is_own(self, name: str) -> bool:
        return await self.owner(name) is Owner.BON

    def write(self, test: TestId, extension: str, blob: Blob, row: Row) -> bool:
        """Make a file bon's own, with these bytes. Returns whether that changes the file."""
        existing = self.find(test, extension)
        if existing and self.digest(existing) == blob.digest:
            self.rows[existing] = row
            return False
        name = existing or f"{self._folders.get(test.set, test.set)}/{test.stem}{extension}"
        self._files[test, extension] = name
        self._changes.append(_Change(name, blob, row))
        return True

    def remove(self, test: TestId, extension: str) -> None:
        self._changes.append(_Change(self._files.pop((test, extension)), None, None))

    def rows_to_be_changed(self) -> Rows:
        return {change.name: self.rows[change.name] for change in self._changes if change.name in self.rows}

    def abandon_changes(self) -> None:
        """Drop what has been queued. This folder is then good for reading inputs only."""
        self._changes = []

    def protect(self, name: str) -> None:
        """Nothing can make this file again, so it goes to the backup if it is changed, though bon wrote it."""
        self._irreplaceable.add(name)

    def make_sets(self, names: list[str]) -> None:
        """Make the folders of these sets, and clear away what a killed run was in the middle of writing."""
        self._path.mkdir(exist_ok=True)
        for name in names:
            if name not in self._folders and name not in self.linked_sets:
                (self._path / name).mkdir(exist_ok=True)
        own_folders = (folder for name, folder in self._folders.items() if name not in self._borrowed_sets)
        for folder in ("", *own_folders):
            for name in os.listdir(self._path / folder):
                if name.startswith(PARTIAL_PREFIX):
                    (self._path / folder / name).unlink(missing_ok=True)

    async def commit(self, sink: Sink) -> None:
        changes, self._changes = self._changes, []
        backed_up: list[str] = []
        try:
            if changes:
                self._save({change.name: change.row for change in changes if change.row})
            for number, change in enumerate(changes, 1):
                if await self._must_back_up(change.name):
                    self._backup.keep(self._path / change.name, change.name)
                    backed_up.append(change.name)
                self._apply(change)
                if number % 200 == 0 or (change.blob and change.blob.size > 1 << 20):
                    await asyncio.sleep(0)  # lets other runs start, and Ctrl-C through
        finally:
            if backed_up:
                where = self._problem.workspace.label(self._backup.folder)
                sink.tell("warning", "backed-up", f"the old {some(backed_up)} went to {where}/")
            if self.rows != self._saved:
                self._save({})

    async def _must_back_up(self, name: str) -> bool:
        """The file is looked at again now, since it may have been edited while the generators ran."""
        owner = await self.owner(name) if self.digest(name) else Owner.NOBODY
        return needs_backup(owner, can_be_made_again=name not in self._irreplaceable)

    def _apply(self, change: _Change) -> None:
        name, blob, row = change
        path = f"{self._path}/{name}"
        if blob and row:
            replace_file(path, lambda partial: self._engine.store.copy_to(blob, partial))
            self._index.wrote(path, blob.digest)
            self.rows[name] = row
        else:
            Path(path).unlink(missing_ok=True)
            self._index.removed(path)
            self.rows.pop(name, None)

    def _save(self, pending: Rows) -> None:
        replace_with_bytes(self._path / RECORD_NAME, format_record(self.rows, pending))
        self._saved = None if pending else dict(self.rows)
