"""What a run of the four stages is asked to do."""

from dataclasses import dataclass, field
from enum import StrEnum

from problemsetting.model.names import TestId
from problemsetting.model.selection import Selection


class Stage(StrEnum):
    INPUTS = "generateInput"
    ANSWERS = "generateOutput"
    CHECKS = "checkIo"
    SOLUTIONS = "checkSolutions"


@dataclass(frozen=True)
class Options:
    named: frozenset[Stage] = frozenset()  # none named means all
    selection: Selection = field(default_factory=Selection)
    debug: bool = False
    all_tests: bool = False
    replace_answers: bool = False
    ignore: tuple[str, ...] = ()
    first: frozenset[TestId] = frozenset()  # tests to run before the others

    def runs(self, stage: Stage) -> bool:
        return not self.named or stage in self.named or (self.debug and stage is Stage.SOLUTIONS)

    @property
    def needs_answers(self) -> bool:
        return self.runs(Stage.ANSWERS) or self.runs(Stage.SOLUTIONS)

    @property
    def filter_chooses_answerer(self) -> bool:
        return Stage.ANSWERS in self.named and bool(self.selection.solutions)
