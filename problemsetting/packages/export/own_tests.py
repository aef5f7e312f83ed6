"""The setter's own tests of the validators and the checker, with all that a package has to say of each."""

from typing import NamedTuple

from problemsetting.diagnostics import count
from problemsetting.engine.step import Blob
from problemsetting.judging.validity import Invalid
from problemsetting.judging.verdicts import Judgement
from problemsetting.model.own_tests import checker_tests, validator_tests
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.stages.own_tests import OwnTests


class ValidatorCase(NamedTuple):
    name: str
    input: Blob
    set: str  # one in which it is as valid or as invalid as it should be
    rejected_by: str | None  # the validator's name; None if the input is valid


class CheckerCase(NamedTuple):
    name: str
    input: Blob
    output: Blob
    answer: Blob
    set: str  # the one whose arguments the checker gets
    judgement: Judgement


def _own_tests(problem: ExportProblem) -> OwnTests:
    return OwnTests(problem.problem, problem.jury, problem.index, list(problem.sets), problem.sink)


async def validator_cases(problem: ExportProblem) -> list[ValidatorCase]:
    own_tests, cases = _own_tests(problem), []
    for test in validator_tests(problem.problem):
        given, label = await own_tests.input_of(test), problem.problem.workspace.label(test.path)
        for name in [each for each in own_tests.sets_of(test) if each in problem.sets]:
            ruling = await problem.jury.validate(given, [name], label)
            rejected_by = ruling.validator if isinstance(ruling, Invalid) else None
            if test.is_valid == (rejected_by is None):
                cases.append(ValidatorCase(test.path.stem, given, name, rejected_by))
                break
        else:
            problem.leave_out("a validator's test for a set that has no tests", file=label)
    return cases


async def checker_cases(problem: ExportProblem) -> list[CheckerCase]:
    own_tests, cases = _own_tests(problem), []
    for own in checker_tests(problem.problem):
        test, output, answer = await own_tests.files_of(own)
        judgement = await problem.jury.task.assess(test, output, answer)
        output = await problem.engine.clean(output)
        cases.append(CheckerCase(own.output.stem, test.input, output, answer, test.id.set, judgement))
    return cases


def leave_out_own_tests(problem: ExportProblem) -> None:
    """Name them, for a format that has no place for any."""
    advice = "The formats polygon and kattis-2025 have one."
    if of_validators := validator_tests(problem.problem):
        problem.leave_out(f"the validators' own {count(len(of_validators), 'test')}, in checkers/", advice)
    if of_checker := checker_tests(problem.problem):
        problem.leave_out(f"the checker's own {count(len(of_checker), 'test')}, in judge/tests/", advice)
