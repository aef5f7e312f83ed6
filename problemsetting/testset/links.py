"""Tests and sets in io/ that are links. What they lead to must be brought up to date before they are read."""

import os
from pathlib import Path
from typing import NamedTuple

from problemsetting.model.names import any_case, visible_entries
from problemsetting.model.problem import Problem


class LinkTarget(NamedTuple):
    problem: str
    parts: tuple[str, ...]  # of its path from that problem's io/


def link_target(path: str | Path, problem: Problem) -> LinkTarget | None:
    """Where a link ends up, if that is inside the io/ of some problem of the workspace."""
    real, workspace = Path(os.path.realpath(path)), problem.workspace
    for name in dict.fromkeys([problem.name, *workspace.problem_names()]):
        io = any_case(workspace.problems_folder / name, "io").resolve()
        if real.is_relative_to(io) and real != io:
            return LinkTarget(name, real.relative_to(io).parts)
    return None


def other_owner_of_io(problem: Problem) -> str | None:
    """Another problem whose io/ is the same folder as this one's."""
    workspace, io = problem.workspace, problem.part("io").resolve()
    others = (name for name in workspace.problem_names() if name != problem.name)
    return next((name for name in others if any_case(workspace.problems_folder / name, "io").resolve() == io), None)


def problems_linked_to(problem: Problem) -> list[str]:
    """The other problems whose tests this one borrows."""
    links = []
    for folder in visible_entries(problem.part("io")):
        if folder.is_symlink():
            links.append(folder.path)
        elif folder.is_dir():
            links += (entry.path for entry in visible_entries(Path(folder.path)) if entry.is_symlink())
    # Many links lead to the same folder, and looking for its problem takes time.
    places = {os.path.dirname(os.path.realpath(link)): link for link in links}
    targets = (link_target(link, problem) for link in places.values())
    return sorted({target.problem for target in targets if target and target.problem != problem.name})
