"""Search on all cores for a failing input, then shrink it."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.step import Blob
from problemsetting.engine.tasks import together
from problemsetting.stages.generator import CallError
from problemsetting.stress.sources import Recipe, Source
from problemsetting.stress.trial import Failure, Trial

_BATCH_SECONDS = 0.05
_MOST_IN_A_BATCH = 64
_MOST_BATCH_BYTES = 1 << 20
_SHRINK_SECONDS = 30
# Inputs are checked only when they fail, and this many more, to notice a generator that makes no valid ones.
_CHECKED_AT_FIRST = 20
_GIVE_UP_AFTER = 200


@dataclass(frozen=True)
class Plan:
    seed: int
    seconds: float | None = None
    cases: int | None = None
    shrink: bool = True


@dataclass
class Found:
    source: Source
    recipe: Recipe
    failure: Failure
    first_recipe: Recipe
    first_size: int


@dataclass
class Progress:
    """A live view may read it at any moment."""

    cases: int = 0
    discarded: int = 0
    seconds: float = 0
    found: Found | None = None
    complaint: str = ""  # of the last input that was discarded


class Search:
    def __init__(self, engine: Engine, trial: Trial, sources: Sequence[Source], plan: Plan, progress: Progress) -> None:
        self._engine, self._trial, self._sources, self._plan, self._progress = engine, trial, sources, plan, progress
        self._seeds = itertools.islice(itertools.count(plan.seed), plan.cases)
        self._turns = itertools.cycle(sources)
        self._valid_seen = 0

    async def run(self) -> None:
        progress = self._progress
        await self._sources[0].make([self._sources[0].draw(self._plan.seed)])  # so that no compile is on the clock
        self._started = time.monotonic()
        await together(*(self._lane() for _ in range(self._engine.lanes)))
        if progress.found and self._plan.shrink:
            await self._shrink(progress.found)
        if not progress.found and not self._valid_seen:
            message = "the generator made no valid input, so nothing was tested"
            raise BonError("no-valid-input", message, excerpt=progress.complaint, help="Mend it, or its parameters.")

    def _is_over(self) -> bool:
        progress = self._progress
        if not progress.found:
            progress.seconds = time.monotonic() - self._started
        hopeless = not self._valid_seen and progress.discarded >= _GIVE_UP_AFTER
        return bool(progress.found) or hopeless or progress.seconds >= (self._plan.seconds or float("inf"))

    async def _lane(self) -> None:
        size = 1
        while not self._is_over() and (seeds := list(itertools.islice(self._seeds, size))):
            started, source = time.monotonic(), next(self._turns)
            await self._try_batch(source, map(source.draw, seeds))
            quick = time.monotonic() - started < _BATCH_SECONDS * self._engine.lanes
            size = min(2 * size, _MOST_IN_A_BATCH) if quick else max(1, size // 2)

    async def _try_batch(self, source: Source, drawn: Iterator[Recipe]) -> None:
        progress, recipes = self._progress, list(drawn)
        usable = []
        for recipe, made in zip(recipes, await source.make(recipes), strict=True):
            if isinstance(made, CallError):
                self._discard(f"the generator {made}\n{made.excerpt}".strip())
            elif self._valid_seen >= _CHECKED_AT_FIRST or await self._is_valid(made):
                usable.append((recipe, made))
        while usable and not progress.found:
            results = await self._trial.suspects([made for _, made in usable], self._trial.others)
            (recipe, made), suspect = usable[len(results) - 1], results[-1]
            usable = usable[len(results) :]
            failure = suspect and await self._is_valid(made) and await self._trial.confirm(suspect)
            if not progress.found:
                progress.cases += len(results)
                if failure:
                    self._is_over()
                    progress.found = Found(source, recipe, failure, recipe, made.size)

    async def _is_valid(self, made: Blob) -> bool:
        if complaint := await self._trial.complaint(made):
            self._discard(complaint)
        self._valid_seen += not complaint
        return not complaint

    def _discard(self, complaint: str) -> None:
        self._progress.discarded += 1
        self._progress.complaint = complaint

    async def _shrink(self, found: Found) -> None:
        """Take the first smaller input that is valid and fails in the same way, until there is none."""
        started = gained = time.monotonic()
        tried: set[str] = set()
        candidates = found.source.smaller(found.recipe)
        while time.monotonic() < min(started + _SHRINK_SECONDS, gained + found.source.patience_seconds):
            await asyncio.sleep(0)  # where no move gives a smaller input, nothing else lets Ctrl-C through
            many = min(16, 1 + _MOST_BATCH_BYTES // (1 + found.failure.case.size))
            if not (recipes := list(itertools.islice(candidates, many))):
                return
            fresh = []
            for recipe, made in zip(recipes, await found.source.make(recipes), strict=True):
                if (
                    isinstance(made, Blob)
                    and made.digest not in tried
                    and _weight(made) < _weight(found.failure.case.input)
                ):
                    tried.add(made.digest)
                    fresh.append((recipe, made))
            if better := await self._first_alike(fresh, found.failure):
                tried.difference_update(made.digest for _, made in fresh)
                found.recipe, found.failure = better
                candidates, gained = found.source.smaller(found.recipe), time.monotonic()

    async def _first_alike(self, inputs: list[tuple[Recipe, Blob]], known: Failure) -> tuple[Recipe, Failure] | None:
        trial = self._trial
        while inputs:
            results = await trial.suspects(
                [made for _, made in inputs], [known.contender] * (known.contender is not trial.main)
            )
            (recipe, made), suspect, inputs = inputs[len(results) - 1], results[-1], inputs[len(results) :]
            alike = suspect and (suspect.contender, suspect.judgement.verdict) == (
                known.contender,
                known.judgement.verdict,
            )
            if suspect and alike and not await trial.complaint(made) and (failure := await trial.confirm(suspect)):
                return recipe, failure
        return None


def _weight(blob: Blob | None) -> tuple[int, bytes]:
    assert blob and blob.data is not None
    return blob.size, blob.data
