"""The folders in which a Kattis 2025-09 package tests its own validators."""

from collections.abc import Callable, Mapping

from problemsetting.diagnostics import some
from problemsetting.engine.step import Blob
from problemsetting.judging.validity import Invalid
from problemsetting.judging.verdicts import Verdict
from problemsetting.packages.export.contents import Contents, as_yaml
from problemsetting.packages.export.own_tests import CheckerCase, checker_cases, validator_cases
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.unique_names import UniqueNames


async def own_test_data(problem: ExportProblem, arguments_of: Callable[[str], Mapping[str, list[str]]]) -> Contents:
    """The files under data/. `arguments_of` gives a set's arguments, by the kind of program that gets them."""
    files, names, valid = Contents(), UniqueNames("test_group"), []

    def add(folder: str, name: str, blobs: Mapping[str, Blob], arguments: Mapping[str, list[str]]) -> None:
        stem = f"{folder}/{names.like(name)}"
        files.update({f"{stem}.{ending}": blob for ending, blob in blobs.items()})
        if table := {f"{kind}_args": words for kind, words in arguments.items() if words}:
            files[f"{stem}.yaml"] = as_yaml(table)

    for case in await validator_cases(problem):
        if case.rejected_by:
            words = arguments_of(case.set).get("input_validator", [])
            add("invalid_input", case.name, {"in": case.input}, {"input_validator": words})
        else:
            valid.append(f"{case.name}.in")
    if valid:
        problem.leave_out(f"the inputs in checkers/valid/: {some(valid)}")
    for each in await checker_cases(problem):
        if obstacle := await _obstacle(problem, each):
            problem.leave_out(f"the checker's test {each.name}.out, since {obstacle}")
            continue
        folder = "valid_output" if each.judgement.verdict is Verdict.AC else "invalid_output"
        add(folder, each.name, {"in": each.input, "ans": each.answer, "out": each.output}, arguments_of(each.set))
    return files


async def _obstacle(problem: ExportProblem, case: CheckerCase) -> str:
    """Why the format cannot hold a test of the checker, or an empty string."""
    if problem.roles.interactor:
        return "the problem is interactive"
    if case.set not in problem.sets:
        return f"it belongs to set {case.set}, which has no tests"
    if case.judgement.verdict is Verdict.JE:
        return "it expects the jury to be at fault"
    if 0 < case.judgement.score < 1 and problem.earns_in_part(case.set):
        return "it expects a partial score"
    if isinstance(await problem.jury.validate(case.input, [case.set], case.name), Invalid):
        return "its input is not valid"
    return ""
