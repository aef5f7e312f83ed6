"""Remembered results: a small JSON file for each key. A file that is not whole is a miss."""

import json
import os
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from problemsetting.engine.folder import CacheFolder, mark_used
from problemsetting.engine.step import digest_of
from problemsetting.resources import code_fingerprint

T = TypeVar("T")


class Entries:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        # Another bon may mean something else by the same key, so each keeps its own entries.
        self._root = f"{folder.steps}/{code_fingerprint()[:12]}"

    def get(self, key: str) -> Any:
        path = self._path(key)
        try:
            with open(path, "rb", buffering=0) as file:
                content = file.read()
                mark_used(path, os.fstat(file.fileno()))
        except OSError:
            return None
        body = content[8:]
        return json.loads(body) if content[:8] == _checksum(key, body) else None

    def put(self, key: str, value: object) -> None:
        body = json.dumps(value, separators=(",", ":")).encode()
        temporary = self._folder.temporary_path()
        with open(temporary, "wb") as file:
            file.write(_checksum(key, body) + body)
        self._folder.publish(temporary, self._path(key), len(body))

    def remember(self, parts: tuple[object, ...], compute: Callable[[], T]) -> T:
        """The result of a pure function of `parts`. It must survive a trip through JSON unchanged."""
        key = digest_of(*parts)
        if (known := self.get(key)) is not None:
            value: T = known[0]
            return value
        value = compute()
        self.put(key, [value])
        return value

    def _path(self, key: str) -> str:
        return f"{self._root}/{key[0]}/{key}"


def _checksum(key: str, body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body, zlib.crc32(key.encode()))
