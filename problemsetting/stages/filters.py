"""Refuse a filter that matches nothing, before any work starts."""

from collections.abc import Callable, Sequence

from problemsetting.diagnostics import BonError, suggest
from problemsetting.model.names import TestId
from problemsetting.model.selection import names_number, names_set, names_solution
from problemsetting.stages.answers import answering_solution
from problemsetting.stages.opening import OpenProblem
from problemsetting.stages.options import Options


async def check_filters(options: Options, open_named: Callable[[str], OpenProblem], names: Sequence[str]) -> None:
    """Each name or glob must match in some problem. It need not match in all."""
    selection = options.selection
    tests: list[TestId] = []
    sets: list[str] = []
    try:
        problems = [open_named(name) for name in names]
        if selection.narrows_tests:
            for opened in problems:
                plan = await opened.testset.plan()
                tests += [test.id for test in plan.tests] + plan.dropped
                sets += opened.problem.listed_sets
    except (BonError, OSError):
        return  # The filter may be meant for the broken problem, whose own fault the run will report.
    all_roles = [opened.jury.roles for opened in problems]
    solutions = [solution.name for roles in all_roles for solution in roles.solutions]
    _must_match("-solutionFilter", "solution", selection.solutions, solutions, names_solution)
    _must_match("-ioSetFilter", "set", selection.sets, [*sets, *(test.set for test in tests)], names_set)
    stems = [test.stem for test in tests if selection.has_set(test.set)]
    _must_match("-ioNumberFilter", "test", selection.numbers, stems, names_number)
    for roles in all_roles:
        if options.selected_solutions(roles):
            answering_solution(roles, options, [])


def _must_match(
    flag: str, noun: str, patterns: Sequence[str], names: list[str], matches: Callable[[str, str], bool]
) -> None:
    for pattern in patterns:
        if not any(matches(pattern, name) for name in names):
            advice = suggest(pattern, list(dict.fromkeys(names)))
            if noun == "solution":
                advice += " To name several problems, join them with commas."
            raise BonError("bad-filter", f"{flag} {pattern} matches no {noun}", help=advice.strip())
