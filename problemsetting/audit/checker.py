"""Feed the output checker empty, cut and junk outputs, and the answers themselves."""

from collections.abc import Iterator

from problemsetting.diagnostics import Sink
from problemsetting.engine.engine import Caching, forgetting
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test, small_spread
from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import first_and_others
from problemsetting.stages.results import BuiltProblem

_TESTS_TRIED = 4


def bad_outputs(answer: bytes) -> Iterator[tuple[str, bytes]]:
    tokens = answer.split(maxsplit=2)
    if tokens:
        yield "an empty output", b""
        yield "junk", b"x?7 \x01junk\n"
        yield "huge numbers", b"999999999999999999999 -999999999999999999999 nan\n" * 3
    if len(tokens) > 1:
        yield "an output that is cut short", answer.rsplit(maxsplit=1)[0] + b"\n"
    yield "junk after the answer", answer + b"7 junk?\n"


async def audit_checker(jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    checker = jury.roles.checker
    # A checker that reads only what an interactor wrote never meets a contestant's output.
    if not checker or not jury.task.is_direct:
        return
    store = jury.engine.store
    tests = [test for test in built.tests if test.answer]
    refused: dict[Test, Judgement] = {}

    async def try_answer(test: Test) -> None:
        if test.answer and len(refused) < _TESTS_TRIED:
            judgement = await jury.task.assess(test, test.answer, test.answer)
            if judgement.verdict is not Verdict.AC:
                refused[test] = judgement
                await forgetting(jury.with_caching(Caching.FORGET).task.assess(test, test.answer, test.answer))

    await jury.engine.each(tests, try_answer)
    if failed := [test for test in tests if test in refused]:
        message = f"{checker.name} does not accept the answer of {first_and_others([test.id for test in failed])}"
        advice = "Mend the checker, or the main solution."
        sink.tell(
            "error", "checker-rejects-answer", message, checker.label, excerpt=refused[failed[0]].reason, help=advice
        )
        return

    results: dict[str, list[tuple[Test, Judgement]]] = {}
    for test in small_spread([test for test in tests if test.answer and test.answer.size < 1 << 24], _TESTS_TRIED):
        assert test.answer
        for kind, output in bad_outputs(store.read(test.answer)):
            if not any(judgement.hung for tries in results.values() for _, judgement in tries):
                results.setdefault(kind, []).append(
                    (test, await jury.task.assess(test, store.put_bytes(output), test.answer))
                )
    accepted = {kind: hits[0] for kind, tries in results.items() if (hits := _accepted(kind, tries))}
    if accepted:
        message = f"{checker.name} accepts {', '.join(f'{kind} (test {test.id})' for kind, test in accepted.items())}"
        advice = "Check that each read of the output succeeds, and that nothing follows the last one."
        sink.tell("warning", "lax-checker", message, checker.label, help=advice)
    crashes = [(kind, *each) for kind, tries in results.items() for each in tries if each[1].verdict is Verdict.JE]
    if crashes:
        kind, test, judgement = crashes[0]
        advice = "A contestant can print anything. Reject a malformed output; do not fail on it."
        message = f"{judgement.reason} on {kind} (test {test.id})"
        sink.tell("warning", "fragile-checker", message, checker.label, excerpt=judgement.excerpt, help=advice)


def _accepted(kind: str, tries: list[tuple[Test, Judgement]]) -> list[Test]:
    """A shorter output can happen to be right for one test, so that kind must pass on all."""
    hits = [test for test, judgement in tries if judgement.verdict is Verdict.AC]
    return [] if "cut" in kind and len(hits) < len(tries) else hits
