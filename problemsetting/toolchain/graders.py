"""A grader is the jury's half of a solution: it reads the input, calls the contestant's function, and prints."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.model.names import visible_entries
from problemsetting.model.problem import Problem
from problemsetting.text import read_clean
from problemsetting.toolchain.program import HEADER_ENDINGS, TESTLIB_FOLDER, Program, load_program
from problemsetting.toolchain.programs import sources_in

GRADER = "grader"
PYTHON_MODULE = "solution"  # the name under which a Python grader imports the solution
_LANGUAGES = ("c", "cpp", "python", "java")
_GRADERS_FILES, _SOLUTIONS_FILES = "bon-grader", "bon-solution"
# What javac says of a grader when it is the solution that lacks a class or a method.
_JAVA_MISMATCH = re.compile(r"cannot find symbol|cannot be applied|incompatible types|non-static|has private access")


def load_graders(problem: Problem, judges: Iterable[Program]) -> dict[str, Program]:
    """By language. `judges` are the checker and the interactor, whose own headers no solution gets."""
    folder, graders = problem.part("judge"), dict[str, Program]()
    for path in sources_in(problem, folder):
        if path.stem.lower() == GRADER:
            grader = load_program(path, problem.workspace, problem.settings.languages)
            if grader.language_name not in _LANGUAGES:
                message = f"a grader cannot be in {grader.language_name}"
                raise BonError("bad-judge", message, file=grader.label, help="Write it in C, C++, Python or Java.")
            if graders.setdefault(grader.language_name, grader) is not grader:
                message = f"judge/ has two graders in {grader.language_name}"
                raise BonError("bad-judge", message, file=grader.label, help="Keep one for each language.")
    if not graders:
        return graders
    kept_secret = {path for judge in judges for path in judge.read_from}
    paths = (Path(entry.path) for entry in visible_entries(folder) if entry.name.lower().endswith(HEADER_ENDINGS))
    headers = sorted(path for path in paths if path not in kept_secret and path.name != "testlib.h")
    return {name: _with_headers(grader, headers, problem) for name, grader in graders.items()}


def _with_headers(grader: Program, headers: list[Path], problem: Problem) -> Program:
    """A solution may include a header that the grader itself does not."""
    if not grader.traits.c_family:
        return grader
    files = {
        path.relative_to(grader.root).as_posix(): read_clean(path, problem.workspace.label(path)) for path in headers
    }
    return replace(grader, files={**files, **grader.files}, read_from=grader.read_from.union(headers))


def grader_for(solution: Program, graders: Mapping[str, Program]) -> Program:
    if solution.language_name not in graders:
        ending = solution.language.extensions[0] if solution.language_name in _LANGUAGES else ""
        advice = f"Add judge/{GRADER}{ending}." if ending else "Graders can be in C, C++, Python and Java."
        message = f"{solution.name} cannot be run: the problem has graders, but none in {solution.language_name}"
        raise BonError("no-grader", message, file=solution.label, help=advice)
    return graders[solution.language_name]


def joined(solution: Program, grader: Program) -> Program:
    """The one program that is built and run. It keeps the solution's name."""
    if solution.traits.c_family:
        return _joined_c(solution, grader)
    if solution.traits.is_python:
        return _joined_python(solution, grader)
    if clash := min(solution.files.keys() & grader.files.keys(), default=None):
        message = f"{solution.name} has a class with the same name as the grader's {clash.removesuffix('.java')}"
        raise BonError("compile-error", message, file=solution.label, help="Rename the solution's class.")
    return _combined(solution, {name: name for name in solution.files}, grader, {name: name for name in grader.files})


def _joined_c(solution: Program, grader: Program) -> Program:
    names = {name: name if name.startswith(TESTLIB_FOLDER) else f"{_GRADERS_FILES}/{name}" for name in grader.files}
    whole = _combined(solution, {name: name for name in solution.files}, grader, names)
    units = (*solution.units, *(names[name] for name in grader.units))
    flags = (*solution.flags, f"-I{posixpath.dirname(names[grader.main])}")
    return replace(whole, main=solution.main, units=units, flags=flags)


def _joined_python(solution: Program, grader: Program) -> Program:
    names = {name: f"{_SOLUTIONS_FILES}/{name}" for name in solution.files}
    names[solution.main] = posixpath.join(posixpath.dirname(grader.main), f"{PYTHON_MODULE}.py")
    whole = _combined(solution, names, grader, {name: name for name in grader.files})
    folders = (posixpath.dirname(solution.main), *solution.import_folders) if len(solution.files) > 1 else ()
    return replace(whole, import_folders=(*grader.import_folders, *(f"{_SOLUTIONS_FILES}/{each}" for each in folders)))


def _combined(
    solution: Program, solutions_names: Mapping[str, str], grader: Program, graders_names: Mapping[str, str]
) -> Program:
    """Both programs' files under their new names. It starts in the grader, and the solution's files win."""
    files, origins = {}, {}
    for program, names in ((grader, graders_names), (solution, solutions_names)):
        for old, new in names.items():
            files[new] = program.files[old]
            origins[new] = program.path if old == program.main else program.root / old
    units = (*(graders_names[name] for name in grader.units), *(solutions_names[name] for name in solution.units))
    return replace(
        solution,
        files=files,
        main=graders_names[grader.main],
        units=tuple(dict.fromkeys(units)),
        outside={**grader.outside, **solution.outside},
        read_from=solution.read_from | grader.read_from,
        origins=origins,
    )


def blames_java_grader(error: BonError, grader: Program) -> bool:
    """A Java grader cannot be compiled without a solution, so the joined build's first error has to decide."""
    said = error.diagnostic
    return said.file == grader.label and not _JAVA_MISMATCH.search(said.excerpt.partition("\n")[0])
