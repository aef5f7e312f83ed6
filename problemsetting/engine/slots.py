"""Share the cores: hand out numbered slots, the most urgent request first."""

import asyncio
import heapq
import itertools
from enum import IntEnum


class Urgency(IntEnum):
    """Compiles are long and everything waits for them, so they go first; short runs fill the gaps."""

    NEEDED_BUILD = 0
    BUILD = 1
    LONG_RUN = 2
    RUN = 3
    MAYBE_NEEDLESS = 4
    ALONE = 5


class Slots:
    def __init__(self, count: int, spare: int = 0) -> None:
        """Only compiles get the `spare` slots. Three that share two cores end sooner than two and then one."""
        self.count = count
        self._total = count + spare
        self._free = list(reversed(range(self._total)))
        self._held_alone = False
        self._waiting: list[tuple[Urgency, int, asyncio.Future[int]]] = []
        self._arrivals = itertools.count()

    async def acquire(self, urgency: Urgency) -> int:
        """With `Urgency.ALONE`, no other slot is in use until this one is released."""
        granted: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (urgency, next(self._arrivals), granted))
        self._grant()
        try:
            return await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.release(granted.result())
            raise

    def release(self, slot: int) -> None:
        self._free.append(slot)
        self._held_alone = False
        self._grant()

    def _grant(self) -> None:
        while self._waiting and not self._held_alone:
            urgency, _, granted = self._waiting[0]
            if not granted.cancelled():
                room = self._total if urgency <= Urgency.BUILD else 1 if urgency is Urgency.ALONE else self.count
                if self._total - len(self._free) >= room:
                    return
                self._held_alone = urgency is Urgency.ALONE
                granted.set_result(self._free.pop())
            heapq.heappop(self._waiting)
