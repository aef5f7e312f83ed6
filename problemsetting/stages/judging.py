"""The solutions stage: judge each solution on each test, and hold it to its expectation."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator

from problemsetting.diagnostics import BonError
from problemsetting.engine.slots import Urgency
from problemsetting.engine.tasks import together
from problemsetting.process.machine import stack_ceiling_mib
from problemsetting.stages.context import Context, also_on, show_command
from problemsetting.stages.expectations import FAILURES, conclude, settles
from problemsetting.stages.judge import SKIPPED, Judge
from problemsetting.stages.report import Case, Judgement, SolutionReport, TimeLimit, Verdict
from problemsetting.stages.scores import score, total_points
from problemsetting.stages.time_limit import SHORTEST_INFERRED_MS, infer_time_limit, separating_range
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Solution, Suffix

_OUTPUTS_KEPT = 20


async def check_solutions(context: Context, judge: Judge, fill_unselected: Callable[[], Awaitable[None]]) -> None:
    report = context.report
    report.points = total_points(context.settings)
    if (ceiling := stack_ceiling_mib()) and ceiling < context.settings.memory_limit:
        message = f"the stack is capped at {ceiling} MiB here, below the memory limit, so deep recursion may crash"
        context.tell("warning", "small-stack", message, help="Raise the hard limit: see ulimit -Hs.")
    for solution in context.solutions:
        report.solutions[solution.name] = SolutionReport(solution.name, context.roles.suffix(solution))

    async def judge_all(limit: TimeLimit) -> None:
        report.time_limit = limit
        await together(*(_judge_solution(context, judge, each, limit.ms) for each in context.solutions))

    if given_ms := context.settings.time_limit_ms:
        await judge_all(TimeLimit(given_ms))
    else:
        narrowed = len(report.tests) < len(context.all_tests) or len(context.solutions) < len(context.roles.solutions)
        if narrowed:
            # What passes under the shortest limit passes under the real one, which takes every test to find.
            await judge_all(TimeLimit(SHORTEST_INFERRED_MS, "at least; a run with no filter infers it"))
        verdicts = (each.verdict for solution in report.solutions.values() for each in solution.tests.values())
        if not narrowed or Verdict.TLE in verdicts:
            await fill_unselected()
            await judge_all(await infer_time_limit(context, judge))
    if report.time_limit and len(report.tests) == len(context.all_tests):
        report.time_range = separating_range(context, report.time_limit.ms)
    for solution in context.solutions:
        _hold_to_expectation(context, solution)


async def _judge_solution(context: Context, judge: Judge, solution: Solution, limit_ms: int) -> None:
    report = context.report.solutions[solution.name]
    report.tests = {}
    try:
        built = await context.build_solution(solution.program)
    except BonError as error:
        context.add(error)
        report.tests = {case.id: Judgement(Verdict.CE, error.diagnostic.message) for case in context.report.tests}
    else:
        await _Sweep(context, judge, solution, built, limit_ms).run()
    report.score = score(report.tests, [case.id for case in context.all_tests], context.settings)


class _Sweep:
    """Judges a solution's tests side by side, with the result of judging them one by one, in order."""

    def __init__(self, context: Context, judge: Judge, solution: Solution, built: Built, limit_ms: int) -> None:
        self._context, self._judge, self._built = context, judge, built
        self._solution, self._limit_ms = solution, limit_ms
        self._report = context.report.solutions[solution.name]
        self._cases = context.report.tests
        self._first_timeout: dict[str, int] = {}  # by set
        self._settled_at = self._judge_hung_at = math.inf
        self._largest_passed = self._failures = 0
        largest = max((case.size for case in self._cases), default=0)
        large = (place for place, case in enumerate(self._cases) if 2 * case.size > largest)
        self._likely_timeout = next(large, None) if self._report.suffix is Suffix.TLE else None
        self._under_way: dict[int, asyncio.Timeout] = {}

    async def run(self) -> None:
        await self._context.engine.each(self._in_working_order(), self._judge_one)
        results = self._report.tests
        self._report.tests = {
            case.id: SKIPPED if self._is_skipped(place) else results.get(case.id, SKIPPED)
            for place, case in enumerate(self._cases)
        }

    def _in_working_order(self) -> Iterator[int]:
        """Once something really runs, the test that will likely time out goes next: it is the longest wait."""
        places = {case: place for place, case in enumerate(self._cases)}
        begun: set[int] = set()
        for place in map(places.__getitem__, self._context.in_working_order(self._cases)):
            early = [self._likely_timeout] if self._under_way and self._likely_timeout is not None else []
            for each in (*early, place):
                if each not in begun:
                    begun.add(each)
                    yield each

    def _is_skipped(self, place: int) -> bool:
        timeout = self._first_timeout.get(self._cases[place].id.set, math.inf)
        after_timeout = max(timeout, self._settled_at) < place and not self._context.options.all_tests
        return after_timeout or self._judge_hung_at < place

    def _urgency(self, place: int) -> Urgency:
        """A slow solution's time-out is the longest wait, so it starts early, but not twice over."""
        if self._report.suffix is not Suffix.TLE:
            return Urgency.RUN
        earlier = (self._cases[other].input for other in self._under_way if other < place)
        likely_timeout = any(given and given.size > 2 * self._largest_passed for given in earlier)
        return Urgency.MAYBE_NEEDLESS if likely_timeout and place != self._likely_timeout else Urgency.LONG_RUN

    async def _judge_one(self, place: int) -> None:
        case = self._cases[place]
        judgement = SKIPPED
        if case.input and not self._is_skipped(place):
            # A timeout with no deadline is a way to cancel this one test, and not the whole lane.
            scope = self._under_way[place] = asyncio.timeout(None)
            try:
                async with scope:
                    judgement = await self._judge.judge(
                        self._built,
                        case,
                        self._limit_ms,
                        self._urgency(place),
                        must_pass=self._report.suffix is Suffix.AC,
                    )
            except TimeoutError:
                if not scope.expired():
                    raise
            finally:
                self._under_way.pop(place, None)
        # A large run has a million of these, so only the first few failures keep what the solution printed.
        self._failures += judgement.verdict in FAILURES
        kept = judgement.verdict in FAILURES and self._failures <= _OUTPUTS_KEPT
        self._report.tests[case.id] = judgement if kept else judgement._replace(output=None, stderr=b"")
        if judgement.hung:
            self._judge_hung_at = min(self._judge_hung_at, place)
        if settles(self._solution, self._report.suffix, judgement.verdict):
            self._settled_at = min(self._settled_at, place)
        if judgement.verdict is Verdict.AC and case.input:
            self._largest_passed = max(self._largest_passed, case.input.size)
        if judgement.verdict is Verdict.TLE:
            self._first_timeout[case.id.set] = min(self._first_timeout.get(case.id.set, place), place)
        for other in list(filter(self._is_skipped, self._under_way)):
            self._under_way.pop(other).reschedule(0)


def _hold_to_expectation(context: Context, solution: Solution) -> None:
    report = context.report.solutions[solution.name]
    conclusion = conclude(
        solution, report.suffix, report.tests, [case.id for case in context.all_tests], context.settings
    )
    report.as_expected = conclusion.met
    if broken := [case for case in context.report.tests if report.tests[case.id].verdict is Verdict.JE]:
        message = f"{solution.name} cannot be judged on test {broken[0].id}{also_on(broken)}"
        _tell_failure(context, "judge-failed", message, report, broken[0])
    if conclusion.met is not False or not conclusion.promise:
        return
    if conclusion.test is None:
        tally = Counter(each.verdict for each in report.tests.values())
        got = ", ".join(f"{number} {verdict}" for verdict, number in tally.most_common()) or "no test"
        message = f"{solution.name} must {conclusion.promise}, but gets {got}"
        advice = "Add a test that catches it, or change what is expected of it."
        context.tell("error", "expectation-unmet", message, solution.program.label, help=advice)
        return
    judgement = report.tests[conclusion.test]
    alike = [case for case in context.report.tests if report.tests[case.id].verdict is judgement.verdict]
    failed: list[Case] = sorted(alike, key=lambda case: case.id != conclusion.test)
    message = f"{solution.name} must {conclusion.promise}, but gets {judgement.verdict} on test {conclusion.test}"
    _tell_failure(context, "unexpected-verdict", message + also_on(failed), report, failed[0])


def _tell_failure(context: Context, code: str, message: str, report: SolutionReport, case: Case) -> None:
    judgement = report.tests[case.id]
    advice = f"{judgement.help}\nTo look closer: {show_command(context.problem.name, report.name, case.id)}"
    context.tell("error", code, message, case, excerpt=judgement.details, help=advice.strip())
