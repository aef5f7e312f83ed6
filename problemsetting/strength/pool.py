"""Run a pool of wrong solutions on every test, and count the kills that would happen on any machine."""

from dataclasses import replace
from pathlib import Path

from problemsetting.diagnostics import BonError, Sink
from problemsetting.engine.tasks import together
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import TestId, natural_order
from problemsetting.model.problem import Problem
from problemsetting.stages.results import BuiltProblem, SolutionResult
from problemsetting.strength.findings import Strength
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Roles, Suffix, programs_in
from problemsetting.toolchain.solutions import with_chosen_interpreter


def is_kill(judgement: Judgement) -> bool:
    """Wrong answers and crashes count. Time, memory and stack limits depend on the machine, and do not."""
    return judgement.verdict in (Verdict.WA, Verdict.RE) and not judgement.machine_bound


async def measure_pool(
    jury: Jury, built: BuiltProblem, programs: dict[str, Program], strength: Strength, sink: Sink
) -> tuple[BuiltProblem, dict[str, Built]]:
    """Returns the problem with the pool's verdicts as its solutions, and the programs that compile."""
    assert built.time_limit
    limit_ms = built.time_limit.ms
    compiled: dict[str, Built] = {}

    async def try_one(name: str, program: Program) -> SolutionResult | None:
        try:
            compiled[name] = await jury.build(program)
        except BonError as error:
            sink.tell("warning", "pool-skipped", f"{name} is left out: {error}", excerpt=error.diagnostic.excerpt)
            return None
        judged: dict[TestId, Judgement] = {}

        async def try_test(test: Test) -> None:
            judgement = judged[test.id] = (await jury.judge(compiled[name], test, limit_ms)).without_streams()
            if judgement.verdict is Verdict.JE:
                raise BonError("judge-failed", f"{name} cannot be judged on test {test.id}", excerpt=judgement.details)

        await jury.engine.each(built.tests, try_test)
        return SolutionResult(name, None, {test.id: judged[test.id] for test in built.tests})

    await jury.prepare()
    results = [each for each in await together(*(try_one(*pair) for pair in programs.items())) if each]
    strength.killers = {each.name: [test for test, it in each.tests.items() if is_kill(it)] for each in results}
    return replace(built, solutions={each.name: each for each in results}), compiled


def find_pool(problem: Problem, roles: Roles, folder: Path | None) -> dict[str, Program]:
    """The wrong solutions to measure. With no folder, they are the problem's own that are expected to fail."""
    if folder is None:
        wrong = (
            each
            for each in roles.solutions
            if each.passes is not None or each.suffix not in (None, Suffix.AC, Suffix.BRUTE)
        )
        found = {each.name: each.program for each in wrong if each.suffix is not Suffix.AC}
    else:
        root = folder.absolute()
        programs = (program for each in (root, *root.rglob("*/")) for program in programs_in(problem, each))
        found = {program.path.relative_to(root).as_posix(): with_chosen_interpreter(program) for program in programs}
    return dict(sorted(found.items(), key=lambda pair: natural_order(pair[0])))
