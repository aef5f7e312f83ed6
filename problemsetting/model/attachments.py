"""attachments/: the files that contestants are handed, such as a testing tool or a sample grader."""

import os
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.model.names import visible_entries
from problemsetting.model.problem import Problem

_MAX_FILES, _MAX_DEPTH = 10_000, 20


def attachments_of(problem: Problem) -> dict[str, Path]:
    """By their paths from attachments/. Raises BonError for a link that would hand out something else."""
    home, found = problem.folder.resolve(), dict[str, Path]()

    def add(path: Path, name: str) -> None:
        label, real = problem.workspace.label(path), Path(os.path.realpath(path))
        if not real.is_relative_to(home) or not real.exists():
            where = "outside the problem's folder" if real.exists() else "to nothing"
            advice = "Contestants get every attachment. Put a copy of the file here, or delete the link."
            raise BonError("bad-attachment", f"this attachment is a link that leads {where}", file=label, help=advice)
        if len(found) >= _MAX_FILES or name.count("/") > _MAX_DEPTH:
            message = f"attachments/ can hold at most {_MAX_FILES:,} files, in folders at most {_MAX_DEPTH} deep"
            raise BonError("too-large", message, file=problem.workspace.label(problem.part("attachments")))
        if real.is_file():
            found[name] = path
        elif real.is_dir() and real.name != "__pycache__":
            if path.is_symlink() and path.parent.resolve().is_relative_to(real):
                raise BonError("bad-attachment", "this attachment is a link to a folder that holds it", file=label)
            for entry in sorted(visible_entries(path), key=lambda entry: entry.name):
                add(Path(entry.path), f"{name}/{entry.name}".removeprefix("/"))

    if os.path.lexists(top := problem.part("attachments")) and not top.is_file():
        add(top, "")
    return found
