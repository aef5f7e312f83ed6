"""A Kattis package's YAML files, read so that a value of the wrong kind is a message and not a crash."""

import math
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml

from problemsetting.packages.importing.archive import Archive


@dataclass(frozen=True)
class YamlTable:
    """A map from a YAML file, with that file's name for messages."""

    archive: Archive
    file: str
    values: Mapping[Any, Any]

    def _get(self, key: str, kinds: tuple[type, ...], wanted: str) -> Any:
        value = self.values.get(key)
        if value is not None and not isinstance(value, kinds):
            raise self.archive.fault(f"{key} must be {wanted}", self.file)
        return value

    def table(self, key: str) -> "YamlTable":
        return YamlTable(self.archive, self.file, self._get(key, (dict,), "a map") or {})

    def text(self, key: str, default: str = "") -> str:
        value = self._get(key, (str, int, float), "text")
        return default if value is None else str(value)

    def number(self, key: str, default: float) -> float:
        with suppress(ValueError):
            if not math.isnan(value := float(self.text(key, str(default)))):
                return value
        raise self.archive.fault(f"{key} must be a number", self.file)

    def words(self, key: str) -> list[str]:
        value = self._get(key, (str, int, float, list), "text or a list")
        if isinstance(value, list):
            return [YamlTable(self.archive, self.file, {key: each}).text(key) for each in value]
        return self.text(key).split()

    def keywords(self, key: str, known: str) -> list[str]:
        """A key's words in lower case, each of which must match the pattern `known`.

        To pass over another word would change how the problem is judged.
        """
        words = [word.lower() for word in self.words(key)]
        for word in words:
            if not re.fullmatch(known, word):
                raise self.archive.fault(f"bon does not know the {key} {word}", self.file)
        return words

    def arguments(self, key: str, *programs: str) -> str:
        """The arguments for a program that has one of the names `programs`.

        They may be given for every program at once, or as a map by the programs' names.
        """
        if not isinstance(self.values.get(key), dict):
            return shlex.join(self.words(key))
        by_name = self.table(key)
        named = by_name.words("flags") if by_name.text("name") in programs else []
        return shlex.join(named or next(filter(None, map(by_name.words, programs)), []))

    def over(self, inherited: "YamlTable") -> "YamlTable":
        return YamlTable(
            self.archive, self.file if self.values else inherited.file, {**inherited.values, **self.values}
        )


def read_yaml(archive: Archive, name: str) -> YamlTable:
    """Read one of the package's YAML files. A missing file is an empty table."""
    found = archive.find(name)
    try:
        values = yaml.safe_load(archive.text(found)) if found else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise archive.fault(f"this is not YAML: {error.problem}", name, line) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise archive.fault(f"this is not YAML: {str(error).splitlines()[0]}", name) from None
    if not isinstance(values, dict | None):
        raise archive.fault("this must be a map of keys and values", name, 1)
    return YamlTable(archive, name, values or {})
