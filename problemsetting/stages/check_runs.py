"""Run one input check on one input, and read what it says."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from problemsetting.engine.step import Blob, Outcome, Step
from problemsetting.model.languages import split_words
from problemsetting.process.command import MIB, Ending
from problemsetting.stages.context import Context
from problemsetting.stages.failures import describe_ending, stderr_excerpt, tool_advice
from problemsetting.stages.report import Case
from problemsetting.text import excerpt, last_line
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.protocols import KATTIS_ACCEPTED
from problemsetting.toolchain.roles import resolve_name

_BOUNDS_LOG = "bounds.log"
_OUTPUT_BYTES = 8 * MIB


class Finding(NamedTuple):
    """What one check made of one input."""

    complaint: str = ""  # empty if it accepts the input
    excerpt: str = ""
    help: str = ""
    broke: bool = False  # the check hit a limit, which says nothing about the input
    kattis: bool = False
    keywords: Sequence[str] = ()
    bounds: Sequence["Reach"] = ()

    @property
    def cause(self) -> str:
        """In one line. A format's excerpt only points at the place."""
        return self.complaint if not self.excerpt or self.excerpt.endswith("^") else last_line(self.excerpt)


class Reach(NamedTuple):
    """How far one input takes one variable."""

    name: str
    at_min: bool
    at_max: bool
    low: str
    high: str

    @property
    def ends(self) -> dict[str, bool]:
        return {f"{self.name} min": self.at_min, f"{self.name} max": self.at_max}


SILENT = Finding(f"exited with code 0, though it says {KATTIS_ACCEPTED} for valid inputs")


class InputCheck(Protocol):
    name: str
    says_42: bool  # it has said so of some input, and so it rejects with 0

    async def examine(self, given: Blob, set_name: str, label: str, *, afresh: bool = False) -> Finding: ...


class ProgramCheck:
    def __init__(self, context: Context, built: Built) -> None:
        self._context, self._built = context, built
        self.name, self.says_42 = built.program.name, False
        self._files = context.data.named_by(built.program)
        self._limits = context.tool_limits(built, _OUTPUT_BYTES)
        self._args = own_arguments(context, self.name)

    async def examine(self, given: Blob, set_name: str, label: str, *, afresh: bool = False) -> Finding:
        args: tuple[str, ...] = self._args.get(set_name, ())
        keep: tuple[str, ...] = ()
        if self._built.program.testlib:
            args, keep = (*with_group(args, set_name), "--testOverviewLogFileName", _BOUNDS_LOG), (_BOUNDS_LOG,)
        step = Step(self._built.executable, self._limits, args, given, self._files, keep)
        engine = self._context.engine
        return self._read(await (engine.run_afresh if afresh else engine.run)(step, f"check {label} with {self.name}"))

    def _read(self, outcome: Outcome) -> Finding:
        store = self._context.engine.store
        if outcome.ending not in (Ending.EXITED, Ending.SIGNALLED):
            return Finding(describe_ending(outcome, self._limits), help=tool_advice(outcome), broke=True)
        printed = store.read(outcome.stdout).decode("utf-8", "backslashreplace")
        keywords = [word for piece in re.split(r"[,\r\n]", printed.lower()) if (word := piece.strip())]
        if outcome.ending is Ending.SIGNALLED or outcome.code not in (0, KATTIS_ACCEPTED):
            shown = stderr_excerpt(outcome) or excerpt(printed)
            return Finding(describe_ending(outcome, self._limits), shown, keywords=keywords)
        kattis = outcome.code == KATTIS_ACCEPTED
        self.says_42 |= kattis
        if wrong := [line for line in printed.splitlines() if "wrong" in line.lower()]:
            return Finding('printed "wrong"', excerpt("\n".join(wrong)), kattis=kattis, keywords=keywords)
        if self.says_42 and not kattis:
            return SILENT._replace(keywords=keywords)
        log = store.read(outcome.files[_BOUNDS_LOG]).decode("utf-8", "replace") if outcome.files else ""
        lines = re.findall(r'^"(.*)":(.*)$', log, re.MULTILINE)
        ends = {name: pair for name, *pair in re.findall(r'^constant-bounds "(.*)": (\S+) (\S+)', log, re.MULTILINE)}
        bounds = [
            Reach(name, "min-value" in marks, "max-value" in marks, *ends.get(name, "??")) for name, marks in lines
        ]
        return Finding(kattis=kattis, keywords=keywords, bounds=bounds)


def with_group(args: tuple[str, ...], set_name: str) -> tuple[str, ...]:
    """A testlib validator's arguments."""
    return args if "--group" in args else (*args, "--group", set_name)


async def learn_protocols(checks: Sequence[InputCheck], valid: Sequence[Case]) -> None:
    """Only a valid input shows whether a check says 42. Call this before any other input is put to it."""
    case = next((case for case in valid if case.input), None)
    for check in checks if case else ():
        assert case and case.input
        await check.examine(case.input, case.id.set, str(case.id))


def own_arguments(context: Context, check: str) -> dict[str, tuple[str, ...]]:
    """A check's `check_args`, by set."""
    names = [program.name for program in context.roles.checks]
    return {
        set_name: tuple(split_words(args))
        for set_name, row in context.settings.sets.items()
        for typed, args in row.check_args.items()
        if resolve_name(context.problem, ("sets", set_name, "check_args", typed), typed, names) == check
    }
