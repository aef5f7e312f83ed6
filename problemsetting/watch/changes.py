"""What one run changed, set against the runs before it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from problemsetting.engine.step import Blob
from problemsetting.engine.store import Store
from problemsetting.model.names import TestId
from problemsetting.stages.inspection import Failure, Window, failures_of, window
from problemsetting.stages.report import ProblemReport

_PREVIEWED = 50
_FAILURES_KEPT = 30


class ChangedTest(NamedTuple):
    test: TestId
    size: int
    old_size: int | None  # None: it is new
    start: Window | None


class KeywordMove(NamedTuple):
    check: str
    set: str
    keyword: str
    before: int
    after: int


@dataclass
class Changes:
    tests: list[ChangedTest] = field(default_factory=list)
    removed: list[TestId] = field(default_factory=list)
    keywords: list[KeywordMove] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


class Memory:
    """The last good state of one problem. A run that a typo broke does not wipe it."""

    def __init__(self) -> None:
        self._inputs: dict[TestId, Blob] | None = None
        self._keywords: dict[tuple[str, str], Counter[str]] | None = None
        self.failed: frozenset[TestId] = frozenset()

    def update(self, report: ProblemReport, store: Store) -> Changes:
        if not report.tests and not report.removed:
            return Changes()
        changes = Changes(failures=failures_of(report, store, _FAILURES_KEPT, length=4))
        known, written = self._inputs or {}, set(report.inputs_written)
        for case in report.tests:
            old = known.get(case.id)
            if case.input and (case.id in written if self._inputs is None else not old or old.digest != case.digest):
                start = window(store, case.input, length=3) if len(changes.tests) < _PREVIEWED else None
                changes.tests.append(ChangedTest(case.id, case.size, old.size if old else None, start))
        self._inputs = {case.id: blob for case in report.tests if (blob := case.input or known.get(case.id))}
        changes.removed = list(dict.fromkeys([*report.removed, *(test for test in known if test not in self._inputs)]))
        if report.checked and all(case.input for case in report.tests):
            changes.keywords = self._move_keywords(report)
        if all(case.input for case in report.tests):
            judged = (each.failing_tests() for each in report.solutions.values())
            self.failed = frozenset(report.invalid).union(*judged)
        return changes

    def _move_keywords(self, report: ProblemReport) -> list[KeywordMove]:
        now = {(check, name): counts for check, sets in report.keywords.items() for name, counts in sets.items()}
        before, self._keywords = now if self._keywords is None else self._keywords, now
        pairs = {key: (before.get(key, Counter()), now.get(key, Counter())) for key in now | before}
        return [
            KeywordMove(*key, word, old[word], new[word])
            for key, (old, new) in pairs.items()
            for word in sorted(old | new)
            if old[word] != new[word]
        ]
