"""Random numbers that never change: SHAKE-128 of the seed, and arithmetic that is written out here.

Every generated test depends on these functions and on the order in which they are called. Python's own
`random` makes no such promise between versions. tests/test_jen_format.py pins the results.
"""

import hashlib
import struct
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

_BUFFERED_WORDS = 48


class Draws:
    def __init__(self, seed: str) -> None:
        self._seed = seed.encode("utf-8", "surrogateescape")
        self._blocks = 0
        self._buffer: tuple[int, ...] = ()

    def _bytes(self, size: int) -> bytes:
        self._blocks += 1
        return hashlib.shake_128(b"%d:%s" % (self._blocks, self._seed)).digest(size)

    def _words(self, count: int) -> Sequence[int]:
        if count > len(self._buffer):
            size = max(count, _BUFFERED_WORDS)
            self._buffer = struct.unpack(f"<{size}Q", self._bytes(8 * size))
        words, self._buffer = self._buffer[:count], self._buffer[count:]
        return words

    def integers(self, count: int, low: int, high: int) -> list[int]:
        span = high - low + 1
        if span > 1 << 44:  # beyond this a remainder of 64 bits would favour small values enough to matter
            width = span.bit_length() // 8 + 5
            data = self._bytes(width * count)
            return [low + int.from_bytes(data[at : at + width], "little") % span for at in range(0, len(data), width)]
        values: list[int] = []
        for start in range(0, count, 1 << 14):
            values += [low + word % span for word in self._words(min(count - start, 1 << 14))]
        return values

    def integer(self, low: int, high: int) -> int:
        return self.integers(1, low, high)[0]

    def pick(self, items: Sequence[T]) -> T:
        return items[self.integer(0, len(items) - 1)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        keys = self._words(len(items))
        return [items[place] for place in sorted(range(len(items)), key=keys.__getitem__)]

    def distinct(self, count: int, low: int, high: int) -> list[int]:
        if high - low < 2 * count:
            return self.shuffled(range(low, high + 1))[:count]
        chosen: dict[int, None] = {}
        while len(chosen) < count:
            chosen.update(dict.fromkeys(self.integers(count - len(chosen), low, high)))
        return list(chosen)

    def string(self, length: int, alphabet: str) -> str:
        pieces = (
            self.integers(min(length - start, 1 << 14), 0, len(alphabet) - 1) for start in range(0, length, 1 << 14)
        )
        return "".join("".join([alphabet[place] for place in piece]) for piece in pieces)
