"""The vocabulary of a search: an input that bon has made up, and where such inputs come from."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from problemsetting.engine.step import Blob
from problemsetting.jen.shape import Block
from problemsetting.judging.generator import CallError
from problemsetting.model.descriptor import Call
from problemsetting.model.descriptor_editor import NewEntry
from problemsetting.testset.entries import entry_for_call, entry_for_text


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a sampler makes one input."""

    sampler: "Sampler"
    seed: int
    values: Block | tuple[int, ...]  # a format's values, or a generator's parameters


@dataclass(eq=False, slots=True)
class Candidate:
    """An input that bon has made up. Its bytes are in memory."""

    input: Blob
    origin: str  # in words, for a note in the descriptor
    call: Call | None = None  # None: only its own text can stand for it
    recipe: Recipe | None = None  # if it can be shrunk

    @property
    def entry(self) -> NewEntry:
        """The descriptor's entry that makes it again."""
        return entry_for_call(self.call) if self.call else entry_for_text(self.input.data or b"")


Drawn = Candidate | CallError


class InputSource(Protocol):
    """What a search draws from."""

    async def draw(self, count: int) -> list[Drawn] | None:
        """Up to `count` more inputs. None once there are no more to be had."""


class Sampler(Protocol):
    """A format or a generator that turns seeds into inputs, and knows how to make one smaller."""

    patience_seconds: float  # how long shrinking goes on without a gain

    async def prepare(self) -> None: ...

    def recipe(self, seed: int) -> Recipe: ...

    def smaller(self, recipe: Recipe) -> Iterator[Recipe]: ...

    async def make(self, recipes: Sequence[Recipe]) -> list[Drawn]: ...

    def replay(self, found: Recipe, shrunk: Recipe) -> list[str]:
        """The options of `bon stress` that make the shrunk input again."""


class Seeds:
    """One run of seeds that several sources share. With `most`, only so many are handed out."""

    def __init__(self, first: int, most: int | None = None) -> None:
        self._seeds, self._left = itertools.count(first), most

    def take(self, count: int) -> list[int]:
        if self._left is not None:
            count = min(count, self._left)
            self._left -= count
        return list(itertools.islice(self._seeds, count))

    def refund(self, count: int) -> None:
        """So many inputs were not used, and others may be drawn in their place."""
        if self._left is not None:
            self._left += count


class RandomInputs:
    """A sampler's inputs, seed after seed."""

    def __init__(self, sampler: Sampler, seeds: Seeds) -> None:
        self._sampler, self._seeds = sampler, seeds

    async def draw(self, count: int) -> list[Drawn] | None:
        seeds = self._seeds.take(count)
        return await self._sampler.make([self._sampler.recipe(seed) for seed in seeds]) if seeds else None
