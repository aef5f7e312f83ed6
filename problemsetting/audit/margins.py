"""Results that hang by a thread: times near the limit, and wrong solutions that a single test catches."""

from collections.abc import Sequence

from problemsetting.diagnostics import Sink
from problemsetting.engine.engine import Caching, forgetting
from problemsetting.engine.slots import Urgency
from problemsetting.engine.tasks import together
from problemsetting.judging.expectations import FAILURES
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Verdict
from problemsetting.model.problem import Problem
from problemsetting.stages.results import BuiltProblem, SolutionResult
from problemsetting.text import format_seconds
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Solution, Suffix

# The margins that the Kattis problem format asks for by default.
_FAST_MARGIN, _SLOW_MARGIN = 2.0, 1.5


async def audit_margins(problem: Problem, jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    if limit := built.time_limit:
        sound = (each for each in jury.roles.solutions if built.solutions[each.name].as_expected)
        await together(*(_audit_one(problem, jury, built, solution, limit.ms, sink) for solution in sound))


async def _audit_one(
    problem: Problem, jury: Jury, built: BuiltProblem, solution: Solution, limit_ms: int, sink: Sink
) -> None:
    result = built.solutions[solution.name]
    compiled = await jury.build(solution.program)
    if result.suffix is Suffix.AC:
        await _check_fast(jury, compiled, built.tests, result, limit_ms, sink)
    elif result.suffix is not Suffix.BRUTE and (result.suffix or solution.passes is not None):
        killers = [test for test in built.tests if result.tests[test.id].verdict in FAILURES]
        # A test that was skipped after a time-out may catch it too. The largest are the likeliest to.
        skipped = (test for test in built.tests if result.tests[test.id].verdict is Verdict.SKIP)
        untried = sorted(skipped, key=lambda test: -test.size)
        for test in untried:
            if len(killers) == 1 and (await jury.judge(compiled, test, limit_ms)).verdict in FAILURES:
                killers.append(test)
        if len(killers) == 1:
            message = f"only test {killers[0].id} catches {solution.name}"
            advice = "Add more tests of that kind: a slightly different wrong solution may pass this one."
            sink.tell(
                "warning", "single-killer", message, problem.place_of(killers[0].id, killers[0].call), help=advice
            )
        if killers and all(result.tests[test.id].verdict in (Verdict.TLE, Verdict.SKIP) for test in killers):
            await _check_slow(jury, compiled, list(dict.fromkeys(killers + untried)), limit_ms, sink)


async def _check_fast(
    jury: Jury, compiled: Built, tests: Sequence[Test], result: SolutionResult, limit_ms: int, sink: Sink
) -> None:
    limits = jury.limits(compiled, limit_ms)
    for test in sorted(tests, key=lambda test: -result.tests[test.id].cpu_ms):
        cpu_ms = result.tests[test.id].cpu_ms
        if cpu_ms * _FAST_MARGIN <= limits.cpu_ms:
            return
        cpu_ms = min(cpu_ms, (await jury.run(compiled, test, limits, Urgency.ALONE)).cpu_ms)
        if cpu_ms * _FAST_MARGIN > limits.cpu_ms:
            message = (
                f"{result.name} takes {format_seconds(cpu_ms)} of its {format_seconds(limits.cpu_ms)} on test {test.id}"
            )
            advice = "A correct solution should fit in half the limit. Raise time_limit, or make the tests smaller."
            sink.tell("warning", "thin-time-margin", message, compiled.program.label, help=advice)
            await forgetting(jury.with_caching(Caching.FORGET).run(compiled, test, limits, Urgency.ALONE))
            return


async def _check_slow(jury: Jury, compiled: Built, tests: list[Test], limit_ms: int, sink: Sink) -> None:
    worst_ms = 0
    for test in tests:
        judgement = await jury.judge(compiled, test, round(limit_ms * _SLOW_MARGIN))
        if judgement.verdict in FAILURES:
            return
        worst_ms = max(worst_ms, judgement.cpu_ms)
    limit = format_seconds(jury.limits(compiled, limit_ms).cpu_ms)
    message = f"{compiled.program.name} takes at most {format_seconds(worst_ms)}, barely over its {limit}"
    advice = "A faster judge would accept it. Add a test that takes it longer, or lower time_limit."
    sink.tell("warning", "thin-time-margin", message, compiled.program.label, help=advice)
