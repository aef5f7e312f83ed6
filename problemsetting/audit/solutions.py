"""Correct solutions that are right only sometimes, and answers that are empty."""

from dataclasses import replace

from problemsetting.diagnostics import Sink
from problemsetting.engine.engine import Caching
from problemsetting.engine.tasks import together
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import first_and_others, name_tests
from problemsetting.model.problem import Problem
from problemsetting.stages.results import BuiltProblem
from problemsetting.toolchain.roles import Solution


def audit_answers(problem: Problem, jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    if jury.task.is_direct and (empty := [test for test in built.tests if test.has_blank_answer]):
        message = f"the answer is empty in {name_tests([test.id for test in empty])}"
        advice = "Make sure that the statement allows an empty output, and that the main solution did not stop early."
        sink.tell("warning", "empty-answer", message, problem.place_of(empty[0].id, empty[0].call), help=advice)


async def audit_second_runs(jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    passing = (each for each in jury.roles.correct if built.solutions[each.name].as_expected)
    await together(*(_run_again(jury.with_caching(Caching.AFRESH), each, built, sink) for each in passing))


async def _run_again(jury: Jury, solution: Solution, built: BuiltProblem, sink: Sink) -> None:
    assert built.time_limit
    limit_ms, first = built.time_limit.ms, built.solutions[solution.name].tests
    compiled = await jury.build(solution.program)
    if "PYTHONHASHSEED" in compiled.executable.env:
        # bon fixes the order of Python's sets, which a judge does not.
        environment = {**compiled.executable.env, "PYTHONHASHSEED": "1"}
        compiled = replace(compiled, executable=replace(compiled.executable, env=environment))
    failures: dict[Test, Judgement] = {}

    async def run(test: Test) -> None:
        if first[test.id].verdict is Verdict.AC and not any(each.verdict is Verdict.TLE for each in failures.values()):
            judgement = await jury.judge(compiled, test, limit_ms, must_pass=True)
            if judgement.verdict is not Verdict.AC:
                failures[test] = judgement

    await jury.engine.each(built.tests, run)
    if failed := [test for test in built.tests if test in failures]:
        judgement, where = failures[failed[0]], first_and_others([test.id for test in failed])
        message = f"{solution.name} is right only sometimes: run again, it gets {judgement.verdict} on {where}"
        advice = (
            "Look for random numbers with no fixed seed, variables that are never set, and the order of a hash set."
        )
        sink.tell("error", "flaky-solution", message, solution.program.label, excerpt=judgement.details, help=advice)
