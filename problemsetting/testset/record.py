"""io/.bon.json: which files bon wrote, and which input each answer belongs to. docs/files.md has the format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.text import read_clean

FORMAT = 1
RECORD_NAME = ".bon.json"
_MAX_BYTES = 256 << 20


class Row(NamedTuple):
    by: str  # "bon" or "hand"
    sha256: str = ""
    recipe: str = ""  # of a generated input: its generator's sources, data and arguments
    input: str = ""  # of an answer: the digest of its input
    stand_in: str = ""  # of an answer: its writer, where that was not the main solution


HAND_MADE = Row("hand")
# The recipe of a generated input that was last seen with no descriptor.
ORPHAN = "none"
Rows = dict[str, Row]


def read_record(path: Path, label: str) -> tuple[Rows, Rows]:
    """The rows, and the rows of files that an interrupted run was about to write."""
    if not path.exists():
        return {}, {}
    try:
        record = json.loads(read_clean(path, label, _MAX_BYTES))
        if record["format"] > FORMAT:
            raise BonError("newer-record", "a newer bon wrote this record", file=label, help="Upgrade bon.")
        return _rows(record["files"]), _rows(record.get("pending", {}))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise BonError(
            "bad-record",
            "the record of io/ is damaged, so bon cannot tell its own files from yours",
            file=label,
            line=getattr(error, "lineno", 1),
            help="Restore it from version control, or delete it: bon then treats every file as yours.",
        ) from None


def _rows(table: Mapping[str, Any]) -> Rows:
    return {name: Row(**fields) for name, fields in table.items()}


def _fields(row: Row) -> dict[str, str]:
    return {key: value for key, value in zip(Row._fields, row, strict=True) if value}


def format_record(rows: Rows, pending: Rows) -> bytes:
    """A line for each file, so that version control shows which tests changed."""

    def table(rows: Rows) -> str:
        lines = (f"{json.dumps(name)}: {json.dumps(_fields(row))}" for name, row in sorted(rows.items()))
        return "{\n" + ",\n".join(lines) + "\n}"

    unfinished = f', "pending": {table(pending)}' if pending else ""
    return f'{{"format": {FORMAT}, "files": {table(rows)}{unfinished}}}\n'.encode()
