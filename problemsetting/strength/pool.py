"""Run a pool of wrong solutions on every test, and count the kills that would happen on any machine."""

import re
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.tasks import together
from problemsetting.model.names import natural_order
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Judgement, SolutionReport, Verdict
from problemsetting.strength.findings import Strength
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Suffix, programs_in

_OUT_OF_STACK = re.compile(rb"StackOverflowError|RecursionError|overflowed its stack")


def is_kill(judgement: Judgement, stack_kib: int) -> bool:
    """Wrong answers and crashes count. Time, memory and stack limits depend on the machine, and do not."""
    if judgement.verdict is not Verdict.RE:
        return judgement.verdict is Verdict.WA
    overflowed = (
        _OUT_OF_STACK.search(judgement.stderr)
        or ("SIGSEGV" in judgement.reason and judgement.memory_kib > 0.9 * stack_kib)
        or "STACK_OVERFLOW" in judgement.reason
    )
    return not overflowed and "SIGKILL" not in judgement.reason


async def measure_pool(context: Context, programs: dict[str, Program], strength: Strength) -> dict[str, Built]:
    """Returns those that compile."""
    assert context.report.time_limit
    judge, limit_ms = Judge(context), context.report.time_limit.ms
    compiled: dict[str, Built] = {}
    kills: dict[str, set[Case]] = {}

    async def try_one(name: str, program: Program) -> None:
        try:
            built = compiled[name] = await context.build_solution(program)
        except BonError as error:
            context.tell("warning", "pool-skipped", f"{name} is left out: {error}", excerpt=error.diagnostic.excerpt)
            return
        report = context.report.solutions[name] = SolutionReport(name, None)
        kills[name] = set()

        async def try_case(case: Case) -> None:
            judgement = await judge.judge(built, case, limit_ms)
            report.tests[case.id] = judgement._replace(output=None, stderr=b"")
            if judgement.verdict is Verdict.JE:
                raise BonError("judge-failed", f"{name} cannot be judged on test {case.id}", excerpt=judgement.details)
            if is_kill(judgement, context.settings.memory_limit << 10):
                kills[name].add(case)

        await context.engine.each(context.tests, try_case)

    await together(*(try_one(name, program) for name, program in programs.items()))
    context.report.solutions = {name: context.report.solutions[name] for name in programs if name in kills}
    strength.killers = {
        name: [case.id for case in context.tests if case in kills[name]] for name in context.report.solutions
    }
    return compiled


def find_pool(context: Context, folder: Path | None) -> dict[str, Program]:
    """With no folder, the problem's own solutions that are expected to fail."""
    if folder is None:
        wrong = (
            each
            for each in context.roles.solutions
            if each.passes is not None or each.suffix not in (None, Suffix.AC, Suffix.BRUTE)
        )
        found = {each.name: each.program for each in wrong if each.suffix is not Suffix.AC}
    else:
        root = folder.absolute()
        programs = (program for each in (root, *root.rglob("*/")) for program in programs_in(context.problem, each))
        found = {program.path.relative_to(root).as_posix(): program for program in programs}
    return dict(sorted(found.items(), key=lambda pair: natural_order(pair[0])))
