"""The test sets that a Polygon package keeps inside its validators and its checker."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

from problemsetting.engine.step import Blob
from problemsetting.judging.verdicts import Verdict
from problemsetting.packages.export.contents import Contents
from problemsetting.packages.export.own_tests import CheckerCase, ValidatorCase

_ENDINGS = {"input": "", "output": ".o", "answer": ".a"}


def add_validator_tests(validator: Element, number: int, name: str, cases: Sequence[ValidatorCase]) -> Contents:
    """Give the `number`th validator the valid inputs, and the invalid ones that it is the one to reject."""
    tests = []
    for case in cases:
        if case.rejected_by in (None, name):
            attributes = {"verdict": "invalid" if case.rejected_by else "valid", "testset": "tests", "group": case.set}
            tests.append((attributes, {"input": case.input}))
    return _add_testset(validator, "validator-tests" if number == 1 else f"validator-{number}-tests", tests)


def add_checker_tests(checker: Element, cases: Sequence[CheckerCase], *, is_adapted: bool) -> Contents:
    """Polygon tells a presentation error from a wrong answer. An adapter turns the first into the second."""
    tests = []
    for case in cases:
        verdict = {Verdict.AC: "ok", Verdict.JE: "crashed"}.get(case.judgement.verdict, "wrong-answer")
        if verdict == "wrong-answer" and not is_adapted and case.judgement.message.startswith("wrong output format"):
            verdict = "presentation-error"
        tests.append(({"verdict": verdict}, {"input": case.input, "output": case.output, "answer": case.answer}))
    return _add_testset(checker, "checker-tests", tests)


def _add_testset(parent: Element, folder: str, tests: Sequence[tuple[dict[str, str], Mapping[str, Blob]]]) -> Contents:
    """Each test is its attributes and its files. Returns the files by their paths."""
    if not tests:
        return {}
    testset, pattern, files = SubElement(parent, "testset"), f"files/tests/{folder}/%02d", Contents()
    SubElement(testset, "test-count").text = str(len(tests))
    for kind in tests[0][1]:
        SubElement(testset, f"{kind}-path-pattern").text = pattern + _ENDINGS[kind]
    listing = SubElement(testset, "tests")
    for number, (attributes, blobs) in enumerate(tests, 1):
        SubElement(listing, "test", attributes)
        files |= {pattern % number + _ENDINGS[kind]: blob for kind, blob in blobs.items()}
    return files
