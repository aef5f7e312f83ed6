"""Feed the input checks damaged copies of valid tests, and report what they let through."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from problemsetting.engine.step import Blob
from problemsetting.engine.tasks import together
from problemsetting.stages.check_runs import InputCheck, learn_protocols
from problemsetting.stages.checks import load_check
from problemsetting.stages.context import Context
from problemsetting.stages.report import Case
from problemsetting.text import shorten

_TESTS_TRIED = 4
_MAX_BYTES = 16 << 20
_INTEGER = re.compile(rb"(?<!\S)-?(?=[0-9]+(?!\S))")
_PADDED = re.compile(rb"(?<!\S)0[0-9]")


class Damage(NamedTuple):
    kind: str
    place: str  # tells apart several tries at one kind
    data: bytes


def damaged_copies(data: bytes) -> Iterator[Damage]:
    start, end = data[:4096], max(0, len(data) - 4096)
    integers = [*_INTEGER.finditer(start), *_INTEGER.finditer(data, end)]
    if integers and not _PADDED.search(data):  # where a valid test has them, they are no damage
        for place, at in (("first", integers[0].end()), ("last", integers[-1].end())):
            yield Damage("a leading zero", place, data[:at] + b"0" + data[at:])
    if b" " in data and b"  " not in data:
        for place, at in (("first", data.find(b" ")), ("last", data.rfind(b" "))):
            yield Damage("two spaces in a row", place, data[:at] + b" " + data[at:])
    if b" \n" not in data:
        for place, at in (("first", data.find(b"\n")), ("last", len(data) - 1)):
            yield Damage("a space at the end of a line", place, data[:at] + b" " + data[at:])
    yield Damage("a missing last line", "", data[: data.rfind(b"\n", 0, -1) + 1])
    yield Damage("an extra blank line", "", data + b"\n")
    yield Damage("trailing junk", "", data + b"7 junk?\n")


def small_spread(cases: Sequence[Case], count: int) -> list[Case]:
    """A few of the smaller tests. The very smallest is often a special case, so they are spread out."""
    usable = sorted((case for case in cases if 0 < case.size <= _MAX_BYTES), key=lambda case: case.size)
    smaller = usable[: max(count, len(usable) // 2)]
    return smaller[:: -(-len(smaller) // count) or 1]


async def audit_input_checks(context: Context) -> None:
    if not context.roles.checks:
        advice = "Put a program in checkers/ that reads a test and rejects what the statement does not allow."
        context.tell("warning", "no-input-check", "nothing checks that the inputs are valid", help=advice)
    if not context.roles.checks or not context.report.checked:
        return
    checks = await together(*(load_check(context, program) for program in context.roles.checks))
    if passed := await let_through(
        context, checks, [case for case in context.tests if case.id not in context.report.invalid]
    ):
        context.tell(
            "warning",
            "lax-input-check",
            f"the input checks accept {', '.join(passed)}",
            context.roles.checks[0].label,
            excerpt="\n".join(passed.values()),
            help="Read the input byte for byte to its end, as testlib does: scanf and split() forgive too much.",
        )


async def let_through(context: Context, checks: Sequence[InputCheck], valid_cases: Sequence[Case]) -> dict[str, str]:
    """The kinds of damage that no check rejects, each with an example."""
    cases = small_spread(valid_cases, _TESTS_TRIED)
    store = context.engine.store
    await learn_protocols(checks, cases)
    # Damage counts as let through only if it is on every test tried: on one, it may make another valid input.
    examples: dict[tuple[str, str], str] = {}
    caught: set[tuple[str, str]] = set()

    async def try_on(case: Case) -> None:
        assert case.input
        valid = store.read(case.input)
        for kind, place, data in damaged_copies(valid):
            if (kind, place) not in caught and await _rejected(checks, case, store.put_bytes(data)):
                caught.add((kind, place))
            if case is cases[0] or (kind, place) not in examples:
                examples[kind, place] = f"{kind}, as in {_first_change(valid, data)} (from test {case.id})"

    await context.engine.each(cases, try_on)
    return {kind: example for (kind, place), example in examples.items() if (kind, place) not in caught}


async def _rejected(checks: Sequence[InputCheck], case: Case, damaged: Blob) -> bool:
    for check in checks:
        if (await check.examine(damaged, case.id.set, f"damaged {case.id}")).complaint:
            return True
    return False


def _first_change(valid: bytes, damaged: bytes) -> str:
    if len(damaged) <= 40:
        return repr(damaged)[1:]
    old, new = valid.splitlines(keepends=True), damaged.splitlines(keepends=True)
    number = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(new) - 1)
    return f"line {number + 1}, {shorten(repr(new[number])[1:], 50)}"
