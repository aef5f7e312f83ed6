"""The search loop: draw inputs from several sources, on all cores, and hand them over to be examined."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from problemsetting.engine.tasks import together
from problemsetting.search.candidates import Drawn, InputSource

_BATCH_SECONDS = 0.05


async def search(
    sources: Sequence[InputSource],
    examine: Callable[[list[Drawn]], Awaitable[None]],
    is_over: Callable[[], bool],
    *,
    lanes: int,
    largest_batch: int = 1,
) -> None:
    """Each source gets an equal share of the time. Its batches grow while they are quick, which saves on tiny runs."""
    spent = dict.fromkeys(sources, 0.0)
    sizes = dict.fromkeys(sources, 1)

    async def lane() -> None:
        left = list(sources)
        while left and not is_over():
            source, started = min(left, key=spent.__getitem__), time.monotonic()
            size = sizes[source]
            if (drawn := await source.draw(size)) is None:
                left.remove(source)
                continue
            await examine(drawn)
            await asyncio.sleep(0)  # a batch that starts no program would let nothing else run
            seconds = time.monotonic() - started
            spent[source] += seconds
            sizes[source] = min(2 * size, largest_batch) if seconds < _BATCH_SECONDS * lanes else max(1, size // 2)

    await together(*(lane() for _ in range(lanes)))
