"""What bon wraps around a program carries a mark, so that an import can take the wrapping off again."""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from problemsetting.model.settings import Settings
from problemsetting.packages.one_file import template

COMPARISON = ("compare", "tolerance", "absolute_tolerance", "relative_tolerance")
_MARK = re.compile(rb"^(?:#|//) bon adapter: (\{.*\})\n", re.MULTILINE)
_END = re.compile(rb"^(?:#|//) end of bon's adapter\n", re.MULTILINE)


@dataclass(frozen=True)
class Mark:
    settings: dict[str, Any] = field(default_factory=dict)  # of problem.toml, for a judge
    args: dict[str, str] = field(default_factory=dict)  # of an input check, by set
    sets: dict[str, str] = field(default_factory=dict)  # the names in bon, by those in the package
    name: str = ""  # of an input check
    text: str = ""  # of an input check that was turned into Python
    made_by_bon: bool = False  # the setter wrote no program for this

    def line(self, comment: str) -> bytes:
        fields = {name: value for name, value in asdict(self).items() if value}
        return f"{comment} bon adapter: {json.dumps(fields)}\n".encode()

    def around(self, adapter: bytes, comment: str) -> bytes:
        return self.line(comment) + adapter + f"{comment} end of bon's adapter\n".encode()


def unwrap(source: bytes) -> tuple[Mark | None, bytes]:
    """The mark, and the source without its adapter."""
    from pydantic import TypeAdapter, ValidationError

    found = _MARK.search(source)
    try:
        mark = TypeAdapter(Mark).validate_json(found[1]) if found else None
    except ValidationError:
        return None, source
    end = found and _END.search(source, found.end())
    return mark, source[: found.start()] + source[end.end() :] if found and end else source


def comparer(settings: Settings, *, interactive: bool = False) -> bytes:
    """bon's own comparison, as the source of a testlib checker."""
    error = settings.allowed_error
    own = {key: getattr(settings, key) for key in COMPARISON if getattr(settings, key) is not None}
    constants = (
        f'#define MODE string("{"interactor" if interactive else settings.compare}")\n'
        f"const bool HAS_TOLERANCE = {int(bool(error))}, ON_INTEGERS = {int(bool(error and error.on_integers))};\n"
        f"const double ABSOLUTE = {error.absolute if error else 0}, RELATIVE = {error.relative if error else 0};\n"
    )
    mark = Mark({} if interactive else own, made_by_bon=True)
    return mark.line("//") + constants.encode() + template("compare.cpp")
