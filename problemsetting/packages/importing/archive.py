"""A package to import, as a zip or a folder. Nothing outside it can be read through it."""

import hashlib
import io
import lzma
import os
import posixpath
import re
import stat
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from problemsetting.diagnostics import BonError, some
from problemsetting.engine.store import CHUNK_BYTES
from problemsetting.model.descriptor import MAX_TEST_BYTES
from problemsetting.text import broken_utf16, clean_chunks, format_size

MAX_UNPACKED_BYTES = 4 << 30
MAX_FILES = 1_000_000
_MAX_TEXT_BYTES = 32 << 20
_MAX_DEPTH = 40
_MANIFESTS = ("problem.xml", "problem.yaml", "domjudge-problem.ini")
_CLUTTER = re.compile(r"(^|/)(__MACOSX|__pycache__|\.(?!timelimit$)[^/]*)(/|$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, RuntimeError, ValueError)


class _File(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


class Archive:
    """The files of a package, by their names from its root. It remembers which have been read."""

    def __init__(self, path: Path, closing: ExitStack) -> None:
        self.path = path
        self._files: dict[str, _File] = {}
        self._links: dict[str, str] = {}
        self._fingerprints: dict[_File, bytes] = {}
        self.unread: set[str] = set()
        self.unended: set[str] = set()  # of those read, the ones with no final line feed
        self._root = ""
        self._room = float("inf")  # links and repeats must not multiply a zip past its limit
        if path.is_dir():
            self._scan_folder()
        else:
            self._scan_zip(closing)
        self._follow_links()
        self._root = self._find_root()
        self._files = {
            name.removeprefix(self._root): file for name, file in self._files.items() if name.startswith(self._root)
        }
        self._sorted = sorted(self._files)
        self._by_lower = {name.lower(): name for name in self._sorted}
        self.unread = set(self._files)

    @property
    def name(self) -> str:
        return posixpath.basename(self._root.rstrip("/")) or (
            self.path.resolve().name if self.path.is_dir() else self.path.stem
        )

    def fault(self, message: str, name: str = "", line: int | None = None, help: str = "") -> BonError:
        return BonError("bad-package", message, file=self.label(name), line=line, help=help)

    def label(self, name: str) -> str:
        return f"{self.path.as_posix()}/{self._root}{name}".rstrip("/")

    def find(self, name: str) -> str | None:
        """The name under which a file is stored.

        Letter case is ignored, as on Windows, where many packages are made.
        """
        name = self._inside(name)
        return name if name in self._files else self._by_lower.get(name.lower())

    def require(self, name: str, purpose: str, help: str = "") -> str:
        if found := self.find(name):
            return found
        raise self.fault(f"{purpose} is missing", name, help=help)

    def below(self, folder: str) -> list[str]:
        """Every file in a folder or its subfolders, in order."""
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def pass_over(self, pattern: str) -> None:
        """Count the files that match as read, so that the import does not list them as left out."""
        self.unread = {name for name in self.unread if not re.search(pattern, name)}

    def raw_chunks(self, name: str) -> Iterator[bytes]:
        file = self._files[name]
        self.unread.discard(name)
        self._room -= file.size
        if file.size > MAX_TEST_BYTES or self._room < 0:
            raise self._too_large(name)
        try:
            with file.open() as stream:
                chunk = b"\n"
                for chunk in iter(partial(stream.read, CHUNK_BYTES), b""):
                    yield chunk
                if not chunk.endswith((b"\n", b"\n\0")):
                    self.unended.add(name)
        except _DAMAGE as error:
            raise self.fault(f"the zip cannot be unpacked: {error}", name, help="Get a fresh copy.") from None

    def fingerprint(self, name: str) -> bytes:
        """A digest of a file's bytes. Links to one file share its reading."""
        if (file := self._files[name]) not in self._fingerprints:
            self._room += file.size  # nothing is written
            digest = hashlib.sha256()
            for chunk in self.raw_chunks(name):
                digest.update(chunk)
            self._fingerprints[file] = digest.digest()
        self.unread.discard(name)
        return self._fingerprints[file]

    def chunks(self, name: str) -> Iterator[bytes]:
        try:
            yield from clean_chunks(self.raw_chunks(name))
        except UnicodeError:
            raise broken_utf16(self.label(name)) from None

    def read(self, name: str) -> bytes:
        if self._files[name].size > _MAX_TEXT_BYTES:
            raise BonError(
                "too-large", f"the file is larger than {format_size(_MAX_TEXT_BYTES)}", file=self.label(name)
            )
        return b"".join(self.chunks(name))

    def text(self, name: str) -> str:
        return self.read(name).decode("utf-8", "replace")

    def _too_large(self, name: str = "") -> BonError:
        message = f"a zip may unpack to {format_size(MAX_UNPACKED_BYTES)} and {MAX_FILES:,} files, "
        message += f"and one file may have {format_size(MAX_TEST_BYTES)}"
        advice = "If you trust it, unpack it yourself and import the folder."
        return BonError("too-large", message, file=self.label(name), help=advice)

    def _inside(self, name: str, link: str = "") -> str:
        plain = posixpath.normpath(name.replace("\\", "/"))
        if re.match(r"/|\.\.(/|$)|[A-Za-z]:", plain) or "\0" in plain:
            raise self.fault(
                "this link leads outside the package" if link else f"the path {name} leads outside the package", link
            )
        return plain

    def _scan_folder(self) -> None:
        root = self.path.resolve()
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = [name for name in subfolders if not _CLUTTER.search(name)]
            for path in (Path(folder, name) for name in (*subfolders, *names) if not _CLUTTER.search(name)):
                name, status = path.relative_to(root).as_posix(), path.lstat()
                if stat.S_ISLNK(status.st_mode):
                    self._links[name] = self._inside(os.path.relpath(os.path.realpath(path), root), name)
                elif stat.S_ISREG(status.st_mode):
                    self._files[name] = _File(status.st_size, partial(io.FileIO, path))
            if len(self._files) > MAX_FILES:
                raise self.fault(f"the folder holds more than {MAX_FILES:,} files")

    def _scan_zip(self, closing: ExitStack) -> None:
        try:
            archive = closing.enter_context(zipfile.ZipFile(self.path))
        except _DAMAGE:
            raise self.fault(
                "this is not a whole zip file", help="It may have been cut short. Get a fresh copy."
            ) from None
        members, self._room = archive.infolist(), MAX_UNPACKED_BYTES
        if len(members) > MAX_FILES or sum(each.file_size for each in members) > MAX_UNPACKED_BYTES:
            raise self._too_large()
        for member in members:
            name = self._inside(member.filename)
            if member.filename.endswith(("/", "\\")) or _CLUTTER.search(name):
                continue
            if member.file_size > MAX_TEST_BYTES:
                raise self._too_large(name)
            self._files[name] = _File(member.file_size, partial(archive.open, member))
            if stat.S_ISLNK(member.external_attr >> 16):
                target = os.fsdecode(next(self.raw_chunks(name), b""))
                self._links[name] = self._inside(posixpath.join(posixpath.dirname(name), target), name)
                del self._files[name]

    def _follow_links(self) -> None:
        """Give each linked file its link's name too.

        A link may lead to a folder or to another link, so this goes on while it finds more.
        """
        for _ in range(_MAX_DEPTH):
            self._sorted, before = sorted(self._files), len(self._files)
            for link, target in self._links.items():
                if f"{link}/".startswith(f"{target}/") or target == ".":
                    raise self.fault("this link leads to a folder that holds it", link)
                for name in [target] if target in self._files else self.below(target):
                    self._files[link + name.removeprefix(target)] = self._files[name]
                if len(self._files) > MAX_FILES:
                    raise self._too_large()
            if len(self._files) == before:
                break
        else:
            raise self.fault("its links lead round in a circle")
        for link in self._links:
            if link not in self._files and link.endswith((".in", ".ans")):
                raise self.fault("this link leads to a test that is missing", link)
        if deep := next((name for name in self._files if name.count("/") > _MAX_DEPTH), None):
            raise self.fault(f"folders are nested more than {_MAX_DEPTH} deep", deep[:200])

    def _find_root(self) -> str:
        folders = {name.rpartition("/")[0] for name in self._files if posixpath.basename(name).lower() in _MANIFESTS}
        depth = min((len(Path(folder).parts) for folder in folders), default=0)
        roots = sorted(folder for folder in folders if len(Path(folder).parts) == depth)
        if not roots:
            raise self.fault(
                "there is no problem.xml or problem.yaml in it", help="Give a Polygon or a Kattis package."
            )
        if len(roots) > 1:
            raise self.fault(f"it holds several problems: {some(roots)}", help="Import one folder at a time.")
        return f"{roots[0]}/" if roots[0] else ""
