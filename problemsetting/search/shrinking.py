"""The shrinker: make a finding as small as it can be."""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TypeVar

from problemsetting.search.candidates import Candidate

T = TypeVar("T")
_SECONDS = 30
_MOST_AT_ONCE = 16
_MOST_BATCH_BYTES = 1 << 20


async def shrink(
    found: Candidate, first_alike: Callable[[Sequence[Candidate]], Awaitable[tuple[Candidate, T] | None]]
) -> AsyncIterator[tuple[Candidate, T]]:
    """Yields ever smaller inputs, until there is none or the time is up.

    `first_alike` gives the first of some inputs that is as good a finding, with what it shows.
    """
    if found.recipe is None:
        return
    sampler = found.recipe.sampler
    started = gained = time.monotonic()
    tried: set[str] = set()
    recipes = sampler.smaller(found.recipe)
    while time.monotonic() < min(started + _SECONDS, gained + sampler.patience_seconds):
        await asyncio.sleep(0)  # where no move gives a smaller input, nothing else lets Ctrl-C through
        count = min(_MOST_AT_ONCE, 1 + _MOST_BATCH_BYTES // (1 + found.input.size))
        if not (batch := list(itertools.islice(recipes, count))):
            return
        fresh = []
        for made in await sampler.make(batch):
            if isinstance(made, Candidate) and made.input.digest not in tried and _weight(made) < _weight(found):
                tried.add(made.input.digest)
                fresh.append(made)
        if better := await first_alike(fresh):
            yield better
            found = better[0]
            assert found.recipe
            tried.difference_update(made.input.digest for made in fresh)
            recipes, gained = sampler.smaller(found.recipe), time.monotonic()


def _weight(candidate: Candidate) -> tuple[int, bytes]:
    return candidate.input.size, candidate.input.data or b""
