"""Faults in problem.toml that show only beside the problem's tests and programs."""

from collections.abc import Iterable

from problemsetting.diagnostics import suggest
from problemsetting.stages.context import Context


def check_settings(context: Context) -> None:
    problem, settings = context.problem, context.settings
    listed = problem.descriptor.sets if problem.descriptor else ()
    sets = list(dict.fromkeys([*listed, *(case.id.set for case in context.all_tests)]))

    def must_be_sets(path: tuple[str, ...], names: Iterable[str]) -> None:
        for name in names:
            if name not in sets and problem.sets_itself(path):
                raise problem.settings_error(path, f"there is no set {name}", suggest(name, sets))

    for name, row in settings.sets.items():
        must_be_sets(("sets", name), [name])
        must_be_sets(("sets", name, "needs"), row.needs)
    for name, solution in settings.solutions.items():
        must_be_sets(("solutions", name, "passes"), solution.passes or ())
    if settings.tolerance is not None and settings.compare in ("exact", "lines-any-order"):
        message = f'a tolerance has no meaning with compare = "{settings.compare}"'
        raise problem.settings_error(["tolerance"], message, 'Use "tokens" or "lines", or write judge/checker.cpp.')
    for path in context.roles.unknown:
        advice = "Add its language under [languages] in bon.toml."
        message = f"{path.name} is not judged: no language fits it"
        context.tell("warning", "unknown-language", message, problem.workspace.label(path), help=advice)
