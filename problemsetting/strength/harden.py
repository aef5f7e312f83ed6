"""`bon strength --harden`: add the few tests that kill the survivors and reach the bounds."""

import asyncio
from collections.abc import Hashable, Mapping, Set

from problemsetting.diagnostics import BonError, count, some
from problemsetting.model.descriptor_editor import NewEntry
from problemsetting.model.descriptor_reader import is_set_name
from problemsetting.model.names import TestId
from problemsetting.stages.adding import add_entries
from problemsetting.stages.context import Context
from problemsetting.stages.report import Case
from problemsetting.strength.candidates import Candidate, open_sources
from problemsetting.strength.findings import Strength, cover
from problemsetting.strength.search import Jury, Search, Target
from problemsetting.strength.vouching import DEFAULT_SET, Voucher
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.roles import Suffix, suffix_of


def set_to_harden(context: Context, named: str | None) -> str:
    if named is not None and not is_set_name(named):
        raise BonError("usage", f"{named!r} cannot be the name of a set")
    descriptor, wanted = context.problem.descriptor, named or DEFAULT_SET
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
    repeats = await _repeats_for_passes(context, set_name, voucher)
    search = Search(context, set_name, voucher, jury, strength)
    try:
        await search.run(open_sources(context), targets, _unreached(context), seconds)
    except asyncio.CancelledError:
        await _add(context, set_name, search.gains, repeats, strength)
        raise
    await _add(context, set_name, search.gains, repeats, strength)


async def _repeats_for_passes(context: Context, set_name: str, voucher: Voucher) -> list[NewEntry]:
    """A solution with `passes` must fail a set that it does not list. So a new set repeats a test that it fails."""
    entries: dict[Case, NewEntry] = {}
    for solution in context.roles.solutions if set_name not in context.report.sets() else ():
        report = context.report.solutions.get(solution.name)
        failed = set(report.failing_tests()) if report and solution.passes is not None else set()
        for case in sorted(
            (case for case in context.tests if case.id in failed), key=lambda case: (case not in entries, case.size)
        ):
            if case.input and (entry := _entry_of(case)) and await voucher.bounds_reached(case.input) is not None:
                entries.setdefault(
                    case, {**entry, "note": f"by --harden, as test {case.id}: {solution.name} must fail this set"}
                )
                break
    return list(entries.values())


def _entry_of(case: Case) -> NewEntry | None:
    if case.call and case.call.entry.generator:
        entry = case.call.entry
        fields = {"generator": entry.generator, "seed": case.call.seed, "input": entry.input, "args": entry.args}
        return {key: value for key, value in fields.items() if value}
    data = case.input and case.input.data
    return {"input": data.decode().removesuffix("\n")} if data and data.isascii() else None


def _unreached(context: Context) -> set[str]:
    ends: dict[str, bool] = {}
    for name, bound in (pair for by_name in context.report.bounds.values() for pair in by_name.items()):
        for end, reached in ((f"{name} min", bound.min_reached), (f"{name} max", bound.max_reached)):
            ends[end] = ends.get(end, False) or reached
    return {end for end, reached in ends.items() if not reached}


async def _add(
    context: Context,
    set_name: str,
    gains: Mapping[Candidate, Set[Hashable]],
    repeats: list[NewEntry],
    strength: Strength,
) -> None:
    by_size = {candidate: gains[candidate] for candidate in sorted(gains, key=lambda each: each.input.size)}
    chosen = sorted(cover(by_size), key=lambda each: each.input.size)
    if chosen:
        entries = [*({**each.entry, "note": _note(each, gains[each])} for each in chosen), *repeats]
        first = (await add_entries(context, {set_name: entries}))[set_name]
        strength.added = {TestId(set_name, str(first + place)): str(each["note"]) for place, each in enumerate(entries)}


def _note(candidate: Candidate, gained: Set[Hashable]) -> str:
    targets = sorted((each for each in gained if isinstance(each, Target)), key=lambda each: each.name)
    mutants = [each.mutant for each in targets if each.mutant]
    solutions = [each.name for each in targets if not each.mutant]
    parts = [f"kills {some(solutions, 3)}"] if solutions else []
    if mutants:
        more = f" and {count(len(mutants) - 1, 'more mutant')}" * (len(mutants) > 1)
        parts.append(f"kills the mutant at {mutants[0].place} ({mutants[0].kind}){more}")
    if bounds := sorted(each for each in gained if isinstance(each, str)):
        parts.append(f"reaches {some(bounds, 4)}")
    return f"by --harden, {candidate.origin}: {'; '.join(parts)}"
