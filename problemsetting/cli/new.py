"""`bon new`."""

import shlex
from typing import Annotated

import typer

from problemsetting.cli.parameters import Json
from problemsetting.cli.running import Exit, conclude
from problemsetting.model.workspace import workspace_or_here
from problemsetting.scaffold import new_problem, templates
from problemsetting.stages.results import RunReport
from problemsetting.views.style import Style


def new(
    name: Annotated[str, typer.Argument(help="The problem's folder under problems/.")],
    template: Annotated[
        str,
        typer.Option(
            "--template",
            "-t",
            help="plain, testlib, multitest, checker, interactive, two-runs, grader, subtasks, jen, "
            "or a folder in your templates/.",
            autocompletion=lambda: list(templates(workspace_or_here())),
        ),
    ] = "plain",
    json: Json = False,
) -> Exit:
    """Start a problem that already passes, and the workspace if there is none."""
    workspace = workspace_or_here()
    made = [workspace.label(path) for path in new_problem(workspace, name, template)]

    def lines(style: Style) -> list[str]:
        command = style(shlex.join(["bon", "-problems", name, "-watch"]), "bold")
        return [style(f"Made, in {workspace.root}:"), *(style(f"  {path}") for path in made), f"Next: {command}"]

    return conclude(RunReport(), json=json, extra={"created": made}, lines=lines)
