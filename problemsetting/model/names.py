"""Names of files and tests: finding them as Windows would, and putting them in order."""

import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from problemsetting.diagnostics import some

SAMPLE_SET = "sample"


class TestId(NamedTuple):
    set: str
    stem: str

    def __str__(self) -> str:
        return f"{self.set}/{self.stem}"

    @property
    def is_sample(self) -> bool:
        return self.set.lower() == SAMPLE_SET


def less_samples(sets: Sequence[str]) -> list[str]:
    """The sample set seldom has constraints of its own, so an input that fits it need not fit a subtask."""
    return [name for name in sets if name.lower() != SAMPLE_SET] or list(sets)


def loosest_first(sets: Sequence[str]) -> list[str]:
    """The sets in which to try an input that belongs to none. The last set is usually the loosest."""
    return less_samples(sets[::-1]) or ["1"]


def name_tests(tests: Sequence[TestId]) -> str:
    return f"{'test' if len(tests) == 1 else 'tests'} {some([str(test) for test in tests])}"


def first_and_others(tests: Sequence[TestId]) -> str:
    """Names tests in a message that describes only the first of them."""
    others = f" (and {name_tests(tests[1:])})" if len(tests) > 1 else ""
    return f"test {tests[0]}{others}"


def visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, less dot files. A missing folder holds nothing."""
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        if isinstance(error, PermissionError) or os.path.isdir(folder):
            raise
        return []


def any_case(folder: Path, relative: str) -> Path:
    """`folder / relative`, or the one existing path that differs from it only in letter case."""
    if os.path.exists(exact := folder / relative):
        return exact
    path = folder
    for part in Path(relative).parts:
        if not os.path.exists(path / part):
            matches = [entry.name for entry in visible_entries(path) if entry.name.lower() == part.lower()]
            if len(matches) != 1:
                return exact
            part = matches[0]
        path /= part
    return path


def natural_order(name: str) -> tuple[list[str | int], str]:
    """2 before 10."""
    pieces = re.split(r"([0-9]+)", name.lower())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


_PUNCTUATION_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


def powershell_order(name: str) -> tuple[list[tuple[int, int]], str]:
    """The order in which bon.ps1 lists files: `_`, `-`, digits, then letters whatever their case or accent."""
    plain = [char for char in unicodedata.normalize("NFD", name.lower()) if not unicodedata.combining(char)]
    ranks = [(0, _PUNCTUATION_ORDER.index(char)) if char in _PUNCTUATION_ORDER else (1, ord(char)) for char in plain]
    return ranks, name.swapcase()
