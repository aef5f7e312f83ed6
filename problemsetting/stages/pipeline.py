"""Run the four stages on any number of problems at once, on one engine."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from problemsetting.diagnostics import BonError, diagnose
from problemsetting.engine.engine import Engine
from problemsetting.engine.store import DamagedCacheError
from problemsetting.engine.tasks import cancel_all, together
from problemsetting.model.problem import load_problem, load_workspace_settings
from problemsetting.model.selection import Selection
from problemsetting.model.workspace import Workspace
from problemsetting.process.locks import FolderLock
from problemsetting.stages.answers import AnswerStage, answering_solution, warn_of_stale_answers
from problemsetting.stages.checks import check_inputs
from problemsetting.stages.context import Context
from problemsetting.stages.debug import debug_solutions
from problemsetting.stages.filters import check_filters
from problemsetting.stages.inputs import InputStage
from problemsetting.stages.io_folder import IoFolder
from problemsetting.stages.judge import Judge
from problemsetting.stages.judging import check_solutions
from problemsetting.stages.options import Options, Stage
from problemsetting.stages.plan import plan_tests
from problemsetting.stages.report import ProblemReport, RunReport
from problemsetting.stages.settings_checks import check_settings
from problemsetting.toolchain.builder import Builder
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import load_generator

Work = Callable[[Context], Awaitable[None]]


async def run_stages(context: Context) -> None:
    options, report = context.options, context.report
    judge = Judge(context)
    judges = options.runs(Stage.SOLUTIONS) and bool(context.solutions)
    async with _alongside() as start:
        with FolderLock(context.problem.folder) as lock:
            await lock.wait()
            io = IoFolder(context)
            context.all_tests, dropped = await plan_tests(context, io)
            check_settings(context)
            report.tests = [case for case in context.all_tests if options.selection.has_test(case.id)]
            if not context.all_tests:
                advice = 'List some in generators/descriptor.json, such as {"1": [{"input": "1 2"}]}.'
                context.tell("error", "no-tests", "the problem has no tests", help=advice)
            inputs = InputStage(context, io)
            if not report.tests:
                await inputs.run(dropped)
                return
            start(_compile_ahead(context))
            checking = start(check_inputs(context, inputs.fill_unselected)) if options.runs(Stage.CHECKS) else None
            await inputs.run(dropped)
            if options.runs(Stage.ANSWERS) or judges:
                await AnswerStage(context, io, judge).run()
            else:
                warn_of_stale_answers(context, io)
        if judges:
            await check_solutions(context, judge, inputs.fill_unselected)
            if options.debug:
                await debug_solutions(context, judge)
        if checking:
            await checking


@asynccontextmanager
async def _alongside() -> AsyncIterator[Callable[[Coroutine[Any, Any, None]], "asyncio.Task[None]"]]:
    tasks: list[asyncio.Task[None]] = []

    def start(job: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        tasks.append(asyncio.create_task(job))
        return tasks[-1]

    try:
        yield start
    finally:
        await cancel_all(tasks)


async def _compile_ahead(context: Context) -> None:
    """Start every compile that the stages need, the generators' first. The stages report the failures."""
    options = context.options
    answering = answering_solution(context) if options.needs_answers else None
    solutions = [*filter(None, [answering]), *(context.solutions if options.runs(Stage.SOLUTIONS) else ())]
    tools = [*(context.roles.checks if options.runs(Stage.CHECKS) else ())]
    tools += filter(None, [context.roles.interactor, context.roles.checker] if options.needs_answers else [])

    calls = (case.call for case in context.report.tests if case.call and options.runs(Stage.INPUTS))
    generators = dict.fromkeys(filter(None, (call.entry.generator for call in calls)))

    async def build_generator(name: str) -> None:
        if isinstance(source := load_generator(context.problem, name), Program):
            await context.build_generator(source)

    async def quietly(build: Awaitable[object]) -> None:
        with suppress(BonError, OSError):
            await build

    await together(
        *(quietly(build_generator(name)) for name in generators),
        *(quietly(context.build_tool(program)) for program in tools if isinstance(program, Program)),
        *(quietly(context.build_solution(program)) for program in dict.fromkeys(each.program for each in solutions)),
    )


async def run_problems(
    engine: Engine,
    workspace: Workspace,
    typed_names: Sequence[str],
    options: Options,
    report: RunReport,
    work: Work = run_stages,
) -> None:
    """Raises BonError only if nothing can start. A fault in one problem goes into its report."""
    load_workspace_settings(workspace, engine.entries.remember)
    builder = Builder(engine, workspace)
    for typed in typed_names:
        try:
            name = workspace.problem_name(typed)
            report.problems[name] = ProblemReport(name)
        except BonError as error:
            report.general.append(error.diagnostic)
    if not report.problems:
        raise BonError.of(report.general.pop())

    def load(name: str) -> Context:
        report.problems[name] = ProblemReport(name)
        problem = load_problem(workspace, name, engine.entries.remember)
        return Context(problem, options, engine, builder, report.problems[name])

    async def attempt(name: str) -> None:
        context = load(name)
        await work(context)
        context.index.save()

    async def run_one(name: str) -> None:
        try:
            try:
                await attempt(name)
            except DamagedCacheError:
                told = [each for each in report.problems[name].diagnostics if each.code == "backed-up"]
                await attempt(name)
                report.problems[name].diagnostics += told
        except (BonError, OSError) as error:
            diagnostic = diagnose(error)
            report.problems[name].diagnostics.append(replace(diagnostic, problem=name))
        report.problems[name].finished = True

    if options.selection != Selection():
        await check_filters(options.selection, load, list(report.problems))
    ran_before, cached_before = engine.ran, engine.cached
    await together(*map(run_one, list(report.problems)))
    report.steps_ran, report.steps_cached = engine.ran - ran_before, engine.cached - cached_before
    builder.precompiler.start_wanted()
