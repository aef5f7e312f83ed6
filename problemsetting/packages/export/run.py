"""`bon export`: run every stage, and write the package only if all is well."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from problemsetting.diagnostics import some
from problemsetting.packages.export.cms import cms_package
from problemsetting.packages.export.contents import Contents, is_zip, refuse_to_overwrite, under, write_package
from problemsetting.packages.export.kattis import kattis_package, short_name
from problemsetting.packages.export.polygon import polygon_package
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.stages.context import Context, name_tests
from problemsetting.stages.options import Options, Stage
from problemsetting.stages.pipeline import run_stages
from problemsetting.toolchain.program import Program

# The input stage is left out, since it would replace an edited test. Missing and outdated tests are made all the same.
EXPORT_OPTIONS = Options(frozenset(Stage) - {Stage.INPUTS}, ignore=("differs-from-descriptor",))
_WRITERS: dict[str, Callable[[ExportProblem], Awaitable[Contents]]] = {
    "polygon": polygon_package,
    "kattis": kattis_package,
    "kattis-2025": kattis_package,
    "domjudge": kattis_package,
    "cms": cms_package,
}


async def export_problem(context: Context, format: str, target: Path) -> bool:
    """Run the stages and write the package to `target`. Returns whether it was written."""
    refuse_to_overwrite(target, context.engine)
    await run_stages(context)
    if edited := context.report.differing:
        message = f"io/ differs from the descriptor in {name_tests(edited)}"
        advice = '-generateInput restores them, with a backup. To keep the edit, make the entry "premade".'
        context.tell("error", "edited-test", message, edited[0], help=advice)
    if not context.roles.main:
        context.tell("error", "cannot-export", "there is no main solution", help="Add solutions/NAME-ac.cpp.")
    if context.report.has_errors:
        return False
    problem = ExportProblem(context, format)
    _refuse_what_none_can_express(problem)
    problem.warn_of_languages()
    for generator in (each for each in problem.generators.values() if isinstance(each, Program)):
        if data := context.data.named_by(generator) | context.data.beside(generator):
            problem.leave_out(f"{some(sorted(data))}, which {generator.name} reads", "The tests themselves are there.")
    if not context.settings.time_limit:
        message = f"the package has a time limit of {problem.time_limit_ms / 1000:g} s, inferred on this machine"
        context.tell("warning", "inferred-limit", message, help="Set time_limit in problem.toml.")
    contents = await _WRITERS[format](problem)
    if format.startswith("kattis") and is_zip(target):
        contents = under(short_name(context.problem.name), contents)
    elif format.startswith("kattis") and short_name(name := target.resolve().name) != name:
        context.tell(
            "warning", "package-name", f"Kattis wants a folder's name to be lower-case letters and digits, not {name}"
        )
    await write_package(contents, target, context.engine)
    return True


def _refuse_what_none_can_express(problem: ExportProblem) -> None:
    for name, row in problem.settings.sets.items():
        if row.points and name not in problem.sets:
            raise problem.refusal(f"points for set {name}, which has no tests")
        if row.points and problem.needed(name) and any(map(problem.earns_in_part, problem.sets)):
            raise problem.refusal(
                f"that set {name} needs another, together with partial scores", "List the tests in both sets."
            )
