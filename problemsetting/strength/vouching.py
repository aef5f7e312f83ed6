"""Decide whether an input that bon made up is legal."""

import re
from collections.abc import Sequence

from problemsetting.audit.input_checks import small_spread
from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob, small_blob
from problemsetting.engine.tasks import together
from problemsetting.stages.check_runs import InputCheck, learn_protocols
from problemsetting.stages.checks import load_check
from problemsetting.stages.context import Context
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import formats_in

DEFAULT_SET = "hardened"
_TOKEN = re.compile(rb"\S+")


class Voucher:
    """An input must fit its own set, and one of `others` if there are any."""

    def __init__(self, checks: list[InputCheck], set_name: str, others: Sequence[str] = ()) -> None:
        self._checks, self._set, self._others = checks, set_name, others
        self.complaint = ""  # the latest

    async def bounds_reached(self, given: Blob) -> set[str] | None:
        """None if the input is not legal."""
        reached = await self._in_set(given, self._set)
        for name in self._others if reached is not None else ():
            if (there := await self._in_set(given, name)) is not None:
                return there
        return None if self._others else reached

    async def _in_set(self, given: Blob, set_name: str) -> set[str] | None:
        reached = set()
        for check in self._checks:
            finding = await check.examine(given, set_name, "a new input", afresh=True)
            if finding.complaint:
                self.complaint = f"{check.name} {finding.complaint}\n{finding.excerpt}".strip()
                return None
            reached |= {end for bound in finding.bounds for end, hit in bound.ends.items() if hit}
        return reached


async def open_voucher(context: Context, set_name: str) -> Voucher:
    """Raises BonError if nothing can vouch."""
    checks, sets = await _strict_checks(context), context.report.sets()
    # With no arguments of its own, a check may allow a new set more than the statement does.
    by_set = any(row.check_args for row in context.settings.sets.values()) or any(
        isinstance(each, Program) and re.search(rb"\bgroup\s*\(", each.source) for each in context.roles.checks
    )
    is_new = (set_name not in sets or set_name.lower() == DEFAULT_SET) and not context.settings.for_set(
        set_name
    ).check_args
    secret = [name for name, cases in reversed(sets.items()) if not cases[0].id.is_sample and name != set_name]
    voucher = Voucher(checks, set_name, (secret or list(sets)) if by_set and is_new else ())
    smallest = [min(cases, key=lambda case: case.size) for cases in sets.values()]
    if all([case.input and await voucher.bounds_reached(case.input) is None for case in smallest]):
        advice = "Name an existing set with --set, or give this one check_args in problem.toml."
        raise BonError(
            "cannot-vouch",
            f"in set {set_name} the checks reject even the existing tests",
            excerpt=voucher.complaint,
            help=advice,
        )
    return voucher


async def _strict_checks(context: Context) -> list[InputCheck]:
    """A check that only counts keywords vouches for nothing."""
    checks = await together(*(load_check(context, each) for each in context.roles.checks))
    await learn_protocols(checks, context.tests)
    lax = await _accepted_nonsense(context, checks) if checks else ""
    if lax or not checks:
        # A format that every test fits describes the input, wherever it is kept.
        for source in formats_in(context.problem, context.problem.generators_folder):
            format = await load_check(context, source)
            findings = [
                await format.examine(case.input, case.id.set, str(case.id)) for case in context.tests if case.input
            ]
            if not any(each.complaint for each in findings):
                return [format, *checks]
        cause = f"the input checks accept {lax}" if lax else "the problem has no input check"
        advice = "Put a validator or a format in checkers/ that holds an input to the statement."
        raise BonError("cannot-vouch", f"{cause}, so nothing can vouch that a new input is legal", help=advice)
    return checks


async def _accepted_nonsense(context: Context, checks: list[InputCheck]) -> str:
    for case in small_spread(context.tests, 2):
        assert case.input
        data = context.engine.store.read(case.input)
        tokens = [*_TOKEN.finditer(data[:4096]), *_TOKEN.finditer(data, max(0, len(data) - 4096))]
        for place, token in (("first", tokens[0]), ("last", tokens[-1])) if tokens else ():
            # Within 64 bits, or a check that merely fails to read it would seem to reject it.
            absurd = b"-9223372036854775807" if re.fullmatch(rb"-?[0-9.]+", token[0]) else b"\x01\x7f"
            damaged = small_blob(data[: token.start()] + absurd + data[token.end() :])
            if await Voucher(checks, case.id.set).bounds_reached(damaged) is not None:
                return f"{absurd.decode()!a} as the {place} value of test {case.id}"
    return ""
