"""An output checker or an interactor: call it in the problem's protocol, and turn its ruling into a verdict."""

from collections.abc import Mapping

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Caching
from problemsetting.engine.step import Blob, Outcome, Step
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Judgement, ruled, unbuilt_judge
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
        return await self._toolbox.engine.run(step, f"judge {test.id} with {self.program.name}", caching=caching)

    def verdict(self, test: Test, outcome: Outcome) -> Judgement:
        assert self._bare_step
        return ruled(self.program.name, self.protocol(test).ruling(outcome), outcome, self._bare_step.limits)
