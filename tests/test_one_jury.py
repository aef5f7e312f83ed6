"""Every command gets the same answer to the same question."""

import errno
import sys

import pytest

NUMBER = 'in = "n"\nn = {min = 1, max = 9999}'
STRICT = "import re, sys\ntext = sys.stdin.read()\nif not re.fullmatch(r'[1-9]\\d* [1-9]\\d*\\n', text): "
CRASHES = [
    "import os; os.kill(os.getpid(), 11)",
    "import no_such_module",
    "undefined_name",
    "'large ' + 1",
    "import time; time.sleep(99)",
]


@pytest.mark.parametrize("bug", ["100 <= n <= 999", "n in range(1000, 5000)"])
def test_a_slow_input_does_not_hide_others_of_its_size(empty, bug):
    empty.describe({"1": [{"generator": "gen.py", "seed": 1}]})
    empty.write("generators/gen.py", "print([9999, 9999, 500, 2000][int(input()) % 4])")
    empty.write("problem.toml", "time_limit = 0.2")
    empty.write("solutions/a-ac.py", f"n = int(input()); print(n + ({bug}))")
    empty.write("solutions/b-brute.py", "n = int(input())\nwhile n == 9999: pass\nprint(n)")
    for limit in (["--cases", "30"], []):
        assert empty.bon("stress", "a", "--seed", "0", "--no-shrink", *limit, code=1).json["finding"]["verdict"] == "WA"


def test_stress_counts_only_what_it_compared(empty):
    empty.describe({"1": [{"generator": "gen.py", "seed": 1}]})
    empty.write("generators/gen.py", "print(9999 if int(input()) % 4 else 1)")
    empty.write("problem.toml", "time_limit = 0.2")
    empty.write("solutions/a-ac.py", "print(input())")
    empty.write("solutions/b-brute.py", "n = int(input())\nwhile n == 9999: pass\nprint(n)")
    result = empty.bon("stress", "a", "--seed", "0", "--cases", "16")
    counts = result.json["solutions"]["b-brute.py"]
    assert counts["compared"] + counts["too_slow"] == 16
    assert (result.json["cases"], result.codes) == (counts["compared"], ["little-compared"])
    counts = empty.bon("stress", "a", "--seed", "0", "--seconds", "3").json["solutions"]["b-brute.py"]
    assert counts["skipped"] > 0 and counts["too_slow"] > 1


def test_broken_utf16_from_the_main_solution_is_a_verdict(empty):
    empty.describe({"1": [{"input": "7"}]})
    empty.write("checkers/format.toml", NUMBER)
    empty.write("solutions/a-ac.py", "import os; os.write(1, b'7\\n' if input() == '7' else b'\\xff\\xfe1')")
    assert empty.bon("stress", "a", "--seed", "0", code=1).json["finding"]["verdict"] == "WA"
    assert "correct-solution-fails" in empty.bon("strength", "a", "--harden", "--seconds", "1").codes


@pytest.mark.parametrize("crash", CRASHES)
def test_a_validator_that_hangs_or_crashes_is_broken_everywhere(space, crash):
    space.write("problem.toml", "tool_time_limit = 0.5")
    space.write("checkers/v.py", f"if input() == '2 20': {crash}")
    result = space.bon(code=1)
    assert (result.codes, result.problem["invalid"]) == (["check-failed"], [])
    space.write("checkers/v.py", STRICT + crash)
    space.bon()
    assert "check-failed" in space.bon("audit", code=1).codes
    assert "check-failed" in space.bon("strength", "a", "--harden", "--seconds", "1", code=1).codes
    space.write("checkers/v.py", f"if input() not in ('1 10', '2 20', '3 30'): {crash}")
    assert space.bon("stress", "a", "--seed", "0", code=1).codes[-1] == "check-failed"


@pytest.mark.parametrize("checker", ["raise SystemExit(3)", "def ("])
def test_a_failing_checker_disputes_no_answer(space, checker):
    space.write("io/1/1.sol", "11\n")
    space.write("judge/checker.py", checker)
    for flags in ([], ["--replace-answers"]):
        result = space.bon("-generateOutput", *flags, code=1)
        assert "judge-failed" in result.codes and "answer-disputed" not in result.codes
        assert "--replace-answers" not in result.out
    assert not space.backups()


def test_clean_forgets_nothing_that_must_last(space):
    space.write("solutions/sum-ac.py", "a, b = map(int, input().split())\nprint(max(a + b, 0))")
    space.bon("export", "a", "-f", "kattis", "-o", "out")
    space.bon("strength", "a", "--mutants")
    space.bon("clean")
    space.bon("export", "a", "-f", "kattis", "-o", "out")
    space.bon("report")
    assert "mutants survive" in space.read("/report.html")


@pytest.mark.skipif(sys.platform == "win32", reason="it has no flock")
def test_with_no_locks_one_bon_leaves_the_scratch_folder_of_another(space):
    script = f"""import fcntl, runpy
def flock(*_): raise OSError({errno.ENOLCK}, "No locks available")
fcntl.flock = flock
runpy.run_module("problemsetting", run_name="__main__")"""
    others = space.cache / "bon-cache/scratch/other/0"
    others.mkdir(parents=True)
    space.bon(bon=[sys.executable, "-c", script])
    assert space.bon("clean", bon=[sys.executable, "-c", script], code=2).codes == ["no-cache"]
    assert others.exists() and space.read("io/1/1.sol") == "11\n"
