"""What a run found. The stages fill these in as they go, so a live view can read them at any moment."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from problemsetting.diagnostics import Diagnostic
from problemsetting.engine.step import Blob
from problemsetting.model.descriptor import Call
from problemsetting.model.names import TestId
from problemsetting.toolchain.roles import Suffix


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    RE = "RE"
    OLE = "OLE"
    CE = "CE"
    JE = "JE"
    SKIP = "SKIP"


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str = ""
    excerpt: str = ""
    help: str = ""
    cpu_ms: int = 0
    memory_kib: int = 0
    score: float = 0  # the share of the test that is earned
    line: int = 0  # of the output, where it first differs
    hung: bool = False  # the checker or interactor ran out of time
    output: Blob | None = None
    stderr: bytes = b""

    @property
    def details(self) -> str:
        return f"{self.reason}\n{self.excerpt}".strip()


@dataclass(slots=True, eq=False)
class Case:
    """One test. Its input and answer are in the form that programs get, or None while they are unknown."""

    id: TestId
    call: Call | None  # None: the descriptor does not list it
    input: Blob | None = None
    answer: Blob | None = None

    @property
    def size(self) -> int:
        return self.input.size if self.input else 0

    @property
    def digest(self) -> str:
        return self.input.digest if self.input else ""

    @property
    def hand_made(self) -> bool:
        return self.call is None or self.call.entry.premade


@dataclass
class SolutionReport:
    name: str
    suffix: Suffix | None
    tests: dict[TestId, Judgement] = field(default_factory=dict)
    as_expected: bool | None = None  # None: tests that were not run could decide it either way
    score: float | None = None

    @property
    def worst_ms(self) -> int:
        return max((each.cpu_ms for each in self.tests.values()), default=0)

    def failing_tests(self) -> list[TestId]:
        """Those on which it ran and was not accepted."""
        return [test for test, each in self.tests.items() if each.verdict not in (Verdict.AC, Verdict.SKIP, Verdict.CE)]


@dataclass
class Bound:
    """A variable that a check read, and whether any test took it to each end of its range."""

    min_reached: bool = False
    max_reached: bool = False
    minima: set[str] = field(default_factory=set)  # the ends as the check gave them; "?" where one varied
    maxima: dict[str, dict[str, bool]] = field(default_factory=dict)  # by set: each, and whether it was reached


@dataclass(frozen=True)
class TimeLimit:
    ms: int
    reasoning: str = ""  # empty when the setter gave the limit


class TimeRange(NamedTuple):
    """Any limit between these two passes the correct solutions and stops the slow ones."""

    fast_ms: int
    slow_ms: int
    slow_was_stopped: bool  # so the range goes on past `slow_ms`


@dataclass
class ProblemReport:
    name: str
    tests: list[Case] = field(default_factory=list)
    inputs_written: list[TestId] = field(default_factory=list)
    answers_written: list[TestId] = field(default_factory=list)
    removed: list[TestId] = field(default_factory=list)
    answered_by: str | None = None
    checked: bool = False  # whether every input check ran on every test
    invalid: dict[TestId, str] = field(default_factory=dict)  # with the reason
    says_42: set[str] = field(default_factory=set)  # the checks that do
    differing: list[Case] = field(default_factory=list)  # generated tests whose files were edited
    keywords: dict[str, dict[str, Counter[str]]] = field(default_factory=dict)  # by check, then by set
    bounds: dict[str, dict[str, Bound]] = field(default_factory=dict)  # by check, then by variable
    time_limit: TimeLimit | None = None
    time_range: TimeRange | None = None
    points: float | None = None
    solutions: dict[str, SolutionReport] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    finished: bool = False

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.diagnostics)

    def sets(self) -> dict[str, list[Case]]:
        grouped: dict[str, list[Case]] = {}
        for case in self.tests:
            grouped.setdefault(case.id.set, []).append(case)
        return grouped


@dataclass
class RunReport:
    problems: dict[str, ProblemReport] = field(default_factory=dict)
    general: list[Diagnostic] = field(default_factory=list)  # about no one problem
    steps_ran: int = 0
    steps_cached: int = 0
    seconds: float = 0

    def diagnostics(self) -> list[Diagnostic]:
        return [*self.general, *(each for problem in self.problems.values() for each in problem.diagnostics)]

    def ok(self, *, strict: bool = False) -> bool:
        failing = ("error", "warning") if strict else ("error",)
        return not any(each.severity in failing for each in self.diagnostics())
