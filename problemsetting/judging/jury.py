"""The jury: the one place that answers a test, judges a solution on it, and sets the time limit."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Caching, forgetting
from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import Blob, Outcome
from problemsetting.engine.tasks import together
from problemsetting.judging.expectations import Agreement, agreement, is_correct_on
from problemsetting.judging.task_types import task_type
from problemsetting.judging.test import Test
from problemsetting.judging.time_limit import UNTIMED_MS, TimeLimit, TimeLimits, Timing
from problemsetting.judging.validators import Validators
from problemsetting.judging.validity import Invalid, Valid
from problemsetting.judging.verdicts import (
    NOT_UTF16,
    SKIPPED,
    Judgement,
    Verdict,
    is_near_limit,
    is_too_slow,
    unbuilt_judge,
    with_overrun,
)
from problemsetting.process.command import MIB, Limits
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Roles, Solution, Suffix
from problemsetting.toolchain.toolbox import Toolbox
from problemsetting.toolchain.tuning import SOLUTION, Variant


class TooSlowError(Exception):
    """Raised from one of a solution's runs that timed out, to cancel the others. They would likely take as long."""


class Answered(NamedTuple):
    """What came of asking a solution for a test's answer."""

    test: Test  # it has the new answer if the judgement is AC
    judgement: Judgement


class CrossCheck(NamedTuple):
    """What a second correct solution makes of an answered test."""

    agreement: Agreement
    judgement: Judgement


class Jury:
    """A problem's programs and limits. It knows nothing of io/, of a command's options, or of how results are shown."""

    def __init__(
        self, toolbox: Toolbox, roles: Roles, validators: Validators, caching: Caching = Caching.CACHED
    ) -> None:
        self._toolbox, self._caching = toolbox, caching
        self.engine, self.settings = toolbox.engine, toolbox.settings
        self.roles, self.validators = roles, validators
        self.task = task_type(toolbox, roles, caching)
        self.time_limits = TimeLimits(self.settings)

    def with_caching(self, caching: Caching) -> "Jury":
        """The same jury, for runs that should not come from the cache or stay in it."""
        return Jury(self._toolbox, self.roles, self.validators, caching)

    async def build(self, program: Program, variant: Variant = SOLUTION) -> Built:
        """Build a solution. Raises BonError if it does not compile."""
        return await self.task.build(program, variant)

    async def prepare(self) -> None:
        """Build the interactor and the checker. Raises BonError if one does not compile."""
        builds = [self.task.checker.prepare()] if self.task.checker else []
        await together(self.task.prepare(), *builds)

    async def validate(self, given: Blob, sets: Sequence[str], label: str) -> Valid | Invalid:
        """Whether an input is valid in one of these sets. Raises BonError if a validator hangs or crashes."""
        return await self.validators.require_ruling(given, sets, label, self._caching)

    async def answer(self, built: Built, test: Test, limit_ms: int) -> Answered:
        """Have a solution, usually the main one, write a test's answer. `test.answer` is for an interactor to read."""
        limits = self.limits(built, limit_ms)
        return await self._answered(built, test, await self._measure(built, test, limits, must_pass=True), limits)

    async def answer_batch(self, built: Built, tests: Sequence[Test], limit_ms: int) -> list[Answered]:
        """Like `answer`, for the first test and for as many more as is quick. A time-out is not measured again."""
        limits = self.limits(built, limit_ms)
        outcomes = await self._run_batch(built, tests, limits)
        return [await self._answered(built, test, each, limits) for test, each in zip(tests, outcomes, strict=False)]

    async def verified(self, answered: Answered) -> Answered:
        """A new answer must itself pass the checker."""
        test, judgement = answered
        if judgement.verdict is not Verdict.AC or test.answer is None:
            return answered
        ruling = await self.task.assess(test, test.answer, test.answer)
        if ruling.verdict is Verdict.AC:
            return answered
        return Answered(test, ruling._replace(cpu_ms=judgement.cpu_ms, output=judgement.output))

    async def review_answer(self, test: Test, made: Blob, written: Blob, *, outdated: bool) -> Judgement:
        """Whether an answer that someone has `written` agrees with the one that the main solution has `made`.

        It gets a second look if it was written for an older input, or if contestants will see it.
        """
        judgement = await self.task.assess(test, made, written)
        if judgement.verdict is Verdict.AC and (outdated or test.id.is_sample):
            return await self.task.confirm_answer(test, made, written, outdated=outdated)
        return judgement

    async def judge(
        self, built: Built, test: Test, limit_ms: int, urgency: Urgency = Urgency.RUN, *, must_pass: bool = False
    ) -> Judgement:
        """The verdict of a solution on a test, with its output and stderr."""
        limits = self.limits(built, limit_ms)
        try:
            outcome = await self._measure(built, test, limits, urgency, must_pass=must_pass)
        except BonError as error:
            return unbuilt_judge(error)
        return await self._concluded(built, test, outcome, limits)

    async def judge_once(self, built: Built, test: Test, limit_ms: int) -> Judgement:
        """Like `judge`, where an exact time does not matter: the run stops at the limit, and is not repeated."""
        limits = self.limits(built, limit_ms)
        return await self._concluded(built, test, await self.run(built, test, limits), limits)

    async def judge_batch(self, built: Built, tests: Sequence[Test], limit_ms: int) -> list[Judgement]:
        """Like `judge_once`, for the first test and for as many more as is quick."""
        limits = self.limits(built, limit_ms)
        outcomes = await self._run_batch(built, tests, limits)
        return [await self._concluded(built, test, each, limits) for test, each in zip(tests, outcomes, strict=False)]

    async def forget(self, built: Built, test: Test, limit_ms: int) -> None:
        """Have the next command run a solution on a test again, with the checker: this result fails the run."""
        await forgetting(self.with_caching(Caching.FORGET).judge(built, test, limit_ms, must_pass=True))

    def second_opinions(self, set_name: str | None = None) -> list[Solution]:
        """The solutions, other than the main one, that must never answer wrongly in a set, or in any set."""
        return [each for each in self.roles.solutions if each is not self.roles.main and is_correct_on(each, set_name)]

    async def cross_check(self, solution: Solution, built: Built, test: Test, limit_ms: int) -> CrossCheck:
        """Whether one of the `second_opinions` agrees with a test's answer."""
        judgement = await self.judge(built, test, limit_ms, must_pass=solution.suffix is not Suffix.BRUTE)
        return CrossCheck(agreement(solution.suffix, judgement.verdict), judgement)

    async def time_limit(self, all_tests: Callable[[], Awaitable[Sequence[Test]]]) -> TimeLimit:
        """The setter's limit, or else one inferred from every correct solution on every test, whatever the filters."""
        if self.time_limits.given:
            return self.time_limits.given
        tests = await all_tests()
        measured = await together(*(self._time_all(solution, tests) for solution in self.roles.correct))

        async def again_ms(timing: Timing) -> int:
            limits = self.limits(timing.built, UNTIMED_MS)
            return (await self.run(timing.built, timing.test, limits, Urgency.ALONE)).cpu_ms

        return await self.time_limits.infer([timing for each in measured for timing in each], again_ms)

    def limits(self, built: Built, limit_ms: int) -> Limits:
        """What a time limit comes to for one solution, in its language."""
        scaled_ms = round(limit_ms * built.program.language.time_factor)
        return built.limits(max(scaled_ms, 1), self.settings.output_limit * MIB)

    async def run(self, built: Built, test: Test, limits: Limits, urgency: Urgency = Urgency.RUN) -> Outcome:
        """One run, with no verdict. Raises BonError if the interactor does not compile."""
        step = await self.task.step(built, test, limits)
        step.alone = urgency is Urgency.ALONE
        # The main solution's run is the answer, a time for the limit, and a verdict.
        is_main = self.roles.main is not None and built.program is self.roles.main.program
        label = f"run {built.program.name} on {test.id}"
        return await self.engine.run(step, label, urgency, caching=self._caching, will_recur=is_main)

    async def exchange(self, built: Built, test: Test, limit_ms: int) -> Blob | None:
        """What a solution and the interactor say to each other, if there is one. Recording that takes extra time."""
        return await self.task.exchange(built, test, self.limits(built, 2 * limit_ms))

    async def _run_batch(self, built: Built, tests: Sequence[Test], limits: Limits) -> list[Outcome]:
        steps = [await self.task.step(built, test, limits) for test in tests]
        return await self.engine.run_batch(steps, f"run {built.program.name}")

    async def _measure(
        self, built: Built, test: Test, limits: Limits, urgency: Urgency = Urgency.RUN, *, must_pass: bool
    ) -> Outcome:
        """A run whose time can be trusted: where noise could have decided the verdict, it is made again, alone."""
        generous = with_overrun(limits)
        outcome = await self.run(built, test, generous, urgency)
        if is_near_limit(outcome, limits) or (must_pass and is_too_slow(outcome, limits)):
            again = await self.run(built, test, generous, Urgency.ALONE)
            # Noise only ever adds time.
            return min(outcome, again, key=lambda each: (each.timed_out, each.cpu_ms))
        return outcome

    def _with_facts(self, judgement: Judgement, outcome: Outcome) -> Judgement:
        output = self.task.output_of(outcome)
        return judgement._replace(
            cpu_ms=outcome.cpu_ms, memory_kib=outcome.memory_kib, output=output, stderr=outcome.stderr
        )

    async def _concluded(self, built: Built, test: Test, outcome: Outcome, limits: Limits) -> Judgement:
        judgement = self.task.verdict(built, test, outcome, limits)
        if judgement.verdict is Verdict.AC and self.task.needs_answer:
            output = self.task.output_of(outcome)
            judgement = await self.task.assess(test, output, test.answer) if test.answer else SKIPPED
        return self._with_facts(judgement, outcome)

    async def _answered(self, built: Built, test: Test, outcome: Outcome, limits: Limits) -> Answered:
        judgement = self.task.verdict(built, test, outcome, limits)
        if judgement.verdict is Verdict.AC:
            try:
                test = test.with_answer(await self.engine.clean(self.task.output_of(outcome)))
            except UnicodeError:
                judgement = NOT_UTF16
        return Answered(test, self._with_facts(judgement, outcome))

    async def _time_all(self, solution: Solution, tests: Sequence[Test]) -> list[Timing]:
        """A solution that hangs, or does not compile, says nothing about the limit."""
        try:
            built = await self.build(solution.program)
            await self.task.prepare()
        except BonError:
            return []
        limits = self.limits(built, UNTIMED_MS)
        timings: dict[Test, Timing] = {}

        async def measure(test: Test) -> None:
            outcome = await self._measure(built, test, limits, must_pass=True)
            if is_too_slow(outcome, limits) or (outcome.partner and outcome.partner.timed_out):
                raise TooSlowError
            if outcome.succeeded:
                timings[test] = Timing(outcome.cpu_ms, built, test)

        try:
            await self.engine.each(tests, measure)
        except TooSlowError:
            return []
        return [timings[test] for test in tests if test in timings]
