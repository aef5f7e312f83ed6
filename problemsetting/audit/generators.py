"""Generators that do not repeat, ignore their seed, call rand(), or are never used."""

import asyncio
from contextlib import suppress

from problemsetting.diagnostics import BonError
from problemsetting.engine.tasks import together
from problemsetting.model.descriptor import Call
from problemsetting.stages.context import Context, also_on
from problemsetting.stages.generator import CallError, Generator, open_generator
from problemsetting.stages.input_warnings import warn_of_rand
from problemsetting.stages.report import Case
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import FormatSource, find_generator, formats_in, programs_in

_CALLS_REPEATED = 40
# Far apart, since the first draws of some generators barely depend on a small change of seed.
_OTHER_SEEDS = ("48611", "982451653", "1500450271")
CLOCK_TICK_SECONDS = 1.05


async def audit_generators(context: Context) -> None:
    by_generator: dict[str, list[Case]] = {}
    for case in context.tests:
        if case.call and case.call.entry.generator:
            by_generator.setdefault(case.call.entry.generator, []).append(case)
    _find_unused(context)
    await together(*(_audit_one(context, name, cases) for name, cases in by_generator.items()))


def _find_unused(context: Context) -> None:
    problem = context.problem
    used = set()
    for name in problem.descriptor.generators() if problem.descriptor else ():
        with suppress(BonError):
            used.add(find_generator(problem, name))
    programs = programs_in(problem, problem.generators_folder)
    used |= {path for program in programs if program.path in used for path in program.read_from}
    sources: list[Program | FormatSource] = [*programs, *formats_in(problem, problem.generators_folder)]
    for path in (source.path for source in sources):
        if path not in used:
            message = f"no entry of the descriptor uses {path.name}"
            context.tell(
                "warning", "unused-generator", message, problem.workspace.label(path), help="Use it, or delete it."
            )


async def _audit_one(context: Context, name: str, cases: list[Case]) -> None:
    # The stages have reported a generator that does not build or run.
    with suppress(BonError, CallError):
        generator = open_generator(context, name)
        warn_of_rand(context, generator.program)
        if generator.program and await _repeats(context, generator, name, cases):
            await _check_seed(context, generator, name, cases)


async def _repeats(context: Context, generator: Generator, name: str, cases: list[Case]) -> bool:
    chosen = cases[:: -(-len(cases) // _CALLS_REPEATED)]
    first = {case: await generator.make(_call(case), f"generate {case.id}") for case in chosen}
    await asyncio.sleep(CLOCK_TICK_SECONDS)  # a seed taken from time(0) repeats within the same second
    differing = set()

    async def repeat(case: Case) -> None:
        if (await generator.make(_call(case), f"repeat {case.id}", afresh=True)).digest != first[case].digest:
            differing.add(case)

    await context.engine.each(chosen, repeat)
    if changed := [case for case in chosen if case in differing]:
        message = f"{name} makes other bytes when it is run again, on test {changed[0].id}{also_on(changed)}"
        advice = "Seed it from its seed alone: not from the time, a random device or addresses."
        context.tell("warning", "generator-not-repeatable", message, changed[0], help=advice)
    return not changed


async def _check_seed(context: Context, generator: Generator, name: str, cases: list[Case]) -> None:
    """A tiny test may have only one form, so a generator is blamed only if its seed counts in none of these."""
    seeded = sorted((case for case in cases if _call(case).seed is not None), key=lambda case: case.size)
    for case in seeded[::-1][:: max(1, len(seeded) // 8)]:
        call = _call(case)
        made = await generator.make(call, f"generate {case.id}")
        for seed in _OTHER_SEEDS:
            if (await generator.make(call._replace(seed=seed), f"reseed {case.id}")).digest != made.digest:
                return
    if seeded:
        advice = "Seed its random numbers from the seed. If it has none, drop the seed from its entries."
        context.tell("warning", "seed-ignored", f"{name} makes the same test whatever its seed", seeded[0], help=advice)


def _call(case: Case) -> Call:
    assert case.call
    return case.call
