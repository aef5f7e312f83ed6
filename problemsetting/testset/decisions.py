"""Whether each file in io/ is kept, replaced or backed up. These are pure functions; docs/files.md has their table."""

from enum import Enum, auto
from typing import NamedTuple

from problemsetting.judging.verdicts import Verdict


class Owner(Enum):
    """Whose a file is."""

    NOBODY = auto()  # there is no such file
    BON = auto()  # bon wrote it, and nobody has edited it since
    HAND = auto()  # the record knows it as a hand-made test
    SETTER = auto()  # any other file: one that was edited, or that the record does not know


class Likeness(Enum):
    """How a file compares with what the descriptor makes of its test."""

    NOT_MADE = auto()  # the generator failed
    SAME = auto()
    SAME_WHEN_CLEAN = auto()  # they differ only in line ends or encoding
    DIFFERENT = auto()


class InputState(NamedTuple):
    owner: Owner
    likeness: Likeness = Likeness.NOT_MADE
    hand_made: bool = False  # the descriptor leaves this test to the setter
    asked: bool = False  # the input stage was asked for, and does not merely run for the sake of a later one


class InputAction(Enum):
    WRITE = auto()  # the file becomes bon's own, with the bytes that were made
    USE_FILE = auto()
    ADOPT_HAND_MADE = auto()  # use the file, and record it as hand-made
    WARN_DIFFERS = auto()  # use the file, with a warning
    REFUSE_OVERWRITE = auto()  # use the file, with an error
    REPORT_MISSING = auto()
    LEAVE_OUT = auto()  # the test has no input that can be trusted


def decide_input(state: InputState) -> InputAction:
    owner, likeness, hand_made, asked = state
    if hand_made:
        return InputAction.REPORT_MISSING if owner is Owner.NOBODY else InputAction.ADOPT_HAND_MADE
    if likeness is Likeness.NOT_MADE:
        # A file of bon's own is out of date now. Anyone else's is as good as it was.
        return InputAction.LEAVE_OUT if asked or owner in (Owner.NOBODY, Owner.BON) else InputAction.USE_FILE
    if owner is Owner.NOBODY or likeness is Likeness.SAME:
        return InputAction.WRITE
    if owner is Owner.HAND:
        return InputAction.REFUSE_OVERWRITE
    if asked:
        return InputAction.WRITE
    if likeness is Likeness.SAME_WHEN_CLEAN:
        return InputAction.USE_FILE
    return InputAction.WRITE if owner is Owner.BON else InputAction.WARN_DIFFERS


class Solving(Enum):
    """What came of asking the main solution for a test's answer."""

    NOT_TRIED = auto()  # there is none that compiles, or it was not needed
    FAILED = auto()
    SOLVED = auto()


class AnswerState(NamedTuple):
    owner: Owner
    solving: Solving
    is_current: bool = True  # the file was written for the input as it is now
    review: Verdict | None = None  # of the main solution against a setter's file
    by_stand_in: bool = False  # a solution other than the main one wrote it
    has_usual_extension: bool = True
    replace_disputed: bool = False  # --replace-answers


class AnswerAction(Enum):
    WRITE = auto()
    USE_FILE = auto()
    CONFIRM = auto()  # use the file, and record that it is right for the present input
    CONFIRM_AND_WRITE = auto()  # the same, but the answer is also written under the usual extension
    DISPUTE = auto()  # use the file, with an error: either it or the main solution is wrong
    REPORT_JUDGE_FAILURE = auto()  # use the file, with an error: nobody can tell whether it is right
    LEAVE_OUT = auto()


def decide_answer(state: AnswerState) -> AnswerAction:
    if state.solving is not Solving.SOLVED:
        # A stand-in's answer must not hide that the main solution fails.
        hides_failure = state.by_stand_in and state.solving is Solving.FAILED
        usable = state.owner is not Owner.NOBODY and state.is_current and not hides_failure
        return AnswerAction.USE_FILE if usable else AnswerAction.LEAVE_OUT
    if state.owner in (Owner.NOBODY, Owner.BON):
        return AnswerAction.WRITE
    if state.review is Verdict.AC:
        return AnswerAction.CONFIRM if state.has_usual_extension else AnswerAction.CONFIRM_AND_WRITE
    if not state.is_current:
        return AnswerAction.WRITE
    if state.review is Verdict.JE:
        return AnswerAction.REPORT_JUDGE_FAILURE
    return AnswerAction.WRITE if state.replace_disputed else AnswerAction.DISPUTE


def decide_stated_answer(review: Verdict | None) -> AnswerAction:
    """For an answer that the descriptor gives. It is written in any case, and this says what else is to be done."""
    if review is Verdict.JE:
        return AnswerAction.REPORT_JUDGE_FAILURE
    return AnswerAction.WRITE if review in (None, Verdict.AC) else AnswerAction.DISPUTE


def needs_backup(owner: Owner, *, can_be_made_again: bool) -> bool:
    """Whether a file must be copied before it is replaced or removed."""
    return owner is not Owner.NOBODY and not (owner is Owner.BON and can_be_made_again)
