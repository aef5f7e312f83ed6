"""The steps of `bon strength`."""

from dataclasses import dataclass
from pathlib import Path

from problemsetting.diagnostics import BonError, suggest
from problemsetting.engine.step import digest_of
from problemsetting.engine.tasks import together
from problemsetting.model.selection import Selection, names_solution
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.pipeline import run_stages
from problemsetting.stages.report import TimeLimit, Verdict
from problemsetting.stages.time_limit import infer_time_limit
from problemsetting.strength.findings import Strength
from problemsetting.strength.pool import find_pool, measure_pool
from problemsetting.toolchain.roles import Suffix


@dataclass(frozen=True)
class Request:
    pool: Path | None = None
    mutants: bool = False
    solutions: tuple[str, ...] = ()  # to mutate
    harden: bool = False
    set_name: str | None = None
    seconds: float = 60


def _wish_key(context: Context) -> str:
    return digest_of("mutants were asked for", str(context.problem.folder))


async def strength_for_report(context: Context, mutants: bool | None) -> Strength:
    """Mutants take long the first time, so by default a page has them only once `bon strength` has made them."""
    strength, asked = Strength(), context.engine.entries.get(_wish_key(context))
    if (asked is not None if mutants is None else mutants) and context.report.time_limit:
        from problemsetting.strength.mutants import Mutating

        await Mutating(context, context.report.time_limit.ms, strength).run(Selection(tuple(asked or ())))
    return strength


async def measure_strength(context: Context, request: Request, strength: Strength) -> None:
    from problemsetting.strength.harden import harden, set_to_harden
    from problemsetting.strength.mutants import Mutating
    from problemsetting.strength.vouching import open_voucher

    correct = [each.name for each in context.roles.solutions if context.roles.suffix(each) is Suffix.AC]
    for typed in request.solutions:
        if not any(names_solution(typed, name) for name in correct):
            raise BonError("bad-filter", f"--solution {typed} matches no -ac solution", help=suggest(typed, correct))
    pool = find_pool(context, request.pool)
    if not pool and (request.pool or not (request.mutants or request.harden)):
        where = f"in {request.pool}" if request.pool else "in solutions/"
        raise BonError(
            "empty-pool",
            f"there is no wrong solution {where}",
            help="Add NAME-wa.cpp, give --pool a folder of them, or try --mutants.",
        )
    set_name = set_to_harden(context, request.set_name) if request.harden else ""
    if not await _prepare(context):
        return
    assert context.report.time_limit
    if request.harden and not context.roles.main:
        raise BonError(
            "no-main-solution", "there is no main solution to answer new tests", help="Add solutions/NAME-ac.cpp."
        )
    voucher = await open_voucher(context, set_name) if request.harden else None
    built = await measure_pool(context, pool, strength)
    mutating = Mutating(context, context.report.time_limit.ms, strength)
    if request.mutants or request.harden:
        await mutating.run(Selection(request.solutions), request.seconds if request.harden else None)
        context.engine.entries.put(_wish_key(context), request.solutions)
    if voucher is None:
        return
    survivors = {
        name: each
        for name, each in built.items()
        if all(result.verdict is Verdict.AC for result in context.report.solutions[name].tests.values())
    }
    await harden(context, set_name, voucher, survivors, request.seconds, strength)
    strength.doing = ""
    if strength.added:
        told, context.report.diagnostics = context.report.diagnostics, []
        hardened = context.reloaded(context.options, context.report)
        if await _prepare(hardened):
            await measure_pool(hardened, pool, strength)
            new = [case for case in hardened.tests if case.id in strength.added]
            await together(*(mutating.hunt(each, new) for each in strength.survivors))
            _warn_of_passes(hardened, set_name)
        context.report.diagnostics = list(dict.fromkeys([*told, *context.report.diagnostics]))


async def _prepare(context: Context) -> bool:
    await run_stages(context)
    if not context.tests or context.report.has_errors:
        return False
    given_ms = context.settings.time_limit_ms
    context.report.time_limit = TimeLimit(given_ms) if given_ms else await infer_time_limit(context, Judge(context))
    return True


def _warn_of_passes(context: Context, set_name: str) -> None:
    for solution in context.roles.solutions:
        report = context.report.solutions.get(solution.name)
        unlisted = solution.passes is not None and set_name not in solution.passes
        if unlisted and not (report and any(test.set == set_name for test in report.failing_tests())):
            message = f"{solution.name} passes set {set_name}, which its `passes` does not list"
            context.tell(
                "warning", "passes-new-set", message, solution.program.label, help="Add the set there, in problem.toml."
            )
