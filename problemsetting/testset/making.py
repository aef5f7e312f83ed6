"""Make what the descriptor says of each test, with all the generators at work side by side."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.tasks import together
from problemsetting.judging.generator import CallError, Generator, Made
from problemsetting.judging.generators import Generators
from problemsetting.model.names import TestId
from problemsetting.testset.io_folder import INPUT, IoFolder
from problemsetting.testset.plan import PlannedTest


@dataclass
class GeneratorRun:
    """How one generator fared."""

    name: str
    generator: Generator | None = None
    error: BonError | None = None  # it is missing, or does not compile
    reads_more: bool = False
    failures: list[tuple[PlannedTest, CallError]] = field(default_factory=list)


# Takes a test and what was made of it. That is None if it is hand-made, or if its generator failed.
Receive = Callable[[PlannedTest, Made | None], Awaitable[None]]


class InputMaker:
    """With `trust_files`, a file that the same recipe made before needs no generator."""

    def __init__(self, generators: Generators, io: IoFolder, engine: Engine, *, trust_files: bool) -> None:
        self._generators, self._io, self._engine, self._trust_files = generators, io, engine, trust_files

    async def make(
        self, tests: Sequence[PlannedTest], receive: Receive, put_off: set[TestId] | None = None
    ) -> list[GeneratorRun]:
        """Given `put_off`, a test whose generator reads other tests is added to that, and is not received."""
        by_generator: dict[str, list[PlannedTest]] = {}
        for test in tests:
            if test.call is None or test.hand_made:
                await receive(test, None)
            elif test.generator:
                by_generator.setdefault(test.generator, []).append(test)
            else:
                await receive(test, Made(self._generators.literal(test.call)))
        return await together(*(self._run(name, group, receive, put_off) for name, group in by_generator.items()))

    async def _run(
        self, name: str, tests: list[PlannedTest], receive: Receive, put_off: set[TestId] | None
    ) -> GeneratorRun:
        run = GeneratorRun(name)
        try:
            run.generator = self._generators.open(name, tests[0].call.entry.line if tests[0].call else None)
        except BonError as error:
            run.error = error
        failures = {}
        gave_up = False

        async def generate(test: PlannedTest) -> None:
            nonlocal gave_up
            made = None
            if run.generator and test.call:
                if self._trust_files:
                    made = await self._made_before(test, run.generator.recipe(test.call))
                try:
                    if made is None and not gave_up:
                        made = await run.generator.make(test.call, f"generate {test.id}")
                        run.reads_more |= made.reads_more
                except CallError as error:
                    failures[test.id] = error
                    gave_up |= error.gives_up
                except BonError as error:
                    run.error, gave_up = error, True
            result = made or failures.get(test.id)
            if put_off is not None and result and result.reads_tests:
                put_off.add(test.id)
                failures.pop(test.id, None)
            else:
                await receive(test, made)

        await self._engine.each(tests, generate)
        run.failures = [(test, failures[test.id]) for test in tests if test.id in failures]
        return run

    async def _made_before(self, test: PlannedTest, recipe: str) -> Made | None:
        name = self._io.find(test.id, INPUT)
        if name and await self._io.is_own(name) and self._io.rows[name].recipe == recipe:
            return Made(await self._io.content(name), recipe)
        return None
