import shlex

import pytest

from problemsetting.cli.flags import parse_job
from problemsetting.diagnostics import BonError
from problemsetting.model.selection import Selection
from problemsetting.stages.options import Stage


def parse(line):
    return parse_job(shlex.split(line))


@pytest.mark.parametrize(
    "line",
    [
        "-problems a,b -generateInput",
        "-PROBLEMS a, b -GENERATEINPUT",
        "-p a ,b -generateI",
        "-problem a , b -generate-input",
        "\u2013problems a,b \u2013generateInput",
        "-problems:a,b -generateInput:$true",
        "-problems: a,b -generateInput -checkIo:$false",
        "--problems=a,b --generate-input --check-io=false",
        "-generateInput a,b",
        "a,b,a -generateInput",
    ],
)
def test_spellings(line):
    job = parse(line)
    assert (job.problems, job.options.named) == (("a", "b"), {Stage.INPUTS})


def test_positional_values_fill_the_flags_that_are_left():
    assert parse("pos b 2 1").options.selection == Selection(("b",), ("2",), ("1",))
    job = parse("-s b 007 2")
    assert (job.problems, job.options.selection) == (("007",), Selection(("b",), ("2",)))


def test_prefixes_that_bon_ps1_took_keep_their_meaning():
    job = parse("-s x -d -ioS 1 -ioN 2 -checkI -checkS -j3")
    assert job.options.selection == Selection(("x",), ("1",), ("2",))
    assert (job.options.debug, job.jobs, job.strict) == (True, 3, False)


def test_a_stage_that_is_switched_off_does_not_run():
    options = parse("-generateInput:$false").options
    assert [stage for stage in Stage if not options.runs(stage)] == [Stage.INPUTS]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("-generateInptu", "Did you mean -generateInput?"),
        ("--al-tests", "Did you mean --all-tests?"),
        ("-g", "ambiguous"),
        ("-check", "ambiguous"),
        ("-io 1", "ambiguous"),
        ("-p a -problems b", "twice"),
        ("-problems", "needs a value"),
        ("-problems -checkIo", "needs a value"),
        ("-generateInput:0", "switch"),
        ("-generateInput:", "empty variable"),
        ("-generateInput $false", "colon"),
        ("--jobs 0", "from 1 to"),
        ("a b c d e", "belongs to no flag"),
    ],
)
def test_mistakes_are_named(line, said):
    with pytest.raises(BonError) as raised:
        parse(line)
    assert said in f"{raised.value} {raised.value.diagnostic.help}"
