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
from problemsetting.outputs import Output
from problemsetting.stages.inspection import Inspection, Window, inspect, window
from problemsetting.stages.opening import OpenProblem
from problemsetting.stages.options import Options, Stage
from problemsetting.views.diagnostics import diagnostic_lines
from problemsetting.views.inspection import inspection_lines
from problemsetting.views.style import Style


def show(
    name: ProblemName,
    solution: Annotated[str, typer.Argument(help="A file in solutions/.")],
    test: Annotated[str, typer.Argument(help="SET/NUMBER, such as 2/7.")],
    output: Annotated[Path | None, typer.Option("-o", help="Also save each stream, whole, in this folder.")] = None,
    json: Json = False,
) -> Exit:
    """Run one solution on one test again, and show input, answer, output and stderr."""
    set_name, _, stem = test.removesuffix(".in").partition("/")
    if not stem:
        raise BonError("usage", f"{test} is not a test's name", help="Write SET/NUMBER, such as 2/7.")
    target = Output(output, "show", is_folder=True) if output else None
    if target:
        target.require_replaceable()
    seen: Inspection | None = None
    windows: dict[str, Window] = {}

    async def work(opened: OpenProblem, options: Options) -> None:
        nonlocal seen
        store = opened.jury.engine.store
        if (seen := await inspect(opened, options, TestId(set_name, stem))) is None:
            return
        streams = seen.streams
        for stream, blob in streams.items():
            line = seen.judgement.line if stream in ("answer", "output") else 0
            if stream == "message":  # it is shown whole
                windows[stream] = window(store, blob, length=blob.size, width=blob.size)
            else:
                windows[stream] = window(store, blob, line, 40 if stream.endswith("exchange") else 15)

        async def save(folder: Path) -> None:
            folder.mkdir()
            for stream, blob in streams.items():
                store.copy_to(blob, folder / f"{stream}.txt")

        if target:
            await target.write(save)

    options = Options(frozenset({Stage.SOLUTIONS}), Selection((solution,), (set_name,), (stem,)))
    report = work_on([name], options, None, work)

    def lines(style: Style) -> Iterator[str]:
        repeated = ("unexpected-verdict", "expectation-unmet") if seen else ()
        yield from diagnostic_lines([each for each in report.diagnostics() if each.code not in repeated], style)
        if seen:
            yield from inspection_lines(seen, windows, style)

    extra = {
        "verdict": seen and seen.judgement.verdict,
        "streams": {key: asdict(each) for key, each in windows.items()},
    }
    return conclude(report, json=json, extra=extra, lines=lines)
