"""Add tests to a problem's descriptor."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from problemsetting.model.descriptor_editor import NewEntry, append_entries
from problemsetting.model.names import TestId
from problemsetting.process.locks import FolderLock
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import IoFolder, replace_file


async def add_entries(context: Context, set_name: str, entries: Sequence[NewEntry]) -> TestId:
    """Returns the first new test. The file is read again now, since the setter may have edited it."""
    problem = context.problem
    path = problem.part("generators/descriptor.json")
    with FolderLock(problem.folder) as lock:
        await lock.wait()
        tests = [test for test in IoFolder(context).inputs() if test.set.lower() == set_name.lower()]
        numbers = [
            int(test.stem) for test in tests if test.stem.isascii() and test.stem.isdecimal() and test.stem[0] != "0"
        ]
        old = path.read_bytes() if path.exists() else b""
        content, number = append_entries(old, problem.workspace.label(path), set_name, entries, numbers)

        def fill(partial: str) -> None:
            Path(partial).write_bytes(content)
            if old:
                shutil.copymode(path, partial)

        path.parent.mkdir(exist_ok=True)
        replace_file(str(path.resolve()), fill)
    return TestId(set_name, str(number))
