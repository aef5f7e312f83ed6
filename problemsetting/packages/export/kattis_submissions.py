"""Sort solutions into a Kattis package's folders. Each folder rules out more than a suffix does, so verdicts decide."""

from typing import Any

from problemsetting.judging.verdicts import Verdict
from problemsetting.packages.export.contents import Contents, under
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.export.solutions import as_file_or_folder, leave_out_solution, obstacle
from problemsetting.packages.unique_names import UniqueNames
from problemsetting.toolchain.roles import Solution, Suffix

_FOLDERS = {Verdict.WA: "wrong_answer", Verdict.TLE: "time_limit_exceeded"}


async def submissions(problem: ExportProblem, *, legacy: bool) -> tuple[Contents, dict[str, Any]]:
    """The files of submissions/, and what submissions.yaml says of them."""
    files, expectations = Contents(), {}
    # A file of include/ would overwrite a submission of the same name.
    names = UniqueNames("grader", "main") if problem.roles.graders else UniqueNames()
    for solution in problem.roles.solutions:
        if what := obstacle(solution.program, takes_folders=True):
            leave_out_solution(problem, solution, what, needs_main=True)
            continue
        source = await as_file_or_folder(problem, solution, names)
        folder = _legacy_folder(problem, solution) if legacy else _folder(problem, solution)
        files |= under(folder, source.files)
        row: dict[str, Any] = {}
        if source.entry_point and solution.program.traits.is_python:
            row["entrypoint"] = source.entry_point
        if folder == "accepted" and problem.roles.suffix(solution) is not Suffix.AC:
            row["use_for_time_limit"] = False
        if folder != "accepted" and (score := problem.built.solutions[solution.name].score) is not None:
            row["score"] = float(score)
        if row and not legacy:
            expectations[f"{folder}/{source.name}"] = row
    return files, expectations


def _folder(problem: ExportProblem, solution: Solution) -> str:
    folders = {_FOLDERS.get(each, "run_time_error") for each in problem.failures(solution, problem.built.tests)}
    if not folders:
        return "accepted"
    if solution.suffix is Suffix.BRUTE:
        return "brute_force"
    return folders.pop() if len(folders) == 1 and solution.suffix not in (None, Suffix.FAIL) else "rejected"


def _legacy_folder(problem: ExportProblem, solution: Solution) -> str:
    report, tests = problem.built.solutions[solution.name], problem.built.tests
    if problem.has_points:
        if not problem.failures(solution, tests):
            return "accepted"
        # Here the samples do not count, and one group that is passed makes the whole accepted.
        tests = [test for test in tests if not test.id.is_sample]
        free = (each for name, each in problem.sets.items() if not problem.points(name) and not each[0].id.is_sample)
        if report.score or any(not problem.failures(solution, each) for each in free):
            return "partially_accepted"
    failures = problem.failures(solution, tests)
    return _FOLDERS.get(failures[0], "run_time_error") if failures else "accepted"
