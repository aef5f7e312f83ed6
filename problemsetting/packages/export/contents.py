"""A package's files, and writing them as a zip or a folder: whole or not at all, and never over the user's own."""

import os
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.runner import sized
from problemsetting.engine.step import Blob, digest_of
from problemsetting.engine.store import Store

_UNIX = 3


class Runnable(bytes):
    """A file that gets the executable bit."""


Contents = dict[str, bytes | Blob]  # a name that ends in a slash is an empty folder


def under(folder: str, files: Mapping[str, bytes | Blob]) -> Contents:
    return {f"{folder}/{name}": content for name, content in files.items()}


def is_zip(target: Path) -> bool:
    return target.suffix.lower() in (".zip", ".kpp")


def refuse_to_overwrite(target: Path, engine: Engine) -> None:
    """Raise if the export would destroy the user's files.

    Only an earlier export is replaced, and only if nothing in it has changed since.
    """
    if blocker := next((each for each in target.parents if each.is_file()), None):
        raise BonError("usage", f"{blocker} is a file, not a folder", help="Name another path with -o.")
    if not os.path.lexists(target):
        return
    if is_zip(target):
        with suppress(OSError, zipfile.BadZipFile):
            if not target.stat().st_size:
                return
            with zipfile.ZipFile(target) as archive:
                if archive.comment == _signature(archive):
                    return
    elif target.is_dir() and (not any(target.iterdir()) or engine.entries.get(_state_key(target))):
        return
    advice = "Name a new path with -o, or delete that one."
    raise BonError("usage", f"{target} exists, and is not an export as bon left it", help=advice)


def _signature(archive: zipfile.ZipFile) -> bytes:
    return b"bon export " + digest_of([(each.filename, each.CRC) for each in archive.infolist()])[:16].encode()


def _state_key(folder: Path) -> str:
    statuses = ((path.relative_to(folder).as_posix(), path.lstat()) for path in sorted(folder.rglob("*")))
    files = [(name, each.st_size, each.st_mtime_ns) for name, each in statuses if not stat.S_ISDIR(each.st_mode)]
    return digest_of("exported", files)


async def write_package(contents: Contents, target: Path, engine: Engine) -> None:
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    beside = Path(tempfile.mkdtemp(prefix=".bon-export-", dir=target.parent))
    size = sum(each.size if isinstance(each, Blob) else len(each) for each in contents.values())
    try:
        write = _write_zip if is_zip(target) else _write_folder
        await sized(size, lambda: write(contents, beside / "new", engine.store))
        refuse_to_overwrite(target, engine)
        if target.is_dir() and not any(target.iterdir()):
            # The folder itself stays, since a shell may be standing in it.
            for made in list((beside / "new").iterdir()):
                made.rename(target / made.name)
        else:
            if target.is_dir():
                target.rename(beside / "old")
            (beside / "new").replace(target)
    finally:
        shutil.rmtree(beside, ignore_errors=True)
    if target.is_dir():
        engine.entries.put(_state_key(target), True)


def _write_zip(contents: Contents, path: Path, store: Store) -> None:
    # Tests are mostly digits, on which the usual level takes five times as long to save a tenth.
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in contents.items():
            large = isinstance(content, Blob) and content.size > 1 << 30
            with archive.open(name, "w", force_zip64=large) as member:  # dated 1980, whatever the day
                member.writelines(store.chunks(content) if isinstance(content, Blob) else [content])
            info = archive.getinfo(name)
            mode = 0o755 if isinstance(content, Runnable) else 0o644
            info.create_system, info.external_attr = _UNIX, (stat.S_IFREG | mode) << 16
            if name.endswith("/"):
                info.external_attr = (stat.S_IFDIR | 0o755) << 16
        archive.comment = _signature(archive)


def _write_folder(contents: Contents, folder: Path, store: Store) -> None:
    for parent in {os.path.dirname(name) for name in contents}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        if isinstance(content, Blob):
            store.copy_to(content, folder / name)
        elif not name.endswith("/"):
            (folder / name).write_bytes(content)
        if isinstance(content, Runnable):
            (folder / name).chmod(0o755)


def padded(number: int, total: int) -> str:
    return f"{number:0{max(2, len(str(total)))}}"


def as_yaml(table: dict[str, Any]) -> bytes:
    return yaml.safe_dump(table, sort_keys=False, allow_unicode=True, width=1000).encode()
