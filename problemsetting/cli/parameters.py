"""Parameters that several commands share, and what the shell can complete them with."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from problemsetting.diagnostics import BonError
from problemsetting.model.workspace import find_workspace


def complete_problem(incomplete: str) -> list[str]:
    """Completes the last name of a list such as `a,b`."""
    before, comma, last = incomplete.rpartition(",")
    with suppress(BonError):
        return [before + comma + name for name in find_workspace(Path.cwd()).problem_names() if name.startswith(last)]
    return []


Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
