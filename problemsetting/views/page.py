"""`bon report`: one HTML page that needs no network."""

import base64
import hashlib
from dataclasses import asdict
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from problemsetting import __version__
from problemsetting.engine.step import Blob
from problemsetting.packages.statement_html import statement_html
from problemsetting.resources import TEMPLATES
from problemsetting.stages.context import Context
from problemsetting.stages.generator import describe_call
from problemsetting.stages.inspection import failures_of, window
from problemsetting.stages.report import Case, RunReport, SolutionReport, Verdict
from problemsetting.strength.findings import Strength
from problemsetting.text import format_seconds, format_size
from problemsetting.views.diagnostics import tally
from problemsetting.views.grid import mark_of, score_text
from problemsetting.views.strength import kill_matrix

Section = dict[str, Any]
SIGNATURE = '<meta name="generator" content="bon'
_FOLDER = TEMPLATES / "report"
_FAILURES_PREVIEWED = 300


def gather_section(context: Context, strength: Strength) -> Section:
    """All that the page needs from the store, which is open only while the run lasts."""
    report, store = context.report, context.engine.store
    places = {case.id: place for place, case in enumerate(report.tests)}

    def start(blob: Blob | None) -> dict[str, Any] | None:
        return asdict(window(store, blob, length=8, width=120)) if blob else None

    def test(case: Case) -> dict[str, Any]:
        return {
            "name": str(case.id),
            "set": case.id.set,
            "size": case.size,
            "origin": _origin(case),
            "note": case.call.entry.note if case.call else "",
            "invalid": report.invalid.get(case.id, ""),
            "input": start(case.input),
            "answer": start(case.answer),
        }

    def solution(each: SolutionReport) -> dict[str, Any]:
        results = [each.tests.get(case.id) for case in report.tests]
        return {
            "name": each.name,
            "marks": "".join(map(mark_of, results)),
            "ms": [result.cpu_ms if result else 0 for result in results],
            "kib": [result.memory_kib if result else 0 for result in results],
            "reasons": {place: result.details for place, result in enumerate(results) if result and result.reason},
            "streams": {
                places[failure.test]: {
                    name: asdict(shown) for name, shown in failure.streams.items() if name != "input"
                }
                for failure in failures
                if failure.program == each.name
            },
        }

    failures = failures_of(report, store, _FAILURES_PREVIEWED, length=8)
    data = {
        "limit_ms": report.time_limit.ms if report.time_limit else None,
        "tests": [test(case) for case in report.tests],
        "solutions": [solution(each) for each in report.solutions.values()],
    }
    return {
        "settings": context.settings,
        "statement": statement_html(context.problem),
        "data": data,
        "kills": kill_matrix(report, strength),
        "strength": strength,
    }


def _origin(case: Case) -> str:
    if case.call is None or case.hand_made:
        return "hand-made"
    return describe_call(case.call) if case.call.entry.generator else "written in the descriptor"


def _passed(solution: SolutionReport, cases: list[Case]) -> int:
    return sum(case.id in solution.tests and solution.tests[case.id].verdict is Verdict.AC for case in cases)


def render_page(report: RunReport, sections: dict[str, Section]) -> bytes:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"size": format_size, "seconds": format_seconds, "tally": tally}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = (_FOLDER / "report.js").read_bytes()
    page = environment.get_template("report.html").render(
        report=report,
        sections=sections,
        passed=_passed,
        score_text=score_text,
        version=__version__,
        style=Markup((_FOLDER / "report.css").read_text(encoding="utf-8")),
        script=Markup(script.decode()),
        # The page's policy lets this one script run, and lets nothing reach the network.
        script_hash=base64.b64encode(hashlib.sha256(script).digest()).decode(),
    )
    return page.encode("utf-8", "replace")
