"""A close look at a solution on a test: run it again, or show a few lines of each of its streams."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob, small_blob
from problemsetting.engine.store import Store
from problemsetting.model.names import TestId
from problemsetting.stages.context import Context
from problemsetting.stages.judge import Judge
from problemsetting.stages.pipeline import run_stages
from problemsetting.stages.report import Judgement, ProblemReport, Verdict

_LINES_SHOWN = 15


@dataclass(frozen=True)
class Window:
    """A few lines of a stream."""

    size: int
    first_line: int
    lines: list[str]
    more: bool


@dataclass
class Inspection:
    solution: str
    test: TestId
    judgement: Judgement
    streams: Mapping[str, Blob] = field(default_factory=dict)


async def inspect(context: Context, test: TestId) -> Inspection | None:
    """The context's filters have chosen the solution and the test. None if a fault got in the way."""
    if len(context.solutions) > 1:
        names = ", ".join(solution.name for solution in context.solutions)
        raise BonError("bad-filter", f"that names several solutions: {names}", help="Give one file's name.")
    await run_stages(context)
    (solution,) = context.solutions
    cases = sorted(context.tests, key=lambda case: case.id != test)
    if not cases or not context.report.time_limit:
        return None
    case, limit_ms = cases[0], context.report.time_limit.ms
    judgement = context.report.solutions[solution.name].tests[case.id]
    if judgement.verdict is Verdict.CE:
        return None
    judge, built = Judge(context, afresh=True), await context.build_solution(solution.program)
    judgement = await judge.judge(built, case, limit_ms)
    talked = context.roles.interactor and judgement.output
    streams = {
        "input": case.input,
        "answer": case.answer,
        "exchange": await judge.transcript(built, case, limit_ms) if talked else None,
        "output": judgement.output,
        "stderr": context.engine.store.put_bytes(judgement.stderr),
    }
    return Inspection(solution.name, case.id, judgement, {name: blob for name, blob in streams.items() if blob})


def window(store: Store, blob: Blob, around_line: int = 1, length: int = _LINES_SHOWN, width: int = 400) -> Window:
    return window_of(store.chunks(blob), blob.size, around_line, length, width)


def window_of(
    chunks: Iterable[bytes], size: int, around_line: int = 1, length: int = _LINES_SHOWN, width: int = 400
) -> Window:
    first = 1 if around_line <= length else around_line - length // 2
    lines = [b""]
    to_skip = first - 1
    for chunk in chunks:
        if (ends := chunk.count(b"\n")) < to_skip:
            to_skip -= ends
            continue
        start, *rest = chunk.split(b"\n", to_skip + length)[to_skip:]
        to_skip = 0
        lines[-1] = (lines[-1] + start)[: width + 1]
        lines += (line[: width + 1] for line in rest)
        if any(lines[length:]):
            break
    if not lines[-1]:
        lines.pop()
    shown = [line[:width].decode("utf-8", "backslashreplace") + "..." * (len(line) > width) for line in lines]
    return Window(size, first, shown[:length], len(shown) > length)


@dataclass(frozen=True)
class Failure:
    """A solution's failure on a test, with a look at each stream."""

    program: str
    test: TestId
    verdict: str
    reason: str
    line: int
    streams: Mapping[str, Window]


def failures_of(report: ProblemReport, store: Store, most: int, length: int = _LINES_SHOWN) -> list[Failure]:
    """Invalid inputs and the solutions that break their promise come first; each gets a turn before any gets two."""
    cases = {case.id: case for case in report.tests}
    solutions = sorted(report.solutions.values(), key=lambda solution: solution.as_expected is not False)
    queues = [[(each.name, test, each.tests[test]) for test in each.failing_tests()[:most]] for each in solutions]
    turns = (failure for turn in itertools.zip_longest(*queues) for failure in turn if failure)
    found = [
        Failure("input checks", test, "invalid", why, 0, {"input": window(store, given, 1, 3 * length)})
        for test, why in itertools.islice(report.invalid.items(), most // 3)
        if (given := cases[test].input)
    ]
    for name, test, judgement in itertools.islice(turns, most):
        blobs = {"input": cases[test].input, "answer": cases[test].answer, "output": judgement.output}
        blobs["stderr"] = small_blob(judgement.stderr) if judgement.stderr and not judgement.excerpt else None
        streams = {
            stream: window(store, blob, judgement.line if stream in ("answer", "output") else 1, length)
            for stream, blob in blobs.items()
            if blob
        }
        found.append(Failure(name, test, judgement.verdict, judgement.details, judgement.line, streams))
    return found
