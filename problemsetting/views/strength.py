"""Which test kills which wrong solution."""

from collections.abc import Iterator
from typing import Any

from problemsetting.diagnostics import some
from problemsetting.stages.report import RunReport
from problemsetting.strength.pool import Strength
from problemsetting.views.diagnostics import diagnostic_lines
from problemsetting.views.grid import grid_lines
from problemsetting.views.style import Style


def strength_lines(report: RunReport, strength: Strength, style: Style) -> Iterator[str]:
    if total := len(strength.killers):
        for problem in report.problems.values():
            yield from grid_lines(problem, style, style.width)
        rows = [
            [style(name), style(some([str(test) for test in tests])) if tests else style("no test", "red")]
            for name, tests in strength.killers.items()
        ]
        yield ""
        yield from style.table(rows, ["wrong solution", "killed by"])
        rates = (
            f"{killed} of {total} ({killed / total:.3f})"
            for killed in (strength.killed(), strength.killed(samples=False))
        )
        yield style("Killed {}; without the samples, {}.".format(*rates), "bold")
        yield style("Wrong answers and crashes count. Time, memory and stack limits do not.", "dim")
    yield from diagnostic_lines(report.diagnostics(), style)


def strength_keys(strength: Strength) -> dict[str, Any]:
    killers = {name: list(map(str, tests)) for name, tests in strength.killers.items()}
    counts = {
        "killed": strength.killed(),
        "total": len(killers),
        "killed_without_samples": strength.killed(samples=False),
    }
    return {"pool": counts | {"killers": killers}}
