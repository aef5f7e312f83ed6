"""Which time limit applies: the setter's, or one inferred from the correct solutions."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import OVERRUN
from problemsetting.model.settings import Settings
from problemsetting.toolchain.builder import Built

# A correct solution is stopped here while there is no limit to hold it to.
UNTIMED_MS = 10_000
_SHORTEST_INFERRED_MS = 1000
_STAND_IN_MS = 60_000


@dataclass(frozen=True)
class TimeLimit:
    ms: int
    reasoning: str = ""  # empty when the setter gave the limit


class TimeRange(NamedTuple):
    """Any limit between these two passes the correct solutions and stops the slow ones."""

    fast_ms: int
    slow_ms: int
    slow_was_stopped: bool  # so the range goes on past `slow_ms`


class Timing(NamedTuple):
    """One run of a correct solution."""

    cpu_ms: int
    built: Built
    test: Test

    @property
    def ms(self) -> float:
        """Its time, less what its language is allowed on top."""
        return self.cpu_ms / self.built.program.language.time_factor


class TimeLimits:
    """What can be said of a problem's limit from its settings alone, and how to infer the rest."""

    def __init__(self, settings: Settings) -> None:
        self._multiplier = settings.time_multiplier
        self.given = TimeLimit(settings.time_limit_ms) if settings.time_limit_ms else None

    @property
    def lowest(self) -> TimeLimit:
        """What passes under this passes under the real limit, which takes every test to find."""
        return self.given or TimeLimit(_SHORTEST_INFERRED_MS, "at least; a run with no filter infers it")

    @property
    def for_new_tests_ms(self) -> int:
        """A test that is about to be added would raise an inferred limit, so only the setter's own can bar it."""
        return self.given.ms if self.given else UNTIMED_MS

    def for_answers_ms(self, *, stand_in: bool) -> int:
        """A slow answer is still an answer: it is for the solutions stage to say that its writer is too slow."""
        return max(2 * self.given.ms if self.given else 0, _STAND_IN_MS if stand_in else UNTIMED_MS)

    async def infer(self, timings: Sequence[Timing], again_ms: Callable[[Timing], Awaitable[int]]) -> TimeLimit:
        """A multiple of the slowest time, rounded up. `again_ms` measures one run a second time."""
        if not timings:
            return TimeLimit(UNTIMED_MS, "no correct solution finishes, so there is nothing to infer it from")
        timings = sorted(timings, key=lambda timing: -timing.ms)
        slowest = timings[0]._replace(cpu_ms=0)
        for timing in timings:
            if self._limit_for(timing.ms) > self._limit_for(slowest.ms):
                # This one run would raise the limit, so it had better not be noise.
                timing = timing._replace(cpu_ms=min(timing.cpu_ms, await again_ms(timing)))
            if timing.ms > slowest.ms:
                slowest = timing
        multiple = "twice" if self._multiplier == 2 else f"{self._multiplier:g} times"
        run = f"{slowest.built.program.name} on {slowest.test.id}"
        return TimeLimit(self._limit_for(slowest.ms), f"{multiple} {slowest.ms / 1000:.2f} s ({run}), rounded up")

    def _limit_for(self, ms: float) -> int:
        return max(_SHORTEST_INFERRED_MS, math.ceil(self._multiplier * ms / 1000) * 1000)


def separating_range(fast_ms: Sequence[float], slow_ms: Sequence[float], limit_ms: int) -> TimeRange | None:
    """From the worst time of each -ac and each -tle solution. None unless there are both, and the slow are slower."""
    if not fast_ms or not slow_ms or max(fast_ms) >= min(slow_ms):
        return None
    stopped_ms = round(limit_ms * OVERRUN)
    return TimeRange(round(max(fast_ms)), min(round(min(slow_ms)), stopped_ms), min(slow_ms) >= stopped_ms)
