"""The steps of `bon construct`, which the three ways in share."""

import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from problemsetting.construct.findings import Findings
from problemsetting.construct.gate import Gate
from problemsetting.construct.known import Known, gather_known
from problemsetting.construct.merge import merge
from problemsetting.construct.model import SUBMIT, Budget, Model
from problemsetting.construct.scratch import SKILL, Scratch, prepare
from problemsetting.construct.secrets import redacted
from problemsetting.construct.shell import ModelShell
from problemsetting.diagnostics import BonError
from problemsetting.model.descriptor_reader import is_set_name
from problemsetting.packages.export.run import EXPORT_OPTIONS, export_problem
from problemsetting.process.sandbox import require_shell, sandbox_fault
from problemsetting.process.terminal import require_terminal, run_in_terminal
from problemsetting.stages.context import Context
from problemsetting.stages.options import Stage
from problemsetting.stages.pipeline import run_stages
from problemsetting.stages.report import ProblemReport

AGENT_PROMPT = "Read SKILL.md in this folder and follow it to the end. You are done when ./check passes."
_DEFAULT_SET = "constructed"
_TASKS = (
    "Do step 1 only: write validator.cpp and near_misses.json.",
    "Step 1 is done: ./validator is built from validator.cpp. Do step 2.",
)


@dataclass
class Construction:
    """One run of the command. Its steps fill in the last fields."""

    named_set: str | None = None
    show_reference: bool = False
    unconfined: bool = False
    scratch: Scratch | None = None
    findings: Findings | None = None
    report: str | None = None
    package: str | None = None
    transcript: Path | None = None

    async def prepare(self, context: Context) -> None:
        await prepare(context, *await self._open(context), show_reference=self.show_reference, in_sandbox=False)

    async def check(self, context: Context) -> None:
        await self._gate(context, *await self._open(context, must_exist=True), final=False)

    async def finalize(self, context: Context) -> None:
        known, scratch = await self._open(context, must_exist=True)
        gate = await self._gate(context, known, scratch, final=True)
        if not (self.findings and self.findings.passed and gate.draft):
            return
        report = await merge(context, known, gate.draft, self.findings, self._set_name(context))
        self.report = context.problem.workspace.label(report)
        if not self.findings.legal_inputs:
            context.tell(
                "warning", "unverified", "UNVERIFIED: with no samples, nothing vouches for the validator", self.report
            )
        stage = Stage.ANSWERS if context.roles.main else Stage.CHECKS
        merged = context.reloaded(replace(context.options, named=frozenset({stage})), context.report)
        await run_stages(merged)
        await self._package(merged)

    async def _package(self, merged: Context) -> None:
        """The tests are merged by now, so a problem that cannot be exported yet is no failure."""
        problem, target = merged.problem, merged.problem.folder / "polygon.zip"
        context = merged.reloaded(EXPORT_OPTIONS, ProblemReport(problem.name))
        try:
            if await export_problem(context, "polygon", target):
                self.package = problem.workspace.label(target)
        except BonError as error:
            context.add(error)
        if causes := [each.message for each in context.report.diagnostics if each.severity == "error"]:
            advice = f"Mend that, then run: {shlex.join(['bon', 'export', problem.name, '--format', 'polygon'])}"
            merged.tell(
                "warning", "no-package", "no Polygon package was made", excerpt="\n".join(causes[:5]), help=advice
            )

    async def with_model(
        self, context: Context, name: str, api_base: str | None, budget: Budget, describe: Callable[[Findings], str]
    ) -> None:
        require_shell()
        known, scratch = await self._open(context, confine=True)
        scratch.home.mkdir(parents=True, exist_ok=True)
        model = Model(name, api_base, budget, scratch.home)
        self.transcript = model.transcript
        if not self.unconfined:
            scratch.confine()
        await prepare(context, known, scratch, show_reference=self.show_reference, in_sandbox=True)
        gate = Gate(context, known, scratch, self._set_name(context), confined=not self.unconfined)
        shell = ModelShell(context, scratch, gate, budget, describe, confined=not self.unconfined)
        how = f"Use the bash tool; each command starts afresh in the folder. When ./check passes, run: echo {SUBMIT}"
        for task in _TASKS:
            # Earlier work may have finished the first task already.
            if shell.validator_done or not (await gate.run(validator_only=True)).passed:
                await model.work(
                    SKILL.read_text(encoding="utf-8"), f"{task} {how}\n\nThe statement:\n\n{known.statement}", shell
                )
            # With no input to try it on, its faults can show only once there are tests.
            shell.validator_done, shell.validator_frozen = True, known.has_inputs
        await self.finalize(context)

    def with_agent(self, argv: list[str], seconds: float, *, attach: bool) -> int | None:
        """Returns the agent's exit code, or None if it was stopped. The gate decides either way."""
        assert self.scratch
        finished = run_in_terminal(argv, self.scratch.folder, seconds, attach=attach)
        self.transcript = self.scratch.home / "transcript.txt"
        self.transcript.write_text(redacted(finished.printed.decode("utf-8", "replace")), encoding="utf-8")
        return finished.code

    async def _open(
        self, context: Context, *, must_exist: bool = False, confine: bool = False
    ) -> tuple[Known, Scratch]:
        scratch = Scratch(context.problem)
        self._set_name(context)
        if (confine or scratch.confined) and not self.unconfined:
            if fault := sandbox_fault():
                raise BonError(
                    "cannot-confine", "a model's code cannot be confined here", help=f"{fault} Or pass --unconfined."
                )
            for part in ("generators", "checkers"):
                context.builder.confined_when.append(_is_constructed(context.problem.part(part)))
        known = await gather_known(context)
        if must_exist and not scratch.folder.is_dir():
            raise BonError(
                "not-prepared", "there is no work to check", help="Run --prepare first, and an agent in its folder."
            )
        self.scratch = scratch
        return known, scratch

    async def _gate(self, context: Context, known: Known, scratch: Scratch, *, final: bool) -> Gate:
        gate = Gate(context, known, scratch, self._set_name(context), confined=scratch.confined and not self.unconfined)
        self.findings = await gate.run(final=final)
        for diagnostic in self.findings.diagnostics:
            context.add(diagnostic)
        return gate

    def _set_name(self, context: Context) -> str:
        if self.named_set is None and context.settings.for_set(_DEFAULT_SET).points is not None:
            raise BonError("usage", f"set {_DEFAULT_SET} has points", help="Name a set for the new tests with --set.")
        if self.named_set is not None and not is_set_name(self.named_set):
            raise BonError("usage", f"{self.named_set!r} cannot be the name of a set")
        return self.named_set or _DEFAULT_SET


def _is_constructed(folder: Path) -> Callable[[Path], bool]:
    return lambda path: path.is_relative_to(folder) and path.relative_to(folder).parts[0].startswith(_DEFAULT_SET)


def agent_command(text: str) -> list[str]:
    """The prompt is the last argument, unless `{prompt}` places it."""
    require_terminal()
    try:
        program, *args = shlex.split(text)
    except ValueError:
        raise BonError("usage", f"--agent {text!r} cannot be split into a command") from None
    if (found := shutil.which(program)) is None:
        raise BonError("missing-tool", f"{program} is not installed, or not on PATH")
    placed = [arg.replace("{prompt}", AGENT_PROMPT) for arg in args]
    return [str(Path(found).absolute()), *placed, *[AGENT_PROMPT] * (placed == args)]
