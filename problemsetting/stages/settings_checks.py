"""Faults in problem.toml that show only beside the problem's tests and programs."""

from collections.abc import Iterable

from problemsetting.diagnostics import suggest
from problemsetting.stages.context import Context
from problemsetting.stages.scores import with_needs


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
        if any(name in with_needs(needed, settings) for needed in row.needs):
            raise problem.settings_error(("sets", name, "needs"), f"set {name} ends up needing itself")
    if context.roles.checker or context.roles.interactor:
        for key in ("compare", "tolerance"):
            if problem.sets_itself([key]):
                raise problem.settings_error([key], f"{key} has no effect, since judge/ decides", "Remove it.")
    for name, solution in settings.solutions.items():
        must_be_sets(("solutions", name, "passes"), solution.passes or ())
    if settings.tolerance is not None and settings.compare in ("exact", "lines-any-order"):
        message = f'a tolerance has no meaning with compare = "{settings.compare}"'
        raise problem.settings_error(["tolerance"], message, 'Use "tokens" or "lines", or write judge/checker.cpp.')
    for path in context.roles.unknown:
        advice = "Add its language under [languages] in bon.toml."
        message = f"{path.name} is not run: no language fits it"
        context.tell("warning", "unknown-language", message, problem.workspace.label(path), help=advice)
