"""What the tests leave out: samples, and the ends of the ranges that the input checks allow."""

from problemsetting.stages.context import Context
from problemsetting.stages.report import Bound


def audit_samples(context: Context) -> None:
    if not any(case.id.is_sample for case in context.all_tests):
        descriptor = context.problem.descriptor
        advice = 'Add the statement\'s examples as a set: "sample": [{"input": "..."}].'
        context.tell(
            "warning", "no-samples", "there are no samples", descriptor.label if descriptor else None, help=advice
        )


def audit_bounds(context: Context) -> None:
    if not context.report.checked:
        return
    for check in context.roles.checks:
        for name, bound in sorted(context.report.bounds.get(check.name, {}).items()):
            if missed := _missed_ends(bound, context):
                message = f"no test takes {name} to {' or '.join(missed)}"
                advice = f"Add a test that does, or tighten {check.name} to what the statement says."
                context.tell("warning", "bound-not-reached", message, check.label, help=advice)


def _missed_ends(bound: Bound, context: Context) -> list[str]:
    def valued(end: str, values: set[str]) -> str:
        return f"its {end}" + (f", {min(values)}" if len(values) == 1 and "?" not in values else "")

    missed = [] if bound.min_reached else [valued("minimum", bound.minima)]
    if not bound.max_reached:
        return [*missed, valued("maximum", {value for maxima in bound.maxima.values() for value in maxima})]
    # A subtask has a maximum of its own, which a test of another subtask does nothing to reach.
    reached = {value for maxima in bound.maxima.values() for value, hit in maxima.items() if hit}
    for set_name, maxima in bound.maxima.items():
        if set_name in context.settings.sets and len(maxima) == 1 and not maxima.keys() & {*reached, "?"}:
            missed.append(f"{valued('maximum', set(maxima))}, in set {set_name}")
    return missed
