"""How a solution is built, run on a test and judged there. Each kind of problem is one `TaskType`."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial

from problemsetting.engine.engine import Caching
from problemsetting.engine.step import EMPTY, Blob, Outcome, Step
from problemsetting.judging.compare import difference
from problemsetting.judging.judge_program import JudgeProgram
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import ACCEPTED, NOT_UTF16, Judgement, Verdict, dialogue_verdict, run_failure
from problemsetting.process.command import Limits, own_program
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.protocols import interactor_output
from problemsetting.toolchain.roles import Roles
from problemsetting.toolchain.toolbox import Toolbox
from problemsetting.toolchain.tuning import Variant


class TaskType(ABC):
    # Whether a solution reads the test's file and prints the output that is judged, with no program in between.
    is_direct: bool

    def __init__(self, toolbox: Toolbox, checker: Program | None, caching: Caching) -> None:
        self._toolbox, self._engine, self._caching = toolbox, toolbox.engine, caching
        self.checker = JudgeProgram(toolbox, checker) if checker else None

    @property
    def needs_answer(self) -> bool:
        """Whether a run that ends well must still be held to the test's answer."""
        return True

    async def build(self, program: Program, variant: Variant) -> Built:
        return await self._toolbox.solution(program, variant)

    @abstractmethod
    async def prepare(self) -> None:
        """Build what every run needs besides the solution. Raises BonError if that does not compile."""

    @abstractmethod
    async def step(self, built: Built, test: Test, limits: Limits) -> Step:
        """One run of a solution on a test."""

    @abstractmethod
    def verdict(self, built: Built, test: Test, outcome: Outcome, limits: Limits) -> Judgement:
        """The verdict on a run, before its output is looked at."""

    @abstractmethod
    def output_of(self, outcome: Outcome) -> Blob:
        """What is judged of a run. The main solution's is the test's answer."""

    @abstractmethod
    async def exchange(self, built: Built, test: Test, limits: Limits) -> Blob | None:
        """What the solution and an interactor say to each other, from a run of its own."""

    @abstractmethod
    async def confirm_answer(self, test: Test, made: Blob, written: Blob, *, outdated: bool) -> Judgement:
        """A second look at an answer that someone has `written`, against which the main solution's output passes."""

    async def assess(self, test: Test, output: Blob, answer: Blob) -> Judgement:
        """The verdict on an output alone."""
        if not self.needs_answer or (not self.checker and output.digest == answer.digest):
            return ACCEPTED
        try:
            output = await self._engine.clean(output)
        except UnicodeError:
            return NOT_UTF16
        if self.checker:
            return await self.checker.check(test, output, answer, self._caching)
        if output.digest == answer.digest:
            return ACCEPTED
        rules = self._toolbox.settings.compare, self._toolbox.settings.allowed_error
        chunks = self._engine.store.chunks
        compare = partial(difference, partial(chunks, answer), partial(chunks, output), *rules)
        found = await self._engine.derive(("compare", rules), [answer, output], compare)
        return Judgement(Verdict.WA, found[0], help=found[1], line=found[2]) if found else ACCEPTED


class Batch(TaskType):
    """The solution reads the whole input and prints its output."""

    is_direct = True

    async def prepare(self) -> None:
        """A solution needs no other program to run."""

    async def step(self, built: Built, test: Test, limits: Limits) -> Step:
        return Step(built.executable, limits, stdin=test.input)

    def verdict(self, built: Built, test: Test, outcome: Outcome, limits: Limits) -> Judgement:
        return run_failure(outcome, limits, built.program.language) or ACCEPTED

    def output_of(self, outcome: Outcome) -> Blob:
        return outcome.stdout

    async def exchange(self, built: Built, test: Test, limits: Limits) -> None:
        return None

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

    is_direct = False

    def __init__(self, toolbox: Toolbox, checker: Program | None, interactor: Program, caching: Caching) -> None:
        super().__init__(toolbox, checker, caching)
        self._interactor = JudgeProgram(toolbox, interactor)

    @property
    def needs_answer(self) -> bool:
        return self.checker is not None

    async def prepare(self) -> None:
        await self._interactor.prepare()

    async def step(self, built: Built, test: Test, limits: Limits) -> Step:
        protocol = self._interactor.protocol(test)
        partner = protocol.interactor_step(await self._interactor.prepare(), test.input, test.answer or EMPTY)
        return Step(built.executable, limits, partner=partner, accepting=protocol.accepting)

    def verdict(self, built: Built, test: Test, outcome: Outcome, limits: Limits) -> Judgement:
        assert outcome.partner
        return dialogue_verdict(
            run_failure(outcome, limits, built.program.language),
            self._interactor.verdict(test, outcome.partner),
            interactor_ended_first=outcome.partner.ended_first,
        )

    def output_of(self, outcome: Outcome) -> Blob:
        assert outcome.partner
        return interactor_output(outcome.partner)

    async def exchange(self, built: Built, test: Test, limits: Limits) -> Blob:
        from problemsetting.process import relay

        step = await self.step(built, test, limits)
        assert step.partner
        command = (*own_program(relay.__name__, "relay"), *step.partner.executable.command)
        partner = replace(
            step.partner, executable=replace(step.partner.executable, command=command), keep=(relay.TRANSCRIPT,)
        )
        label = f"relay {built.program.name} on {test.id}"
        outcome = await self._engine.run(replace(step, partner=partner), label, caching=self._caching)
        assert outcome.partner
        return await self._engine.clean(outcome.partner.files.get(relay.TRANSCRIPT, EMPTY))

    async def confirm_answer(self, test: Test, made: Blob, written: Blob, *, outdated: bool) -> Judgement:
        """Nothing can test such an answer, so one for an older input stands only if it is made again."""
        return Judgement(Verdict.WA) if outdated and made.digest != written.digest else ACCEPTED


def task_type(toolbox: Toolbox, roles: Roles, caching: Caching) -> TaskType:
    if roles.interactor:
        return Interactive(toolbox, roles.checker, roles.interactor, caching)
    return Batch(toolbox, roles.checker, caching)
