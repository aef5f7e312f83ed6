"""Run one generator: what each of its calls depends on, and the test that a call makes."""

import re
import shlex
from abc import ABC, abstractmethod
from dataclasses import replace

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Caching, Engine
from problemsetting.engine.step import Blob, Outcome, Step, digest_of, digests, small_blob
from problemsetting.judging.failures import describe_ending, stderr_excerpt, tool_advice
from problemsetting.model.descriptor import MAX_TEST_BYTES, Call
from problemsetting.text import shorten, to_bytes
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.data_files import DataFiles
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import FormatSource
from problemsetting.toolchain.toolbox import Toolbox


class CallError(Exception):
    """One call of a generator made no test."""

    def __init__(self, cause: str, *, excerpt: str = "", help: str = "", gives_up: bool = False) -> None:
        super().__init__(cause)
        self.excerpt, self.help = excerpt, help
        self.gives_up = gives_up  # the generator's other calls would likely take as long to fail


class Generator(ABC):
    """A program or a format that turns a call into an input."""

    def __init__(self, engine: Engine, source: Program | FormatSource) -> None:
        self._engine, self.source = engine, source

    @abstractmethod
    def recipe(self, call: Call) -> str:
        """A digest of all that the setter controls of a test. It leaves out the machine and the compiler's version."""

    @abstractmethod
    async def prepare(self) -> None:
        """Build it now, not at its first call. Raises BonError if it does not compile."""

    @abstractmethod
    async def make(self, call: Call, label: str, caching: Caching = Caching.CACHED) -> Blob:
        """Raises CallError, or BonError if the generator does not compile."""


class ProgramGenerator(Generator):
    def __init__(self, toolbox: Toolbox, data: DataFiles, program: Program) -> None:
        super().__init__(toolbox.engine, program)
        self._toolbox, self._data, self.program = toolbox, data, toolbox.uses(program)
        self._named = data.named_by(program)
        self._beside = data.beside(program)
        self._built: Built | None = None
        self._broken: BonError | None = None
        language = program.language
        self._sources = digest_of(
            (language.compiler, language.flags, language.compile, language.run),
            sorted(program.files.items()),
            sorted(program.outside.values()),
            digests(self._beside),
        )

    def recipe(self, call: Call) -> str:
        return digest_of(self._sources, call.args, call.stdin, digests(self._files(call)))[:16]

    async def prepare(self) -> None:
        await self._build()

    async def step(self, call: Call) -> Step:
        last = (call.entry.args or [""])[-1]
        if self.program.testlib and call.appends_seed and re.fullmatch(r"--?[A-Za-z][^=]*", last):
            advice = f'Say where the seed goes, as in "args": "{{seed}} {shlex.join(call.entry.args or ())}".'
            raise CallError(f"would take the seed for the value of {last}", help=advice)
        built = await self._build()
        stdin = small_blob(to_bytes(call.stdin))
        limits = self._toolbox.tool_limits(built, MAX_TEST_BYTES)
        return Step(built.executable, limits, call.args, stdin, self._files(call))

    async def make(self, call: Call, label: str, caching: Caching = Caching.CACHED) -> Blob:
        step = await self.step(call)
        return await self.input_from(step, await self._engine.run(step, label, caching=caching))

    async def input_from(self, step: Step, outcome: Outcome) -> Blob:
        if not outcome.succeeded:
            raise CallError(
                describe_ending(outcome, step.limits),
                excerpt=stderr_excerpt(outcome),
                help=tool_advice(outcome),
                gives_up=outcome.hit_a_limit,
            )
        try:
            return await self._engine.clean(outcome.stdout)
        except UnicodeError:
            raise CallError("printed text that starts like UTF-16 but is not") from None

    async def _build(self) -> Built:
        if self._broken:
            raise self._broken.with_traceback(None)
        if self._built is None:
            try:
                built = await self._toolbox.generator(self.program)
            except BonError as error:
                self._broken = error
                raise
            files = {**self._beside, **built.executable.files}
            self._built = replace(built, executable=replace(built.executable, files=files))
        return self._built

    def _files(self, call: Call) -> dict[str, Blob]:
        return self._named | self._data.named_in(" ".join([*call.args, call.entry.input]))


def describe_call(call: Call) -> str:
    """The call as a shell would make it."""
    command = shlex.join([call.entry.generator or "", *call.args])
    return shorten(f"{command} <<< {call.stdin[:-1]!r}" if call.entry.input else command, 160)
