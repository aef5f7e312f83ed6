"""What the Python API returns: plain, frozen values that stay good after bon has closed its cache."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from problemsetting.diagnostics import Diagnostic
from problemsetting.judging.verdicts import Judgement, Verdict
from problemsetting.model.names import any_case
from problemsetting.model.workspace import Workspace
from problemsetting.stages.results import BuiltProblem, SolutionResult

T = TypeVar("T")


class FrozenMap(Mapping[str, T], Generic[T]):
    """A mapping that cannot be changed. Unlike `MappingProxyType` it can be pickled, as a process pool needs."""

    def __init__(self, items: Mapping[str, T]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> T:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


@dataclass(frozen=True, slots=True)
class TestFiles:
    """One test, as files in io/."""

    __test__ = False  # pytest would take the class for a group of its own tests

    input: Path
    answer: Path | None  # None: no answer could be made
    valid: bool | None  # None: the validators did not all finish


@dataclass(frozen=True, slots=True)
class JudgedTest:
    """How one solution did on one test."""

    verdict: Verdict
    cpu_ms: int
    memory_kib: int
    score: float  # the share of the test that it earns, from 0 to 1
    reason: str


@dataclass(frozen=True, slots=True)
class JudgedSolution:
    tests: Mapping[str, JudgedTest]
    as_expected: bool | None  # None: tests that were not run could decide it either way
    score: float | None  # None: the problem has no points, or a test that was not run could change it


@dataclass(frozen=True, slots=True)
class ProblemResult:
    name: str
    ok: bool  # there is no error among the diagnostics
    diagnostics: tuple[Diagnostic, ...]
    tests: Mapping[str, TestFiles]  # by name, such as "1/4"
    solutions: Mapping[str, JudgedSolution]  # by file name
    time_limit: float | None  # in seconds
    points: float | None


def problem_result(workspace: Workspace, built: BuiltProblem) -> ProblemResult:
    io, validation = any_case(workspace.problems_folder / built.name, "io"), built.validation
    unless_invalid = True if validation.finished else None
    tests = {
        str(test.id): TestFiles(
            io / built.input_files[test.id],
            io / built.answer_files[test.id] if test.id in built.answer_files else None,
            False if test.id in validation.invalid else unless_invalid,
        )
        for test in built.tests
    }
    return ProblemResult(
        built.name,
        not built.has_errors,
        tuple(built.diagnostics),
        FrozenMap(tests),
        FrozenMap({name: _solution(each) for name, each in built.solutions.items()}),
        built.time_limit.ms / 1000 if built.time_limit else None,
        built.points,
    )


def _solution(result: SolutionResult) -> JudgedSolution:
    tests = FrozenMap({str(test): _judged(each) for test, each in result.tests.items()})
    return JudgedSolution(tests, result.as_expected, result.score)


def _judged(judgement: Judgement) -> JudgedTest:
    return JudgedTest(judgement.verdict, judgement.cpu_ms, judgement.memory_kib, judgement.score, judgement.details)
