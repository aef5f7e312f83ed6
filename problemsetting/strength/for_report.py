"""The mutants that `bon report` shows."""

from problemsetting import state
from problemsetting.model.selection import Selection
from problemsetting.stages.opening import OpenProblem
from problemsetting.stages.results import BuiltProblem
from problemsetting.strength.findings import Strength

# Under this, bon remembers which of a problem's solutions `bon strength` has mutated.
MUTANTS_TOPIC = "mutants"


async def strength_for_report(opened: OpenProblem, built: BuiltProblem, wanted: bool | None) -> Strength:
    """Mutants take long the first time, so by default a page has them only once `bon strength` has made them."""
    strength, mutated = Strength(), state.recall(MUTANTS_TOPIC, opened.problem.folder)
    if wanted is None:
        wanted = mutated is not None
    if wanted and built.time_limit:
        from problemsetting.strength.mutants import Mutating  # importing the parsers takes time

        await Mutating(opened.jury, built, strength, opened.sink).run(Selection(tuple(mutated or ())))
    return strength
