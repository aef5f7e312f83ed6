"""What the gate found, for the agent that must act on it and for the setter."""

import io
from collections.abc import Iterator

from problemsetting.construct.findings import Findings
from problemsetting.construct.model import Budget
from problemsetting.construct.run import Construction
from problemsetting.diagnostics import count
from problemsetting.stages.results import RunReport
from problemsetting.text import format_size, shorten
from problemsetting.views.diagnostics import diagnostic_lines
from problemsetting.views.style import Style

_ROWS_SHOWN = 120


def findings_lines(findings: Findings, style: Style) -> Iterator[str]:
    if findings.near_misses:
        yield "Near misses, and why the validator rejects each:"
        yield from (
            style(f"  {shorten(note, 60)}: {shorten(reason, 110)}")
            for note, reason in findings.near_misses[:_ROWS_SHOWN]
        )
    if findings.kept:
        yield f"{count(len(findings.kept), 'test')} pass:"
        rows = [
            [str(each.line), format_size(each.test.size), style(each.answer_start), style(shorten(each.note, 50))]
            for each in findings.kept[:_ROWS_SHOWN]
        ]
        yield from style.table(rows, ["line", "size", "answer", "note"])
    for each in findings.dropped[:_ROWS_SHOWN]:
        yield style(f"Dropped, line {each.line}: {shorten(each.dropped, 200)}", "yellow")
    if findings.unreached:
        yield style(f"Bounds that no test reaches: {', '.join(findings.unreached)}", "yellow")
    yield from diagnostic_lines(findings.diagnostics, style)
    loose = ", but see to the dropped tests and unreached bounds" if findings.dropped or findings.unreached else ""
    yield style(f"The check passes{loose}.", "green") if findings.passed else style("The check fails.", "red")


def findings_text(findings: Findings) -> str:
    return "\n".join(findings_lines(findings, Style(io.StringIO())))


def budget_lines(budget: Budget, style: Style) -> Iterator[str]:
    if budget.doing:
        spent = f"${budget.dollars:.2f} of ${budget.max_dollars:.2f}"
        spent += f", {budget.seconds / 60:.1f} of {budget.max_seconds / 60:g} minutes"
        yield style(f"step {budget.steps} of {budget.max_steps}, {spent}", "bold")
        yield style(budget.doing, "dim")


def result_lines(report: RunReport, work: Construction, budget: Budget, style: Style) -> Iterator[str]:
    yield from diagnostic_lines(report.diagnostics(), style)
    if work.report and (findings := work.findings):
        names = " to ".join(dict.fromkeys((findings.kept[0].name, findings.kept[-1].name)))
        yield style(f"Added {count(len(findings.kept), 'test')}, {names}; dropped {len(findings.dropped)}.", "green")
        yield style(f"Read {work.report}, and the validator and generators: from now on they run as your own.")
        if work.package:
            yield style(f"The Polygon package is {work.package}")
    elif work.scratch and work.scratch.folder.exists():
        yield style(f"The problem is unchanged. The work so far is in {work.scratch.folder}")
    if budget.steps:
        yield style(
            f"{count(budget.steps, 'step')}, " + (f"${budget.dollars:.2f}" if budget.dollars else "at no known price")
        )
    if work.transcript and work.transcript.exists():
        yield style(f"Transcript: {work.transcript}", "dim")
