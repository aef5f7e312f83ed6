"""Subtask scores."""

from collections.abc import Mapping, Sequence

from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import TestId
from problemsetting.model.settings import Settings


def with_needs(name: str, settings: Settings) -> list[str]:
    """A set, then the sets that it needs, directly or not."""
    names = [name]
    for each in names:
        names.extend(needed for needed in settings.for_set(each).needs if needed not in names)
    return names


def total_points(settings: Settings) -> float | None:
    points = [row.points for row in settings.sets.values() if row.points is not None]
    return sum(points) if points else None


def score(results: Mapping[TestId, Judgement], every: Sequence[TestId], settings: Settings) -> float | None:
    """A set earns its points times its lowest score, if the sets that it needs are passed in full.

    None if the problem has no points, or if a test that was not run could change the score.
    """
    if total_points(settings) is None:
        return None
    lowest: dict[str, float] = {}
    unfinished = set()
    for test in every:
        judgement = results.get(test)
        if judgement is None or judgement.verdict in (Verdict.SKIP, Verdict.JE):
            unfinished.add(test.set)
            lowest.setdefault(test.set, 1)
        else:
            lowest[test.set] = min(lowest.get(test.set, 1), judgement.score)
    earned = 0.0
    for name, row in settings.sets.items():
        involved = with_needs(name, settings)
        share, needs_are_met = lowest.get(name, 0), all(lowest.get(needed, 1) == 1 for needed in involved[1:])
        if row.points and share and needs_are_met:
            if not unfinished.isdisjoint(involved):
                return None
            earned += row.points * share
    return int(earned) if (earned := round(earned, 6)).is_integer() else earned
