"""What the tests leave out: samples, and the ends of the ranges that the validators allow."""

from collections.abc import Container, Mapping

from problemsetting.diagnostics import Sink
from problemsetting.judging.jury import Jury
from problemsetting.model.problem import Problem
from problemsetting.stages.results import BuiltProblem


def audit_samples(problem: Problem, built: BuiltProblem, sink: Sink) -> None:
    if not any(test.is_sample for test in built.selected):
        descriptor = problem.descriptor
        advice = 'Add the statement\'s examples as a set: "sample": [{"input": "..."}].'
        sink.tell(
            "warning", "no-samples", "there are no samples", descriptor.label if descriptor else None, help=advice
        )


def audit_bounds(jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    if not built.validation.finished:
        return
    for validator in jury.roles.validators:
        for name, bound in sorted(built.validation.validators[validator.name].bounds.items()):
            missed = _missed("minimum", bound.min_reached, bound.minima, jury.settings.sets)
            missed += _missed("maximum", bound.max_reached, bound.maxima, jury.settings.sets)
            if missed:
                message = f"no test takes {name} to {' or '.join(missed)}"
                advice = f"Add a test that does, or tighten {validator.name} to what the statement says."
                sink.tell("warning", "bound-not-reached", message, validator.label, help=advice)


def _missed(
    end: str, is_reached: bool, by_set: Mapping[str, Mapping[str, bool]], subtasks: Container[str]
) -> list[str]:
    """In words, where one end of a variable's range is not reached."""

    def described(values: set[str]) -> str:
        return f"its {end}, {min(values)}" if len(values) == 1 and "?" not in values else f"its {end}"

    if not is_reached:
        return [described({value for ends in by_set.values() for value in ends})]
    # A subtask has a range of its own, whose end a test of another subtask does nothing to reach.
    reached = {value for ends in by_set.values() for value, hit in ends.items() if hit}
    return [
        f"{described(set(ends))}, in set {set_name}"
        for set_name, ends in by_set.items()
        if set_name in subtasks and len(ends) == 1 and not ends.keys() & {*reached, "?"}
    ]
