"""A test, as the jury sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from problemsetting.engine.step import Blob
from problemsetting.model.descriptor import Call
from problemsetting.model.names import TestId

_MAX_PROBED_BYTES = 16 << 20


@dataclass(frozen=True, slots=True, eq=False)
class Test:
    """Its input and answer are in the clean form that programs get."""

    __test__ = False  # pytest would take the class for a group of its own tests

    id: TestId
    input: Blob
    answer: Blob | None = None
    call: Call | None = None  # None: no entry of a descriptor lists it

    @property
    def size(self) -> int:
        return self.input.size

    @property
    def has_blank_answer(self) -> bool:
        return self.answer is not None and self.answer.data is not None and not self.answer.data.strip()

    def with_answer(self, answer: Blob | None) -> "Test":
        return Test(self.id, self.input, answer, self.call)


def small_spread(tests: Sequence[Test], count: int) -> list[Test]:
    """A few of the smaller tests, to try things on. The very smallest is often special, so they are spread out."""
    usable = sorted((test for test in tests if 0 < test.size <= _MAX_PROBED_BYTES), key=lambda test: test.size)
    smaller = usable[: max(count, len(usable) // 2)]
    return smaller[:: -(-len(smaller) // count) or 1]
