"""`bon report`."""

from pathlib import Path
from typing import Annotated

import typer

from problemsetting.audit.run import AUDIT_STAGES, audit_problem
from problemsetting.cli.parameters import Jobs, Json, ProblemNames, Strict, listed
from problemsetting.cli.running import Exit, conclude, work_on
from problemsetting.diagnostics import BonError
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import replace_with_bytes
from problemsetting.stages.options import Options
from problemsetting.stages.pipeline import run_stages
from problemsetting.views.style import Style
from problemsetting.views.summary import closing_line


def report(
    names: ProblemNames = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page to write.")] = Path("report.html"),
    audit: Annotated[bool, typer.Option(help="Include the audit's findings.")] = True,
    mutants: Annotated[
        bool | None, typer.Option(help="Include mutants. Default: if `bon strength` has made them.")
    ] = None,
    jobs: Jobs = None,
    strict: Strict = False,
    json: Json = False,
) -> Exit:
    """Write one self-contained HTML page for a co-author to review."""
    from problemsetting.strength.run import strength_for_report
    from problemsetting.views import page

    if output.exists():
        with output.open("rb") as file:
            start = file.read(500)
        if start and page.SIGNATURE.encode() not in start:
            raise BonError("usage", f"{output} exists and is not a report of bon's", help="Name another file with -o.")
    sections: dict[str, page.Section] = {}

    async def work(context: Context) -> None:
        await (audit_problem if audit else run_stages)(context)
        sections[context.problem.name] = page.gather_section(context, await strength_for_report(context, mutants))

    found = work_on(listed(names), Options(AUDIT_STAGES), jobs, work)
    output.parent.mkdir(parents=True, exist_ok=True)
    replace_with_bytes(output, page.render_page(found, sections))

    def lines(style: Style) -> list[str]:
        return [style(f"Wrote {output}"), closing_line(found, style, strict=strict)]

    return conclude(found, json=json, strict=strict, extra={"file": str(output)}, lines=lines)
