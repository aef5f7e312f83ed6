"""Write to the terminal: colour only where a person is looking, and users' text only ever as text."""

import itertools
import os
import re
import shutil
import unicodedata
from collections.abc import Sequence
from typing import Literal, TextIO

Colour = Literal["bold", "dim", "red", "green", "yellow", "blue", "magenta", "cyan"]
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_COLOUR_CODE = re.compile(r"\x1b\[\d+m")
# Control characters, the marks that reorder text, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """One line that cannot move the cursor or change the colours."""
    return _UNSAFE.sub(lambda match: "    " if match[0] == "\t" else ascii(match[0])[1:-1], str(text))


class Style:
    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.interactive = stream.isatty() and os.environ.get("TERM") != "dumb"
        self.coloured = self.interactive and not os.environ.get("NO_COLOR")

    @property
    def width(self) -> int:
        return shutil.get_terminal_size().columns if self.interactive else 120

    def __call__(self, text: object, colour: Colour | None = None) -> str:
        plain = safe(text)
        return f"\x1b[{_CODES[colour]}m{plain}\x1b[0m" if colour and self.coloured and plain else plain

    def write(self, lines: Sequence[str]) -> None:
        """Each line has been through `safe`."""
        encoding = self.stream.encoding
        self.stream.write("".join(f"{line}\n" for line in lines).encode(encoding, "replace").decode(encoding))
        self.stream.flush()

    def table(self, rows: Sequence[Sequence[str]], headers: Sequence[str] = (), indent: str = "  ") -> list[str]:
        """Columns that are aligned on the left. A library for this takes a fifth of an unchanged run to import."""
        table = [[self(header, "dim") for header in headers], *rows] if headers else rows
        widths = [max(map(_columns_taken, column)) for column in itertools.zip_longest(*table, fillvalue="")]
        padded = (
            (cell + " " * (width - _columns_taken(cell)) for cell, width in zip(row, widths, strict=False))
            for row in table
        )
        return [indent + "  ".join(cells).rstrip() for cells in padded]


def _columns_taken(cell: str) -> int:
    plain = _COLOUR_CODE.sub("", cell)
    if plain.isascii():
        return len(plain)
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in plain if not unicodedata.combining(char)
    )
