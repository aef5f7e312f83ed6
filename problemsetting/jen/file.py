"""A format as a file: reading it, and turning its faults into diagnostics with a line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from problemsetting.jen.errors import FormatError
from problemsetting.jen.reader import read_format
from problemsetting.jen.shape import Format
from problemsetting.model.toml_lines import error_at, line_of, parse_toml
from problemsetting.text import read_text

_MAX_REMEMBERED = 256


class FormatFile:
    """A format read from a file, which can be had with any overrides.

    Opening it raises BonError if the format is at fault. With overrides that are, `format` raises FormatError.
    """

    def __init__(self, path: Path, label: str) -> None:
        self.path, self.name, self.label = path, path.name, label
        self.text = read_text(path, label)
        self._document = parse_toml(self.text, label, "bad-format")
        with self.blamed():
            self._formats: dict[tuple[str, ...], Format] = {(): read_format(self._document)}

    def format(self, overrides: Sequence[str] = ()) -> Format:
        key = tuple(overrides)
        format = self._formats.get(key) or read_format(self._document, overrides)
        if len(self._formats) < _MAX_REMEMBERED:
            self._formats[key] = format
        return format

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a FormatError into a BonError that points at the key's line."""
        try:
            yield
        except FormatError as error:
            line = line_of(self.text, error.key)
            raise error_at(self.text, self.label, line, "bad-format", str(error), error.help) from None
