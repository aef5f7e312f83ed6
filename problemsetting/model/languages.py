"""A language is a row of data. bon.toml can change these rows or add to them."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any


def setting(default: Any, description: str, **rules: Any) -> Any:
    """A field of a settings file. pydantic reads the rules, and editors show the description."""
    metadata = {"description": description, **rules}
    return (
        field(default_factory=dict, metadata=metadata) if default == {} else field(default=default, metadata=metadata)
    )


class Table:
    """A table of a settings file, where an unknown key is an error."""

    __pydantic_config__: Any = {"extra": "forbid", "allow_inf_nan": False}  # noqa: RUF012


@dataclass(frozen=True)
class Language(Table):
    extensions: tuple[str, ...] = setting((), 'The endings of its files, such as [".go"].')
    compiler: str = setting("", "The command that {compiler} stands for.")
    flags: str | tuple[str, ...] = setting("", "What {flags} stands for. They come after bon's own.")
    compile: str | tuple[str, ...] = setting("", "The command that builds {binary}, or files under {out}.")
    run: str | tuple[str, ...] = setting("{binary}", "The command that runs the program.")
    time_factor: float = setting(1, "Multiplies the time limit for solutions in it.", gt=0, le=100)
    extra_memory: int = setting(0, "MiB that its runtime may use beyond the memory limit.", ge=0, le=65536)
    out_of_memory: str = setting("", "Text on stderr that turns a crash into MLE.")


BUILT_IN: Mapping[str, Language] = {
    "cpp": Language(
        extensions=(".cpp", ".cc", ".cxx", ".c++"),
        compile="{compiler} {tuning} -o {binary} {sources} {flags}",
        out_of_memory="std::bad_alloc",
    ),
    "c": Language(extensions=(".c",), compile="{compiler} {tuning} -o {binary} {sources} {flags} -lm"),
    "python": Language(
        extensions=(".py",),
        compile="{compiler} -I -S -m py_compile {sources}",
        run="{compiler} -B {flags} {source}",
        out_of_memory="MemoryError",
    ),
    "java": Language(
        extensions=(".java",),
        compile="{compiler} -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -encoding UTF-8 {flags} -d {out} {sources}",
        # One large array has to fit in the old generation, so that gets most of the heap.
        run="java -XX:+UseSerialGC -XX:NewRatio=8 -XX:-UsePerfData -Xmx{memory}m -Xss{stack}m -cp {out} {main_class}",
        extra_memory=96,
        out_of_memory="java.lang.OutOfMemoryError",
    ),
    "rust": Language(
        extensions=(".rs",),
        compile="{compiler} -O --edition=2021 --crate-name=main -Cstrip=debuginfo {flags} -o {binary} {source}",
        out_of_memory="memory allocation of",
    ),
    "checktestdata": Language(extensions=(".ctd",), run="{compiler} -B -m checktestdata {source}"),
}

# Where a row names no compiler: the variable that may name one, then the commands to look for.
DEFAULT_COMPILERS: Mapping[str, tuple[str, tuple[str, ...]]] = {
    "cpp": ("CXX", ("g++", "clang++", "c++")),
    "c": ("CC", ("gcc", "clang", "cc")),
    "python": ("", ("python3", "python")),
    "java": ("", ("javac",)),
    "rust": ("", ("rustc",)),
    "checktestdata": ("", (sys.executable,)),
}


def with_changes(changes: Mapping[str, Mapping[str, Any]]) -> dict[str, Language]:
    """The user's rows come first, so that one of them can take over an extension."""
    changed = {name: replace(BUILT_IN.get(name, Language()), **row) for name, row in changes.items()}
    return changed | {name: row for name, row in BUILT_IN.items() if name not in changed}


def language_of(file_name: str, languages: Mapping[str, Language]) -> str | None:
    lowered = file_name.lower()
    rows = languages.items()
    return next((name for name, row in rows for end in row.extensions if lowered.endswith(end.lower())), None)


def split_words(command: str | Sequence[str]) -> list[str]:
    """A setting that is a command may be a list, or a string to split as a shell would. A Windows path stays whole."""
    return shlex.split(command.replace(os.sep, "/")) if isinstance(command, str) else list(command)
