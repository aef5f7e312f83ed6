"""Results that hang by a thread: times near the limit, and wrong solutions that a single test catches."""

from problemsetting.engine.slots import Urgency
from problemsetting.engine.tasks import together
from problemsetting.stages.context import Context
from problemsetting.stages.expectations import FAILURES
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, SolutionReport, Verdict
from problemsetting.text import format_seconds
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Solution, Suffix

# The margins that the Kattis problem format asks for by default.
_FAST_MARGIN, _SLOW_MARGIN = 2.0, 1.5


async def audit_margins(context: Context) -> None:
    if limit := context.report.time_limit:
        sound = (each for each in context.solutions if context.report.solutions[each.name].as_expected)
        await together(*(_audit_one(context, solution, limit.ms) for solution in sound))


async def _audit_one(context: Context, solution: Solution, limit_ms: int) -> None:
    report = context.report.solutions[solution.name]
    judge, built = Judge(context), await context.build_solution(solution.program)
    if report.suffix is Suffix.AC:
        await _check_fast(context, judge, built, report, limit_ms)
    elif report.suffix is not Suffix.BRUTE and (report.suffix or solution.passes is not None):
        killers = [case for case in context.tests if report.tests[case.id].verdict in FAILURES]
        # A test that was skipped after a time-out may catch it too. The largest are the likeliest to.
        skipped = (case for case in context.tests if report.tests[case.id].verdict is Verdict.SKIP)
        untried = sorted(skipped, key=lambda case: -case.size)
        for case in untried:
            if len(killers) == 1 and (await judge.judge(built, case, limit_ms)).verdict in FAILURES:
                killers.append(case)
        if len(killers) == 1:
            message = f"only test {killers[0].id} catches {solution.name}"
            advice = "Add more tests of that kind: a slightly different wrong solution may pass this one."
            context.tell("warning", "single-killer", message, killers[0], help=advice)
        if killers and all(report.tests[case.id].verdict in (Verdict.TLE, Verdict.SKIP) for case in killers):
            await _check_slow(context, judge, built, list(dict.fromkeys(killers + untried)), limit_ms)


async def _check_fast(context: Context, judge: Judge, built: Built, report: SolutionReport, limit_ms: int) -> None:
    limits = judge.limits(built, limit_ms)
    for case in sorted(context.tests, key=lambda case: -report.tests[case.id].cpu_ms):
        cpu_ms = report.tests[case.id].cpu_ms
        if cpu_ms * _FAST_MARGIN <= limits.cpu_ms:
            return
        cpu_ms = min(cpu_ms, (await judge.execute(built, case, limits, Urgency.ALONE)).cpu_ms)
        if cpu_ms * _FAST_MARGIN > limits.cpu_ms:
            message = (
                f"{report.name} takes {format_seconds(cpu_ms)} of its {format_seconds(limits.cpu_ms)} on test {case.id}"
            )
            advice = "A correct solution should fit in half the limit. Raise time_limit, or make the tests smaller."
            context.tell("warning", "thin-time-margin", message, built.program.label, help=advice)
            return


async def _check_slow(context: Context, judge: Judge, built: Built, cases: list[Case], limit_ms: int) -> None:
    worst_ms = 0
    for case in cases:
        judgement = await judge.judge(built, case, round(limit_ms * _SLOW_MARGIN))
        if judgement.verdict in FAILURES:
            return
        worst_ms = max(worst_ms, judgement.cpu_ms)
    limit = format_seconds(judge.limits(built, limit_ms).cpu_ms)
    message = f"{built.program.name} takes at most {format_seconds(worst_ms)}, barely over its {limit}"
    advice = "A faster judge would accept it. Add a test that takes it longer, or lower time_limit."
    context.tell("warning", "thin-time-margin", message, built.program.label, help=advice)
