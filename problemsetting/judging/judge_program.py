"""An output checker or an interactor: call it in the problem's protocol, and turn its ruling into a verdict."""

from collections.abc import Mapping

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Caching
from problemsetting.engine.step import EMPTY, Blob, Outcome, Step
from problemsetting.judging.data_runs import DataRuns
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Judgement, Verdict, ruled, unbuilt_judge
from problemsetting.judging.workspace_view import NotGivenError
from problemsetting.process.command import MIB
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.protocols import PROTOCOLS, Protocol
from problemsetting.toolchain.toolbox import Toolbox

_OUTPUT_BYTES = 2048 * MIB


class JudgeProgram:
    def __init__(self, toolbox: Toolbox, program: Program) -> None:
        self._toolbox, self.program = toolbox, program
        self._bare_step: Step | None = None

    async def prepare(self) -> Step:
        """Build it, and give a step that the protocol fills in for each test. Raises BonError if it cannot be built."""
        if self._bare_step is None:
            toolbox = self._toolbox
            built = await toolbox.tool(self.program)
            limits = toolbox.tool_limits(built, _OUTPUT_BYTES, toolbox.settings.judge_time_limit)
            self._runs = DataRuns(toolbox, built)
            self._bare_step = Step(built.executable, limits, files=toolbox.data_for(self.program))
        return self._bare_step

    def protocol(self, test: Test) -> Protocol:
        settings, name = self._toolbox.settings, test.id.set
        kind = PROTOCOLS[settings.judge_protocol]
        return kind(
            self._toolbox.engine.store, settings.full_score_of(name), settings.judge_args_of(name), settings.runs
        )

    async def check(self, test: Test, output: Blob, answer: Blob, caching: Caching) -> Judgement:
        """Its verdict on an output, as the checker."""
        try:
            return self.verdict(test, await self.run_as_checker(test, output, answer, caching, {}))
        except BonError as error:
            return unbuilt_judge(error)

    async def run_as_checker(
        self, test: Test, output: Blob, answer: Blob, caching: Caching, earlier_files: Mapping[str, Blob]
    ) -> Outcome:
        """`earlier_files` are those that it left after the solution's previous run."""
        step = self.protocol(test).checker_step(await self.prepare(), test.input, output, answer)
        step.files = {**step.files, **earlier_files}
        try:
            return (await self._runs.run(step, f"judge {test.id} with {self.program.name}", caching)).outcome
        except NotGivenError as error:
            raise BonError("judge-failed", f"{self.program.name} {error}", file=self.program.label) from None

    async def interactor_step(self, test: Test) -> Step:
        step = self.protocol(test).interactor_step(await self.prepare(), test.input, test.answer or EMPTY)
        return self._runs.surrounded(step) if self.program.traits.is_python else step

    def verdict_as_interactor(self, test: Test, outcome: Outcome) -> Judgement:
        """A dialogue is not repeated to give the interactor a file that it missed, so that is its failure."""
        assert self._bare_step
        if outcome.missed:
            given = self.protocol(test).interactor_step(self._bare_step, EMPTY, EMPTY)
            if missed := self._runs.lacking(given, outcome):
                reason = f"{self.program.name} looks for {missed}, which bon has not given it"
                return Judgement(Verdict.JE, reason, help="Write the file's whole path in its source, as one string.")
        return self.verdict(test, outcome)

    def verdict(self, test: Test, outcome: Outcome) -> Judgement:
        assert self._bare_step
        return ruled(self.program.name, self.protocol(test).ruling(outcome), outcome, self._bare_step.limits)
