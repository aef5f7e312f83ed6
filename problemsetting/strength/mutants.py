"""Make mutants of the correct solutions, and find those that no test kills."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from problemsetting.engine.tasks import together
from problemsetting.model.names import TestId
from problemsetting.model.selection import Selection
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Judgement, Verdict
from problemsetting.strength.c_mutations import c_mutations
from problemsetting.strength.findings import Mutant, Strength
from problemsetting.strength.mutation import Mutation, MutationKind, UnparsedError, spread
from problemsetting.strength.python_mutations import python_mutations
from problemsetting.strength.switching import VARIABLE, blamed, switched
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.compile_errors import CompileError
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Suffix
from problemsetting.toolchain.tuning import SOLUTION

MOST_OF_A_SOLUTION = 150
_MAX_SOURCE_BYTES = 256 << 10
_LANGUAGES = ("cpp", "c", "python")
_SWITCHED = replace(SOLUTION, static=True)
_COMPILE_ATTEMPTS = 6
# The order of tests changes only between waves, so a second run takes the same steps and finds them cached.
_WAVE = 24
_SHOWS_ON_LARGE_TESTS = (MutationKind.NARROWED, MutationKind.MODULUS, MutationKind.SMALLER)


async def try_mutant(judge: Judge, built: Built, case: Case, limit_ms: int) -> Judgement:
    limits = judge.limits(built, limit_ms)
    return await judge.conclude(built, case, await judge.execute(built, case, limits), limits)


def is_caught(judgement: Judgement) -> bool:
    """A checker that breaks on a mutant's output has not let it through."""
    return judgement.verdict not in (Verdict.AC, Verdict.SKIP)


class Mutating:
    def __init__(self, context: Context, limit_ms: int, strength: Strength) -> None:
        self._context, self._limit_ms, self._strength = context, limit_ms, strength
        self._judge = Judge(context)
        self._kills: Counter[tuple[TestId, MutationKind | None]] = Counter()

    async def run(self, selection: Selection, seconds: float | None = None) -> None:
        """After `seconds` it starts no further wave."""
        context, self._deadline = self._context, time.monotonic() + (seconds or math.inf)
        chosen = (each for each in context.roles.solutions if selection.has_solution(each.name))
        correct = [each for each in chosen if context.roles.suffix(each) is Suffix.AC]
        for solution in sorted(
            correct, key=lambda each: (each is not context.roles.main, each.program.language_name == "python")
        ):
            if time.monotonic() > self._deadline:
                self._skip(solution.program, "the time is up")
            elif mutations := self._mutations(solution.program):
                await self._mutate(solution.program, mutations)
        if not self._strength.mutants:
            context.tell(
                "warning",
                "no-mutants",
                "no mutant could be made",
                help="They come from -ac solutions in C++, C or Python.",
            )

    def _skip(self, program: Program, cause: str, line: int | None = None) -> None:
        place = f" (line {line})" if line else ""
        self._context.tell("warning", "not-mutated", f"{program.name} is not mutated: {cause}{place}", program.label)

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
            original = await self._context.build_solution(program)
        except CompileError:
            original = None
        if not original or not await self._passes(original):
            self._skip(program, "it does not pass the tests itself")
            return
        sources = dict(zip(mutants, mutations, strict=True))
        await self._switch(program, sources)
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

        async def run(case: Case) -> None:
            nonlocal failed
            if not failed and is_caught(await self._judge.judge(built, case, self._limit_ms)):
                failed = True

        await self._context.engine.each(self._context.tests, run)
        return not failed

    async def _switch(self, program: Program, sources: dict[Mutant, Mutation]) -> None:
        """Those that this cannot serve are left to be compiled one by one."""
        numbered = {number: mutant for number, mutant in enumerate(sources, 1) if sources[mutant].switch}
        for _ in range(_COMPILE_ATTEMPTS if numbered else 0):
            try:
                whole = switched(program, {number: sources[mutant] for number, mutant in numbered.items()})
                built = await self._context.build_solution(whole, _SWITCHED)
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
        """Runs it. Returns what it compiles to by itself, if that had to be found out and it compiles."""
        if mutant.built and await self.hunt(mutant, self._context.tests):
            return None
        program = mutant.program
        try:
            alone = await self._context.build_solution(
                replace(program, files={**program.files, program.main: mutation.applied(program.source)})
            )
        except CompileError:
            return None
        if not mutant.built and alone.executable.key != original.executable.key:
            mutant.built = alone
            await self.hunt(mutant, self._context.tests)
        return alone.executable.key

    async def hunt(self, mutant: Mutant, cases: Sequence[Case]) -> bool:
        """Runs it on tests, the likeliest killer first, until one kills it."""
        assert mutant.built

        def promise(case: Case) -> float:
            kills = 1 + self._kills[case.id, None] + 4 * self._kills[case.id, mutant.kind]
            return kills * math.pow(2000 + case.size, 0.1 if mutant.kind in _SHOWS_ON_LARGE_TESTS else -0.5)

        for case in sorted(cases, key=promise, reverse=True):
            if is_caught(judgement := await try_mutant(self._judge, mutant.built, case, self._limit_ms)):
                mutant.killer, mutant.verdict = case.id, judgement.verdict
                return True
            mutant.passed.append(case.id)
        return False
