"""The part of the workspace that one run of a tool is given. It grows by what the tool is seen to miss."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from problemsetting.engine.step import PROGRAM_FOLDER, Blob, Surroundings
from problemsetting.toolchain.data_files import DataFiles

MAX_FILES = 10_000
# A tool that has missed this many files of one folder, one after another, is given all of them.
_ONE_BY_ONE = 2


class NotGivenError(Exception):
    """The tool wants a file that exists, and that bon cannot give it."""


@dataclass(frozen=True)
class WorkspaceView:
    """Names are paths from the workspace's root, which is itself `.`."""

    data: DataFiles
    files: Mapping[str, Blob]
    entered: frozenset[str] = frozenset()  # folders that the tool has looked into
    listed: frozenset[str] = frozenset()  # those of which it has read all the names
    is_curious: bool = False  # it has looked for something that its source and its entry do not name

    def surroundings(self) -> Surroundings:
        if not (self.files or self.entered):
            return self.data.bare_surroundings
        folders = {"."} | self.entered | {parent for name in (*self.files, *self.entered) for parent in _parents(name)}
        names = {posixpath.normpath(f"{folder}/{name}") for folder in folders for name in self.data.names_in(folder)}
        # A tool that found nothing under some name may find something once these change.
        listings = [(folder, self._names_that_count(folder)) for folder in sorted(self.entered)]
        return Surroundings(tuple(sorted(folders)), tuple(sorted(names - folders - self.files.keys())), tuple(listings))

    def widened(self, missed: Iterable[str]) -> "WorkspaceView":
        """With what a run has missed, as far as the workspace has it. Raises NotGivenError."""
        files, entered, listed = dict(self.files), set(self.entered), set(self.listed)
        is_curious = self.is_curious
        for wanted in missed:
            if wanted.startswith(PROGRAM_FOLDER):
                continue
            name = posixpath.normpath(wanted)
            is_curious |= wanted != "."
            if name.split("/")[0] == "..":
                if self.data.exists(name) and name.strip("./"):
                    raise NotGivenError(f"opens {name}, which is outside the workspace, so bon cannot give it that")
            elif wanted.endswith("/") and self.data.is_folder(name):
                listed.add(name)
            elif self.data.is_folder(name):
                entered.update({name} - {"."})
            elif blob := self.data.blob(name):
                folder = posixpath.dirname(name) or "."
                if not self.data.is_volatile(folder) and _count_in(files, folder) >= _ONE_BY_ONE:
                    listed.add(folder)
                files.setdefault(name, blob)
        for folder in listed - self.listed:
            entered.add(folder)
            for name in (posixpath.normpath(f"{folder}/{each}") for each in self.data.names_in(folder)):
                if len(files) + len(entered) > MAX_FILES:
                    raise NotGivenError(f"lists {folder}/, and bon can give it at most {MAX_FILES:,} files")
                if self.data.is_folder(name):
                    entered.add(name)
                elif blob := self.data.blob(name):
                    files.setdefault(name, blob)
        return replace(self, files=files, entered=frozenset(entered), listed=frozenset(listed), is_curious=is_curious)

    def reaches_into(self, folder: str) -> bool:
        return any(f"{name}/".startswith(f"{folder}/") for name in (*self.files, *self.entered))

    def holds_the_same(self, other: "WorkspaceView") -> bool:
        return (self.files.keys(), self.entered, self.listed) == (other.files.keys(), other.entered, other.listed)

    def _names_that_count(self, folder: str) -> tuple[str, ...]:
        names = self.data.names_in(folder)
        if folder in self.listed or not self.data.is_volatile(folder):
            return names
        return tuple(name for name in names if name.lower() not in ("io", "backup"))


def _parents(name: str) -> Iterable[str]:
    while name := posixpath.dirname(name):
        yield name


def _count_in(files: Iterable[str], folder: str) -> int:
    return sum(posixpath.dirname(name) == folder for name in files)
