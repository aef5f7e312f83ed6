"""Run a pool of wrong solutions on every test, and count the kills that would happen on any machine."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.tasks import together
from problemsetting.model.names import TestId, natural_order
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.pipeline import run_stages
from problemsetting.stages.report import Case, Judgement, SolutionReport, Verdict
from problemsetting.stages.time_limit import infer_time_limit
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Suffix, programs_in

_OUT_OF_STACK = re.compile(rb"StackOverflowError|RecursionError|overflowed its stack")


@dataclass
class Strength:
    killers: dict[str, list[TestId]] = field(default_factory=dict)  # by wrong solution

    def killed(self, *, samples: bool = True) -> int:
        return sum(any(samples or not test.is_sample for test in tests) for tests in self.killers.values())


def is_kill(judgement: Judgement, stack_kib: int) -> bool:
    """Wrong answers and crashes count. Time, memory and stack limits depend on the machine, and do not."""
    if judgement.verdict is not Verdict.RE:
        return judgement.verdict is Verdict.WA
    overflowed = _OUT_OF_STACK.search(judgement.stderr) or (
        "SIGSEGV" in judgement.reason and judgement.memory_kib > 0.9 * stack_kib
    )
    return not overflowed and "SIGKILL" not in judgement.reason


async def measure_pool(context: Context, folder: Path | None, strength: Strength) -> None:
    """With no folder, the pool is the problem's own solutions that are expected to fail."""
    programs = _pool(context, folder)
    await run_stages(context)
    if not context.tests or any(each.severity == "error" for each in context.report.diagnostics):
        return
    judge = Judge(context)
    limit_ms = context.settings.time_limit_ms or (await infer_time_limit(context, judge)).ms
    kills: dict[str, set[Case]] = {}

    async def try_one(name: str, program: Program) -> None:
        try:
            built = await context.build_solution(program)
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


def _pool(context: Context, folder: Path | None) -> dict[str, Program]:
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
    if not found:
        where = f"in {folder}" if folder else "in solutions/"
        raise BonError(
            "empty-pool",
            f"there is no wrong solution {where}",
            help="Add NAME-wa.cpp, or give --pool a folder of them.",
        )
    return dict(sorted(found.items(), key=lambda pair: natural_order(pair[0])))
