"""The verdict grid: a row for each solution and a character for each test."""

import itertools
from collections.abc import Iterator, Sequence

from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import TestId
from problemsetting.stages.results import BuiltProblem, SolutionResult, by_set
from problemsetting.text import shorten
from problemsetting.views.style import Colour, Style

# Where several tests share a character, the last of these that any of them has is shown.
_MARKS = "-. pWRMOTJC"
_COLOURS: dict[str, Colour] = {"-": "dim", ".": "green", "p": "cyan", "T": "yellow", "J": "magenta", "C": "magenta"}
_NAME_WIDTH = 24


def mark_of(judgement: Judgement | None) -> str:
    if judgement is None:
        return " "
    if judgement.verdict is Verdict.WA and judgement.score:
        return "p"
    return {Verdict.AC: ".", Verdict.SKIP: "-"}.get(judgement.verdict, judgement.verdict[0])


def score_text(solution: SolutionResult, points: float | None) -> str:
    if points is None:
        return ""
    return f"{'?' if solution.score is None else f'{solution.score:g}'}/{points:g}"


def grid_lines(problem: BuiltProblem, style: Style, width: int) -> Iterator[str]:
    sets = list(by_set(problem.selected).values())
    names = {name: shorten(style(name), _NAME_WIDTH) for name in problem.solutions}
    name_width = max(map(len, names.values()), default=0)
    room = width - name_width - (24 if problem.points else 14)
    if 2 * len(sets) > room:
        sets = [list(problem.selected)]
    # The fewest tests to a character that make the row fit.
    per_mark = next(
        size
        for size in itertools.count(max(1, len(problem.selected) // max(room, 1)))
        if sum(-(-len(tests) // size) + 1 for tests in sets) <= max(room, 2 * len(sets))
    )
    for solution in problem.solutions.values():
        marks = "|".join(_set_marks(solution, tests, per_mark, style) for tests in sets)
        worst = f"{solution.worst_ms / 1000:5.2f} s"
        flag = style("!", "red") if solution.as_expected is False else ""
        score = score_text(solution, problem.points)
        yield f"  {names[solution.name]:{name_width}}  {marks} {worst}  {score}{flag}".rstrip()


def _set_marks(solution: SolutionResult, tests: Sequence[TestId], per_mark: int, style: Style) -> str:
    marks = [mark_of(solution.tests.get(test)) for test in tests]
    worst = (max(marks[start : start + per_mark], key=_MARKS.index) for start in range(0, len(marks), per_mark))
    return "".join(style("".join(run), _COLOURS.get(mark, "red")) for mark, run in itertools.groupby(worst))
