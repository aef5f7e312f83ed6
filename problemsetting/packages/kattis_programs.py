"""Find the programs of a Kattis package. Each is a file or a folder."""

import posixpath
import re
from dataclasses import dataclass

from problemsetting.packages.archive import Archive
from problemsetting.packages.bringing import Files, is_source, main_of
from problemsetting.packages.marks import Mark, unwrap
from problemsetting.toolchain.roles import is_leftover

_NO_PROGRAM = re.compile(r"(?i)\.(bin|out|h|hpp|md|txt|yaml)$")


@dataclass(frozen=True)
class Packed:
    path: str
    files: Files

    @property
    def stem(self) -> str:
        return stem_of(self.path)

    @property
    def mark(self) -> Mark | None:
        """Only what bon exported has one."""
        return unwrap(self.files.get("run", b""))[0]

    @property
    def main(self) -> str | None:
        """A `run` script that does more than start the program could change what its exit code means."""
        script = b"" if self.mark else self.files.get("run", b"")
        lines = [line for line in script.splitlines() if line.strip() and not re.match(rb"\s*(#|set -|cd )", line)]
        return main_of(self.files) if len(lines) <= 1 and not re.search(rb"[;|<>]|&&", b"".join(lines)) else "run"


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def sources_in(archive: Archive, folder: str) -> dict[str, bytes]:
    scripts = (f"{folder}/run", f"{folder}/build")
    names = (name for name in archive.below(folder) if is_source(name) or name in scripts)
    return {name.removeprefix(f"{folder}/"): archive.read(name) for name in names}


def programs_in(archive: Archive, folder: str) -> list[Packed]:
    programs: dict[str, Packed] = {}
    for name in archive.below(folder):
        first, slash, _ = name.removeprefix(f"{folder}/").partition("/")
        path = f"{folder}/{first}"
        if slash and path not in programs:
            programs[path] = Packed(path, sources_in(archive, path))
        elif not (slash or is_leftover(first) or _NO_PROGRAM.search(first)):
            programs[path] = Packed(path, {first: archive.read(name)})
    return list(programs.values())
