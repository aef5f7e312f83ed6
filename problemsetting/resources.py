"""Find the files that ship with bon."""

import hashlib
import os
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries vendor/ and templates/ inside the package; a checkout has them beside it.
_ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent

TESTLIB = _ROOT / "vendor" / "testlib.h"
TEMPLATES = _ROOT / "templates"


@cache
def code_fingerprint() -> str:
    """Identify this copy of bon. The version number will not do: installs from git share one."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__", "bundled", "views", "cli"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb") as source:
                digest.update(source.read())
    return digest.hexdigest()
