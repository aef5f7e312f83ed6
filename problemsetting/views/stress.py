"""A stress test, while it runs and when it ends."""

from collections.abc import Iterator
from typing import Any

from problemsetting.diagnostics import count
from problemsetting.stages.inspection import window_of
from problemsetting.stages.report import RunReport
from problemsetting.stress.problem import Stress
from problemsetting.text import format_size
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
    if stress.found:
        failure = stress.found.failure
        yield style(f"shrinking a failure of {failure.contender.name}: {format_size(failure.case.size)}")


def stress_lines(report: RunReport, stress: Stress, style: Style, file: str = "") -> Iterator[str]:
    if found := stress.found:
        case, judgement = found.failure.case, found.failure.judgement
        answer = None if found.failure.contender.name == stress.reference else case.answer
        shrunk = f", shrunk from {format_size(found.first_size)}" if found.first_size > case.size else ""
        for caption, blob in (
            (f"input{shrunk}", case.input),
            (f"answer, by {stress.reference}", answer),
            ("output", judgement.output),
        ):
            if blob and blob.data is not None:
                yield from window_lines(caption, window_of([blob.data], blob.size), style)
    yield from diagnostic_lines(report.diagnostics(), style)
    if stress.cases and (found or report.ok()):
        tested = f"{', '.join(stress.tested)} against " * bool(stress.tested) + stress.reference
        yield (
            count_line(stress, style)
            if found
            else f"{style('No failure', 'green')}: {style(tested)}, {count_line(stress, style)}"
        )
    if file:
        yield style(f"The input is in {file}")
    if stress.saved:
        yield style(f"Added to the descriptor as test {stress.saved}")
    if stress.replay:
        yield style(f"To replay it{'' if stress.saved else ' (add --save SET to keep it as a test)'}: {stress.replay}")


def stress_keys(stress: Stress, file: str = "") -> dict[str, Any]:
    finding = None
    if (found := stress.found) and (given := found.failure.case.input):
        finding = {
            "input": (given.data or b"").decode("utf-8", "replace"),
            "verdict": found.failure.judgement.verdict,
            "solution": found.failure.contender.name,
            "reason": found.failure.judgement.reason,
            "replay": stress.replay or None,
            "saved": stress.saved and str(stress.saved),
        }
    return {"cases": stress.cases, "seconds": round(stress.seconds, 3), "finding": finding, "file": file or None}
