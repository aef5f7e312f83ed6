"""Refuse a filter that matches nothing, before any work starts."""

from collections.abc import Callable, Sequence

from problemsetting.diagnostics import BonError, suggest
from problemsetting.model.names import TestId
from problemsetting.model.selection import Selection, names_number, names_set, names_solution
from problemsetting.stages.answers import answering_solution
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import IoFolder
from problemsetting.stages.plan import plan_tests


async def check_filters(selection: Selection, load: Callable[[str], Context], problems: Sequence[str]) -> None:
    """Each name or glob must match in some problem. It need not match in all."""
    tests: list[TestId] = []
    sets: list[str] = []
    try:
        contexts = [load(name) for name in problems]
        for context in contexts if selection.narrows_tests else ():
            cases, dropped = await plan_tests(context, IoFolder(context))
            tests += [case.id for case in cases] + dropped
            sets += context.problem.descriptor.sets if context.problem.descriptor else ()
    except (BonError, OSError):
        return  # The filter may be meant for the broken problem, whose own fault the run will report.
    solutions = [solution.name for context in contexts for solution in context.roles.solutions]
    _must_match("-solutionFilter", "solution", selection.solutions, solutions, names_solution)
    _must_match("-ioSetFilter", "set", selection.sets, [*sets, *(test.set for test in tests)], names_set)
    stems = [test.stem for test in tests if selection.has_set(test.set)]
    _must_match("-ioNumberFilter", "test", selection.numbers, stems, names_number)
    for context in contexts:
        if context.solutions:
            answering_solution(context)


def _must_match(
    flag: str, noun: str, patterns: Sequence[str], names: list[str], matches: Callable[[str, str], bool]
) -> None:
    for pattern in patterns:
        if not any(matches(pattern, name) for name in names):
            advice = suggest(pattern, list(dict.fromkeys(names)))
            if noun == "solution":
                advice += " To name several problems, join them with commas."
            raise BonError("bad-filter", f"{flag} {pattern} matches no {noun}", help=advice.strip())
