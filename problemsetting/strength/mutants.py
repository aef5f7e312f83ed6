"""Make mutants of the correct solutions, and find those that no test kills."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from problemsetting.diagnostics import Sink
from problemsetting.engine.tasks import together
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import TestId
from problemsetting.model.selection import Selection
from problemsetting.stages.results import BuiltProblem
from problemsetting.strength.c_mutations import c_mutations
from problemsetting.strength.findings import Mutant, Strength
from problemsetting.strength.mutant_schemata import VARIABLE, blamed, schema_of
from problemsetting.strength.mutation import Mutation, MutationKind, UnparsedError, spread
from problemsetting.strength.python_mutations import python_mutations
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.compile_errors import CompileError
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.tuning import QUICK_TO_START, SOLUTION

MOST_OF_A_SOLUTION = 150
_MAX_SOURCE_BYTES = 256 << 10
_LANGUAGES = ("cpp", "c", "python")
_COMPILE_ATTEMPTS = 6
# The order of tests changes only between waves, so a second run takes the same steps and finds them cached.
_WAVE = 24
_SHOWS_ON_LARGE_TESTS = (MutationKind.NARROWED, MutationKind.MODULUS, MutationKind.SMALLER)


def is_caught(judgement: Judgement) -> bool:
    """Whether a test kills a mutant. A checker that breaks on its output has not let it through."""
    return judgement.verdict not in (Verdict.AC, Verdict.SKIP)


class Mutating:
    """Makes and runs the mutants of a built problem, and adds them to `strength`."""

    def __init__(self, jury: Jury, built: BuiltProblem, strength: Strength, sink: Sink) -> None:
        assert built.time_limit
        self._jury, self._tests, self._limit_ms = jury, built.tests, built.time_limit.ms
        self._strength, self._sink = strength, sink
        self._kills: Counter[tuple[TestId, MutationKind | None]] = Counter()

    async def run(self, selection: Selection, seconds: float | None = None) -> None:
        """Mutate the selected correct solutions. After `seconds` no further wave starts."""
        roles, self._deadline = self._jury.roles, time.monotonic() + (seconds or math.inf)
        correct = [each for each in roles.correct if selection.has_solution(each.name)]
        for solution in sorted(correct, key=lambda each: (each is not roles.main, each.program.traits.is_python)):
            if time.monotonic() > self._deadline:
                self._skip(solution.program, "the time is up")
            elif mutations := self._mutations(solution.program):
                await self._mutate(solution.program, mutations)
        if not self._strength.mutants:
            self._sink.tell(
                "warning",
                "no-mutants",
                "no mutant could be made",
                help="They come from -ac solutions in C++, C or Python.",
            )

    def _skip(self, program: Program, cause: str, line: int | None = None) -> None:
        place = f" (line {line})" if line else ""
        self._sink.tell("warning", "not-mutated", f"{program.name} is not mutated: {cause}{place}", program.label)

    def _mutations(self, program: Program) -> list[Mutation]:
        language, source = program.language_name, program.source
        try:
            if language not in _LANGUAGES or len(source) > _MAX_SOURCE_BYTES:
                self._skip(
                    program,
                    f"it is over {_MAX_SOURCE_BYTES >> 10} KiB"
                    if language in _LANGUAGES
                    else f"bon has no parser for {language}",
                )
                return []
            return spread(
                python_mutations(source) if language == "python" else c_mutations(source, language), MOST_OF_A_SOLUTION
            )
        except UnparsedError as error:
            self._skip(program, "it cannot be parsed", error.line)
            return []

    async def _mutate(self, program: Program, mutations: list[Mutation]) -> None:
        self._strength.doing = f"building the mutants of {program.name}"
        mutants = [Mutant(program, each.kind, *each.diff(program.source)) for each in mutations]
        try:
            original = await self._jury.build(program)
        except CompileError:
            original = None
        if not original or not await self._passes(original):
            self._skip(program, "it does not pass the tests itself")
            return
        sources = dict(zip(mutants, mutations, strict=True))
        await self._build_schema(program, sources)
        binaries = {original.executable.key}
        for start in range(0, len(mutants), _WAVE):
            if time.monotonic() > self._deadline:
                self._skip(program, f"the time is up after {start} of its {len(mutants)} mutants")
                return
            self._strength.doing = f"running the mutants of {program.name}: {start} of {len(mutants)}"
            wave = mutants[start : start + _WAVE]
            alone = await together(*(self._settle(each, sources[each], original) for each in wave))
            for mutant, binary in zip(wave, alone, strict=True):
                if mutant.killer:
                    self._kills.update([(mutant.killer, None), (mutant.killer, mutant.kind)])
                if mutant.killer or (binary and binary not in binaries):
                    self._strength.mutants.append(mutant)
                    binaries.add(binary or "")

    async def _passes(self, built: Built) -> bool:
        failed = False

        async def run(test: Test) -> None:
            nonlocal failed
            if not failed and is_caught(await self._jury.judge(built, test, self._limit_ms)):
                failed = True

        await self._jury.engine.each(self._tests, run)
        return not failed

    async def _build_schema(self, program: Program, sources: dict[Mutant, Mutation]) -> None:
        """Build as many mutants as possible in one program. The others are left to be compiled one by one."""
        numbered = {number: mutant for number, mutant in enumerate(sources, 1) if sources[mutant].switch}
        for _ in range(_COMPILE_ATTEMPTS if numbered else 0):
            try:
                whole = schema_of(program, {number: sources[mutant] for number, mutant in numbered.items()})
                built = await self._jury.build(whole, replace(QUICK_TO_START, throwaway=True))
                break
            except CompileError as error:
                if not (at_fault := blamed(error.output)):
                    return
                numbered = {number: mutant for number, mutant in numbered.items() if number not in at_fault}
        else:
            return

        def choosing(number: int) -> Built:
            return replace(built, executable=replace(built.executable, env={VARIABLE: str(number)}))

        # With no mutant chosen it must still be a correct solution, or its kills would mean nothing.
        if await self._passes(choosing(0)):
            for number, mutant in numbered.items():
                mutant.built = choosing(number)

    async def _settle(self, mutant: Mutant, mutation: Mutation, original: Built) -> str | None:
        """Run a mutant on the tests. Returns the key of its own binary, if it had to be compiled by itself."""
        if mutant.built and await self.find_killer(mutant, self._tests):
            return None
        program = mutant.program
        try:
            alone = await self._jury.build(
                replace(program, files={**program.files, program.main: mutation.applied(program.source)}),
                replace(SOLUTION, throwaway=True),
            )
        except CompileError:
            return None
        if not mutant.built and alone.executable.key != original.executable.key:
            mutant.built = alone
            await self.find_killer(mutant, self._tests)
        return alone.executable.key

    async def find_killer(self, mutant: Mutant, tests: Sequence[Test]) -> bool:
        """Run a mutant on tests, the likeliest killer first, until one kills it."""
        assert mutant.built

        def promise(test: Test) -> float:
            kills = 1 + self._kills[test.id, None] + 4 * self._kills[test.id, mutant.kind]
            return kills * math.pow(2000 + test.size, 0.1 if mutant.kind in _SHOWS_ON_LARGE_TESTS else -0.5)

        for test in sorted(tests, key=promise, reverse=True):
            if is_caught(judgement := await self._jury.judge_once(mutant.built, test, self._limit_ms)):
                mutant.killer, mutant.verdict = test.id, judgement.verdict
                return True
            mutant.passed.append(test.id)
        return False
