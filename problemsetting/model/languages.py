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


@dataclass(frozen=True)
class Traits:
    """What bon knows of a built-in language, beyond what a setter can change."""

    compilers: tuple[str, ...] = ()  # the commands to look for, where the settings name none
    compiler_variable: str = ""  # a variable of the environment that may name one
    version_flag: str = "--version"
    how_to_install: str = ""
    c_family: bool = False
    is_python: bool = False
    named_after_class: bool = False  # the compiler wants each file to have its public class's name
    judge_flags: tuple[str, ...] = ()  # what Codeforces adds to the command that runs a solution
    reports_with: tuple[str, ...] = ()  # flags that make the built-in command write down what it has read
    own_faults: tuple[str, ...] = ()  # uncaught exceptions that come of a bug or of the machine, not of a bad input


DEPFILE = "bon-read.d"
_PYTHON_FAULTS = (
    *("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError", "SyntaxError", "IndentationError"),
    *("FileNotFoundError", "PermissionError", "RecursionError", "ZeroDivisionError"),
    *("TypeError", "AttributeError", "NotImplementedError"),
)
_JAVA_FAULTS = ("StackOverflowError", "NoClassDefFoundError", "ArithmeticException")
_TRAITS: Mapping[str, Traits] = {
    "cpp": Traits(
        ("g++", "clang++", "c++"),
        "CXX",
        how_to_install=(
            "Install g++ or clang++ (Debian: apt install g++; macOS: xcode-select --install; Windows: MinGW-w64)."
        ),
        c_family=True,
    ),
    "c": Traits(
        ("gcc", "clang", "cc"),
        "CC",
        how_to_install="Install gcc or clang (Debian, Ubuntu: apt install gcc; macOS: xcode-select --install).",
        c_family=True,
    ),
    "python": Traits(
        ("python3", "python", sys.executable),
        how_to_install="Install Python 3 (Debian, Ubuntu: apt install python3).",
        is_python=True,
        own_faults=_PYTHON_FAULTS,
    ),
    "java": Traits(
        ("javac",),
        version_flag="-version",
        how_to_install="Install a JDK (Debian, Ubuntu: apt install default-jdk; macOS: brew install openjdk).",
        named_after_class=True,
        judge_flags=("-DONLINE_JUDGE=true",),
        own_faults=tuple(f'Exception in thread "main" java.lang.{name}' for name in _JAVA_FAULTS),
    ),
    "rust": Traits(
        ("rustc",),
        how_to_install="Install Rust with rustup (Debian, Ubuntu: apt install rustc).",
        reports_with=(f"--emit=link,dep-info={DEPFILE}",),
    ),
    "checktestdata": Traits((sys.executable,)),
}
_UNKNOWN = Traits()


def traits_of(language_name: str) -> Traits:
    return _TRAITS.get(language_name, _UNKNOWN)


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
