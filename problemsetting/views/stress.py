"""A stress test, while it runs and when it ends."""

from collections.abc import Iterator
from typing import Any

from problemsetting.diagnostics import count
from problemsetting.stages.inspection import window_of
from problemsetting.stages.results import RunReport
from problemsetting.stress.stressing import Stress
from problemsetting.text import format_size, last_line, shorten
from problemsetting.views.diagnostics import diagnostic_lines
from problemsetting.views.inspection import window_lines
from problemsetting.views.style import Style


def count_line(stress: Stress, style: Style) -> str:
    rate = f", {stress.cases / stress.seconds:,.0f} a second" if stress.seconds > 0.2 else ""
    discarded = f"; {stress.discarded:,} more were not valid" if stress.discarded else ""
    return style(f"{count(stress.cases, 'case')} in {stress.seconds:.1f} s{rate}{discarded}")


def live_lines(stress: Stress, style: Style) -> Iterator[str]:
    if stress.cases:
        yield count_line(stress, style)
    if stress.finding:
        failure = stress.finding.failure
        yield style(f"shrinking a failure of {failure.contender.name}: {format_size(failure.test.size)}")


def stress_lines(report: RunReport, stress: Stress, style: Style, file: str = "") -> Iterator[str]:
    if found := stress.finding:
        test, judgement = found.failure.test, found.failure.judgement
        answer = None if found.failure.contender.name == stress.reference else test.answer
        shrunk = f", shrunk from {format_size(found.first.input.size)}" if found.first.input.size > test.size else ""
        for caption, blob in (
            (f"input{shrunk}", test.input),
            (f"answer, by {stress.reference}", answer),
            ("output", judgement.output),
        ):
            if blob and blob.data is not None:
                yield from window_lines(caption, window_of([blob.data], blob.size), style)
    yield from diagnostic_lines(report.diagnostics(), style)
    if stress.cases and (found or report.ok()):
        yield count_line(stress, style) if found else _no_failure_line(stress, style)
    if not found:
        yield from _gap_lines(stress, style)
        if stress.cases and stress.last_complaint:
            yield style(f"  The last input that was not valid: {shorten(last_line(stress.last_complaint), 160)}", "dim")
    if file:
        yield style(f"The input is in {file}")
    if stress.saved:
        yield style(f"Added to the descriptor as test {stress.saved}")
    if stress.replay:
        yield style(f"To replay it{'' if stress.saved else ' (add --save SET to keep it as a test)'}: {stress.replay}")


def _no_failure_line(stress: Stress, style: Style) -> str:
    names = ", ".join(each.name for each in stress.contenders)
    tested = f"{names} against {stress.reference}" if names else stress.reference
    return f"{style('No failure', 'green')}: {style(tested)}, {count_line(stress, style)}"


def _gap_lines(stress: Stress, style: Style) -> Iterator[str]:
    """For each solution that was not compared on every input."""
    for each in stress.contenders:
        if each.compared != stress.cases or each.too_slow or each.skipped:
            parts = [f"compared on {count(each.compared, 'case')}"]
            if each.too_slow:
                parts.append(f"too slow on {each.too_slow:,}")
            if each.skipped:
                parts.append(f"not run on {each.skipped:,} more that were as large")
            yield style(f"  {each.name}: {', '.join(parts)}")


def stress_keys(stress: Stress, file: str = "") -> dict[str, Any]:
    finding = None
    if found := stress.finding:
        finding = {
            "input": (found.failure.test.input.data or b"").decode("utf-8", "replace"),
            "verdict": found.failure.judgement.verdict,
            "solution": found.failure.contender.name,
            "reason": found.failure.judgement.reason,
            "replay": stress.replay or None,
            "saved": stress.saved and str(stress.saved),
        }
    solutions = {
        each.name: {"compared": each.compared, "too_slow": each.too_slow, "skipped": each.skipped}
        for each in stress.contenders
    }
    return {
        "cases": stress.cases,
        "solutions": solutions,
        "seconds": round(stress.seconds, 3),
        "finding": finding,
        "file": file or None,
    }
