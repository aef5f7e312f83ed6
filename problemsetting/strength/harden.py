"""`bon strength --harden`: add the few tests that kill the survivors and reach the bounds."""

import asyncio
from collections.abc import Hashable, Mapping, Set

from problemsetting.diagnostics import BonError, count, some
from problemsetting.model.descriptor_reader import is_set_name
from problemsetting.model.names import TestId
from problemsetting.stages.adding import add_entries
from problemsetting.stages.context import Context
from problemsetting.strength.candidates import Candidate, open_sources
from problemsetting.strength.findings import Strength, cover
from problemsetting.strength.search import Jury, Search, Target
from problemsetting.strength.vouching import Voucher
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Suffix, suffix_of

_DEFAULT_SET = "hardened"


def set_to_harden(context: Context, named: str | None) -> str:
    if named is not None and not is_set_name(named):
        raise BonError("usage", f"{named!r} cannot be the name of a set")
    descriptor, wanted = context.problem.descriptor, named or _DEFAULT_SET
    name = next((each for each in (descriptor.sets if descriptor else ()) if each.lower() == wanted.lower()), wanted)
    counts = context.settings.for_set(name).points is not None or any(
        name in row.needs for row in context.settings.sets.values()
    )
    if named is None and counts:
        raise BonError("usage", f"set {name} counts towards points", help="Name a set for the new tests with --set.")
    return name


async def harden(
    context: Context, set_name: str, voucher: Voucher, wrong: Mapping[str, Built], seconds: float, strength: Strength
) -> None:
    """`wrong` are the wrong solutions that survive. If it is stopped, what it has found by then is added."""
    assert context.roles.main and context.report.time_limit
    targets = [
        Target(name, built, must_be_slow=suffix_of(name) in (Suffix.TLE, Suffix.MLE, Suffix.FAIL))
        for name, built in wrong.items()
    ]
    targets += (Target(each.place, each.built, each) for each in strength.survivors if each.built)
    correct = [
        each
        for each in context.roles.solutions
        if (each.suffix in (Suffix.AC, Suffix.BRUTE) or set_name in (each.passes or ()))
        and each is not context.roles.main
    ]
    others = [(await context.build_solution(each.program), each.suffix is Suffix.BRUTE) for each in correct]
    jury = Jury(await context.build_solution(context.roles.main.program), others, context.report.time_limit.ms)
    search = Search(context, set_name, voucher, jury, strength)
    try:
        await search.run(open_sources(context), targets, _unreached(context), seconds)
    except asyncio.CancelledError:
        await _add(context, set_name, search.gains, strength)
        raise
    await _add(context, set_name, search.gains, strength)


def _unreached(context: Context) -> set[str]:
    ends: dict[str, bool] = {}
    for name, bound in (pair for by_name in context.report.bounds.values() for pair in by_name.items()):
        for end, reached in ((f"{name} min", bound.min_reached), (f"{name} max", bound.max_reached)):
            ends[end] = ends.get(end, False) or reached
    return {end for end, reached in ends.items() if not reached}


async def _add(context: Context, set_name: str, gains: Mapping[Candidate, Set[Hashable]], strength: Strength) -> None:
    by_size = {candidate: gains[candidate] for candidate in sorted(gains, key=lambda each: each.input.size)}
    chosen = sorted(cover(by_size), key=lambda each: each.input.size)
    if notes := [_note(each, gains[each]) for each in chosen]:
        entries = [{**candidate.entry, "note": note} for candidate, note in zip(chosen, notes, strict=True)]
        first = (await add_entries(context, {set_name: entries}))[set_name]
        strength.added = {TestId(set_name, str(first + place)): note for place, note in enumerate(notes)}


def _note(candidate: Candidate, gained: Set[Hashable]) -> str:
    targets = sorted((each for each in gained if isinstance(each, Target)), key=lambda each: each.name)
    mutants = [each.mutant for each in targets if each.mutant]
    parts = [f"kills {some(names, 3)}" for names in [[each.name for each in targets if not each.mutant]] if names]
    if mutants:
        more = f" and {count(len(mutants) - 1, 'more mutant')}" * (len(mutants) > 1)
        parts.append(f"kills the mutant at {mutants[0].place} ({mutants[0].kind}){more}")
    if bounds := sorted(each for each in gained if isinstance(each, str)):
        parts.append(f"reaches {some(bounds, 4)}")
    return f"by --harden, {candidate.origin}: {'; '.join(parts)}"
