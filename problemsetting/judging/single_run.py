"""The task types that run a solution once on a test, and the two ways in which any run is made."""

import glob

from problemsetting.engine.step import Blob, Outcome, Step
from problemsetting.judging.judge_program import JudgeProgram
from problemsetting.judging.task_type import RunStep, TaskType
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import (
    ACCEPTED,
    Judgement,
    Verdict,
    dialogue_verdict,
    flooded,
    run_failure,
    with_facts,
)
from problemsetting.model.settings import Settings
from problemsetting.process.command import Limits
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.protocols import interactor_output


def plain_step(built: Built, given: Blob, limits: Limits, settings: Settings) -> Step:
    """A run that reads an input and writes an output, on the standard streams or in the named files."""
    keep = (glob.escape(settings.output_file),) if settings.output_file else ()
    if settings.input_file:
        return Step(built.executable, limits, files={settings.input_file: given}, keep=keep)
    return Step(built.executable, limits, stdin=given, keep=keep)


def plain_verdict(built: Built, outcome: Outcome, limits: Limits, settings: Settings) -> Judgement:
    failure = run_failure(outcome, limits, built.program.language)
    if not settings.output_file:
        return with_facts(failure or ACCEPTED, outcome, outcome.stdout)
    output = outcome.files.get(settings.output_file)
    if output and output.size > limits.output_bytes:
        return with_facts(flooded(limits), outcome, None)
    if output is None and failure is None:
        advice = "It printed to stdout, which is not judged in this problem." if outcome.stdout.size else ""
        failure = Judgement(Verdict.WA, f"did not write {settings.output_file}", help=advice)
    return with_facts(failure or ACCEPTED, outcome, output)


async def dialogue_step(built: Built, interactor: JudgeProgram, test: Test, limits: Limits) -> Step:
    """A run that talks to the interactor, which reads `test.input`."""
    partner = await interactor.interactor_step(test)
    return Step(built.executable, limits, partner=partner, accepting=interactor.protocol(test).accepting)


def verdict_of_dialogue(
    built: Built, interactor: JudgeProgram, test: Test, outcome: Outcome, limits: Limits
) -> Judgement:
    assert outcome.partner
    judgement = dialogue_verdict(
        run_failure(outcome, limits, built.program.language),
        interactor.verdict_as_interactor(test, outcome.partner),
        interactor_ended_first=outcome.partner.ended_first,
    )
    return with_facts(judgement, outcome, interactor_output(outcome.partner))


class Batch(TaskType):
    """The solution reads the whole input and writes its output."""

    is_direct = True

    async def play(
        self, built: Built, test: Test, limits: Limits, run: RunStep, *, answering: bool = False
    ) -> Judgement:
        outcome = await run(plain_step(built, test.input, limits, self._settings))
        return plain_verdict(built, outcome, limits, self._settings)

    async def play_batch(
        self, built: Built, tests: list[Test], limits: Limits, run: RunStep, *, answering: bool
    ) -> list[Judgement]:
        steps = [plain_step(built, test.input, limits, self._settings) for test in tests]
        outcomes = await self._engine.run_batch(steps, f"run {built.program.name}")
        return [plain_verdict(built, outcome, limits, self._settings) for outcome in outcomes]

    async def confirm_answer(self, test: Test, made: Blob, written: Blob, *, outdated: bool) -> Judgement:
        """A checker may never read the answer, so the answer must also pass as an output."""
        if not self.checker:
            return ACCEPTED
        judgement = await self.assess(test, written, made)
        if judgement.verdict is Verdict.JE and not outdated:
            # A checker may ask more of an answer than of an output, and so refuse `made` in that place.
            judgement = await self.assess(test, written, written)
        return judgement


class Interactive(TaskType):
    """The solution talks to an interactor, which reads the test."""

    @property
    def judges_outputs(self) -> bool:
        return self.checker is not None

    async def play(
        self, built: Built, test: Test, limits: Limits, run: RunStep, *, answering: bool = False
    ) -> Judgement:
        assert self._interactor
        outcome = await run(await dialogue_step(built, self._interactor, test, limits))
        return verdict_of_dialogue(built, self._interactor, test, outcome, limits)
