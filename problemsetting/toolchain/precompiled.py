"""Precompiled headers for GCC, which take up to 1.5 s off a compile and up to 4 s to make.

Each compile is told to look in a folder that may be empty, so the header is no part of any cache key. A
background process fills that folder: at once if enough compiles are waiting to repay it, else after the run.
"""

import asyncio
import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from problemsetting.engine.engine import Engine
from problemsetting.engine.runner import base_environment
from problemsetting.engine.step import CACHE_FOLDER, digest_of, small_blob
from problemsetting.process import background
from problemsetting.resources import TESTLIB
from problemsetting.toolchain.dependencies import search_folders
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import first_include
from problemsetting.toolchain.tools import Tool, build_environment

# With this many compiles for each core still to come, making the header first is quicker than not.
_WORTH_A_CORE = {"testlib.h": 2, "bits/stdc++.h": 2.5, "iostream": 3, "algorithm": 4, "vector": 4}
_GATHER_SECONDS = 0.01


@dataclass(frozen=True)
class Header:
    name: str
    content: bytes
    command: tuple[str, ...]
    key: str

    @property
    def flag(self) -> str:
        return f"-I{CACHE_FOLDER}/precompiled/{self.key}"


def header_for(program: Program, compiler: Tool, flags: tuple[str, ...]) -> Header | None:
    """Only a header on the first line will do: a pragma or a macro above it could change its meaning."""
    if search_folders([], build_environment()):  # a header there could change what has been precompiled
        return None
    name = first_include(program.source)
    if name == "testlib.h" and TESTLIB in program.read_from and program.testlib:
        content = program.testlib
    elif name in _WORTH_A_CORE and name != "testlib.h":
        content = f"#include_next <{name}>\n".encode()
    else:
        return None
    key = digest_of(compiler.identity, flags, small_blob(content).digest, build_environment())[:16]
    return Header(name, content, (*compiler.command, *flags), key)


class Precompiler:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._wanted: Counter[Header] = Counter()
        self._has_ended: dict[Header, Callable[[], bool]] = {}

    async def before_compile(self, header: Header) -> None:
        source = self._source(header)
        compiled = _compiled(source)
        if not source.exists() or source.read_bytes() != header.content:
            Path(temporary := self._engine.folder.temporary_path()).write_bytes(header.content)
            self._engine.folder.publish(temporary, str(source), len(header.content))
        if not background.is_sealed(compiled):
            compiled.unlink(missing_ok=True)
            self._wanted[header] += 1
            await asyncio.sleep(_GATHER_SECONDS)  # a run's compiles are all asked for at its start
            if header not in self._has_ended and self._wanted[header] >= max(
                3, _WORTH_A_CORE[header.name] * self._engine.slots.count
            ):
                self._start(header, gently=False)
            while header in self._has_ended and not self._has_ended[header]():
                await asyncio.sleep(_GATHER_SECONDS)

    def start_wanted(self) -> None:
        """Call this when the run's own work is over."""
        for header in self._wanted.keys() - self._has_ended.keys():
            self._start(header, gently=True)

    def _start(self, header: Header, *, gently: bool) -> None:
        self._has_ended[header] = lambda: True
        if os.environ.get("BON_PRECOMPILE") != "0":
            source = self._source(header)
            argv = [*header.command, "-O2", "-w", "-x", "c++-header", str(source), "-o"]
            with suppress(OSError):
                environment = base_environment() | build_environment()
                self._has_ended[header] = background.start_making(_compiled(source), argv, environment, gently=gently)

    def _source(self, header: Header) -> Path:
        return self._engine.folder.precompiled / header.key / header.name


def _compiled(source: Path) -> Path:
    return source.with_name(f"{source.name}.gch")
