"""`bon import`: make a problem of a package, whole or not at all."""

import re
import tempfile
from contextlib import ExitStack
from pathlib import Path

from problemsetting.model.workspace import Workspace
from problemsetting.packages.importing.archive import Archive
from problemsetting.packages.importing.draft import ImportDraft
from problemsetting.packages.importing.kattis import KattisReader
from problemsetting.packages.importing.polygon import PolygonReader
from problemsetting.scaffold import drafting, place_for


def import_package(path: Path, workspace: Workspace, name: str | None) -> ImportDraft:
    with ExitStack() as closing:
        archive = Archive(path, closing)
        draft = ImportDraft(
            archive, Path(closing.enter_context(tempfile.TemporaryDirectory(prefix="bon-import-"))).resolve()
        )
        reader = PolygonReader(draft) if archive.find("problem.xml") else KattisReader(draft)
        draft.name = name or re.sub(r"[^\w.-]+", "-", draft.name).strip(".-")[:100]
        with drafting(place_for(workspace, draft.name, "Choose another name with --name.")) as draft.folder:
            reader.read()
            draft.finish()
    return draft
