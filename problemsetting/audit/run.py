"""Build and judge a problem, then run every audit on it side by side."""

from problemsetting.audit.checker import audit_checker
from problemsetting.audit.coverage import audit_bounds, audit_samples
from problemsetting.audit.generators import audit_generators
from problemsetting.audit.input_checks import audit_input_checks
from problemsetting.audit.margins import audit_margins
from problemsetting.audit.sanitizers import audit_with_sanitizers
from problemsetting.engine.tasks import together
from problemsetting.stages.context import Context
from problemsetting.stages.options import Stage
from problemsetting.stages.pipeline import run_stages

# An audit brings bon's own files up to date, but replaces none of the setter's.
AUDIT_STAGES = frozenset({Stage.CHECKS, Stage.SOLUTIONS})


async def audit_problem(context: Context) -> None:
    await run_stages(context)
    if not context.tests:
        return
    diagnostics = context.report.diagnostics
    before = len(diagnostics)
    audit_samples(context)
    audit_bounds(context)
    audits = (audit_with_sanitizers, audit_generators, audit_input_checks, audit_checker, audit_margins)
    await together(*(audit(context) for audit in audits))
    diagnostics[before:] = sorted(diagnostics[before:], key=lambda each: (each.code, each.message))
