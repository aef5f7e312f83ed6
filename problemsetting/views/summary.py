"""The result of the four stages, as compact text."""

from collections.abc import Iterator

from problemsetting.diagnostics import count, some
from problemsetting.stages.context import show_command
from problemsetting.stages.report import Case, ProblemReport, RunReport, SolutionReport, Verdict
from problemsetting.text import format_seconds, format_size, shorten
from problemsetting.views.diagnostics import diagnostic_lines, tally
from problemsetting.views.grid import score_text
from problemsetting.views.style import Colour, Style

_KEYWORDS_SHOWN = 12


def run_lines(report: RunReport, style: Style, *, strict: bool) -> Iterator[str]:
    for problem in report.problems.values():
        yield from problem_lines(problem, style)
        yield from diagnostic_lines(problem.diagnostics, style)
        yield ""
    yield from diagnostic_lines(report.general, style)
    yield closing_line(report, style, strict=strict)


def audit_lines(report: RunReport, style: Style, *, strict: bool) -> Iterator[str]:
    for problem in report.problems.values():
        yield f"{style(problem.name, 'bold')}: {', '.join(tally(problem.diagnostics)) or 'no findings'}"
        yield from diagnostic_lines(problem.diagnostics, style)
        yield ""
    yield from diagnostic_lines(report.general, style)
    if any(each.severity == "warning" for each in report.diagnostics()):
        yield style('To switch a finding off, put its code in ignore = ["..."] in problem.toml.', "dim")
    yield closing_line(report, style, strict=strict)


def closing_line(report: RunReport, style: Style, *, strict: bool) -> str:
    outcome = style("ok", "green") if report.ok(strict=strict) else style("FAILED", "red")
    steps = f"{count(report.steps_ran, 'step')} ran, {report.steps_cached:,} cached, {report.seconds:.1f} s"
    return f"{', '.join([outcome, *tally(report.diagnostics())])} {style(f'({steps})', 'dim')}"


def problem_lines(problem: ProblemReport, style: Style) -> Iterator[str]:
    yield style(problem.name, "bold")
    rows = list(_fact_rows(problem, style))
    width = max((len(label) for label, _ in rows), default=0)
    yield from (f"  {style(label.ljust(width), 'dim')}  {text}" for label, text in rows)
    if any(counts for sets in problem.keywords.values() for counts in sets.values()):
        yield ""
        yield from style.table(list(keyword_rows(problem, style)), ["check", "set", "keywords"])
    if any(solution.tests for solution in problem.solutions.values()):
        yield ""
        yield from solution_lines(problem, style)
    if problem.diagnostics and rows:
        yield ""


def _fact_rows(problem: ProblemReport, style: Style) -> Iterator[tuple[str, str]]:
    made = [case for case in problem.tests if case.input]
    if made or problem.removed:
        size = format_size(sum(case.input.size for case in made if case.input))
        changes = [_written(len(problem.inputs_written))]
        if problem.removed:
            changes.append(f"removed {some([str(test) for test in problem.removed])}")
        yield ("tests", style(f"{len(made):,} in {count(len(problem.sets()), 'set')}, {size}; {', '.join(changes)}"))
    if problem.answered_by:
        answered = sum(case.answer is not None for case in made)
        yield ("answers", style(f"{answered:,} by {problem.answered_by}; {_written(len(problem.answers_written))}"))
    if problem.keywords and made:
        invalid = style(f"{len(problem.invalid):,} invalid", "red" if problem.invalid else None)
        yield (
            "checks",
            f"{len(problem.keywords)} on each test; {invalid}" if problem.checked else style("unfinished", "red"),
        )
    for check, bounds in problem.bounds.items():
        reached = {
            name: " ".join(["min"] * each.min_reached + ["max"] * each.max_reached) for name, each in bounds.items()
        }
        listed = ", ".join(f"{name} ({reached[name] or 'neither end'})" for name in sorted(reached))
        yield "reached", style(f"{listed} in {check}")
    if limit := problem.time_limit:
        yield ("limit", style(format_seconds(limit.ms) + (f", inferred: {limit.reasoning}" if limit.reasoning else "")))

    if span := problem.time_range:
        beyond = " (and perhaps beyond: the slow ones were stopped there)" if span.slow_was_stopped else ""
        ends = f"{span.fast_ms / 1000:.2f} to {span.slow_ms / 1000:.2f} s"
        yield "range", style(f"{ends} tells -ac from -tle{beyond}")


def _written(number: int) -> str:
    return f"{number:,} written" if number else "none changed"


def keyword_rows(problem: ProblemReport, style: Style) -> Iterator[list[str]]:
    for check, sets in problem.keywords.items():
        counted = {name: counts for name, counts in sets.items() if counts}
        if sets and not counted:
            yield [style(check), "", style("none", "dim")]
        for place, (name, counts) in enumerate(counted.items()):
            words = [
                style(f"{shorten(word, 40)}: {number}", "red" if "wrong" in word else None)
                for word, number in sorted(counts.items())
            ]
            yield ["" if place else style(check), style(name), some(words, _KEYWORDS_SHOWN)]


def solution_lines(problem: ProblemReport, style: Style) -> Iterator[str]:
    sets = problem.sets()
    rows = []
    for solution in problem.solutions.values():
        results = solution.tests.values()
        peak_kib = max((each.memory_kib for each in results), default=0)
        figures = [f"{solution.worst_ms / 1000:.2f} s", format_size(peak_kib << 10)] if peak_kib else ["", ""]
        cells = [_set_cell(solution, cases, style) for cases in sets.values()]
        rows.append(
            [
                style(solution.name),
                *cells,
                *figures,
                *filter(None, [score_text(solution, problem)]),
                _standing(solution, style),
            ]
        )
    yield from style.table(rows, ["solution", *sets, "time", "memory", *["score"] * (problem.points is not None), ""])
    last = None
    for solution in problem.solutions.values():
        # An unexpected failure gets a diagnostic, with more.
        if solution.as_expected is not False and (failing := solution.failing_tests()):
            test, judgement = failing[0], solution.tests[failing[0]]
            yield "  " + style(f"{solution.name}: {judgement.verdict} on {test}, {judgement.reason}", "dim")
            last = solution.name, test
    if last:
        yield "  " + style(f"To look closer: {show_command(problem.name, *last)}", "dim")


def _set_cell(solution: SolutionReport, cases: list[Case], style: Style) -> str:
    verdicts = [solution.tests[case.id].verdict for case in cases if case.id in solution.tests]
    passed = verdicts.count(Verdict.AC)
    failure = next((f" {each}" for each in verdicts if each not in (Verdict.AC, Verdict.SKIP)), "")
    short: Colour = "red" if solution.as_expected is False else "yellow"
    return style(f"{passed}/{len(cases)}{failure}", "green" if passed == len(cases) else short)


def _standing(solution: SolutionReport, style: Style) -> str:
    if solution.as_expected is None:
        return style("undecided", "dim")
    if not solution.as_expected:
        return style("NOT as expected", "red")
    return style("as expected", "green") if solution.suffix else ""
