"""`bon show`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from problemsetting.cli.parameters import Json, ProblemName
from problemsetting.cli.running import Exit, conclude, work_on
from problemsetting.diagnostics import BonError
from problemsetting.model.names import TestId
from problemsetting.model.selection import Selection
from problemsetting.stages.context import Context
from problemsetting.stages.inspection import Inspection, Window, inspect, window
from problemsetting.stages.options import Options, Stage
from problemsetting.views.diagnostics import diagnostic_lines
from problemsetting.views.inspection import inspection_lines
from problemsetting.views.style import Style


def show(
    name: ProblemName,
    solution: Annotated[str, typer.Argument(help="A file in solutions/.")],
    test: Annotated[str, typer.Argument(help="SET/NUMBER, such as 2/7.")],
    output: Annotated[Path | None, typer.Option("-o", help="Also save each stream, whole, in this new folder.")] = None,
    json: Json = False,
) -> Exit:
    """Run one solution on one test again, and show input, answer, output and stderr."""
    set_name, _, stem = test.removesuffix(".in").partition("/")
    if not stem:
        raise BonError("usage", f"{test} is not a test's name", help="Write SET/NUMBER, such as 2/7.")
    if output and output.exists() and any(output.iterdir()):
        raise BonError("usage", f"{output} already holds files", help="Name a new folder.")
    seen: Inspection | None = None
    windows: dict[str, Window] = {}

    async def work(context: Context) -> None:
        nonlocal seen
        seen = await inspect(context, TestId(set_name, stem))
        for stream, blob in seen.streams.items() if seen else ():
            line = seen.judgement.line if seen and stream in ("answer", "output") else 0
            windows[stream] = window(context.engine.store, blob, line, 40 if stream == "exchange" else 15)
            if output:
                output.mkdir(parents=True, exist_ok=True)
                context.engine.store.copy_to(blob, output / f"{stream}.txt")

    options = Options(frozenset({Stage.SOLUTIONS}), Selection((solution,), (set_name,), (stem,)))
    report = work_on([name], options, None, work)

    def lines(style: Style) -> Iterator[str]:
        repeated = ("unexpected-verdict", "expectation-unmet") if seen else ()
        yield from diagnostic_lines([each for each in report.diagnostics() if each.code not in repeated], style)
        yield from inspection_lines(seen, windows, style) if seen else ()

    extra = {
        "verdict": seen and seen.judgement.verdict,
        "streams": {key: asdict(each) for key, each in windows.items()},
    }
    return conclude(report, json=json, extra=extra, lines=lines)
