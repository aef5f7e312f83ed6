"""The graders as each judge wants them: under its own name for them, and able to find the submitted file."""

import re

from problemsetting.packages.adapter_info import AdapterInfo
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.kattis_names import kattis_language
from problemsetting.packages.one_file import GraderFiles, grader_files, template, with_prelude
from problemsetting.toolchain.graders import GRADER, PYTHON_MODULE
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import code_only, java_main_class, python_imports

# problemtools starts any included main.py. In a folder of its own, it cannot overwrite a submission of that name.
_LEGACY_DRIVER = "bon_grader/main.py"


def polygon_graders(problem: ExportProblem) -> dict[str, GraderFiles]:
    """By language. Polygon's conventions are bon's own."""
    _note_other_languages(problem)
    graders = {}
    for language, grader in problem.roles.graders.items():
        _warn_if_it_searches(problem, grader)
        graders[language] = grader_files(grader, java_main_class(grader.source) if language == "java" else GRADER)
    return graders


def kattis_includes(problem: ExportProblem, *, legacy: bool) -> dict[str, bytes]:
    """The files of include/."""
    if legacy:
        _note_other_languages(problem)
    files: dict[str, bytes] = {}
    for language, grader in problem.roles.graders.items():
        name, text, headers = grader_files(grader, "Main" if language == "java" else GRADER)
        if language == "java":
            text = _started_by_class(problem, grader, text, "Main")
        elif language == "python":
            name, folder = (_LEGACY_DRIVER, "..") if legacy else ("__main__.py", ".")
            text = _finding_submission(text, folder=folder)
            _warn_if_it_searches(problem, grader)
        files |= {f"{kattis_language(language)}/{each}": data for each, data in {name: text, **headers}.items()}
    return files


def cms_graders(problem: ExportProblem, task_name: str) -> dict[str, bytes]:
    """The graders' files in sol/. Beside an interactor, CMS calls a grader a stub."""
    stem, files = "stub" if problem.roles.interactor else GRADER, dict[str, bytes]()
    for language, grader in problem.roles.graders.items():
        name, text, headers = grader_files(grader, stem)
        if other := next((each for each in headers if not each.endswith(".h")), None):
            raise problem.refusal(f"the grader's header {other}", "Give it the ending .h.", grader.label)
        if language == "java":
            text = _started_by_class(problem, grader, text, stem)
            message = f"CMS names each Java submission {task_name}.java, so a class of another name cannot be public"
            problem.sink.tell("note", "judge-setup", message, grader.label, help="Say so in the statement.")
        elif language == "python":
            if not _imports_solution(grader):
                what = "a Python grader that reads the solution's source, since it keeps only the compiled module"
                raise problem.refusal(what, f"Write `import {PYTHON_MODULE}`.", grader.label)
            text = _finding_submission(text, module=task_name)
        files |= {name: text, **headers}
    return files


def _note_other_languages(problem: ExportProblem) -> None:
    if problem.roles.graders:
        message = f"{problem.format} would run a submission in another language with no grader"
        advice = f"On the judge, allow only {', '.join(problem.roles.graders)}."
        problem.sink.tell("note", "judge-setup", message, help=advice)


def _imports_solution(grader: Program) -> bool:
    return any(parts == [PYTHON_MODULE] for source in grader.own_sources() for _, parts in python_imports(source))


def _warn_if_it_searches(problem: ExportProblem, grader: Program) -> None:
    if grader.traits.is_python and not _imports_solution(grader):
        message = f"{grader.name} has no `import {PYTHON_MODULE}`, so it may need to read or write files on the judge"
        problem.sink.tell("warning", "judge-setup", message, grader.label, help="Try it there.")


def _finding_submission(grader: bytes, *, folder: str = "", module: str = "") -> bytes:
    """A Python grader whose `import solution` gets the file in `folder`, from its own, or else the named `module`."""
    values = f"BON_FOLDER, BON_MODULE = {folder!a}, {module!a}\n\n\n".encode()
    return with_prelude(grader, AdapterInfo().around(values + template("submission.py.in"), "#"))


def _started_by_class(problem: ExportProblem, grader: Program, text: bytes, wanted: str) -> bytes:
    """Add the class that the judge starts. The grader's own keeps its name, since solutions may call it."""
    own = java_main_class(grader.source)
    if own == wanted:
        return text
    for program in (grader, *(each.program for each in problem.roles.solutions)):
        declares = (re.search(rb"\bclass\s+%s\b" % wanted.encode(), code_only(each)) for each in program.own_sources())
        if program.language_name == "java" and any(declares):
            what = f"a class {wanted} in {program.name}, since it starts the grader by that name"
            raise problem.refusal(what, "Rename the class.", program.label)
    starter = f"class {wanted} {{ public static void main(String[] args) throws Throwable {{ {own}.main(args); }} }}\n"
    return text + AdapterInfo().around(starter.encode(), "//")
