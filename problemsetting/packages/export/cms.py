"""Write a task in the italy_yaml format of CMS."""

from problemsetting.judging.test import Test
from problemsetting.packages.export.adapters import as_judge
from problemsetting.packages.export.contents import Contents, Runnable, as_yaml, under
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.export.statement import ExportStatement
from problemsetting.packages.unique_names import UniqueNames
from problemsetting.process.machine import IS_LINUX
from problemsetting.toolchain.program import Program


async def cms_package(problem: ExportProblem) -> Contents:
    if problem.roles.interactor:
        raise problem.refusal(
            "an interactor: it wants a manager, and a stub in each language", file=problem.roles.interactor.label
        )
    if problem.problem.sets_itself(["output_limit"]):
        problem.leave_out("output_limit")
    subtasks, statement = _subtasks(problem), ExportStatement(problem)
    tests = [test for _, listed in subtasks for test in listed]
    samples = dict.fromkeys(test for test in problem.built.tests if test.id.is_sample)
    task = {
        "name": UniqueNames().like(problem.problem.name),
        "title": problem.title,
        "time_limit": problem.time_limit_ms / 1000,
        "memory_limit": problem.settings.memory_limit,
        "infile": "",
        "outfile": "",
        "primary_language": "en",
        "token_mode": "disabled",
        "score_mode": "max_subtask",
        "public_testcases": "all",
        "n_input": len(tests),
        "score_type": "GroupMin",
        "score_type_parameters": [[points, len(listed)] for points, listed in subtasks],
    }
    files: Contents = {
        "task.yaml": as_yaml(task),
        "statement/statement.pdf": statement.own_pdf or statement.plain_pdf(),
    }
    for folders, listed in ((("input", "output"), tests), (("att", "att"), list(samples))):
        for number, test in enumerate(listed):
            assert test.answer
            files |= {f"{folders[0]}/input{number}.txt": test.input, f"{folders[1]}/output{number}.txt": test.answer}
    files |= under("gen", await problem.generator_files() | _gen_file(subtasks))
    for validator in await problem.validators(UniqueNames()):
        files |= under("gen/checks", validator.source.files())
    names = UniqueNames("grader", "stub")  # CMS would compile a file of such a name into each submission
    for solution in problem.roles.solutions:
        source = await problem.source(solution.program, names.like(solution.program.path.stem))
        files[f"sol/{source.name}"] = source.text
    return files | under("check", await _checker(problem))


def _subtasks(problem: ExportProblem) -> list[tuple[float, list[Test]]]:
    """Each subtask's points and tests.

    CMS has no dependencies, so a needed set's tests come again. With no points, all tests are one subtask.
    """
    if not problem.has_points:
        return [(100, list(problem.built.tests))]
    subtasks = []
    for name in problem.sets:
        points = problem.points(name)
        names = [*problem.needed(name), name] if points else [name]
        subtasks.append(
            (int(points) if points == int(points) else points, [test for each in names for test in problem.sets[each]])
        )
    return subtasks


def _gen_file(subtasks: list[tuple[float, list[Test]]]) -> dict[str, bytes]:
    """The GEN file, the only place where older versions of CMS read subtasks.

    It takes whole points that add up to 100, and is otherwise left out.
    """
    if sum(points for points, _ in subtasks) != 100 or not all(isinstance(points, int) for points, _ in subtasks):
        return {}
    lines, first = [], 0
    for points, tests in subtasks:
        lines += [f"# ST: {points}", *(f"#COPY: input/input{first + place}.txt" for place in range(len(tests)))]
        first += len(tests)
    return {"GEN": "\n".join([*lines, ""]).encode()}


async def _checker(problem: ExportProblem) -> Contents:
    settings = problem.settings
    if not problem.roles.checker and settings.compare == "lines" and not settings.allowed_error:
        return {}  # that is how CMS compares
    source = as_judge(problem, (await problem.judges()).get("checker") or problem.comparer(), for_cms=True)
    files = Contents(source.files())
    if source.language == "python":
        return files | {"checker": Runnable(b"#!/usr/bin/env python3\n" + source.text)}
    if not IS_LINUX:
        advice = "Export on Linux, or write the checker in Python."
        raise problem.refusal("this checker without a Linux binary, which only Linux can build", advice)
    root = problem.problem.folder
    like = Program(
        root / source.name, source.name, "cpp", settings.languages["cpp"], root, {}, "", (), (), {}, (), frozenset()
    )
    return files | {"checker": Runnable(await problem.compile(source, problem.roles.checker or like, "-static", "-s"))}
