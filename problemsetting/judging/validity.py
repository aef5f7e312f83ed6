"""What a validator can say of an input."""

from enum import StrEnum
from typing import NamedTuple

from problemsetting.diagnostics import BonError, Place
from problemsetting.text import last_line


class ValidatorProtocol(StrEnum):
    """How a validator says that an input is valid."""

    TESTLIB = "testlib"  # it exits with 0
    KATTIS = "kattis"  # it exits with 42


class Reach(NamedTuple):
    """How far one input takes one variable."""

    name: str
    at_min: bool
    at_max: bool
    low: str  # the ends as the validator gave them; "?" where one varied, and empty where there is none
    high: str

    @property
    def ends(self) -> dict[str, bool]:
        largest = {f"{self.name} max": self.at_max}
        return {f"{self.name} min": self.at_min, **largest} if self.low else largest


class Valid(NamedTuple):
    bounds: tuple[Reach, ...] = ()
    keywords: tuple[str, ...] = ()
    protocol: ValidatorProtocol = ValidatorProtocol.TESTLIB  # the one in which the validator said so

    @property
    def reached(self) -> list[str]:
        """The ends of ranges that the input touches, such as "n max"."""
        return [end for bound in self.bounds for end, is_reached in bound.ends.items() if is_reached]


class Invalid(NamedTuple):
    validator: str
    reason: str  # what the validator did, to follow its name
    message: str = ""  # what it printed
    pointer: str = ""  # the line of the input, with a caret under the place
    keywords: tuple[str, ...] = ()

    @property
    def excerpt(self) -> str:
        return self.message or self.pointer

    @property
    def cause(self) -> str:
        """The reason in one line."""
        return last_line(self.message) or self.reason

    @property
    def details(self) -> str:
        return f"{self.validator} {self.reason}\n{self.excerpt}".strip()


class Broken(NamedTuple):
    """The validator hung or crashed. That says nothing about the input."""

    validator: str
    reason: str
    excerpt: str = ""
    help: str = ""
    hit_a_limit: bool = False  # so each further run would likely take as long

    def error(self, what: str, at: Place | None = None) -> BonError:
        """`what` names the input, as in "test 1/2"."""
        file, line = at or (None, None)
        message = f"{self.validator} {self.reason} on {what}"
        return BonError("check-failed", message, file=file, line=line, excerpt=self.excerpt, help=self.help)


Validity = Valid | Invalid | Broken
