"""The four stages, in order: inputs, answers, validation and solutions."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import replace

from problemsetting.diagnostics import BonError
from problemsetting.engine.tasks import Feed, alongside, together
from problemsetting.judging.test import Test
from problemsetting.process.locks import FolderLock
from problemsetting.stages.answers import AnswerStage, answering_solution, warn_of_stale_answers
from problemsetting.stages.debug import debug_solutions
from problemsetting.stages.inputs import InputStage
from problemsetting.stages.opening import OpenProblem
from problemsetting.stages.options import Options, Stage
from problemsetting.stages.results import BuiltProblem, Validation
from problemsetting.stages.settings_checks import check_settings
from problemsetting.stages.solutions import SolutionStage
from problemsetting.stages.validation import validate_tests
from problemsetting.testset.io_folder import IoFolder
from problemsetting.testset.plan import Plan, PlannedTest, plan_tests
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Solution


async def build(opened: OpenProblem, options: Options) -> BuiltProblem:
    """Run the stages that `options` ask for. What is wrong with the problem goes to its sink."""
    problem, jury, sink, progress = opened.problem, opened.jury, opened.sink, opened.progress
    solutions = options.solutions_to_judge(jury.roles)
    async with alongside() as start:
        with FolderLock(problem.folder) as lock:
            await lock.wait()
            io = opened.testset.open_io()
            plan = await plan_tests(problem, io)
            selected = _select(opened, options, plan)
            arrivals = Feed[Test]()
            validating: asyncio.Task[Validation] | None = None
            if selected:
                start(_compile_ahead(opened, options, selected, solutions))
                if options.runs(Stage.VALIDATION):
                    are_all = len(selected) == len(plan.tests)
                    validating = start(validate_tests(problem, jury, selected, arrivals, sink, are_all=are_all))
            built = await InputStage(opened, options, io, arrivals).run(selected, plan.dropped)
            if selected and (options.runs(Stage.ANSWERS) or solutions):
                built = await AnswerStage(opened, options, io).run(built)
            else:
                warn_of_stale_answers(problem, io, built.tests, sink)
        if selected and solutions:
            built = await _judge(opened, options, solutions, built, plan, io)
        if validating:
            built = replace(built, validation=await validating)
    progress.built = replace(built, diagnostics=tuple(sink.diagnostics))
    return progress.built


def _select(opened: OpenProblem, options: Options, plan: Plan) -> list[PlannedTest]:
    check_settings(opened.problem, opened.jury.roles, plan.sets, opened.sink)
    if not plan.tests:
        advice = 'List some in generators/descriptor.json, such as {"1": [{"input": "1 2"}]}.'
        opened.sink.tell("error", "no-tests", "the problem has no tests", help=advice)
    selected = [test for test in plan.tests if options.selection.has_test(test.id)]
    opened.progress.tests = [test.id for test in selected]
    return selected


async def _judge(
    opened: OpenProblem, options: Options, solutions: Sequence[Solution], built: BuiltProblem, plan: Plan, io: IoFolder
) -> BuiltProblem:
    async def all_tests() -> list[Test]:
        selected = set(built.selected)
        others = await opened.testset.with_inputs([test for test in plan.tests if test.id not in selected], io)
        return [*built.tests, *others]

    every = [test.id for test in plan.tests]
    built = await SolutionStage(opened, options, built, every).run(solutions, all_tests)
    if options.debug:
        await debug_solutions(opened.problem, opened.jury, solutions, built, opened.sink)
    return built


async def _compile_ahead(
    opened: OpenProblem, options: Options, selected: Sequence[PlannedTest], solutions: Sequence[Solution]
) -> None:
    """Start every compile that the stages need, the generators' first. The stages report the failures."""
    roles = opened.jury.roles
    generators: list[str] = []
    tools: list[Program] = []
    if options.runs(Stage.INPUTS):
        generators += dict.fromkeys(test.generator for test in selected if test.generator)
    if options.runs(Stage.VALIDATION):
        tools += (each for each in roles.validators if isinstance(each, Program))
    if options.needs_answers:
        tools += filter(None, [roles.interactor, roles.checker])
        if answering := answering_solution(roles, options, [test.id for test in selected]):
            solutions = [answering, *solutions]

    async def prepare_generator(name: str) -> None:
        await opened.generators.open(name).prepare()

    async def quietly(job: Awaitable[object]) -> None:
        with suppress(BonError, OSError):
            await job

    await together(
        *(quietly(prepare_generator(name)) for name in generators),
        *(quietly(opened.toolbox.tool(program)) for program in tools),
        *(quietly(opened.jury.build(program)) for program in dict.fromkeys(each.program for each in solutions)),
    )
