"""Run coroutines side by side, so that a failure in one cancels the rest and surfaces as itself."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


async def together(*jobs: Coroutine[Any, Any, T]) -> list[T]:
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)


async def cancel_all(tasks: Iterable["asyncio.Task[Any]"]) -> None:
    """Returns once they have all ended, and so once their processes have."""
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], lanes: int) -> None:
    """Work through `items` in order, `lanes` at a time, so that memory does not grow with their number.

    Cached work never suspends, so the first lane does all of it before any other lane starts.
    """
    pending = iter(items)

    async def lane() -> None:
        for item in pending:
            await work(item)

    await together(*(lane() for _ in range(lanes)))
