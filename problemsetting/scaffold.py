"""`bon new`: start a problem from a template. Nothing that exists is ever overwritten."""

import os
import re
import shutil
from pathlib import Path

from problemsetting.diagnostics import BonError, suggest
from problemsetting.model.names import any_case, visible_entries
from problemsetting.model.workspace import Workspace
from problemsetting.resources import TEMPLATES

_PLACEHOLDER = b"@NAME@"
_EDITOR_FILES = TEMPLATES / "editor"


def templates(workspace: Workspace) -> dict[str, Path]:
    """The workspace's own win."""
    folders = (
        Path(entry.path) for root in (TEMPLATES, workspace.root / "templates") for entry in visible_entries(root)
    )
    parts = ("generators", "solutions", "problem.toml")
    return {
        folder.name: folder
        for folder in sorted(folders, key=lambda each: each.name)
        if any(any_case(folder, part).exists() for part in parts)
    }


def new_problem(workspace: Workspace, name: str, template: str) -> list[Path]:
    """Returns the files that it made."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise BonError("usage", f"{name} cannot be a problem's name", help="Use letters, digits, _, - and dots.")
    choices = templates(workspace)
    source = choices.get(template) or choices.get(template.lower().removeprefix("custom-"))
    if source is None:
        raise BonError("usage", f"there is no template {template}", help=suggest(template, list(choices)))
    target = any_case(workspace.problems_folder, name)
    if os.path.lexists(target):
        raise BonError("problem-exists", f"{workspace.label(target)} already exists", help="Choose another name.")
    # It is put together under a hidden name, so that a watch or a failure never meets half a problem.
    draft = target.with_name(f".{name}-{os.getpid()}")
    try:
        shutil.copytree(source, draft, ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copyfile)
        for path in (draft, *draft.rglob("*")):
            if path.is_dir():
                path.chmod(path.stat().st_mode | 0o700)
            elif _PLACEHOLDER in (content := path.read_bytes()):
                path.write_bytes(content.replace(_PLACEHOLDER, name.encode()))
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return [*sorted(path for path in target.rglob("*") if path.is_file()), *_set_up_editors(workspace)]


def _set_up_editors(workspace: Workspace) -> list[Path]:
    made = []
    for source in sorted(_EDITOR_FILES.iterdir()):
        target = workspace.root / ".vscode" / source.name
        if not os.path.lexists(target):
            target.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, target)
            made.append(target)
    return made
