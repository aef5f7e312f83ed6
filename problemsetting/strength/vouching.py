"""Decide whether an input that bon made up is legal."""

import re

from problemsetting.audit.input_checks import small_spread
from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob, small_blob
from problemsetting.engine.tasks import together
from problemsetting.stages.check_runs import InputCheck, learn_protocols
from problemsetting.stages.checks import load_check
from problemsetting.stages.context import Context
from problemsetting.toolchain.roles import formats_in

_TOKEN = re.compile(rb"\S+")


class Voucher:
    def __init__(self, checks: list[InputCheck], set_name: str) -> None:
        self._checks, self._set = checks, set_name

    async def bounds_reached(self, given: Blob) -> set[str] | None:
        """None if the input is not legal."""
        reached = set()
        for check in self._checks:
            finding = await check.examine(given, self._set, "a new input", afresh=True)
            if finding.complaint:
                return None
            reached |= {end for bound in finding.bounds for end, hit in bound.ends.items() if hit}
        return reached


async def open_voucher(context: Context, set_name: str) -> Voucher:
    """Raises BonError if nothing can vouch. A check that only counts keywords cannot."""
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
                return Voucher([format, *checks], set_name)
        cause = f"the input checks accept {lax}" if lax else "the problem has no input check"
        advice = "Put a validator or a format in checkers/ that holds an input to the statement."
        raise BonError("cannot-vouch", f"{cause}, so nothing can vouch that a new input is legal", help=advice)
    return Voucher(checks, set_name)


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
