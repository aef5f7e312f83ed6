"""Infer a time limit, and find the range of limits that tells correct solutions from slow ones."""

import math
from typing import NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.engine.slots import Urgency
from problemsetting.engine.tasks import together
from problemsetting.stages.answers import UNTIMED_MS
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, TimeLimit, TimeRange
from problemsetting.stages.verdicts import OVERRUN
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Solution, Suffix

SHORTEST_INFERRED_MS = 1000


class _Timing(NamedTuple):
    ms: float  # less its language's allowance
    built: Built
    case: Case


async def infer_time_limit(context: Context, judge: Judge) -> TimeLimit:
    """A multiple of the slowest time, rounded up. It takes every correct solution and test, whatever the filters."""
    times = context.settings.time_multiplier

    def limit_for(ms: float) -> int:
        return max(SHORTEST_INFERRED_MS, math.ceil(times * ms / 1000) * 1000)

    correct = [each for each in context.roles.solutions if context.roles.suffix(each) is Suffix.AC]
    measured = await together(*(_time_all(context, judge, solution) for solution in correct))
    timings = sorted((timing for each in measured for timing in each), key=lambda timing: -timing.ms)
    if not timings:
        return TimeLimit(UNTIMED_MS, "no correct solution finishes, so there is nothing to infer it from")
    slowest = timings[0]._replace(ms=0)
    for timing in timings:
        if limit_for(timing.ms) > limit_for(slowest.ms):
            # This one run would raise the limit, so it had better not be noise.
            again = await judge.execute(
                timing.built, timing.case, judge.limits(timing.built, UNTIMED_MS), Urgency.ALONE
            )
            timing = timing._replace(ms=min(timing.ms, again.cpu_ms / timing.built.program.language.time_factor))
        slowest = max(slowest, timing, key=lambda each: each.ms)
    name, test = slowest.built.program.name, slowest.case.id
    multiple = "twice" if times == 2 else f"{times:g} times"
    return TimeLimit(limit_for(slowest.ms), f"{multiple} {slowest.ms / 1000:.2f} s ({name} on {test}), rounded up")


def separating_range(context: Context, limit_ms: int) -> TimeRange | None:
    """None unless both kinds were judged, and the slow ones are slower."""
    fast: list[float] = []
    slow: list[float] = []
    for solution in context.solutions:
        report = context.report.solutions[solution.name]
        worst_ms = report.worst_ms / solution.program.language.time_factor
        if report.suffix is Suffix.AC:
            fast.append(worst_ms)
        elif report.suffix is Suffix.TLE and worst_ms:
            slow.append(worst_ms)
    if not fast or not slow or max(fast) >= min(slow):
        return None
    stopped_ms = round(limit_ms * OVERRUN)
    return TimeRange(round(max(fast)), min(round(min(slow)), stopped_ms), min(slow) >= stopped_ms)


async def _time_all(context: Context, judge: Judge, solution: Solution) -> list[_Timing]:
    try:
        built = await context.build_solution(solution.program)
        if context.roles.interactor:
            await context.build_tool(context.roles.interactor)
    except BonError:
        return []
    limits = judge.limits(built, UNTIMED_MS)
    timings: dict[Case, _Timing] = {}
    hung = False

    async def measure(case: Case) -> None:
        nonlocal hung
        if not hung:
            outcome = await judge.execute(built, case, limits)
            hung |= outcome.timed_out or bool(outcome.partner and outcome.partner.timed_out)
            if outcome.succeeded:
                timings[case] = _Timing(outcome.cpu_ms / built.program.language.time_factor, built, case)

    cases = [case for case in context.all_tests if case.input]
    await context.engine.each(cases, measure)
    return [] if hung else [timings[case] for case in cases if case in timings]
