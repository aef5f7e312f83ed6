"""What a step was seen to read outside its own folder. Its outcome is reused only while all of that is unchanged."""

import os
import stat
import time
from collections.abc import Iterable

from problemsetting.engine.entries import Entries
from problemsetting.engine.file_index import may_have_changed_since, signature
from problemsetting.engine.step import digest_of


class Observations:
    """Many steps read the same files, so each distinct list is stored once and checked once in a run.

    A path that ends with a slash stands for the names in that folder. A path may also be one where nothing was.
    """

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self._checked: dict[str, tuple[str, ...] | None] = {"": ()}
        self._stamps: dict[str, object] = {}
        self.paths: set[str] = set()  # all that this run has depended on, for a watch to follow

    def record(self, paths: Iterable[str], started_ns: int) -> str | None:
        """A key for the state of these paths. None if one changed while the step ran, and so may have been read old."""
        names = tuple(sorted(set(paths)))
        if not names:
            return ""
        self.paths.update(names)
        stamps = [_stamp(name, started_ns) for name in names]
        if _CHANGING in stamps:
            return None
        key = digest_of("observed", names, stamps)
        if not self._checked.get(key):
            self._entries.put(key, [names, stamps])
            self._checked[key] = names
        return key

    def unchanged(self, key: str) -> tuple[str, ...] | None:
        """The paths under a key, if they are all as they were."""
        if key not in self._checked:
            names, stamps = self._entries.get(key) or ((), ())
            holds = bool(names) and all(self._stamp(name) == stamp for name, stamp in zip(names, stamps, strict=True))
            self._checked[key] = tuple(names) if holds else None
            self.paths.update(names)
        return self._checked[key]

    def look_again(self) -> None:
        """This run has itself written files that a step may have read."""
        self._checked = {"": ()}
        self._stamps.clear()

    def _stamp(self, path: str) -> object:
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)
        return self._stamps[path]


_CHANGING = "changing"


def _stamp(path: str, started_ns: int | None = None) -> object:
    try:
        status = os.stat(path)
        is_listing = path.endswith("/")
        if stat.S_ISDIR(status.st_mode) and not is_listing:
            return "folder"
        if started_ns is not None and may_have_changed_since(status, started_ns, time.time_ns()):
            return _CHANGING
        return digest_of(sorted(set(os.listdir(path)) - {"__pycache__"})) if is_listing else signature(status)
    except (OSError, ValueError):
        return None
