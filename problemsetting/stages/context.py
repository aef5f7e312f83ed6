"""What every stage works with: one problem, the shared engine, and the report to fill in."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from problemsetting.diagnostics import BonError, Diagnostic, Severity, some
from problemsetting.engine.engine import Engine
from problemsetting.engine.file_index import FileIndex
from problemsetting.engine.slots import Urgency
from problemsetting.engine.tasks import Feed
from problemsetting.model.names import TestId
from problemsetting.model.problem import Problem, load_problem
from problemsetting.process.command import Limits
from problemsetting.stages.options import Options
from problemsetting.stages.report import Case, ProblemReport
from problemsetting.toolchain.builder import Builder, Built
from problemsetting.toolchain.data_files import DataFiles
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Solution, load_roles
from problemsetting.toolchain.tuning import GENERATOR, SOLUTION, TOOL, Variant


class Context:
    def __init__(
        self, problem: Problem, options: Options, engine: Engine, builder: Builder, report: ProblemReport
    ) -> None:
        self.problem, self.settings, self.options = problem, problem.settings, options
        self.engine, self.builder, self.report = engine, builder, report
        self.roles = load_roles(problem)
        self.index = FileIndex(problem, engine.entries, engine.store)
        self.data = DataFiles(problem, self.index)
        self.all_tests: list[Case] = []  # whatever the filters say
        self.arrivals = Feed[Case]()  # the selected tests, each as soon as it has its input
        self._programs: set[Program] = set()
        self.io_label = problem.workspace.label(problem.part("io"))

    @property
    def tests(self) -> list[Case]:
        """The selected tests that have an input."""
        return [case for case in self.report.tests if case.input]

    @property
    def solutions(self) -> list[Solution]:
        return [each for each in self.roles.solutions if self.options.selection.has_solution(each.name)]

    @property
    def sources(self) -> set[Path]:
        """Every source and data file that this run has depended on."""
        return {path for program in self._programs for path in program.read_from} | set(self.data.opened())

    def in_working_order(self, cases: Sequence[Case]) -> list[Case]:
        return sorted(cases, key=lambda case: case.id not in self.options.first)

    def reloaded(self, options: Options, report: ProblemReport) -> "Context":
        """For the problem as it is now, after bon has changed its files."""
        problem = load_problem(self.problem.workspace, self.problem.name, self.engine.entries.remember)
        return Context(problem, options, self.engine, self.builder, report)

    def uses(self, program: Program) -> Program:
        self._programs.add(program)
        return program

    async def build_generator(self, program: Program) -> Built:
        return await self.builder.build(program, GENERATOR, self.settings.tool_memory_limit, Urgency.NEEDED_BUILD)

    async def build_tool(self, program: Program) -> Built:
        return await self.builder.build(self.uses(program), TOOL, self.settings.tool_memory_limit)

    async def build_solution(self, program: Program, variant: Variant = SOLUTION) -> Built:
        return await self.builder.build(self.uses(program), variant, self.settings.memory_limit)

    def tool_limits(self, built: Built, output_bytes: int, seconds: float | None = None) -> Limits:
        limits = built.limits(round((seconds or self.settings.tool_time_limit) * 1000), output_bytes)
        # Each thread reserves a stack of this size, and a tool's memory limit is large.
        return replace(limits, wall_ms=limits.cpu_ms + 1000, stack_mib=min(limits.stack_mib, 1024))

    def ignores(self, code: str) -> bool:
        return code in self.settings.ignore or code in self.options.ignore

    def add(self, found: Diagnostic | BonError) -> None:
        diagnostic = found.diagnostic if isinstance(found, BonError) else found
        diagnostic = replace(diagnostic, problem=self.problem.name)
        if not isinstance(found, BonError) and self.ignores(diagnostic.code):
            return
        # Several stages may need the same broken program, and each is handed the same error.
        if not (isinstance(found, BonError) and diagnostic in self.report.diagnostics):
            self.report.diagnostics.append(diagnostic)

    def tell(
        self,
        severity: Severity,
        code: str,
        message: str,
        at: Case | str | None = None,
        *,
        excerpt: str = "",
        help: str = "",
    ) -> None:
        """`at` is a file's label, or a test, which points at the descriptor's line or at a hand-made file."""
        file, line = self.place(at) if isinstance(at, Case) else (at, None)
        self.add(Diagnostic(severity, code, message, None, file, line, excerpt, help))

    def place(self, case: Case) -> tuple[str, int | None]:
        if case.call and self.problem.descriptor and not case.hand_made:
            return self.problem.descriptor.label, case.call.entry.line
        return f"{self.io_label}/{case.id}.in", None


def show_command(problem: str, solution: str, test: TestId) -> str:
    words = [problem, solution, str(test)]
    return shlex.join(["bon", "show", *["--"] * any(word.startswith("-") for word in words), *words])


def name_tests(cases: Sequence[Case]) -> str:
    return f"{'test' if len(cases) == 1 else 'tests'} {some([str(case.id) for case in cases])}"


def also_on(cases: Sequence[Case]) -> str:
    """For a message that describes only the first of several tests."""
    return f" (and {name_tests(cases[1:])})" if len(cases) > 1 else ""
