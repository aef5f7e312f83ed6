"""Name each file that looks like a solution or a validator, and that bon does not run."""

from pathlib import Path

from problemsetting.diagnostics import Sink, some
from problemsetting.model.languages import language_of
from problemsetting.model.names import visible_entries
from problemsetting.model.problem import Problem
from problemsetting.toolchain.program import HEADER_ENDINGS
from problemsetting.toolchain.programs import sources_below, used_anywhere
from problemsetting.toolchain.roles import FORMAT_ENDING, Roles, is_leftover, suffix_of

_NO_PROGRAM = (
    *(FORMAT_ENDING, *HEADER_ENDINGS, ".inc", ".txt", ".md", ".tex", ".pdf", ".json", ".yaml", ".yml", ".csv"),
    *(".in", ".out", ".sol", ".ans", ".log", ".png", ".jpg"),
)


def tell_what_is_left_out(problem: Problem, roles: Roles, sink: Sink) -> None:
    in_solutions = {path for each in roles.solutions if each.program.folder for path in each.program.read_from}
    for folder in (problem.part("solutions"), problem.part("checkers")):
        for path in sorted(Path(entry.path) for entry in visible_entries(folder) if entry.is_file()):
            if not language_of(path.name, problem.settings.languages) and _looks_like_a_program(path):
                message, advice = (
                    f"{path.name} is not run: no language fits it",
                    "Add its language under [languages] in bon.toml.",
                )
                sink.tell("warning", "unknown-language", message, problem.workspace.label(path), help=advice)
        if below := [path for path in sources_below(problem, folder) if path not in in_solutions]:
            used = used_anywhere(problem)
            if unused := [path for path in below if path not in used and path.name != "__init__.py"]:
                names = some([path.relative_to(folder).as_posix() for path in unused])
                message = f"bon runs only what is directly in {folder.name}/, so it does not run {names}"
                advice = f'Move a program up into {folder.name}/, or put "not-run" in ignore.'
                if folder == problem.part("solutions"):
                    advice += "\nA folder that holds one program is a solution if its name has a suffix, such as -wa."
                sink.tell("warning", "not-run", message, problem.workspace.label(unused[0]), help=advice)


def _looks_like_a_program(path: Path) -> bool:
    if is_leftover(path.name):
        return False
    if not path.suffix:  # a binary that was compiled by hand, a Makefile, or a script
        with path.open("rb") as file:
            return file.read(2) == b"#!"
    return bool(suffix_of(path.name)) or path.suffix.lower() not in _NO_PROGRAM
