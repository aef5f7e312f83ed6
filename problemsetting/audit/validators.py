"""Feed the validators damaged copies of valid tests, and report what they let through."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from problemsetting.diagnostics import BonError, Sink
from problemsetting.engine.engine import Engine
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test, small_spread
from problemsetting.judging.validators import Validators
from problemsetting.judging.validity import Invalid
from problemsetting.stages.results import BuiltProblem
from problemsetting.text import shorten

_TESTS_TRIED = 4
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


async def audit_validators(jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    if not jury.validators:
        advice = "Put a program in checkers/ that reads a test and rejects what the statement does not allow."
        sink.tell("warning", "no-input-check", "nothing checks that the inputs are valid", help=advice)
    if not jury.validators or not built.validation.finished:
        return
    valid = [test for test in built.tests if test.id not in built.validation.invalid]
    try:
        passed = await let_through(jury.validators, valid, jury.engine)
    except BonError as error:
        sink.fail(error)
        return
    if passed:
        sink.tell(
            "warning",
            "lax-input-check",
            f"the validators accept {', '.join(passed)}",
            jury.roles.validators[0].label,
            excerpt="\n".join(passed.values()),
            help="Read the input byte for byte to its end, as testlib does: scanf and split() forgive too much.",
        )


async def let_through(validators: Validators, valid_tests: Sequence[Test], engine: Engine) -> dict[str, str]:
    """The kinds of damage that no validator rejects, each with an example. Raises BonError if one hangs or crashes."""
    tests, store = small_spread(valid_tests, _TESTS_TRIED), engine.store
    # Damage counts as let through only if it is on every test tried: on one, it may make another valid input.
    examples: dict[tuple[str, str], str] = {}
    caught: set[tuple[str, str]] = set()

    async def try_on(test: Test) -> None:
        valid = store.read(test.input)
        for kind, place, data in damaged_copies(valid):
            if (kind, place) not in caught:
                what = f"a copy of test {test.id} with {kind}"
                if isinstance(await validators.require_ruling(store.put_bytes(data), [test.id.set], what), Invalid):
                    caught.add((kind, place))
            if test is tests[0] or (kind, place) not in examples:
                examples[kind, place] = f"{kind}, as in {_first_change(valid, data)} (from test {test.id})"

    await engine.each(tests, try_on)
    return {kind: example for (kind, place), example in examples.items() if (kind, place) not in caught}


def _first_change(valid: bytes, damaged: bytes) -> str:
    if len(damaged) <= 40:
        return repr(damaged)[1:]
    old, new = valid.splitlines(keepends=True), damaged.splitlines(keepends=True)
    number = next((at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(new) - 1)
    return f"line {number + 1}, {shorten(repr(new[number])[1:], 50)}"
