"""Feed the output checker empty, cut and junk outputs, and the answers themselves."""

from collections.abc import Iterator

from problemsetting.audit.input_checks import small_spread
from problemsetting.stages.context import Context, also_on
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Judgement, Verdict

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


async def audit_checker(context: Context) -> None:
    checker = context.roles.checker
    # With an interactor, the checker reads only what the interactor wrote.
    if not checker or context.roles.interactor:
        return
    judge, store = Judge(context), context.engine.store
    cases = [case for case in context.tests if case.answer]
    refused: dict[Case, Judgement] = {}

    async def try_answer(case: Case) -> None:
        if case.answer and len(refused) < _TESTS_TRIED:
            judgement = await judge.assess(case, case.answer, case.answer)
            if judgement.verdict is not Verdict.AC:
                refused[case] = judgement

    await context.engine.each(cases, try_answer)
    if failed := [case for case in cases if case in refused]:
        message = f"{checker.name} does not accept the answer of test {failed[0].id}{also_on(failed)}"
        advice = "Mend the checker, or the main solution."
        context.tell(
            "error", "checker-rejects-answer", message, checker.label, excerpt=refused[failed[0]].reason, help=advice
        )
        return

    results: dict[str, list[tuple[Case, Judgement]]] = {}
    for case in small_spread([case for case in cases if case.answer and case.answer.size < 1 << 24], _TESTS_TRIED):
        assert case.answer
        for kind, output in bad_outputs(store.read(case.answer)):
            if not any(judgement.hung for tries in results.values() for _, judgement in tries):
                results.setdefault(kind, []).append(
                    (case, await judge.assess(case, store.put_bytes(output), case.answer))
                )
    accepted = {kind: hits[0] for kind, tries in results.items() if (hits := _accepted(kind, tries))}
    if accepted:
        message = f"{checker.name} accepts {', '.join(f'{kind} (test {case.id})' for kind, case in accepted.items())}"
        advice = "Check that each read of the output succeeds, and that nothing follows the last one."
        context.tell("warning", "lax-checker", message, checker.label, help=advice)
    crashes = [(kind, *each) for kind, tries in results.items() for each in tries if each[1].verdict is Verdict.JE]
    if crashes:
        kind, case, judgement = crashes[0]
        advice = "A contestant can print anything. Reject a malformed output; do not fail on it."
        message = f"{judgement.reason} on {kind} (test {case.id})"
        context.tell("warning", "fragile-checker", message, checker.label, excerpt=judgement.excerpt, help=advice)


def _accepted(kind: str, tries: list[tuple[Case, Judgement]]) -> list[Case]:
    """A shorter output can happen to be right for one test, so that kind must pass on all."""
    hits = [case for case, judgement in tries if judgement.verdict is Verdict.AC]
    return [] if "cut" in kind and len(hits) < len(tries) else hits
