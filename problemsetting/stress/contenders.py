"""A solution under a stress test, with the count of what it was really compared on."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Suffix

# A slow solution may lose this share of the search to time-outs on inputs that are likely too large for it.
_SHARE_FOR_SLOW_SIZES = 0.25


def _size_class(size: int) -> int:
    """Each small size is a class of its own, and large sizes share one with their neighbours."""
    return int(8 * math.log2(size + 1))


@dataclass(eq=False)
class Contender:
    built: Built
    suffix: Suffix | None = None
    sets: Sequence[str] | None = None  # a solution for some subtasks is held only to inputs that fit one
    skipped: int = 0  # inputs that it was not given, since it was too slow on others of their size
    _compared: Counter[int] = field(default_factory=Counter)  # by size class
    _too_slow: Counter[int] = field(default_factory=Counter)
    _lost_seconds: float = 0

    @property
    def name(self) -> str:
        return self.built.program.name

    @property
    def compared(self) -> int:
        return self._compared.total()

    @property
    def too_slow(self) -> int:
        return self._too_slow.total()

    def note_compared(self, size: int) -> None:
        self._compared[_size_class(size)] += 1

    def note_too_slow(self, size: int, seconds: float) -> None:
        self._too_slow[_size_class(size)] += 1
        self._lost_seconds += seconds

    def is_worth_trying(self, size: int, searched_seconds: float) -> bool:
        """Size only hints at time, so even inputs of a size that was slow are tried again as the search goes on."""
        if self._lost_seconds <= _SHARE_FOR_SLOW_SIZES * searched_seconds or not self._too_slow:
            return True
        here = _size_class(size)
        slow_at_or_below = sum(count for other, count in self._too_slow.items() if other <= here)
        quick_at_or_above = sum(count for other, count in self._compared.items() if other >= here)
        return slow_at_or_below <= quick_at_or_above
