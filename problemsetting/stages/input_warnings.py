"""What is worth a warning in any set of tests, without an audit."""

import re
from pathlib import Path

from problemsetting.diagnostics import Diagnostic
from problemsetting.stages.context import Context, name_tests
from problemsetting.stages.report import Case
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import code_only
from problemsetting.toolchain.roles import FormatSource


def warn_of_duplicates(context: Context) -> None:
    groups: dict[tuple[str, str | None], list[Case]] = {}
    for case in context.tests:
        assert case.input
        # Subtasks rightly share tests, so one with points is compared only with itself.
        scope = case.id.set if context.settings.for_set(case.id.set).points is not None else None
        groups.setdefault((case.input.digest, scope), []).append(case)
    for first, *copies in groups.values():
        if copies:
            message = f"{name_tests(copies)} {'is' if len(copies) == 1 else 'are'} the same as test {first.id}"
            advice = "Change the seed or the arguments, or drop the entry."
            context.tell("warning", "duplicate-test", message, copies[0], help=advice)


def rand_call(generator: Program | FormatSource | None) -> tuple[Path, int, str] | None:
    """The file, the line and the function, if it calls one whose numbers differ between systems."""
    # testlib refuses rand() itself.
    if not isinstance(generator, Program) or generator.language_name not in ("c", "cpp") or generator.testlib:
        return None
    for name, source in generator.files.items():
        code = code_only(source)
        calls = list(
            re.finditer(
                rb"(?:(\w+)[ \t]+)?(?<![\w.>])(?:std::)?(rand(?=\s*\(\s*(?:void)?\))|random_shuffle)\s*\(", code
            )
        )
        if calls and all(call[1] in (None, b"return", b"else") for call in calls):  # else it defines its own
            return generator.root / name, code.count(b"\n", 0, calls[0].start()) + 1, calls[0][2].decode()
    return None


def warn_of_rand(context: Context, generator: Program | None) -> None:
    if found := rand_call(generator):
        path, line, function = found
        message = f"{path.name} calls {function}(), which gives other numbers on other systems"
        advice = "Use std::mt19937 or testlib's rnd, so that every machine makes the same tests."
        file = context.problem.workspace.label(path)
        context.add(Diagnostic("warning", "generator-uses-rand", message, file=file, line=line, help=advice))
