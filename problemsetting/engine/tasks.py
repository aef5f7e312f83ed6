"""Run coroutines side by side, so that a failure in one cancels the rest and surfaces as itself."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, Generic, TypeVar

T = TypeVar("T")


async def together(*jobs: Coroutine[Any, Any, T]) -> list[T]:
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await cancel_all(tasks)


class Starter:
    """Starts jobs for `alongside`."""

    def __init__(self) -> None:
        self.tasks: list[asyncio.Task[Any]] = []

    def __call__(self, job: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(job)
        self.tasks.append(task)
        return task


@asynccontextmanager
async def alongside() -> AsyncIterator[Starter]:
    """For jobs that run beside a block of code. Those that are still running at its end are cancelled."""
    start = Starter()
    try:
        yield start
    finally:
        await cancel_all(start.tasks)


async def cancel_all(tasks: Iterable["asyncio.Task[Any]"]) -> None:
    """Returns once they have all ended, and so once their processes have."""
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class Feed(Generic[T]):
    """Items that arrive over time, for any number of consumers to work through as they come."""

    def __init__(self) -> None:
        self.items: list[T] = []
        self._closed = False
        self._changed = asyncio.Event()

    def add(self, item: T) -> None:
        self.items.append(item)
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

    async def consume(self, work: Callable[[T], Awaitable[None]], lanes: int) -> None:
        taken = 0

        async def lane() -> None:
            nonlocal taken
            while taken < len(self.items) or not self._closed:
                if taken < len(self.items):
                    taken += 1
                    await work(self.items[taken - 1])
                else:
                    self._changed.clear()
                    await self._changed.wait()

        await together(*(lane() for _ in range(lanes)))


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], lanes: int) -> None:
    """Work through `items` in order, `lanes` at a time, so that memory does not grow with their number.

    Cached work never suspends, so the first lane does all of it before any other lane starts.
    """
    pending = iter(items)

    async def lane() -> None:
        for item in pending:
            await work(item)

    await together(*(lane() for _ in range(lanes)))
