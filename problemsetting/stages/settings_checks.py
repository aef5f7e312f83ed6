"""Faults in problem.toml that show only beside the problem's tests and programs."""

from collections.abc import Iterable

from problemsetting.diagnostics import suggest
from problemsetting.judging.scores import with_needs
from problemsetting.model.problem import Problem
from problemsetting.toolchain.roles import Roles, resolve_name

_TOLERANCES = ("tolerance", "absolute_tolerance", "relative_tolerance")


def check_settings(problem: Problem, roles: Roles, sets_with_tests: Iterable[str]) -> None:
    settings = problem.settings
    sets = list(dict.fromkeys([*problem.listed_sets, *sets_with_tests]))

    def must_be_sets(path: tuple[str, ...], names: Iterable[str]) -> None:
        for name in names:
            if name not in sets and problem.sets_itself(path):
                raise problem.settings_error(path, f"there is no set {name}", suggest(name, sets))

    for name, row in settings.sets.items():
        must_be_sets(("sets", name), [name])
        must_be_sets(("sets", name, "needs"), row.needs)
        for typed in row.check_args:
            resolve_name(problem, ("sets", name, "check_args", typed), typed, [each.name for each in roles.validators])
        if any(name in with_needs(needed, settings) for needed in row.needs):
            raise problem.settings_error(("sets", name, "needs"), f"set {name} ends up needing itself")
    if roles.checker or (roles.interactor and not settings.has_plain_last_run):
        for key in ("compare", *_TOLERANCES):
            if problem.sets_itself([key]):
                raise problem.settings_error([key], f"{key} has no effect, since judge/ decides", "Remove it.")
    for name, solution in settings.solutions.items():
        must_be_sets(("solutions", name, "passes"), solution.passes or ())
    _check_task_type(problem, roles)
    given = [key for key in _TOLERANCES if getattr(settings, key) is not None]
    if len(given) > 1 and given[0] == "tolerance":
        raise problem.settings_error(["tolerance"], f"tolerance cannot be combined with {given[1]}", "Keep one.")
    for setting in (("judge_args",), *(("sets", name, "judge_args") for name in settings.sets)):
        if settings.judge_protocol != "kattis" and problem.sets_itself(setting):
            raise problem.settings_error(setting, 'judge_args needs judge_protocol = "kattis"')
    if given and settings.compare in ("exact", "lines-any-order"):
        message = f'a tolerance has no meaning with compare = "{settings.compare}"'
        raise problem.settings_error(given[:1], message, 'Use "tokens" or "lines", or write judge/checker.cpp.')


def _check_task_type(problem: Problem, roles: Roles) -> None:
    settings = problem.settings
    if settings.runs > 1 and not (roles.interactor or (roles.checker and settings.judge_protocol == "kattis")):
        advice = 'Add judge/interactor.EXT, or a checker with judge_protocol = "kattis" that writes nextpass.in.'
        raise problem.settings_error(
            ["runs"], "with several runs, a judge must make the input of each later one", advice
        )
    if settings.last_run_interactive and (settings.runs == 1 or settings.judge_protocol != "testlib"):
        message = "last_run_interactive is for several runs in the testlib protocol"
        raise problem.settings_error(["last_run_interactive"], message, "Set runs, or remove it.")
    for key in ("input_file", "output_file"):
        if getattr(settings, key) and roles.interactor and problem.sets_itself([key]):
            message = f"{key} cannot be used with an interactor, which talks on stdin and stdout"
            raise problem.settings_error([key], message, "Remove it.")
    if settings.input_file and settings.input_file.lower() == (settings.output_file or "").lower():
        raise problem.settings_error(
            ["output_file"], "input_file and output_file are the same file", "Give each its own name."
        )
