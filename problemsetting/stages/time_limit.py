"""Infer a time limit: twice the slowest correct solution, rounded up to whole seconds."""

import math
from typing import NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.engine.slots import Urgency
from problemsetting.engine.tasks import together
from problemsetting.stages.answers import UNTIMED_MS
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, TimeLimit
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Solution, Suffix

SHORTEST_INFERRED_MS = 1000


class _Timing(NamedTuple):
    ms: float  # less its language's allowance
    built: Built
    case: Case


def _limit_for(ms: float) -> int:
    return max(SHORTEST_INFERRED_MS, math.ceil(2 * ms / 1000) * 1000)


async def infer_time_limit(context: Context, judge: Judge) -> TimeLimit:
    """It takes every correct solution and every test, whatever the filters say."""
    correct = [each for each in context.roles.solutions if context.roles.suffix(each) is Suffix.AC]
    measured = await together(*(_time_all(context, judge, solution) for solution in correct))
    timings = sorted((timing for each in measured for timing in each), key=lambda timing: -timing.ms)
    if not timings:
        return TimeLimit(UNTIMED_MS, "no correct solution finishes, so there is nothing to infer it from")
    slowest = timings[0]._replace(ms=0)
    for timing in timings:
        if _limit_for(timing.ms) > _limit_for(slowest.ms):
            # This one run would raise the limit, so it had better not be noise.
            again = await judge.execute(
                timing.built, timing.case, judge.limits(timing.built, UNTIMED_MS), Urgency.ALONE
            )
            timing = timing._replace(ms=min(timing.ms, again.cpu_ms / timing.built.program.language.time_factor))
        slowest = max(slowest, timing, key=lambda each: each.ms)
    name, test = slowest.built.program.name, slowest.case.id
    return TimeLimit(_limit_for(slowest.ms), f"twice {slowest.ms / 1000:.2f} s ({name} on {test}), rounded up")


async def _time_all(context: Context, judge: Judge, solution: Solution) -> list[_Timing]:
    try:
        built = await context.build_solution(solution.program)
    except BonError:
        return []
    limits = judge.limits(built, UNTIMED_MS)
    timings: dict[Case, _Timing] = {}
    hung = False

    async def measure(case: Case) -> None:
        nonlocal hung
        if not hung:
            outcome = await judge.execute(built, case, limits)
            hung |= outcome.timed_out
            if outcome.succeeded:
                timings[case] = _Timing(outcome.cpu_ms / built.program.language.time_factor, built, case)

    cases = [case for case in context.all_tests if case.input]
    await context.engine.each(cases, measure)
    return [] if hung else [timings[case] for case in cases if case in timings]
