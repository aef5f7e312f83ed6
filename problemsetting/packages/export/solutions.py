"""The solutions as packages hold them: each as one file where that is possible, or else as a folder."""

import posixpath
from typing import NamedTuple

from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.one_file import can_be_one_file
from problemsetting.packages.unique_names import UniqueNames
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import is_javascript_module
from problemsetting.toolchain.roles import Solution


class ExportSolution(NamedTuple):
    name: str  # of its file or its folder
    files: dict[str, bytes]  # by their paths, which start with that name
    entry_point: str = ""  # in a folder, the file in which it starts


def leave_out_solution(problem: ExportProblem, solution: Solution, what: str, *, needs_main: bool = False) -> None:
    """`what` is the part of the solution that the format has no place for."""
    if needs_main and solution is problem.roles.main:
        advice = "This is the main solution. Name another as main in problem.toml."
        raise problem.refusal(f"{what} of {solution.name}", advice, solution.program.label)
    problem.leave_out(f"{what} of {solution.name}", "The package lacks this solution.", solution.program.label)


def obstacle(program: Program, *, takes_folders: bool) -> str:
    """The part of a solution that a package cannot hold, or an empty string."""
    if not can_be_one_file(program) and (program.outside or not takes_folders):
        return "the several files"
    if program.language_name == "javascript" and any(map(is_javascript_module, program.own_sources())):
        return "the `import` and `export` statements"  # judges run a .js file as CommonJS
    return ""


async def as_file_or_folder(problem: ExportProblem, solution: Solution, names: UniqueNames) -> ExportSolution:
    program = solution.program
    if can_be_one_file(program) and not (_stands_as_folder(program) and not problem.roles.graders):
        source = await problem.solution_source(solution, names)
        return ExportSolution(source.name, {source.name: source.text})
    name, files, entry_point = names.like(program.stem), dict(program.files), program.main
    # Kattis starts a folder's program in the file called main.
    usual = posixpath.join(posixpath.dirname(program.main), f"main{program.language.extensions[0]}")
    if not program.traits.c_family and usual not in map(str.lower, files):
        files[usual], entry_point = files.pop(program.main), usual
    return ExportSolution(name, {f"{name}/{path}": text for path, text in files.items()}, entry_point)


def _stands_as_folder(program: Program) -> bool:
    """Whether a judge that builds all the sources in a solution's folder gets the program that bon gets."""
    if program.root != program.folder or len(program.files) == 1:
        return False
    if program.outside or program.import_folders or program.testlib:
        return False
    if program.traits.c_family:
        sources = {name for name in program.files if name.lower().endswith(program.language.extensions)}
        return sources == set(program.units) and not any(flag.startswith("-D") for flag in program.flags)
    if program.traits.named_after_class:
        return program.main == "Main.java"
    return program.traits.is_python  # Kattis would give rustc each module as a program
