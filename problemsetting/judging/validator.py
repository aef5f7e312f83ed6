"""One validator: run it on an input, and read what it says."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property

from problemsetting.engine.engine import Caching
from problemsetting.engine.step import Blob, Outcome, Step
from problemsetting.judging.data_runs import DataRuns
from problemsetting.judging.failures import describe_ending, has_crashed, stderr_excerpt, tool_advice
from problemsetting.judging.validity import Broken, Invalid, Reach, Valid, ValidatorProtocol, Validity
from problemsetting.judging.workspace_view import NotGivenError
from problemsetting.model.languages import split_words
from problemsetting.model.problem import Problem
from problemsetting.process.command import MIB
from problemsetting.text import excerpt
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.protocols import KATTIS_ACCEPTED
from problemsetting.toolchain.roles import Roles, resolve_name
from problemsetting.toolchain.toolbox import Toolbox

_BOUNDS_LOG = "bounds.log"
_OUTPUT_BYTES = 8 * MIB
_HOW_TO_REJECT = "To reject an input, a validator must exit with an error or fail an assert. Mend the validator."


class Validator(ABC):
    """A program or a format that decides whether an input is legal. Ask it through `Validators`."""

    def __init__(self, name: str, problem: Problem, roles: Roles) -> None:
        self.name, self._problem, self._roles = name, problem, roles
        self.protocol = ValidatorProtocol.TESTLIB
        self.is_open = False

    @cached_property
    def arguments(self) -> Mapping[str, tuple[str, ...]]:
        """Its `check_args`, by set."""
        names = [source.name for source in self._roles.validators]
        return {
            set_name: tuple(split_words(args))
            for set_name, row in self._problem.settings.sets.items()
            for typed, args in row.check_args.items()
            if resolve_name(self._problem, ("sets", set_name, "check_args", typed), typed, names) == self.name
        }

    @property
    def likely_kattis(self) -> bool:
        """Whether it is worth trying more tests to see it exit with 42."""
        return False

    @abstractmethod
    async def load(self) -> None:
        """Make it ready to run. Raises BonError if it does not compile."""

    @abstractmethod
    async def examine(self, given: Blob, set_name: str, label: str, caching: Caching) -> Validity:
        """What it says, before that is held to its protocol."""

    def held_to_protocol(self, said: Validity) -> Validity:
        if isinstance(said, Valid) and said.protocol is not self.protocol:
            reason = f"exited with code 0, though it says {KATTIS_ACCEPTED} for valid inputs"
            return Invalid(self.name, reason, keywords=said.keywords)
        return said


class ProgramValidator(Validator):
    def __init__(self, program: Program, problem: Problem, roles: Roles, toolbox: Toolbox) -> None:
        super().__init__(program.name, problem, roles)
        self._program, self._toolbox = program, toolbox

    @property
    def likely_kattis(self) -> bool:
        return any(re.search(rb"\b42\b", source) for source in self._program.own_sources())

    async def load(self) -> None:
        self._built = await self._toolbox.tool(self._program)
        self._files = self._toolbox.data_for(self._program)
        self._limits = self._toolbox.tool_limits(self._built, _OUTPUT_BYTES)
        self._arguments = self.arguments
        self._runs = DataRuns(self._toolbox, self._built)

    async def examine(self, given: Blob, set_name: str, label: str, caching: Caching) -> Validity:
        args: tuple[str, ...] = self._arguments.get(set_name, ())
        keep: tuple[str, ...] = ()
        if self._program.testlib:
            args, keep = (*with_group(args, set_name), "--testOverviewLogFileName", _BOUNDS_LOG), (_BOUNDS_LOG,)
        step = Step(self._built.executable, self._limits, args, given, self._files, keep)
        try:
            step, outcome, _ = await self._runs.run(step, f"validate {label} with {self.name}", caching)
        except NotGivenError as error:
            return Broken(self.name, str(error), help="Keep its data in the workspace.")
        if outcome.exited_with(KATTIS_ACCEPTED):
            self.protocol = ValidatorProtocol.KATTIS
        if isinstance(said := self._read(outcome), Broken):
            self._toolbox.engine.forget(step)
        return said

    def _read(self, outcome: Outcome) -> Validity:
        store = self._toolbox.engine.store
        if outcome.hit_a_limit:
            return Broken(self.name, describe_ending(outcome, self._limits), "", tool_advice(outcome), True)
        if has_crashed(outcome, self._program):
            return Broken(self.name, describe_ending(outcome, self._limits), stderr_excerpt(outcome), _HOW_TO_REJECT)
        printed = store.read(outcome.stdout).decode("utf-8", "backslashreplace")
        keywords = tuple(word for piece in re.split(r"[,\r\n]", printed.lower()) if (word := piece.strip()))
        if not outcome.exited_with(0, KATTIS_ACCEPTED):
            message = stderr_excerpt(outcome) or excerpt(printed)
            return Invalid(self.name, describe_ending(outcome, self._limits), message, keywords=keywords)
        if wrong := [line for line in printed.splitlines() if "wrong" in line.lower()]:
            return Invalid(self.name, 'printed "wrong"', excerpt("\n".join(wrong)), keywords=keywords)
        bounds = _read_bounds(store.read(outcome.files[_BOUNDS_LOG])) if _BOUNDS_LOG in outcome.files else ()
        return Valid(bounds, keywords, ValidatorProtocol.KATTIS if outcome.code else ValidatorProtocol.TESTLIB)


def with_group(args: tuple[str, ...], set_name: str) -> tuple[str, ...]:
    """A testlib validator's arguments."""
    return args if "--group" in args else (*args, "--group", set_name)


def _read_bounds(overview_log: bytes) -> tuple[Reach, ...]:
    log = overview_log.decode("utf-8", "replace")
    ends = {name: pair for name, *pair in re.findall(r'^constant-bounds "(.*)": (\S+) (\S+)', log, re.MULTILINE)}
    return tuple(
        Reach(name, "min-value" in hits, "max-value" in hits, *ends.get(name, ("?", "?")))
        for name, hits in re.findall(r'^"(.*)":(.*)$', log, re.MULTILINE)
    )
