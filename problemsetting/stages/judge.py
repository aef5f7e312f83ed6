"""Run one solution on one test, and decide its verdict."""

from functools import partial

from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import Blob, Outcome, Step
from problemsetting.process.command import MIB, Ending, Limits
from problemsetting.stages.compare import difference
from problemsetting.stages.context import Context
from problemsetting.stages.report import Case, Judgement, Verdict
from problemsetting.stages.verdicts import is_near_limit, run_failure, with_overrun
from problemsetting.toolchain.builder import Built

ACCEPTED = Judgement(Verdict.AC)
SKIPPED = Judgement(Verdict.SKIP)


class Judge:
    def __init__(self, context: Context) -> None:
        self._context, self._engine = context, context.engine

    def limits(self, built: Built, limit_ms: int) -> Limits:
        scaled_ms = round(limit_ms * built.program.language.time_factor)
        return built.limits(max(scaled_ms, 1), self._context.settings.output_limit * MIB)

    async def execute(self, built: Built, case: Case, limits: Limits, urgency: Urgency = Urgency.RUN) -> Outcome:
        assert case.input
        step = Step(built.executable, limits, stdin=case.input, alone=urgency is Urgency.ALONE)
        return await self._engine.run(step, f"run {built.program.name} on {case.id}", urgency)

    async def judge(
        self, built: Built, case: Case, limit_ms: int, urgency: Urgency = Urgency.RUN, *, must_pass: bool = False
    ) -> Judgement:
        limits = self.limits(built, limit_ms)
        outcome = await self.execute(built, case, with_overrun(limits), urgency)
        if is_near_limit(outcome, limits) or (must_pass and outcome.ending is Ending.CPU_LIMIT):
            again = await self.execute(built, case, with_overrun(limits), Urgency.ALONE)
            # Noise only ever adds time.
            outcome = min(outcome, again, key=lambda each: (each.timed_out, each.cpu_ms))
        judgement = run_failure(outcome, limits, built.program.language.out_of_memory)
        if judgement is None:
            judgement = await self.assess(case, outcome.stdout, case.answer) if case.answer else SKIPPED
        return judgement._replace(cpu_ms=outcome.cpu_ms, memory_kib=outcome.memory_kib)

    async def assess(self, case: Case, output: Blob, answer: Blob) -> Judgement:
        """The verdict on an output alone."""
        if output.digest == answer.digest:
            return ACCEPTED
        try:
            output = await self._engine.clean(output)
        except UnicodeError:
            return Judgement(Verdict.WA, "the output starts like UTF-16 but is not")
        if output.digest == answer.digest:
            return ACCEPTED
        rules = self._context.settings.compare, self._context.settings.tolerance
        chunks = self._engine.store.chunks
        compare = partial(difference, partial(chunks, answer), partial(chunks, output), *rules)
        found = await self._engine.derive(("compare", rules), [answer, output], compare)
        return Judgement(Verdict.WA, found[0], help=found[1]) if found else ACCEPTED
