"""Build a Program into something that runs, by filling in its language's commands."""

import errno
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import PROGRAM_FOLDER, Blob, Executable, Outcome, Step, digest_of
from problemsetting.model.languages import BUILT_IN, split_words
from problemsetting.model.workspace import Workspace
from problemsetting.process.command import Limits
from problemsetting.process.machine import stack_ceiling_mib
from problemsetting.process.observing import PYTHON_OBSERVER, THOROUGH_VARIABLE
from problemsetting.toolchain import dependencies
from problemsetting.toolchain.compile_errors import compile_error, depends_only_on_sources, is_typo
from problemsetting.toolchain.platforms import BINARY_ENDING
from problemsetting.toolchain.precompiled import Precompiler
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import quoted_absolute_paths
from problemsetting.toolchain.tools import BUILD_LIMITS, Tools, build_environment
from problemsetting.toolchain.tuning import Tuning, Variant, tunings

OUT_FOLDER = "bon-out"
_BINARY = f"{OUT_FOLDER}/program{BINARY_ENDING}"
_MAX_STACK_MIB = 1024  # the most that a JVM takes
_SHARED_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll)$")
_JAVA_MAIN = re.compile(
    rb"\x01\x00\x04main.*\(\[Ljava/lang/String;\)V|\(\[Ljava/lang/String;\)V.*\x01\x00\x04main", re.DOTALL
)

Values = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Built:
    program: Program
    executable: Executable
    memory_mib: int
    read: tuple[str, ...] = ()  # what the build read outside the program's files and the compiler's own
    older_standard: str | None = None  # the C++ standard that it needs, if the newest refuses it

    def in_place(self) -> Executable:
        """A script that is run where its source really is, and not as a copy."""
        root, executable = self.program.root, self.executable
        copy, source = f"{PROGRAM_FOLDER}/{self.program.main}", str(self.program.path)
        return replace(
            executable,
            command=tuple(word.replace(copy, source) for word in executable.command),
            env={name: value.replace(PROGRAM_FOLDER, str(root)) for name, value in executable.env.items()},
            watched=(*executable.watched, source),
        )

    def limits(self, cpu_ms: int, output_bytes: int) -> Limits:
        """The wall limit is for programs that sleep or wait. The stack may take all the memory."""
        memory_mib = self.memory_mib + self.program.language.extra_memory
        return Limits(
            cpu_ms,
            2 * cpu_ms + 1000,
            memory_mib,
            min(self.memory_mib, stack_ceiling_mib() or self.memory_mib),
            output_bytes,
        )


class _Compiled(NamedTuple):
    files: Mapping[str, Blob]
    read: tuple[str, ...] = ()
    older_standard: str | None = None


class Builder:
    """The engine runs equal steps once, so a program may be asked for as often as is handy."""

    def __init__(self, engine: Engine, workspace: Workspace) -> None:
        self.engine, self.workspace = engine, workspace
        self.tools = Tools(engine)
        self.confined_when: list[Callable[[Path], bool]] = []  # a program whose path passes one is confined
        self.precompiler = Precompiler(engine)

    async def build(
        self, program: Program, variant: Variant, memory_mib: int, urgency: Urgency = Urgency.BUILD
    ) -> Built:
        """Raises BonError if it does not compile, or if its compiler is missing."""
        sources = {name: self.engine.store.put_bytes(data) for name, data in program.files.items()}
        compiled = _Compiled({})
        if split_words(program.language.compile):
            compiled = await self._compile(program, variant, memory_mib, sources, urgency)
        template = split_words(program.language.run)
        if variant.timed and program.traits.judge_flags and program.language.run == BUILT_IN[program.language_name].run:
            template[1:1] = program.traits.judge_flags
        files = dict(compiled.files)
        if any("{source" in word for word in template):
            files |= sources
        values = _paths(program, f"{PROGRAM_FOLDER}/") | {
            "memory": [str(memory_mib)],
            "stack": [str(min(memory_mib, _MAX_STACK_MIB))],
            "main_class": [self._main_class(program, compiled.files)] if "{main_class}" in template else [],
        }
        executable = replace(await self._executable(program, template, values), files=files)
        # A shared library is read again at each start, and may change while the binary does not.
        own = tuple(path for path in compiled.read if not dependencies.is_of_the_system(path, self.workspace.root))
        watched = [
            *executable.watched,
            *(path for path in own if _SHARED_LIBRARY.search(path) and os.path.isfile(path)),
        ]
        if program.traits.is_python:
            executable = replace(
                executable, env=_python_environment(program, variant), logs_files=not executable.confined
            )
        elif not variant.timed:
            named = (path for source in program.own_sources() for path in quoted_absolute_paths(source))
            watched += dependencies.named_paths(named, whole_folders=True)
        return Built(
            program,
            replace(executable, watched=tuple(watched)),
            memory_mib,
            await self._own_files(program, own),
            compiled.older_standard,
        )

    async def _own_files(self, program: Program, read: tuple[str, ...]) -> tuple[str, ...]:
        """Those of the paths that are files, and belong neither to the compiler nor to bon."""
        if not read:
            return ()
        folders = [self.engine.folder.root]
        if "{compiler}" in split_words(program.language.compile):
            compiler = await self.tools.compiler(program.language_name, program.language)
            folders.append(Path(os.path.realpath(compiler.command[0])).parent.parent)
        foreign = tuple(f"{folder}{os.sep}" for folder in folders if not self.workspace.root.is_relative_to(folder))
        return tuple(path for path in read if os.path.isfile(path) and not os.path.normpath(path).startswith(foreign))

    async def _compile(
        self, program: Program, variant: Variant, memory_mib: int, sources: dict[str, Blob], urgency: Urgency
    ) -> _Compiled:
        attempts = [Tuning()]
        if "{tuning}" in split_words(program.language.compile):
            compiler = await self.tools.compiler(program.language_name, program.language)
            attempts = await tunings(self.tools, compiler, program, variant, memory_mib)
        failure, failed_steps, newest_failed = None, [], False
        for tuning in attempts:
            step = await self._compile_step(program, tuning, sources)
            if tuning.header and not self.engine.known(step):
                await self.precompiler.before_compile(tuning.header)
            outcome = await self.engine.run(
                step,
                f"compile {program.name}",
                urgency,
                worth_keeping=depends_only_on_sources,
                reports=lambda outcome: self._read_by(program, outcome),
            )
            if outcome.succeeded:
                made = {name: blob for name, blob in outcome.files.items() if name.startswith(OUT_FOLDER)}
                return _Compiled(
                    made, outcome.read, tuning.standard if newest_failed and not tuning.is_newest else None
                )
            if b"No space left on device" in outcome.stderr:
                raise OSError(errno.ENOSPC, "No space left on device", str(self.engine.folder.root))
            failure = outcome if tuning.is_newest or failure is None else failure
            failed_steps.append(step)
            newest_failed |= tuning.is_newest
            if outcome.code != 1 or (tuning.is_newest and is_typo(program, outcome)):
                break
        assert failure
        if not variant.throwaway:
            for step in failed_steps:
                self.engine.forget(step)
        # A C compiler's stdout holds only the linker's trace.
        printed = b"" if program.traits.c_family else self.engine.store.head(failure.stdout)
        raise compile_error(program, self.workspace, failure, printed)

    async def _compile_step(self, program: Program, tuning: Tuning, sources: dict[str, Blob]) -> Step:
        # The first file makes the folder that compilers write to. The second puts outside headers in the key.
        markers = {f"{OUT_FOLDER}/.keep": b"", ".outside": digest_of(sorted(program.outside.items())).encode()}
        files = sources | {
            name: self.engine.store.put_bytes(data) for name, data in {**markers, **tuning.files}.items()
        }
        template = split_words(program.language.compile)
        if program.traits.reports_with and program.language.compile == BUILT_IN[program.language_name].compile:
            template += program.traits.reports_with
        executable = await self._executable(program, template, _paths(program, "") | {"tuning": tuning.flags})
        executable = replace(executable, env=build_environment() | dependencies.REPORT_VARIABLES)
        return Step(executable, BUILD_LIMITS, files=files, keep=(f"{OUT_FOLDER}/**/*", *dependencies.REPORT_FILES))

    def _read_by(self, program: Program, compile_outcome: Outcome) -> set[str]:
        """What a compiler says that it read, and the places where a new file would change that."""
        store, files = self.engine.store, compile_outcome.files
        reports = {name: store.read(files[name]) for name in dependencies.REPORT_FILES if name in files}
        trace = store.read(compile_outcome.stdout) if program.traits.c_family else b""
        in_cache = str(self.engine.folder.root)
        read = {path for path in dependencies.reported_paths(reports, trace) if not path.startswith(in_cache)}
        return read.union(dependencies.shadowing_paths(read, dependencies.search_folders(program.flags, os.environ)))

    async def _executable(self, program: Program, template: list[str], values: Values) -> Executable:
        if not template:
            raise BonError("bad-settings", f"the language {program.language_name} has no run command")
        rest = _fill(template[1:], {**values, "flags": program.flags})
        confined = any(applies(program.path) for applies in self.confined_when)
        watched = dependencies.named_paths(rest, whole_folders=not program.traits.c_family)
        if template[0] == "{compiler}":
            tool = await self.tools.compiler(program.language_name, program.language)
        elif template[0].startswith("{"):
            return Executable((*_fill(template[:1], values), *rest), confined=confined, watched=watched)
        else:
            tool = await self.tools.named(template[:1], program.language_name)
        return Executable((*tool.command, *rest), tool=tool.identity, confined=confined, watched=watched)

    def _main_class(self, program: Program, made: Mapping[str, Blob]) -> str:
        classes = [
            name.removeprefix(f"{OUT_FOLDER}/").removesuffix(".class").replace("/", ".")
            for name, blob in made.items()
            if _JAVA_MAIN.search(self.engine.store.read(blob))
        ]
        if not classes:
            raise BonError("compile-error", f"{program.name} has no main(String[])", file=program.label)
        likeliest = (program.main.removesuffix(".java"), "Main")
        return next((name for wanted in likeliest for name in classes if name.split(".")[-1] == wanted), classes[0])


def _python_environment(program: Program, variant: Variant) -> dict[str, str]:
    folders = [PYTHON_OBSERVER, *(f"{PROGRAM_FOLDER}/{folder}" for folder in program.import_folders)]
    # A fixed hash seed makes the order of a set of strings repeat.
    environment = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONPATH": os.pathsep.join(folders)}
    return environment if variant.timed else environment | {THOROUGH_VARIABLE: "1"}


def _paths(program: Program, prefix: str) -> dict[str, Sequence[str]]:
    # A name that starts with a dash or an at sign would be read as an option.
    sources = [(prefix or ("./" if name[0] in "-@" else "")) + name for name in program.units]
    return {"source": sources[:1], "sources": sources, "out": [prefix + OUT_FOLDER], "binary": [prefix + _BINARY]}


def _fill(template: Sequence[str], values: Values) -> list[str]:
    """A placeholder that is a whole word becomes any number of words. A value is never read again."""
    words: list[str] = []
    for word in template:
        if word[1:-1] in values and word == f"{{{word[1:-1]}}}":
            words += values[word[1:-1]]
        else:
            words.append(re.sub(r"\{(\w+)\}", lambda match: " ".join(values.get(match[1], [match[0]])), word))
    return words
