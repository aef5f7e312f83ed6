"""Put inputs to the solutions under test, and say which of them really fail."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob
from problemsetting.model.names import TestId
from problemsetting.stages.check_runs import InputCheck, learn_protocols
from problemsetting.stages.context import Context
from problemsetting.stages.inputs import InputStage
from problemsetting.stages.io_folder import IoFolder
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Judgement, Verdict
from problemsetting.stages.time_limit import SHORTEST_INFERRED_MS, infer_time_limit
from problemsetting.toolchain.builder import Built

_CASE = TestId("stress", "case")
_SLOW = (Verdict.TLE, Verdict.MLE)


@dataclass
class Contender:
    built: Built
    may_be_slow: bool = False
    sets: Sequence[str] | None = None  # a solution for some subtasks is held only to inputs that fit one
    finished: int = 0
    too_slow_from: float = math.inf  # an input size that is not worth giving it again

    @property
    def name(self) -> str:
        return self.built.program.name


@dataclass(frozen=True)
class Failure:
    contender: Contender
    case: Case
    judgement: Judgement


class Trial:
    """`sets` are those whose input checks an input may pass to count as valid."""

    def __init__(
        self,
        context: Context,
        main: Contender,
        others: Sequence[Contender],
        checks: Sequence[InputCheck],
        sets: Sequence[str],
    ) -> None:
        self._context, self.main, self.others, self._checks, self._sets = context, main, others, checks, sets
        self._judge = Judge(context, afresh=True, in_memory=True)
        given = context.settings.time_limit_ms
        self._limit_ms, self._limit_is_final = given or SHORTEST_INFERRED_MS, bool(given)

    async def suspects(self, inputs: Sequence[Blob], others: Sequence[Contender]) -> list[Failure | None]:
        """For the first input, and for as many more as is quick: the failure, if there seems to be one."""
        cases, failure = [Case(_CASE, None, given) for given in inputs], None
        for contender in (self.main, *others):
            if found := await self._first_failure(contender, cases[: len(cases) - bool(failure)]):
                # The inputs after a failure wait: they may each take as long as it did.
                cases, failure = cases[: cases.index(found.case) + 1], found
        return [*[None] * (len(cases) - 1), failure]

    async def _first_failure(self, contender: Contender, waiting: list[Case]) -> Failure | None:
        limits = self._judge.limits(contender.built, self._limit_ms)
        while waiting := [case for case in waiting if case.size < contender.too_slow_from]:
            outcomes = await self._judge.execute_batch(contender.built, waiting, limits)
            for case, outcome in zip(waiting, outcomes, strict=False):
                if contender is self.main:
                    case.answer = await self._context.engine.clean(self._judge.output_of(outcome))
                judgement = await self._judge.conclude(contender.built, case, outcome, limits)
                if contender.may_be_slow and judgement.verdict in _SLOW:
                    contender.too_slow_from = min(contender.too_slow_from, case.size * 0.7)
                elif judgement.verdict is Verdict.AC:
                    contender.finished += 1
                elif await self._is_held_to(contender, case):
                    return Failure(contender, case, judgement)
            waiting = waiting[len(outcomes) :]
        return None

    async def _is_held_to(self, contender: Contender, case: Case) -> bool:
        assert case.input
        return contender.sets is None or (bool(contender.sets) and not await self.complaint(case.input, contender.sets))

    async def confirm(self, failure: Failure) -> Failure | None:
        """A time-out may be noise, or within a limit that has not been inferred yet."""
        if failure.judgement.verdict is not Verdict.TLE:
            return failure
        if not self._limit_is_final:
            self._limit_is_final = True
            await InputStage(self._context, IoFolder(self._context)).look_at(self._context.all_tests)
            self._limit_ms = (await infer_time_limit(self._context, Judge(self._context))).ms
        judgement = await self._judge.judge(failure.contender.built, failure.case, self._limit_ms, must_pass=True)
        return Failure(failure.contender, failure.case, judgement) if judgement.verdict is Verdict.TLE else None

    async def learn_protocols(self) -> None:
        first = self._context.all_tests[: bool(self._checks)]
        await InputStage(self._context, IoFolder(self._context)).look_at(first)
        await learn_protocols(self._checks, first)

    async def complaint(self, given: Blob, sets: Sequence[str] = ()) -> str:
        """Why an input is not valid. Empty if it is."""
        complaint = ""
        for set_name in sets or self._sets:
            for check in self._checks:
                finding = await check.examine(given, set_name, "stress", afresh=True)
                if finding.broke:
                    raise BonError("check-failed", f"{check.name} {finding.complaint}", help=finding.help)
                if finding.complaint:
                    complaint = f"{check.name} {finding.complaint}\n{finding.excerpt}".strip()
                    break
            else:
                return ""
        return complaint
