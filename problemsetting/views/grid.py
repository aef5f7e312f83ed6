"""The verdict grid: a row for each solution and a character for each test."""

import itertools
from collections.abc import Iterator, Sequence

from problemsetting.stages.report import Case, Judgement, ProblemReport, SolutionReport, Verdict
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


def score_text(solution: SolutionReport, problem: ProblemReport) -> str:
    if problem.points is None:
        return ""
    return f"{'?' if solution.score is None else f'{solution.score:g}'}/{problem.points:g}"


def grid_lines(problem: ProblemReport, style: Style, width: int) -> Iterator[str]:
    sets = list(problem.sets().values())
    names = {name: shorten(style(name), _NAME_WIDTH) for name in problem.solutions}
    name_width = max(map(len, names.values()), default=0)
    room = width - name_width - (24 if problem.points else 14)
    if 2 * len(sets) > room:
        sets = [problem.tests]
    # The fewest tests to a character that make the row fit.
    per_mark = next(
        size
        for size in itertools.count(max(1, len(problem.tests) // max(room, 1)))
        if sum(-(-len(cases) // size) + 1 for cases in sets) <= max(room, 2 * len(sets))
    )
    for solution in problem.solutions.values():
        marks = "|".join(_set_marks(solution, cases, per_mark, style) for cases in sets)
        worst = f"{solution.worst_ms / 1000:5.2f} s"
        flag = style("!", "red") if solution.as_expected is False else ""
        yield f"  {names[solution.name]:{name_width}}  {marks} {worst}  {score_text(solution, problem)}{flag}".rstrip()


def _set_marks(solution: SolutionReport, cases: Sequence[Case], per_mark: int, style: Style) -> str:
    marks = [mark_of(solution.tests.get(case.id)) for case in cases]
    worst = (max(marks[start : start + per_mark], key=_MARKS.index) for start in range(0, len(marks), per_mark))
    return "".join(style("".join(run), _COLOURS.get(mark, "red")) for mark, run in itertools.groupby(worst))
