"""Where hardening gets its inputs. Each comes with the descriptor's entry that makes it again."""

import asyncio
import itertools
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob, small_blob
from problemsetting.jen.boundaries import Boundaries
from problemsetting.jen.draws import Draws
from problemsetting.jen.errors import FormatError
from problemsetting.jen.file import FormatFile
from problemsetting.jen.generate import generate
from problemsetting.jen.render import render
from problemsetting.model.descriptor_editor import NewEntry
from problemsetting.stages.context import Context
from problemsetting.stages.generator import CallError
from problemsetting.strength.edits import edited
from problemsetting.stress.choosing import own_sources
from problemsetting.stress.sources import FormatInputs, ProgramInputs, Recipe
from problemsetting.toolchain.references import code_only

_MAX_LITERAL_BYTES = 4096
_CORPUS_SIZE = 200


@dataclass(frozen=True, eq=False)
class Candidate:
    input: Blob
    entry: NewEntry
    origin: str
    again: Callable[[], Awaitable[Blob | CallError]] | None = None  # if a program made it, which may not repeat


class Source(Protocol):
    async def next(self) -> Candidate | None:
        """None if this try gave nothing. Raises StopAsyncIteration once there is no more to try."""


class FromFormat:
    def __init__(self, file: FormatFile, name: str, plans: Iterator[list[str]]) -> None:
        self._file, self._name, self._plans = file, name, plans
        self._seeds = itertools.count(1)

    async def next(self) -> Candidate | None:
        overrides, seed = next(self._plans, None), next(self._seeds)
        if overrides is None:
            raise StopAsyncIteration

        def make() -> bytes:
            return render(format := self._file.format(overrides), generate(format, str(seed)))

        try:
            made = await asyncio.to_thread(make) if any(each.endswith("=max") for each in overrides) else make()
        except FormatError:
            return None
        entry = {"generator": self._name, "seed": seed} | ({"input": " ".join(overrides)} if overrides else {})
        return Candidate(small_blob(made), entry, "from the format")


class FromGenerator:
    """Other seeds, and other parameters: small ones, the setter's own, larger ones, or landmarks."""

    def __init__(self, calls: Sequence[ProgramInputs], landmarks: Sequence[int], *, large: bool) -> None:
        self._calls, self._landmarks, self._large = calls, landmarks, large
        self._seeds = itertools.count(1)

    async def next(self) -> Candidate | None:
        seed = next(self._seeds)
        draws, call = Draws(f"harden {seed}"), self._calls[seed % len(self._calls)]
        recipe = call.draw(seed % 400)
        values = recipe.values
        if self._large:
            choices = [
                [own] * 3 + [low, 2 * own, own * draws.integer(2, 100), *draws.shuffled(self._landmarks)[:2]]
                for low, own in ((low, high if high > 0 else low) for low, high in call.ranges)
            ]
            values = tuple(draws.pick(each) for each in choices)
        recipe = Recipe(seed, values)

        async def make() -> Blob | CallError:
            return (await call.make([recipe]))[0]

        async def again() -> Blob | CallError:
            await asyncio.sleep(1 if b"time" in call.source else 0)  # a seed from the clock changes each second
            return await make()

        made = await make()
        return (
            None if isinstance(made, CallError) else Candidate(made, call.entry(recipe, b""), "from a generator", again)
        )


class FromEdits:
    """Legal inputs join the tests that it changes, so it wanders further with time."""

    def __init__(self, tests: Sequence[bytes], landmarks: Sequence[int]) -> None:
        self._tests, self._landmarks = [each for each in tests if each], [b"%d" % each for each in landmarks]
        self._found: list[bytes] = []
        self._draws = Draws("edits")

    def learn(self, legal: Blob) -> None:
        if legal.data and legal.size <= _MAX_LITERAL_BYTES // 8:
            self._found = [*self._found[-_CORPUS_SIZE:], legal.data]

    async def next(self) -> Candidate | None:
        corpus = self._found if self._found and (not self._tests or self._draws.integer(0, 2)) else self._tests
        if not corpus:
            await asyncio.sleep(0.05)
            return None
        made = edited(self._draws.pick(corpus), self._draws, self._landmarks)
        text = made.decode("utf-8", "replace").removesuffix("\n")
        if len(made) > _MAX_LITERAL_BYTES or f"{text}\n".encode() != made:
            return None
        return Candidate(small_blob(made), {"input": text}, "a change to a test")


def open_sources(context: Context) -> list[Source]:
    bounds = [bound for by_name in context.report.bounds.values() for bound in by_name.values()]
    texts = {
        text
        for bound in bounds
        for text in (*bound.minima, *(high for highs in bound.maxima.values() for high in highs))
    }
    named = {int(text) for text in texts if text.removeprefix("-").isdecimal()}
    # A constant that the solution compares with marks a case of its own, and so do its neighbours.
    code = code_only(context.roles.main.program.source) if context.roles.main else b""
    constants = dict.fromkeys(re.findall(rb"[<>=!]=?\s*([0-9]{1,18})\b(?![.xe])", code))
    landmarks = sorted(named | {int(each) + step for each in list(constants)[:40] for step in (-1, 0, 1)})
    small = [case.input for case in context.tests if case.input and case.size <= _MAX_LITERAL_BYTES]
    sources: list[Source] = [FromEdits([context.engine.store.read(each) for each in small[:_CORPUS_SIZE]], landmarks)]
    try:
        own = own_sources(context)
    except BonError as error:
        if error.diagnostic.code != "no-generator":
            raise
        own = []
    for format in (each for each in own if isinstance(each, FormatInputs)):
        boundaries = Boundaries(format.file.format())
        sources.append(FromFormat(format.file, format.name, boundaries.systematic()))
        sources += (
            FromFormat(format.file, format.name, _drawn(boundaries, landmarks, large)) for large in (False, True)
        )
    if calls := [each for each in own if isinstance(each, ProgramInputs)]:
        sources += (FromGenerator(calls, landmarks, large=large) for large in (False, True))
    return sources


def _drawn(boundaries: Boundaries, landmarks: Sequence[int], large: bool) -> Iterator[list[str]]:
    draws = Draws(f"boundaries {large}")
    while True:
        yield boundaries.drawn(draws, landmarks, large=large)
