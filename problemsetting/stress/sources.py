"""Where a stress test's inputs come from: a format, or a generator with ranges for its parameters."""

import itertools
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from problemsetting.engine.step import Blob, small_blob
from problemsetting.jen.draws import Draws
from problemsetting.jen.file import FormatFile
from problemsetting.jen.generate import SizeHints, generate
from problemsetting.jen.render import render
from problemsetting.jen.shape import Block
from problemsetting.jen.shrink import smaller
from problemsetting.model.descriptor import Call, Entry
from problemsetting.model.descriptor_editor import NewEntry
from problemsetting.process.command import MIB
from problemsetting.stages.context import Context
from problemsetting.stages.generator import CallError, ProgramGenerator

# A seed's remainder by this is how far the search has come, so a seed alone replays a case.
SEEDS_IN_A_SEARCH = 10**6
_FULL_SIZE_EVERY = 500
_RANGE = re.compile(r"(-?[0-9]{1,30})\.\.(-?[0-9]{1,30})")
_SEEDS_IN_A_ROUND, _ROUNDS = 4, 150
_GUESSED_CALL_MS = 2000


@dataclass(frozen=True)
class Recipe:
    """How to make one input."""

    seed: int
    values: Block | tuple[int, ...]  # a format's values, or a generator's parameters


class Source(Protocol):
    patience_seconds: float  # how long shrinking goes on without a gain

    def draw(self, seed: int) -> Recipe: ...

    def smaller(self, recipe: Recipe) -> Iterator[Recipe]: ...

    async def make(self, recipes: Sequence[Recipe]) -> list[Blob | CallError]: ...

    def replay(self, found: Recipe, shrunk: Recipe) -> list[str]:
        """The options of `bon stress` that make the shrunk input again."""

    def entry(self, recipe: Recipe, made: bytes) -> NewEntry: ...


def size_for(seed: int, draws: Draws) -> int | None:
    """Small at first and mostly small later: a size comes up about as often as it is cheap."""
    progress = seed % SEEDS_IN_A_SEARCH
    if progress % _FULL_SIZE_EVERY == _FULL_SIZE_EVERY - 1:
        return None
    return min(2 + progress**2 // 50, 4_000_000 // draws.integer(1, 1_000_000))


class FormatInputs:
    patience_seconds = 30.0

    def __init__(self, file: FormatFile, name: str, overrides: Sequence[str]) -> None:
        self.file, self.name, self._spec = file, name, shlex.join([name, *overrides])
        with file.blamed():
            self._format = file.format(overrides)

    def draw(self, seed: int) -> Recipe:
        draws = Draws(f"reins {seed}")
        size = size_for(seed, draws)
        # Narrow values make ties, and wide ones overflows.
        spread = (None, None, 1, 3, size)[draws.integer(0, 4)]
        with self.file.blamed():
            return Recipe(seed, generate(self._format, str(seed), SizeHints(size, spread)))

    def smaller(self, recipe: Recipe) -> Iterator[Recipe]:
        assert isinstance(recipe.values, Block)
        return (Recipe(recipe.seed, block) for block in smaller(self._format, recipe.values))

    async def make(self, recipes: Sequence[Recipe]) -> list[Blob | CallError]:
        with self.file.blamed():
            return [small_blob(render(self._format, each.values)) for each in recipes if isinstance(each.values, Block)]

    def replay(self, found: Recipe, shrunk: Recipe) -> list[str]:
        return ["--generator", self._spec, "--seed", str(found.seed), *["--no-shrink"] * (shrunk is found)]

    def entry(self, recipe: Recipe, made: bytes) -> NewEntry:
        return {"input": made.decode("utf-8", "surrogateescape").removesuffix("\n")}


class ProgramInputs:
    """`template` has ranges such as `2..30` in its arguments or its input.

    If the ranges are `guessed`, not the setter's, a call may well be nonsense, and gets little time.
    """

    patience_seconds = 3.0

    def __init__(
        self, context: Context, generator: ProgramGenerator, template: Entry, *, guessed: bool = False
    ) -> None:
        self._engine, self._generator, self._template, self._guessed = context.engine, generator, template, guessed
        self.source = generator.program.source
        texts = [*(template.args or ()), template.input]
        self.ranges = [sorted(map(int, ends)) for text in texts for ends in _RANGE.findall(text)]

    def draw(self, seed: int) -> Recipe:
        draws = Draws(f"parameters {seed}")
        size = size_for(seed, draws)
        as_written = tuple(high if high > 0 else low for low, high in self.ranges)
        if self._guessed and (
            size is None or (max(map(abs, as_written[:1]), default=0) <= 100 and not draws.integer(0, 3))
        ):
            return Recipe(seed, as_written)
        values: list[int] = []
        for low, high in self.ranges:
            # Two times in three a parameter is taken for a size. It may as well be a bound on values.
            reach = high - low if size is None or (values and not draws.integer(0, 2)) else size
            middle = max(low, min(0, high))
            values.append(draws.integer(max(low, middle - reach), min(high, middle + reach)))
        return Recipe(seed, tuple(values))

    def smaller(self, recipe: Recipe) -> Iterator[Recipe]:
        """Each parameter from its plainest value upward, round after round, with fresh seeds in each."""
        assert isinstance(recipe.values, tuple)
        values = recipe.values
        choices = []
        for place, (low, high) in enumerate(self.ranges):
            plain, sign = max(low, min(0, high)), 1 if values[place] > 0 else -1
            far = abs(values[place] - plain)
            steps = sorted(
                {*range(min(far, 6)), *(far >> shift for shift in range(1, far.bit_length())), far * 3 // 4, far - 1}
            )
            choices += [
                (*values[:place], plain + sign * step, *values[place + 1 :]) for step in steps if 0 <= step < far
            ]
        for round, choice, offset in itertools.product(range(_ROUNDS), [*choices, values], range(_SEEDS_IN_A_ROUND)):
            yield Recipe(recipe.seed + round * _SEEDS_IN_A_ROUND + offset, choice)

    async def make(self, recipes: Sequence[Recipe]) -> list[Blob | CallError]:
        steps = []
        for recipe in recipes:
            step = await self._generator.step(self._call(recipe))
            limits = replace(step.limits, output_bytes=64 * MIB)
            if self._guessed:
                limits = replace(limits, cpu_ms=_GUESSED_CALL_MS, wall_ms=2 * _GUESSED_CALL_MS)
            steps.append(replace(step, limits=limits, in_memory=True))
        made: list[Blob | CallError] = []
        while len(made) < len(steps):
            for outcome in await self._engine.run_batch(
                steps[len(made) :], f"generate with {self._template.generator}"
            ):
                try:
                    made.append(await self._generator.test_from(steps[len(made)], outcome))
                except CallError as error:
                    made.append(error)
        return made

    def replay(self, found: Recipe, shrunk: Recipe) -> list[str]:
        entry = self._call(shrunk).entry
        spec = shlex.join([entry.generator or "", *(entry.args or ())])
        if entry.input or not entry.args:
            words = entry.input.split(" ") if entry.input else []
            spec = f"{spec} <<< {shlex.join(words)}".rstrip()
        return ["--generator", spec, "--seed", str(shrunk.seed), "--no-shrink"]

    def entry(self, recipe: Recipe, made: bytes) -> NewEntry:
        entry, seed = self._call(recipe)
        fields = {"generator": entry.generator, "args": shlex.join(entry.args or ()), "input": entry.input}
        return {key: value for key, value in fields.items() if value} | {"seed": int(seed or 0)}

    def _call(self, recipe: Recipe) -> Call:
        assert isinstance(recipe.values, tuple)
        values = iter(recipe.values)
        *args, given = (
            _RANGE.sub(lambda _: str(next(values)), text)
            for text in (*(self._template.args or ()), self._template.input)
        )
        # Seeds are scattered, since the first draws of some generators barely depend on a small change of seed.
        scattered = Draws(f"seed {recipe.seed}").integer(1, 2**31 - 1)
        return Call(self._template._replace(args=args, input=given), str(scattered))
