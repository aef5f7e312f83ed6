"""`bon strength`."""

from pathlib import Path
from typing import Annotated

import typer

from problemsetting.cli.parameters import Jobs, Json, ProblemName
from problemsetting.cli.running import Exit, conclude, work_on
from problemsetting.stages.options import Options, Stage


def strength(
    name: ProblemName,
    pool: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder of wrong solutions. Default: the problem's own."),
    ] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> Exit:
    """Show which test kills which wrong solution, and the share that is killed."""
    from problemsetting.strength.pool import Strength, measure_pool
    from problemsetting.views.strength import strength_keys, strength_lines

    found = Strength()
    report = work_on(
        [name], Options(frozenset({Stage.ANSWERS})), jobs, lambda context: measure_pool(context, pool, found)
    )
    return conclude(
        report, json=json, extra=strength_keys(found), lines=lambda style: strength_lines(report, found, style)
    )
