"""`bon audit`."""

from typing import Annotated, get_args

import typer

from problemsetting.audit.run import AUDIT_STAGES, audit_problem
from problemsetting.cli.parameters import Jobs, Json, ProblemNames, Strict, listed
from problemsetting.cli.running import Exit, conclude, work_on
from problemsetting.diagnostics import BonError, suggest
from problemsetting.model.settings import IgnorableCode
from problemsetting.stages.options import Options
from problemsetting.views.summary import audit_lines


def audit(
    names: ProblemNames = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="CODE", help="Switch a finding off.")] = None,
    jobs: Jobs = None,
    strict: Strict = False,
    json: Json = False,
) -> Exit:
    """Look for weaknesses in the tests, the validators, the checker and the limits."""
    for code in listed(ignore):
        if code not in get_args(IgnorableCode):
            raise BonError("usage", f"there is no finding {code}", help=suggest(code, get_args(IgnorableCode)))
    report = work_on(listed(names), Options(AUDIT_STAGES, ignore=tuple(listed(ignore))), jobs, audit_problem)
    return conclude(report, json=json, strict=strict, lines=lambda style: audit_lines(report, style, strict=strict))
