"""Is this input valid? Every part of bon asks here."""

from collections.abc import Awaitable, Callable, Sequence

from problemsetting.engine.engine import Caching, forgetting
from problemsetting.engine.step import Blob
from problemsetting.engine.tasks import Feed, together
from problemsetting.judging.test import Test
from problemsetting.judging.validator import ProgramValidator, Validator
from problemsetting.judging.validity import Broken, Invalid, Reach, Valid, ValidatorProtocol, Validity
from problemsetting.model.names import TestId
from problemsetting.model.problem import Problem
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import FormatSource, Roles
from problemsetting.toolchain.toolbox import Toolbox

# Gives at most this many of the problem's own tests.
Examples = Callable[[int], Awaitable[Sequence[Test]]]
_EXAMPLES_FOR_KATTIS = 10


def validator_for(source: Program | FormatSource, problem: Problem, roles: Roles, toolbox: Toolbox) -> Validator:
    if isinstance(source, Program):
        return ProgramValidator(source, problem, roles, toolbox)
    from problemsetting.judging.format_validator import FormatValidator  # most problems never pay for importing jen

    return FormatValidator(source, problem, roles, toolbox.engine)


class Validators:
    """All the validators that an input must pass.

    Exit code 0 accepts an input in one protocol and rejects it in the other. Only a valid input shows which one a
    program follows, so each is opened on `examples` before it judges any other input.
    """

    def __init__(self, members: Sequence[Validator] = (), examples: Examples | None = None) -> None:
        self.members, self._examples = tuple(members), examples

    def __bool__(self) -> bool:
        return bool(self.members)

    def with_members(self, members: Sequence[Validator]) -> "Validators":
        return Validators(members, self._examples)

    async def open(self) -> None:
        """Raises BonError if a validator does not compile."""

        async def open_one(validator: Validator) -> None:
            await validator.load()
            await self._settle_protocol(validator, _EXAMPLES_FOR_KATTIS if validator.likely_kattis else 1)

        if closed := [validator for validator in self.members if not validator.is_open]:
            await together(*map(open_one, closed))

    async def validate(self, given: Blob, set_name: str, label: str, caching: Caching = Caching.CACHED) -> Validity:
        """The first objection of any validator, or else the bounds that they all saw."""
        await self.open()
        bounds: tuple[Reach, ...] = ()
        for validator in self.members:
            said = validator.held_to_protocol(await validator.examine(given, set_name, label, caching))
            if not isinstance(said, Valid):
                return said
            bounds += said.bounds
        return Valid(bounds)

    async def require_ruling(
        self, given: Blob, sets: Sequence[str], label: str, caching: Caching = Caching.CACHED
    ) -> Valid | Invalid:
        """Whether an input is valid in any one of some sets. Raises BonError if a validator breaks on it."""
        ruling: Valid | Invalid = Valid()
        for set_name in sets:
            said = await self.validate(given, set_name, label, caching)
            if isinstance(said, Broken):
                raise said.error(label)
            ruling = said
            if isinstance(said, Valid):
                break
        return ruling

    async def survey(
        self, validator: Validator, tests: Feed[Test], lanes: int, *, are_all: bool
    ) -> dict[TestId, Validity]:
        """Open one validator on the problem's tests as they arrive, and give what it says of each.

        Tests are left out once it has hit a limit. Raises BonError if it does not compile.
        """
        await validator.load()
        said: dict[TestId, Validity] = {}
        distinct: dict[Validity, Validity] = {}  # most tests get the same reply, which is then kept once
        gave_up = False

        async def examine(test: Test) -> None:
            nonlocal gave_up
            if not gave_up:
                reply = await validator.examine(test.input, test.id.set, str(test.id), Caching.CACHED)
                said[test.id] = distinct.setdefault(reply, reply)
                gave_up |= isinstance(reply, Broken) and reply.hit_a_limit

        await tests.consume(examine, lanes)
        # A filter may have left only tests that it rejects, by exiting with 0.
        in_doubt = not are_all and not gave_up and validator.likely_kattis
        await self._settle_protocol(validator, _EXAMPLES_FOR_KATTIS if in_doubt else 0)
        return {test: validator.held_to_protocol(reply) for test, reply in said.items()}

    async def forget(self, validator: Validator, test: Test) -> None:
        """Have the next command ask a validator about a test again: what it said fails this run."""
        await forgetting(validator.examine(test.input, test.id.set, str(test.id), Caching.FORGET))

    async def _settle_protocol(self, validator: Validator, most_examples: int) -> None:
        if self._examples and most_examples and validator.protocol is not ValidatorProtocol.KATTIS:
            for test in await self._examples(most_examples):
                said = await validator.examine(test.input, test.id.set, str(test.id), Caching.CACHED)
                if isinstance(said, Broken):
                    raise said.error(f"test {test.id}")
        validator.is_open = True
