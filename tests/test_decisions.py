"""The table of io/ in docs/files.md, row by row."""

import itertools

import pytest

from problemsetting.judging.verdicts import Verdict
from problemsetting.testset.decisions import (
    AnswerAction,
    AnswerState,
    InputAction,
    InputState,
    Likeness,
    Owner,
    Solving,
    decide_answer,
    decide_input,
    needs_backup,
)

INPUTS = """
NOBODY  DIFFERENT        WRITE             WRITE
NOBODY  NOT_MADE         LEAVE_OUT         LEAVE_OUT
BON     SAME             WRITE             WRITE
BON     SAME_WHEN_CLEAN  WRITE             USE_FILE
BON     DIFFERENT        WRITE             WRITE
BON     NOT_MADE         LEAVE_OUT         LEAVE_OUT
SETTER  SAME             WRITE             WRITE
SETTER  SAME_WHEN_CLEAN  WRITE             USE_FILE
SETTER  DIFFERENT        WRITE             WARN_DIFFERS
SETTER  NOT_MADE         LEAVE_OUT         USE_FILE
HAND    SAME             WRITE             WRITE
HAND    SAME_WHEN_CLEAN  REFUSE_OVERWRITE  REFUSE_OVERWRITE
HAND    DIFFERENT        REFUSE_OVERWRITE  REFUSE_OVERWRITE
HAND    NOT_MADE         LEAVE_OUT         USE_FILE
"""


@pytest.mark.parametrize("row", INPUTS.strip().splitlines())
def test_a_generated_input(row):
    owner, likeness, when_asked, in_a_later_stage = row.split()
    for asked, action in ((True, when_asked), (False, in_a_later_stage)):
        assert decide_input(InputState(Owner[owner], Likeness[likeness], asked=asked)) is InputAction[action]


def test_a_hand_made_input_is_never_written():
    for owner, likeness, asked in itertools.product(Owner, Likeness, (False, True)):
        wanted = InputAction.REPORT_MISSING if owner is Owner.NOBODY else InputAction.ADOPT_HAND_MADE
        assert decide_input(InputState(owner, likeness, hand_made=True, asked=asked)) is wanted


@pytest.mark.parametrize(
    ("owner", "solving", "more", "action"),
    [
        ("NOBODY", "SOLVED", {}, "WRITE"),
        ("NOBODY", "FAILED", {}, "LEAVE_OUT"),
        ("BON", "SOLVED", {}, "WRITE"),
        ("BON", "FAILED", {}, "USE_FILE"),
        ("BON", "FAILED", {"is_current": False}, "LEAVE_OUT"),
        ("BON", "FAILED", {"by_stand_in": True}, "LEAVE_OUT"),
        ("BON", "NOT_TRIED", {"by_stand_in": True}, "USE_FILE"),
        ("SETTER", "NOT_TRIED", {}, "USE_FILE"),
        ("SETTER", "NOT_TRIED", {"is_current": False}, "LEAVE_OUT"),
        ("SETTER", "SOLVED", {"review": Verdict.AC}, "CONFIRM"),
        ("SETTER", "SOLVED", {"review": Verdict.AC, "is_current": False}, "CONFIRM"),
        ("SETTER", "SOLVED", {"review": Verdict.AC, "has_usual_extension": False}, "CONFIRM_AND_WRITE"),
        ("SETTER", "SOLVED", {"review": Verdict.WA}, "DISPUTE"),
        ("SETTER", "SOLVED", {"review": Verdict.WA, "replace_disputed": True}, "WRITE"),
        ("SETTER", "SOLVED", {"review": Verdict.WA, "is_current": False}, "WRITE"),
        ("SETTER", "SOLVED", {"review": Verdict.JE}, "REPORT_JUDGE_FAILURE"),
        ("SETTER", "SOLVED", {"review": Verdict.JE, "replace_disputed": True}, "REPORT_JUDGE_FAILURE"),
    ],
)
def test_an_answer(owner, solving, more, action):
    assert decide_answer(AnswerState(Owner[owner], Solving[solving], **more)) is AnswerAction[action]


def test_only_what_bon_can_make_again_goes_with_no_backup():
    pairs = itertools.product(Owner, (False, True))
    assert [(owner, again) for owner, again in pairs if not needs_backup(owner, can_be_made_again=again)] == [
        (Owner.NOBODY, False),
        (Owner.NOBODY, True),
        (Owner.BON, True),
    ]
