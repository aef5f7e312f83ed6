"""backup/: copies of the files that bon replaced and could not make again."""

import itertools
import os
import shutil
import time
from functools import cached_property
from pathlib import Path

from problemsetting.model.problem import Problem
from problemsetting.process.files import replace_file


class Backup:
    """One run's folder under backup/. It is made when the first file goes into it."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    @cached_property
    def folder(self) -> Path:
        stamp = time.strftime("%Y-%m-%d_%H-%M-%S")
        names = itertools.chain([stamp], (f"{stamp}_{number}" for number in itertools.count(1)))
        return next(path for name in names if not (path := self._problem.part("backup") / name).exists())

    def keep(self, source: Path, name: str) -> None:
        """The copy is on the disk when this returns, so the original may then be replaced."""
        target = self.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)

        def copy(partial: str) -> None:
            shutil.copyfile(source, partial)
            with open(partial, "rb+") as file:
                os.fsync(file.fileno())
            shutil.copystat(source, partial)

        replace_file(target, copy)
