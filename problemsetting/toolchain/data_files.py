"""The workspace's files that a generator, a validator or a checker may open, by their paths from its root."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from problemsetting.engine.file_index import FileIndex
from problemsetting.engine.step import Blob
from problemsetting.model.languages import language_of
from problemsetting.model.problem import Problem
from problemsetting.toolchain.program import HEADER_ENDINGS, Program
from problemsetting.toolchain.references import quoted_paths
from problemsetting.toolchain.roles import is_leftover

_PATH = re.compile(r"(?![-+.0-9]*\Z)(?=.{1,250}\Z).*[./]")
_FOLDER_NAME = re.compile(r"generators", re.IGNORECASE)


class DataFiles:
    """A program runs in a folder that holds copies of these and nothing else, so none is ever stale."""

    def __init__(self, problem: Problem, index: FileIndex) -> None:
        self._problem, self._index = problem, index
        self._blobs: dict[str, Blob | None] = {}

    def named_by(self, program: Program) -> dict[str, Blob]:
        sources = program.own_sources()
        paths = [path for source in sources for path in quoted_paths(source)]
        return self._select(paths, any(b"generators" in source.lower() for source in sources))

    def named_in(self, words: str) -> dict[str, Blob]:
        """For a generator's arguments and input."""
        return self._select(
            (word for word in re.split(r"[\s=,]", words) if _PATH.match(word)), bool(_FOLDER_NAME.search(words))
        )

    def beside(self, program: Program) -> dict[str, Blob]:
        """For a script that finds its data through `__file__`: by their paths from the program's root."""
        if not any(b"__file__" in source for source in program.own_sources()):
            return {}
        root = self._problem.workspace.root
        found = {root / name: blob for name, blob in self._select([], True).items()}
        inside = (path for path in found if path.is_relative_to(program.root))
        return {path.relative_to(program.root).as_posix(): found[path] for path in inside}

    def opened(self) -> list[Path]:
        return [self._problem.workspace.root / name for name, blob in self._blobs.items() if blob]

    def _select(self, paths: Iterable[str], all_of_generators: bool) -> dict[str, Blob]:
        """A path into generators/ may be put together at run time, but not without that word."""
        names = [*map(posixpath.normpath, paths), *(self._under_generators if all_of_generators else ())]
        return {name: blob for name in names if (blob := self._blob(name))}

    def _blob(self, name: str) -> Blob | None:
        if name not in self._blobs:
            path = os.path.join(self._problem.workspace.root, name)
            inside = not os.path.isabs(name) and not name.startswith("..")
            self._blobs[name] = self._index.blob(path) if inside and os.path.isfile(path) else None
        return self._blobs[name]

    @cached_property
    def _under_generators(self) -> list[str]:
        problem = self._problem
        found = []
        for folder, subfolders, names in os.walk(problem.generators_folder):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
            for name in names:
                is_source = language_of(name, problem.settings.languages) or name.endswith(HEADER_ENDINGS)
                if not (is_source or is_leftover(name) or name.startswith(".") or name.lower() == "descriptor.json"):
                    found.append(problem.workspace.label(Path(folder, name)))
        return found
