"""The one way to start programs. Each platform has a `Launcher` with the same four members."""

import sys

if sys.platform == "win32":
    from problemsetting.process.windows.launcher import Launcher as Launcher
else:
    from problemsetting.process.posix.launcher import Launcher as Launcher


class Launchers:
    """One for each slot, started when first needed."""

    def __init__(self) -> None:
        self._by_slot: dict[int, Launcher] = {}

    def of(self, slot: int) -> Launcher:
        if slot not in self._by_slot or not self._by_slot[slot].alive:
            self._by_slot[slot] = Launcher()
        return self._by_slot[slot]

    def close(self) -> None:
        while self._by_slot:
            self._by_slot.popitem()[1].close()
