"""A Jen format in the role of a generator."""

from problemsetting.engine.engine import Caching, Engine
from problemsetting.engine.step import digest_of
from problemsetting.jen.errors import FormatError
from problemsetting.jen.file import FormatFile
from problemsetting.jen.generate import generate
from problemsetting.jen.render import render
from problemsetting.judging.generator import CallError, Generator, Made
from problemsetting.model.descriptor import Call
from problemsetting.toolchain.roles import FormatSource


class FormatGenerator(Generator):
    def __init__(self, engine: Engine, source: FormatSource) -> None:
        super().__init__(engine, source)
        self.file = FormatFile(source.path, source.label)

    def recipe(self, call: Call) -> str:
        return digest_of(self.file.text, call.seed, _overrides_of(call))[:16]

    async def prepare(self) -> None:
        """A format needs no building."""

    async def make(self, call: Call, label: str, caching: Caching = Caching.CACHED) -> Made:

        name = ("format", self.recipe(call)) if caching in (Caching.CACHED, Caching.FORGET) else None
        try:
            return Made(await self._engine.make(name, label, lambda: format_input(self.file, call)), self.recipe(call))
        except FormatError as error:
            raise CallError("cannot make a test", excerpt=str(error), help=error.help) from None


def format_input(file: FormatFile, call: Call) -> bytes:
    """Raises FormatError if the call's overrides allow no input."""
    format = file.format(_overrides_of(call))
    return render(format, generate(format, call.seed or "1"))


def _overrides_of(call: Call) -> list[str]:
    return [*call.entry.input.split(), *(call.entry.args or ())]
