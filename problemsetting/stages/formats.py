"""A Jen format in the role of a generator, and in the role of an input check."""

from dataclasses import astuple
from typing import Any

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob, digest_of
from problemsetting.jen.errors import FormatError
from problemsetting.jen.file import FormatFile
from problemsetting.jen.generate import generate
from problemsetting.jen.render import render
from problemsetting.jen.shape import MAX_BYTES
from problemsetting.jen.validate import InvalidError, validate
from problemsetting.model.descriptor import Call
from problemsetting.stages.check_runs import Finding, Reach, own_arguments
from problemsetting.stages.context import Context
from problemsetting.stages.generator import CallError
from problemsetting.text import point_at
from problemsetting.toolchain.roles import FormatSource


def overrides_of(call: Call) -> list[str]:
    return [*call.entry.input.split(), *(call.entry.args or ())]


class FormatGenerator:
    program = None

    def __init__(self, context: Context, source: FormatSource) -> None:
        self._engine, self.file = context.engine, FormatFile(source.path, source.label)

    def recipe(self, call: Call) -> str:
        return digest_of(self.file.text, call.seed, overrides_of(call))[:16]

    async def make(self, call: Call, label: str, *, afresh: bool = False) -> Blob:
        def compute() -> bytes:
            format = self.file.format(overrides_of(call))
            return render(format, generate(format, call.seed or "1"))

        try:
            return await self._engine.make(None if afresh else ("format", self.recipe(call)), label, compute)
        except FormatError as error:
            raise CallError("cannot make a test", excerpt=str(error), help=error.help) from None


class FormatCheck:
    says_42 = False

    def __init__(self, context: Context, source: FormatSource) -> None:
        self._engine, self._file, self.name = context.engine, FormatFile(source.path, source.label), source.name
        self._args = own_arguments(context, self.name)
        for set_name, args in self._args.items():
            try:
                self._file.format(args)
            except FormatError as error:
                raise context.problem.settings_error(("sets", set_name, "check_args"), str(error), error.help) from None

    async def examine(self, given: Blob, set_name: str, label: str, *, afresh: bool = False) -> Finding:
        if given.size > MAX_BYTES:
            message = f"test {label} is larger than the {MAX_BYTES >> 20} MiB that a format can check"
            raise BonError("too-large", message, file=self._file.label, help="Check it with a program.")
        args = self._args.get(set_name, ())

        def compute() -> list[Any]:
            text = self._engine.store.read(given).decode("utf-8", "surrogateescape")
            try:
                return [
                    "",
                    "",
                    [[name, *astuple(each)] for name, each in validate(self._file.format(args), text).items()],
                ]
            except InvalidError as error:
                line, shown = point_at(text, error.offset)
                return [f"finds, on line {line:,}: {error}", shown, []]

        complaint, shown, reached = await self._engine.derive(("format", self._file.text, args), [given], compute)
        bounds = [Reach(name, at_min, at_max, low, high) for name, low, high, at_min, at_max in reached]
        return Finding(complaint, shown, bounds=bounds)
