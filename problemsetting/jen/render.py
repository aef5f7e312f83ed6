"""Write an input's values out as text."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from problemsetting.jen.errors import TooLargeError
from problemsetting.jen.shape import MAX_BYTES, Block, Format, Gap, Group, Variable

_ROWS_AT_ONCE = 1 << 14


def render(format: Format, block: Block) -> bytes:
    writer = _InputWriter()
    writer.group(format.root, block)
    if not writer.at_line_start or writer.line_is_owed:
        writer.pieces.append("\n")
    return "".join(writer.pieces).encode("utf-8", "surrogateescape")


@lru_cache(maxsize=256)
def row_patterns(group: Group) -> tuple[str, str]:
    """The % patterns of a regular group: for its first row, and for each later row with the delimiter before it."""
    writer = _InputWriter()
    ends = []
    for items in (group.items, (*group.delimiter, *group.items)):
        for item in items:
            if isinstance(item, Variable):
                writer.text("%s")
            elif isinstance(item, Gap):
                writer.text(item)
            else:
                writer.text(str(item).replace("%", "%%"))
        ends.append(len(writer.pieces))
    return "".join(writer.pieces[: ends[0]]), "".join(writer.pieces[ends[0] :])


def table_text(group: Group, block: Block) -> Iterator[str]:
    first, later = row_patterns(group)
    for start in range(0, block.count, _ROWS_AT_ONCE):
        columns: list[Any] = []
        for place, variable in group.variables.items():
            values = block.columns[place][start : start + _ROWS_AT_ONCE]
            columns.append(values if variable.kind == "int" else map(variable.text, values))
        cells = tuple(columns[0] if len(columns) == 1 else itertools.chain.from_iterable(zip(*columns, strict=True)))
        yield ((later if start else first) + later * (len(cells) // len(columns) - 1)) % cells


class _InputWriter:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.at_line_start = True
        self.line_is_owed = False  # the last line holds only something empty, which a solution will try to read
        self._gap = ""
        self._size = 0

    def text(self, text: str) -> None:
        if isinstance(text, Gap):
            self._gap = str(text)
        elif text:
            if self._gap and not self.at_line_start and text[0] != "\n":
                self.pieces.append(self._gap)
            self.pieces.append(text)
            self._gap, self.at_line_start, self.line_is_owed = "", text[-1] == "\n", False
            self._size += len(text)
            if self._size > MAX_BYTES:
                raise TooLargeError(("in",), f"the test would pass the limit of {MAX_BYTES >> 20} MiB")

    def group(self, group: Group, block: Block) -> None:
        if block.count:
            self.text(group.lead)
        else:
            self.line_is_owed |= group.is_one_line
        if block.count > 1 and group.is_regular:
            for text in table_text(group, block):
                self.text(text)
            return
        for row in range(block.count):
            if row:
                for piece in group.delimiter:
                    self.text(piece)
            for place, item in enumerate(group.items):
                if isinstance(item, str):
                    self.text(item)
                elif isinstance(item, Variable):
                    self.line_is_owed = True
                    self.text(item.text(block.columns[place][row]))
                else:
                    self.group(item, block.columns[place][row])
