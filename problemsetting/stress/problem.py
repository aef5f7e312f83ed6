"""`bon stress`: test a problem's solutions against its main one."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from problemsetting.diagnostics import BonError
from problemsetting.engine.tasks import together
from problemsetting.model.descriptor_reader import is_set_name
from problemsetting.model.names import TestId
from problemsetting.stages.adding import add_entries
from problemsetting.stages.checks import load_check
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import IoFolder
from problemsetting.stages.plan import plan_tests
from problemsetting.stages.report import Verdict
from problemsetting.stress.choosing import named_source, own_sources
from problemsetting.stress.search import Found, Plan, Progress, Search
from problemsetting.stress.trial import Contender, Trial
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Suffix
from problemsetting.toolchain.tuning import SOLUTION

_MAX_SAVED_BYTES = 8 << 20


@dataclass
class Stress(Progress):
    reference: str = ""
    tested: tuple[str, ...] = ()
    replay: str = ""
    saved: TestId | None = None


async def contender(context: Context, program: Program, *, may_be_slow: bool = False) -> Contender:
    return Contender(await context.build_solution(program, replace(SOLUTION, static=True)), may_be_slow)


async def stress_problem(context: Context, spec: str | None, plan: Plan, save_to: str | None, result: Stress) -> None:
    main = context.roles.main
    if main is None:
        raise BonError(
            "no-main-solution", "there is no main solution to test against", help="Add solutions/NAME-ac.cpp."
        )
    if save_to is not None and not is_set_name(save_to):
        raise BonError("usage", f"{save_to!r} cannot be the name of a set")
    context.all_tests, _ = await plan_tests(context, IoFolder(context))
    named = bool(context.options.selection.solutions)
    others = [
        each for each in context.solutions if each is not main and (named or each.suffix in (Suffix.AC, Suffix.BRUTE))
    ]
    sources = [named_source(context, spec)] if spec else own_sources(context)
    contenders = together(
        *(contender(context, each.program, may_be_slow=each.suffix is Suffix.BRUTE) for each in (main, *others))
    )
    checks = together(*(load_check(context, each) for each in context.roles.checks))
    built: list[Any] = await together(contenders, checks)
    (first, *rest), loaded = built
    for each, solution in zip(rest, others, strict=True):
        each.sets = None if solution.passes is None else _less_samples(solution.passes)
    trial = Trial(
        context,
        replace(first, may_be_slow=False),
        rest,
        loaded,
        [save_to] if save_to else _sets_to_fit(context),
    )
    await trial.learn_protocols()
    result.reference, result.tested = main.name, tuple(each.name for each in others)
    if not others:
        advice = "Add an -ac or a -brute solution, or name one with --solution."
        context.tell("note", "nothing-to-compare", f"only {main.name} is tested, for crashes and limits", help=advice)
    await Search(context.engine, trial, sources, plan, result).run()
    for each in rest if not result.found else ():
        if not each.finished:
            advice = "Give --generator smaller inputs, or raise time_limit."
            context.tell(
                "error", "nothing-compared", f"{each.name} finished no case, so it was not tested", help=advice
            )
    if found := result.found:
        words = ["--solution", found.failure.contender.name, *found.source.replay(found.first_recipe, found.recipe)]
        result.replay = shlex.join(["bon", "stress", context.problem.name, *words, "--cases", "1"])
        tell_finding(context, found, main.name)
        if save_to:
            result.saved = await _save(context, found, save_to)


def tell_finding(context: Context, found: Found, reference: str) -> None:
    name, judgement = found.failure.contender.name, found.failure.judgement
    against = f" against {reference}" * (judgement.verdict is Verdict.WA and name != reference)
    message = f"{name} gets {judgement.verdict}{against}"
    context.tell("error", "stress-finding", message, excerpt=judgement.details, help=judgement.help)


def _sets_to_fit(context: Context) -> list[str]:
    """The last set is usually the loosest, so it is tried first."""
    sets = list(dict.fromkeys(case.id.set for case in reversed(context.all_tests)))
    return _less_samples(sets) or ["1"]


def _less_samples(sets: Sequence[str]) -> list[str]:
    """The sample set seldom has constraints of its own, so an input that fits it need not fit a subtask."""
    return [name for name in sets if not TestId(name, "").is_sample] or list(sets)


async def _save(context: Context, found: Found, set_name: str) -> TestId:
    assert found.failure.case.input
    entry = found.source.entry(found.recipe, context.engine.store.read(found.failure.case.input))
    if len(str(entry.get("input", ""))) > _MAX_SAVED_BYTES:
        raise BonError(
            "too-large", "the finding is too large for the descriptor", help="Keep it with -o, as a hand-made test."
        )
    note = f"found by bon stress: {found.failure.contender.name} gets {found.failure.judgement.verdict}"
    firsts = await add_entries(context, {set_name: [{**entry, "note": note}]})
    return TestId(set_name, str(firsts[set_name]))
