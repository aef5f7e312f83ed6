"""Build a Program into something that runs, by filling in its language's commands."""

import errno
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.slots import Urgency
from problemsetting.engine.step import PROGRAM_FOLDER, Blob, Executable, Step, digest_of
from problemsetting.model.languages import split_words
from problemsetting.model.workspace import Workspace
from problemsetting.process.command import Limits
from problemsetting.toolchain.compile_errors import compile_error, depends_only_on_sources, is_typo
from problemsetting.toolchain.platforms import BINARY_ENDING
from problemsetting.toolchain.precompiled import Precompiler
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.tools import BUILD_LIMITS, Tools, build_environment
from problemsetting.toolchain.tuning import Tuning, Variant, tunings

_OUT = "bon-out"
_BINARY = f"{_OUT}/program{BINARY_ENDING}"
_MAX_STACK_MIB = 1024  # the most that a JVM takes
_JAVA_MAIN = re.compile(
    rb"\x01\x00\x04main.*\(\[Ljava/lang/String;\)V|\(\[Ljava/lang/String;\)V.*\x01\x00\x04main", re.DOTALL
)

Values = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Built:
    program: Program
    executable: Executable
    memory_mib: int

    def limits(self, cpu_ms: int, output_bytes: int) -> Limits:
        """The wall limit is for programs that sleep or wait. The stack may take all the memory."""
        memory_mib = self.memory_mib + self.program.language.extra_memory
        return Limits(cpu_ms, 2 * cpu_ms + 1000, memory_mib, self.memory_mib, output_bytes)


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
        made = await self._compile(program, variant, memory_mib, sources, urgency) if program.language.compile else {}
        template = split_words(program.language.run)
        files = made | (sources if any("{source" in word for word in template) else {})
        values = _paths(program, f"{PROGRAM_FOLDER}/") | {
            "memory": [str(memory_mib)],
            "stack": [str(min(memory_mib, _MAX_STACK_MIB))],
            "main_class": [self._main_class(program, made)] if "{main_class}" in template else [],
        }
        environment = {}
        if program.traits.is_python:
            # A fixed hash seed makes the order of a set of strings repeat.
            folders = os.pathsep.join(f"{PROGRAM_FOLDER}/{folder}" for folder in program.import_folders)
            environment = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONPATH": folders}
        executable = await self._executable(program, template, values)
        return Built(program, replace(executable, files=files, env=environment), memory_mib)

    async def _compile(
        self, program: Program, variant: Variant, memory_mib: int, sources: dict[str, Blob], urgency: Urgency
    ) -> dict[str, Blob]:
        template = split_words(program.language.compile)
        attempts = [Tuning()]
        if "{tuning}" in template:
            compiler = await self.tools.compiler(program.language_name, program.language)
            attempts = await tunings(self.tools, compiler, program, variant, memory_mib)
        # The first file makes the folder that compilers write to. The second puts outside headers in the key.
        marks = {f"{_OUT}/.keep": b"", ".outside": digest_of(sorted(program.outside.items())).encode()}
        failure = None
        for tuning in attempts:
            files = sources | {
                name: self.engine.store.put_bytes(data) for name, data in {**marks, **tuning.files}.items()
            }
            executable = await self._executable(program, template, _paths(program, "") | {"tuning": tuning.flags})
            step = Step(replace(executable, env=build_environment()), BUILD_LIMITS, files=files, keep=(f"{_OUT}/**/*",))
            if tuning.header and not self.engine.known(step):
                await self.precompiler.before_compile(tuning.header)
            outcome = await self.engine.run(
                step, f"compile {program.name}", urgency, worth_keeping=depends_only_on_sources
            )
            if outcome.succeeded:
                return dict(outcome.files)
            if b"No space left on device" in outcome.stderr:
                raise OSError(errno.ENOSPC, "No space left on device", str(self.engine.folder.root))
            failure = outcome if tuning.is_newest or failure is None else failure
            if outcome.code != 1 or (tuning.is_newest and is_typo(program, outcome)):
                break
        assert failure
        raise compile_error(program, self.workspace, failure, self.engine.store.head(failure.stdout))

    async def _executable(self, program: Program, template: list[str], values: Values) -> Executable:
        if not template:
            raise BonError("bad-settings", f"the language {program.language_name} has no run command")
        rest = _fill(template[1:], {**values, "flags": program.flags})
        confined = any(applies(program.path) for applies in self.confined_when)
        if template[0] == "{compiler}":
            tool = await self.tools.compiler(program.language_name, program.language)
        elif template[0].startswith("{"):
            return Executable((*_fill(template[:1], values), *rest), confined=confined)
        else:
            tool = await self.tools.named(template[:1], program.language_name)
        return Executable((*tool.command, *rest), tool=tool.identity, confined=confined)

    def _main_class(self, program: Program, made: Mapping[str, Blob]) -> str:
        classes = [
            name.removeprefix(f"{_OUT}/").removesuffix(".class").replace("/", ".")
            for name, blob in made.items()
            if _JAVA_MAIN.search(self.engine.store.read(blob))
        ]
        if not classes:
            raise BonError("compile-error", f"{program.name} has no main(String[])", file=program.label)
        likeliest = (program.main.removesuffix(".java"), "Main")
        return next((name for wanted in likeliest for name in classes if name.split(".")[-1] == wanted), classes[0])


def _paths(program: Program, prefix: str) -> dict[str, Sequence[str]]:
    # A name that starts with a dash or an at sign would be read as an option.
    sources = [(prefix or ("./" if name[0] in "-@" else "")) + name for name in program.units]
    return {"source": sources[:1], "sources": sources, "out": [prefix + _OUT], "binary": [prefix + _BINARY]}


def _fill(template: Sequence[str], values: Values) -> list[str]:
    """A placeholder that is a whole word becomes any number of words. A value is never read again."""
    words: list[str] = []
    for word in template:
        if word[1:-1] in values and word == f"{{{word[1:-1]}}}":
            words += values[word[1:-1]]
        else:
            words.append(re.sub(r"\{(\w+)\}", lambda match: " ".join(values.get(match[1], [match[0]])), word))
    return words
