"""Run one solution on one test, and decide its verdict."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from problemsetting.diagnostics import BonError
from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import EMPTY, Blob, Outcome, Step
from problemsetting.process.command import MIB, Ending, Limits, own_program
from problemsetting.stages.compare import difference
from problemsetting.stages.context import Context
from problemsetting.stages.report import Case, Judgement, Verdict
from problemsetting.stages.verdicts import dialogue_verdict, is_near_limit, ruled, run_failure, with_overrun
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.protocols import PROTOCOLS, Protocol, interactor_output

ACCEPTED = Judgement(Verdict.AC, score=1)
SKIPPED = Judgement(Verdict.SKIP)


class Judge:
    """With `afresh`, solutions and checkers really run. With `in_memory` too, they leave nothing in the cache."""

    def __init__(self, context: Context, *, afresh: bool = False, in_memory: bool = False) -> None:
        self._in_memory = in_memory
        self._context, self._engine = context, context.engine
        self._run = self._engine.run_afresh if afresh else self._engine.run
        self._checker, self._interactor = context.roles.checker, context.roles.interactor
        self._bare_steps: dict[Program, Step] = {}

    def limits(self, built: Built, limit_ms: int) -> Limits:
        scaled_ms = round(limit_ms * built.program.language.time_factor)
        return built.limits(max(scaled_ms, 1), self._context.settings.output_limit * MIB)

    async def judge(
        self, built: Built, case: Case, limit_ms: int, urgency: Urgency = Urgency.RUN, *, must_pass: bool = False
    ) -> Judgement:
        """The judgement holds the output and stderr too."""
        limits = self.limits(built, limit_ms)
        try:
            outcome = await self.execute(built, case, with_overrun(limits), urgency)
        except BonError as error:
            return self._unavailable(error)
        if is_near_limit(outcome, limits) or (must_pass and outcome.ending is Ending.CPU_LIMIT):
            again = await self.execute(built, case, with_overrun(limits), Urgency.ALONE)
            # Noise only ever adds time.
            outcome = min(outcome, again, key=lambda each: (each.timed_out, each.cpu_ms))
        return await self.conclude(built, case, outcome, limits)

    async def execute_batch(self, built: Built, cases: Sequence[Case], limits: Limits) -> list[Outcome]:
        """Afresh, on the first case and on as many more as is quick."""
        steps = [await self._step(built, case, limits) for case in cases]
        return await self._engine.run_batch(steps, f"run {built.program.name}")

    async def conclude(self, built: Built, case: Case, outcome: Outcome, limits: Limits) -> Judgement:
        judgement, output = self.read(built, case, outcome, limits), self.output_of(outcome)
        if judgement.verdict is Verdict.AC and (self._checker or not self._interactor):
            judgement = await self.assess(case, output, case.answer) if case.answer else SKIPPED
        return judgement._replace(
            cpu_ms=outcome.cpu_ms, memory_kib=outcome.memory_kib, output=output, stderr=outcome.stderr
        )

    async def execute(self, built: Built, case: Case, limits: Limits, urgency: Urgency = Urgency.RUN) -> Outcome:
        """Raises BonError if the interactor does not compile."""
        step = await self._step(built, case, limits, alone=urgency is Urgency.ALONE)
        return await self._run(step, f"run {built.program.name} on {case.id}", urgency)

    def read(self, built: Built, case: Case, outcome: Outcome, limits: Limits) -> Judgement:
        """The verdict on a run, before its output is looked at."""
        failure = run_failure(outcome, limits, built.program.language.out_of_memory)
        if outcome.partner and self._interactor:
            interactor = self._ruled(self._interactor, case, outcome.partner)
            return dialogue_verdict(failure, interactor, interactor_ended_first=outcome.partner.ended_first)
        return failure or ACCEPTED

    def output_of(self, outcome: Outcome) -> Blob:
        return interactor_output(outcome.partner) if outcome.partner else outcome.stdout

    async def assess(self, case: Case, output: Blob, answer: Blob) -> Judgement:
        """The verdict on an output alone."""
        if not self._checker and (self._interactor or output.digest == answer.digest):
            return ACCEPTED
        try:
            output = await self._engine.clean(output)
        except UnicodeError:
            return Judgement(Verdict.WA, "the output starts like UTF-16 but is not")
        if self._checker:
            return await self._check(self._checker, case, output, answer)
        if output.digest == answer.digest:
            return ACCEPTED
        rules = self._context.settings.compare, self._context.settings.allowed_error
        chunks = self._engine.store.chunks
        compare = partial(difference, partial(chunks, answer), partial(chunks, output), *rules)
        found = await self._engine.derive(("compare", rules), [answer, output], compare)
        return Judgement(Verdict.WA, found[0], help=found[1], line=found[2]) if found else ACCEPTED

    async def transcript(self, built: Built, case: Case, limit_ms: int) -> Blob:
        """What a solution and the interactor say to each other, from a run of its own."""
        from problemsetting.process import relay

        step = await self._step(built, case, self.limits(built, 2 * limit_ms))
        assert step.partner
        command = (*own_program(relay.__name__, "relay"), *step.partner.executable.command)
        partner = replace(
            step.partner, executable=replace(step.partner.executable, command=command), keep=(relay.TRANSCRIPT,)
        )
        outcome = await self._run(replace(step, partner=partner), f"relay {built.program.name} on {case.id}")
        return await self._engine.clean(
            outcome.partner.files.get(relay.TRANSCRIPT, EMPTY) if outcome.partner else EMPTY
        )

    async def _step(self, built: Built, case: Case, limits: Limits, *, alone: bool = False) -> Step:
        assert case.input
        if not self._interactor:
            return Step(built.executable, limits, stdin=case.input, alone=alone, in_memory=self._in_memory)
        protocol = self._protocol(case)
        partner = protocol.interactor_step(await self._bare_step(self._interactor), case.input, case.answer or EMPTY)
        return Step(built.executable, limits, alone=alone, partner=partner, accepting=protocol.accepting)

    async def _check(self, checker: Program, case: Case, output: Blob, answer: Blob) -> Judgement:
        assert case.input
        try:
            step = self._protocol(case).checker_step(await self._bare_step(checker), case.input, output, answer)
        except BonError as error:
            return self._unavailable(error)
        return self._ruled(checker, case, await self._run(step, f"judge {case.id} with {checker.name}"))

    async def _bare_step(self, program: Program) -> Step:
        if program not in self._bare_steps:
            context = self._context
            built = await context.build_tool(program)
            limits = context.tool_limits(built, 2048 * MIB, context.settings.judge_time_limit)
            self._bare_steps[program] = Step(
                built.executable, limits, files=context.data.named_by(program), in_memory=self._in_memory
            )
        return self._bare_steps[program]

    def _protocol(self, case: Case) -> Protocol:
        settings, name = self._context.settings, case.id.set
        kind = PROTOCOLS[settings.judge_protocol]
        return kind(self._engine.store, settings.full_score_of(name), settings.judge_args_of(name))

    def _ruled(self, program: Program, case: Case, outcome: Outcome) -> Judgement:
        return ruled(program.name, self._protocol(case).ruling(outcome), outcome, self._bare_steps[program].limits)

    def _unavailable(self, error: BonError) -> Judgement:
        self._context.add(error)
        return Judgement(Verdict.JE, error.diagnostic.message)
