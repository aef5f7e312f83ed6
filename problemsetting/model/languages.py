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
    out_of_memory: str | tuple[str, ...] = setting("", "Text on stderr that turns a crash into MLE, or several.")

    def ran_out_of_memory(self, stderr: bytes) -> bool:
        texts = (self.out_of_memory,) if isinstance(self.out_of_memory, str) else self.out_of_memory
        return any(text.encode() in stderr for text in texts if text)


class OwnLanguage(Language):
    """A row that the settings define in full. It takes nothing from a built-in one of the same name."""


# One large array has to fit in the old generation, so that gets most of the heap.
_JVM = "java -XX:+UseSerialGC -XX:NewRatio=8 -XX:-UsePerfData -Xmx{memory}m -Xss{stack}m"
_QUICK_JVM = "-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"

BUILT_IN: Mapping[str, Language] = {
    "cpp": Language(
        extensions=(".cpp", ".cc", ".cxx", ".c++"),
        compile="{compiler} {tuning} -o {binary} {sources} {flags}",
        out_of_memory="std::bad_alloc",
    ),
    "c": Language(extensions=(".c",), compile="{compiler} {tuning} -o {binary} {sources} {flags} -lm"),
    "python": Language(
        extensions=(".py", ".py3"),
        compile="{compiler} -I -S -m py_compile {sources}",
        run="{compiler} -B {flags} {source}",
        out_of_memory="MemoryError",
    ),
    "java": Language(
        extensions=(".java",),
        compile="{compiler} " + _QUICK_JVM + " -encoding UTF-8 {flags} -d {out} {sources}",
        run=_JVM + " -cp {out} {main_class}",
        extra_memory=96,
        out_of_memory="java.lang.OutOfMemoryError",
    ),
    "rust": Language(
        extensions=(".rs",),
        compile="{compiler} -O --edition=2021 --crate-name=main -Cstrip=debuginfo {flags} -o {binary} {source}",
        out_of_memory="memory allocation of",
    ),
    "kotlin": Language(
        extensions=(".kt",),
        compile="{compiler} " + _QUICK_JVM + " -nowarn -include-runtime {flags} -d {out}/program.jar {sources}",
        run=_JVM + " -cp {out}/program.jar {main_class}",
        extra_memory=96,
        out_of_memory="java.lang.OutOfMemoryError",
    ),
    "go": Language(
        extensions=(".go",),
        compile="{compiler} build -buildmode=exe -trimpath {flags} -o {binary} {sources}",
        extra_memory=16,
        out_of_memory=("fatal error: runtime: out of memory", "fatal error: out of memory"),
    ),
    "csharp": Language(
        extensions=(".cs",),
        compile="{compiler} -optimize+ -warn:0 -codepage:utf8 -r:System.Numerics {flags} -out:{binary} {sources}",
        run="mono --gc-params=soft-heap-limit={memory}m {binary}",
        extra_memory=32,
        out_of_memory="OutOfMemoryException",
    ),
    "haskell": Language(
        extensions=(".hs",),
        compile="{compiler} -v0 -O2 -package-env=- -no-user-package-db {flags} -o {binary} {sources}",
        out_of_memory=(": Out of memory", ": out of memory", ": Heap exhausted", ": Unable to commit"),
    ),
    "pascal": Language(
        extensions=(".pas", ".dpr"),
        compile="{compiler} -l- -v0 -ve -O2 -Sgic -XS -FU. {flags} -o{binary} {source}",
        out_of_memory=("Runtime error 203", "EOutOfMemory"),
    ),
    "javascript": Language(
        extensions=(".js", ".mjs", ".cjs"),
        compile="{compiler} --check {source}",
        run="{compiler} --no-global-search-paths --max-old-space-size={memory} --stack-size={safe_stack_kib} "
        "{flags} {source}",
        extra_memory=64,
        out_of_memory=("heap out of memory", "Array buffer allocation failed"),
    ),
    "checktestdata": Language(extensions=(".ctd",), run="{compiler} -B -m checktestdata {source}"),
}


@dataclass(frozen=True)
class Traits:
    """What bon knows of a built-in language, beyond what a setter can change."""

    compilers: tuple[str, ...] = ()  # the commands to look for, where the settings name none
    compiler_variable: str = ""  # a variable of the environment that may name one
    interpreters: Mapping[str, str] = field(default_factory=dict)  # what a shebang may choose, and how to install it
    version_flag: str = "--version"
    how_to_install: str = ""
    ships_as_script: bool = False  # its usual command is a script that is part of the compiler, and slow to ask
    compiler_has_java: bool = False  # its programs run on the JDK that compiled them
    passed_variables: tuple[str, ...] = ()  # those of the user's environment that the compiler needs
    build_variables: Mapping[str, str] = field(default_factory=dict)  # {cache} stands for bon's cache
    run_variables: Mapping[str, str] = field(default_factory=dict)  # {memory} stands for the limit in MiB
    configuration: tuple[str, ...] = ()  # files that the compiler reads unasked
    c_dialect: str = ""  # its name after a C compiler's -x
    is_python: bool = False
    is_script: bool = False  # a source runs from its first line, and needs no entry point
    entry_point: bytes = b""  # a pattern that a source has if a program can start in it
    usual_entries: tuple[str, ...] = ()  # the files in which a folder's program starts, likeliest first
    links_folder: bool = False  # the compiler is given all the sources of a folder's program
    checks_one_source: bool = False  # the built-in `compile` only checks the grammar of one file
    needs_plain_name: bool = False  # the compiler refuses or misreads some names of files
    named_after_class: bool = False  # the compiler wants each file to have its public class's name
    looks_for_package_json: bool = False
    replaceable_option: str = ""  # one of bon's own that the compiler takes only once, so `flags` replaces it
    judge_flags: tuple[str, ...] = ()  # what Codeforces adds to the command that runs a solution
    judge_build_flags: tuple[str, ...] = ()  # and to the one that builds it
    reports_with: tuple[str, ...] = ()  # flags that make the built-in command write down what it has read
    own_faults: tuple[str, ...] = ()  # uncaught exceptions that come of a bug or of the machine, not of a bad input

    @property
    def c_family(self) -> bool:
        return bool(self.c_dialect)


DEPFILE = "bon-read.d"
_PYTHON_FAULTS = (
    *("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError", "SyntaxError", "IndentationError"),
    *("FileNotFoundError", "PermissionError", "RecursionError", "ZeroDivisionError"),
    *("TypeError", "AttributeError", "NotImplementedError"),
)
_JVM_FAULTS = tuple(
    f'Exception in thread "main" java.lang.{name}'
    for name in ("StackOverflowError", "NoClassDefFoundError", "ArithmeticException")
)
_CSHARP_FAULTS = tuple(
    f"[ERROR] FATAL UNHANDLED EXCEPTION: System.{name}Exception"
    for name in ("StackOverflow", "DivideByZero", "IO.FileNotFound", "TypeLoad")
)
_TRAITS: Mapping[str, Traits] = {
    "cpp": Traits(
        ("g++", "clang++", "c++"),
        "CXX",
        how_to_install=(
            "Install g++ or clang++ (Debian: apt install g++; macOS: xcode-select --install; Windows: MinGW-w64)."
        ),
        c_dialect="c++",
        entry_point=rb"\bmain\s*\(",
        links_folder=True,
    ),
    "c": Traits(
        ("gcc", "clang", "cc"),
        "CC",
        how_to_install="Install gcc or clang (Debian, Ubuntu: apt install gcc; macOS: xcode-select --install).",
        c_dialect="c",
        entry_point=rb"\bmain\s*\(",
        links_folder=True,
    ),
    "python": Traits(
        ("python3", "python", sys.executable),
        how_to_install="Install Python 3 (Debian, Ubuntu: apt install python3).",
        interpreters={"pypy3": "Install PyPy (Debian, Ubuntu: apt install pypy3; macOS: brew install pypy3)."},
        is_python=True,
        is_script=True,
        entry_point=rb"__main__",
        usual_entries=("__main__.py", "main.py"),
        own_faults=_PYTHON_FAULTS,
    ),
    "java": Traits(
        ("javac",),
        version_flag="-version",
        how_to_install="Install a JDK (Debian, Ubuntu: apt install default-jdk; macOS: brew install openjdk).",
        compiler_has_java=True,
        entry_point=rb"\bvoid\s+main\s*\(",
        usual_entries=("Main.java",),
        links_folder=True,
        named_after_class=True,
        judge_flags=("-DONLINE_JUDGE=true",),
        own_faults=_JVM_FAULTS,
    ),
    "rust": Traits(
        ("rustc",),
        how_to_install="Install Rust with rustup (Debian, Ubuntu: apt install rustc).",
        entry_point=rb"\bfn\s+main\s*\(",
        usual_entries=("main.rs",),
        replaceable_option="--edition",
        reports_with=(f"--emit=link,dep-info={DEPFILE}",),
    ),
    "kotlin": Traits(
        ("kotlinc",),
        version_flag="-version",
        how_to_install="Install Kotlin and a JDK (conda install -c conda-forge kotlin; macOS: brew install kotlin).",
        ships_as_script=True,
        passed_variables=("CONDA_PREFIX",),  # conda's kotlinc finds the compiler by it
        entry_point=rb"\bfun\s+main\s*\(",
        links_folder=True,
        needs_plain_name=True,
        judge_flags=("-DONLINE_JUDGE=true",),
        own_faults=_JVM_FAULTS,
    ),
    "go": Traits(
        ("go",),
        version_flag="version",
        how_to_install="Install Go (Debian, Ubuntu: apt install golang-go; macOS: brew install go).",
        passed_variables=("GOROOT",),
        # Go must have a cache, which it keys by content. The rest keeps out the user's settings and the network.
        build_variables={
            "GOCACHE": "{cache}/go-build",
            "CGO_ENABLED": "0",
            "GOTOOLCHAIN": "local",
            **dict.fromkeys(("GOENV", "GOWORK", "GOPROXY"), "off"),
        },
        # Unless it is told the limit, the collector lets the heap grow to twice what is in use.
        run_variables={"GOMEMLIMIT": "{memory}MiB"},
        entry_point=rb"\bfunc\s+main\s*\(",
        links_folder=True,
        needs_plain_name=True,
        own_faults=("panic: runtime error: integer divide by zero", "fatal error: "),
    ),
    "csharp": Traits(
        ("mcs",),
        how_to_install="Install Mono (Debian, Ubuntu: apt install mono-mcs libmono-system-numerics4.0-cil; "
        "macOS: brew install mono).",
        ships_as_script=True,
        # A run that is killed would leave a file in /dev/shm, and one that crashes would start a debugger.
        run_variables={"MONO_DISABLE_SHARED_AREA": "1", "MONO_DEBUG": "no-gdb-backtrace"},
        entry_point=rb"\bstatic\b[\w\s<>.]*\bMain\s*\(",
        links_folder=True,
        needs_plain_name=True,
        judge_build_flags=("-define:ONLINE_JUDGE",),
        own_faults=_CSHARP_FAULTS,
    ),
    "haskell": Traits(
        ("ghc",),
        how_to_install="Install GHC (Debian, Ubuntu: apt install ghc; macOS: brew install ghc).",
        ships_as_script=True,
        entry_point=rb"(?m)^main\b(?!')",
        usual_entries=("Main.hs",),
        needs_plain_name=True,
        own_faults=("program: divide by zero", "program: stack overflow", "program: <<loop>>"),
    ),
    "pascal": Traits(
        ("fpc",),
        version_flag="-iV",
        how_to_install="Install Free Pascal (Debian, Ubuntu: apt install fp-compiler; macOS: brew install fpc).",
        configuration=("~/.fpc.cfg", "/etc/fpc.cfg"),
        entry_point=rb"(?is)\A(?!\s*unit\s)",
        needs_plain_name=True,
        judge_build_flags=("-dONLINE_JUDGE",),
        own_faults=(
            *("Runtime error 200 ", "Runtime error 202 ", "Runtime error 216 "),
            *("EDivByZero", "EStackOverflow", "EAccessViolation"),
        ),
    ),
    "javascript": Traits(
        ("node", "nodejs"),
        how_to_install="Install Node.js (Debian, Ubuntu: apt install nodejs; macOS: brew install node).",
        is_script=True,
        entry_point=rb"\brequire\.main\b|\bimport\.meta\.main\b",
        usual_entries=("main.js", "main.mjs", "index.js", "index.mjs"),
        checks_one_source=True,
        looks_for_package_json=True,
        own_faults=(
            *("ReferenceError", "RangeError: Maximum call stack", "Error: Cannot find module", "Error: ENOENT"),
            "Error [ERR_MODULE_NOT_FOUND]",
        ),
    ),
    "checktestdata": Traits((sys.executable,)),
}
_UNKNOWN = Traits()
# Some workspaces have a table of their own for these, written for a bon that lacked them. It keeps its meaning.
_MAY_BE_DEFINED_AFRESH = ("kotlin", "go", "csharp", "haskell", "pascal", "javascript")


def traits_of(language_name: str, language: Language | None = None) -> Traits:
    return _UNKNOWN if isinstance(language, OwnLanguage) else _TRAITS.get(language_name, _UNKNOWN)


def with_changes(changes: Mapping[str, Mapping[str, Any]]) -> dict[str, Language]:
    """The rows to which the user gives extensions come first, so that one of them can take over an extension."""
    ordered = sorted(changes.items(), key=lambda pair: "extensions" not in pair[1])
    changed = {name: _changed(name, row) for name, row in ordered}
    return changed | {name: row for name, row in BUILT_IN.items() if name not in changed}


def _changed(name: str, row: Mapping[str, Any]) -> Language:
    is_whole = "extensions" in row and ("compile" in row or "run" in row)
    if is_whole and name in _MAY_BE_DEFINED_AFRESH:
        return OwnLanguage(**row)
    return replace(BUILT_IN.get(name, Language()), **row)


def language_of(file_name: str, languages: Mapping[str, Language]) -> str | None:
    lowered = file_name.lower()
    rows = languages.items()
    return next((name for name, row in rows for end in row.extensions if lowered.endswith(end.lower())), None)


def split_words(command: str | Sequence[str]) -> list[str]:
    """A setting that is a command may be a list, or a string to split as a shell would. A Windows path stays whole."""
    return shlex.split(command.replace(os.sep, "/")) if isinstance(command, str) else list(command)
