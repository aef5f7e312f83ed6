"""Output checkers, subtasks and `bon show`."""

import resource
import shlex

import pytest
from harness import CORRECT, burn, c_solution, needs

TESTLIB = "import os, sys, time\ngiven, output, answer = (open(name).read() for name in sys.argv[1:])\n"
KATTIS = "import sys\noutput, answer, feedback = sys.stdin.read(), open(sys.argv[2]).read(), sys.argv[3]\n"


@pytest.fixture
def checked(space):
    def checked(source, settings="", code=0):
        """The checker is `source` for the output 9, and fair to all others."""
        fair = 42 if "kattis" in settings else 0
        space.one_test()
        space.write("problem.toml", f"judge_time_limit = 0.4\n{settings}\n[sets.1]\npoints = 10")
        space.write("judge/checker.py", f"{KATTIS if fair else TESTLIB}if output == answer: exit({fair})\n{source}")
        space.write("solutions/x.py", "print(9, end='')")
        return space.bon(code=code)

    return checked


@pytest.mark.parametrize(
    ("source", "settings", "verdict", "score"),
    [
        ("assert (given, output, answer) == ('1 2\\n', '9\\n', '3\\n')", "", "AC", 10),
        ("sys.exit('wrong answer no')", "", "WA", 0),
        ("exit(2)", "", "WA", 0),
        ("print('points 0.25', file=sys.stderr); exit(7)", "", "WA", 2.5),
        ("print('points 100 fine', file=sys.stderr); exit(7)", "full_score = 100", "AC", 10),
        ("print('partially correct (0) ', file=sys.stderr)", "", "WA", 0),
        ("sys.exit('partially correct (1) ')", "", "WA", 0.1),
        ("exit(42)", 'judge_protocol = "kattis"', "AC", 10),
        ("exit(43)", 'judge_protocol = "kattis"', "WA", 0),
        ("open(feedback + 'score.txt', 'w').write('0.5'); exit(42)", 'judge_protocol = "kattis"', "WA", 5),
    ],
)
def test_rulings(checked, source, settings, verdict, score):
    result = checked(source, settings)
    assert (result.verdicts("x.py"), result.problem["solutions"]["x.py"]["score"]) == ([verdict], score)


@pytest.mark.parametrize(
    ("source", "settings", "said"),
    [
        ("os.kill(os.getpid(), 11)", "", "SIGSEGV"),
        ("while True: pass", "", "stopped after 0.4 s"),
        ("time.sleep(1000)", "", "idle"),
        ("exit(3)", "", "code 3"),
        ("exit(77)", "", "code 77"),
        ("exit(43)", "", '"kattis"'),
        ("int('x')", "", "raised an exception"),
        ("print('points 50', file=sys.stderr); exit(7)", "", "full_score"),
        ("exit(0)", 'judge_protocol = "kattis"', "code 0"),
    ],
)
def test_a_checkers_failure_is_no_verdict_on_the_solution(space, checked, source, settings, said):
    space.write("solutions/x-wa.py", "print(9)")
    result = checked(source, settings, code=1)
    assert result.verdicts("x-wa.py") == ["JE"]
    assert result.problem["solutions"]["x-wa.py"]["as_expected"] is False
    assert said in result.diagnostic("judge-failed")["excerpt"]


def test_a_checker_that_does_not_compile_gives_je(space):
    space.write("judge/checker.py", "def broken(:")
    result = space.bon(code=1)
    assert (result.codes.count("compile-error"), result.verdicts("sum-ac.py")) == (1, ["JE"] * 3)


def test_editing_the_checker_reruns_no_solution(space, checked):
    checked("exit(1)")
    result = checked("exit(0)")
    assert (result.verdicts("x.py"), result.ran) == (["AC"], 1 + 2)


@pytest.mark.parametrize(
    ("name", "code"), [("check.py", "bad-judge"), ("checker.c", "bad-judge"), ("checker.zig", "unknown-language")]
)
def test_a_misnamed_checker_is_not_passed_over(space, name, code):
    space.write("judge/checker.py", "")
    space.write(f"judge/{name}", "int main() {}")
    assert space.bon(code=1).codes == [code]


def test_the_checker_decides_whether_a_hand_written_answer_agrees(space):
    space.write("judge/checker.py", TESTLIB + "exit(int(output) % 2 != int(answer) % 2)")
    space.write("io/1/1.sol", "13\n")
    space.bon()
    assert space.read("io/1/1.sol") == "13\n"


def test_a_checker_that_ignores_the_answer_lets_no_wrong_answer_stay(space):
    space.write("judge/checker.py", TESTLIB + "exit(sum(map(int, output.split())) != sum(map(int, given.split())))")
    space.describe({"sample": [{"input": "5 5"}]})
    space.write("io/sample/1.sol", "9\n")
    assert space.bon(code=1).codes == ["answer-disputed"]
    space.write("io/sample/1.sol", "4 6\n")
    space.bon("--strict")
    space.describe({"sample": [{"input": "50 50"}]})
    space.bon()
    assert (space.read("io/sample/1.sol"), space.backups()) == ("100\n", {"sample/1.sol": b"4 6\n"})


SUBTASKS = '[sets.1]\npoints = 30\n[sets.2]\npoints = 70\nneeds = ["1"]\n'


def test_scores_and_needs(space):
    space.write("problem.toml", SUBTASKS + '[solutions."second.py"]\npasses = []')
    space.write("solutions/first.py", "a, b = map(int, input().split()); print((a + b) * (a < 3))")
    space.write("solutions/second.py", "a, b = map(int, input().split()); print((a + b) * (a > 1))")
    scores = lambda *args: {name: each["score"] for name, each in space.bon(*args).problem["solutions"].items()}  # noqa: E731
    assert scores() == {"first.py": 30, "second.py": 0, "sum-ac.py": 100}
    assert scores("-ioSetFilter", "1") == {"first.py": None, "second.py": 0, "sum-ac.py": None}
    assert "30/100" in space.text().out


def test_sets_cannot_need_each_other(space):
    space.write("problem.toml", SUBTASKS.replace("30\n", '30\nneeds = ["2"]\n'))
    assert "needing itself" in space.bon(code=1).diagnostic("bad-settings")["message"]


@needs("gcc")
def test_the_range_between_fast_and_slow(space):
    space.one_test()
    space.write("solutions/x-ac.c", c_solution(burn(0.2)))
    space.write("solutions/y-tle.c", c_solution(burn(1.1)))
    span = space.bon().problem["time_range"]
    assert (span["fast_ms"] // 100, span["slow_ms"] // 100, span["slow_was_stopped"]) == (2, 11, False)


def test_a_low_stack_ceiling_is_a_warning(space):
    result = space.bon(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20)))
    assert result.codes == ["small-stack"]


def test_the_printed_command_shows_the_failure(space):
    lines = "for line in range(1, 60_000): print(line)"
    space.write("solutions/sum-ac.py", CORRECT + lines)
    space.write(
        "solutions/x y-ac.py",
        CORRECT
        + "import sys; print('a clue', file=sys.stderr)\n"
        + lines.replace("(line)", "(line + (line == 49_999))"),
    )
    command = space.bon(code=1).diagnostic("unexpected-verdict")["help"].partition("bon ")[2]
    shown = space.text(*shlex.split(command), "-o", "saved")
    assert shown.code == 1
    for part in (
        "1 | 1 10",
        "50000 | 49999",
        "50000 | 50000",
        "1 | a clue",
        'line 50,000: expected "49999", found "50000"',
    ):
        assert part in shown.out
    assert space.read("/saved/answer.txt") == space.read("io/1/1.sol")
    assert space.bon(*shlex.split(command), code=1).ran == 1


def test_a_checker_may_ask_more_of_an_answer_than_of_an_output(space):
    space.describe({"sample": [{"input": "1 2"}]})
    space.write("io/sample/1.sol", "3 best\n")
    space.write("judge/checker.py", "import sys\nassert 'best' in open(sys.argv[3]).read()\n")
    space.bon()
