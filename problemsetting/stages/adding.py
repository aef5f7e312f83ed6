"""Add tests to a problem's descriptor."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from problemsetting.model.descriptor_editor import NewEntry, append_entries
from problemsetting.process.locks import FolderLock
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import IoFolder, replace_file


async def add_entries(context: Context, additions: Mapping[str, Sequence[NewEntry]]) -> dict[str, int]:
    """Returns the first new number of each set. The file is read again now, since the setter may have edited it."""
    problem = context.problem
    path = problem.part("generators/descriptor.json")
    with FolderLock(problem.folder) as lock:
        await lock.wait()
        numbered = [test for test in IoFolder(context).inputs() if re.fullmatch(r"[1-9][0-9]{0,8}", test.stem)]
        content = old = path.read_bytes() if path.exists() else b""
        firsts = {}
        for name, entries in additions.items():
            taken = (int(test.stem) for test in numbered if test.set.lower() == name.lower())
            content, firsts[name] = append_entries(content, problem.workspace.label(path), name, entries, taken)

        def fill(partial: str) -> None:
            Path(partial).write_bytes(content)
            if old:
                shutil.copymode(path, partial)

        path.parent.mkdir(exist_ok=True)
        replace_file(str(path.resolve()), fill)
    return firsts
