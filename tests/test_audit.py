"""A clean problem gets no finding. Each planted weakness gets its own, and no other."""

import pytest
from harness import CORRECT, GENERATOR, burn, c_program, c_solution, needs

STRICT = "import re, sys; assert re.fullmatch(r'[1-9]\\d* [1-9]\\d*\\n', sys.stdin.read())"
CHECKER = "import sys\noutput, answer = (open(name).read().split() for name in sys.argv[2:])\n"


@pytest.fixture
def clean(space):
    space.edit("generators/descriptor.json", '"2": [', '"sample": [')
    space.write("checkers/strict.py", STRICT)
    space.write("solutions/zero-wa.py", "print(0)")
    return space


def test_a_clean_problem(clean):
    clean.write("judge/checker.py", CHECKER + "exit(output != answer)")
    assert clean.bon("audit", "a", "--strict").codes == []


@pytest.mark.parametrize(
    ("file", "content", "code", "said"),
    [
        ("generators/gen.py", "import time; print(input().split()[0], int(time.time()))", "generator-not-repeatable", "gen.py"),
        ("generators/gen.py", GENERATOR.replace("print(seed,", "print(1,"), "seed-ignored", "gen.py"),
        ("generators/spare.py", "", "unused-generator", "spare.py"),
        ("io/1/copy.in", "1 10\n", "duplicate-test", "1/copy"),
        ("checkers/strict.py", None, "no-input-check", ""),
        ("checkers/strict.py", "a, b = map(int, input().split())", "lax-input-check", "a leading zero, two spaces in a row, a space at the end of a line, an extra blank line, trailing junk"),
        ("checkers/strict.py", STRICT.replace("[1-9]\\d*\\n", "\\d+\\n"), "lax-input-check", "accept a leading zero"),
        ("checkers/strict.py", STRICT.replace("(r'", "(r'|"), "lax-input-check", "accept a missing last line"),
        ("judge/checker.py", CHECKER + "exit(any(a != b for a, b in zip(output, answer)))", "lax-checker", "an empty output"),
        ("judge/checker.py", CHECKER + "exit(list(map(int, output)) != list(map(int, answer)))", "fragile-checker", "junk"),
        ("solutions/rare-wa.py", CORRECT.replace("print(", "print(max(20, ").replace("))\n", ")))\n"), "single-killer", "only test 1/1"),
    ],
    ids=range(11),
)  # fmt: skip
def test_a_planted_weakness(clean, file, content, code, said):
    if content is None:
        clean.path(file).unlink()
    else:
        clean.write(file, content)
    result = clean.bon("audit", "a")
    assert result.codes == [code]
    assert said in result.diagnostic(code)["message"]
    assert result.diagnostic(code)["help"]


def test_a_finding_can_be_switched_off(space):
    assert space.bon("audit", "--strict", code=1).codes == ["no-input-check", "no-samples"]
    space.write("problem.toml", 'ignore = ["no-samples"]')
    space.bon("audit", "--strict", "--ignore", "no-input-check")
    space.write("problem.toml", 'ignore = ["no-sample"]')
    assert space.bon("audit", code=1).diagnostic("bad-settings")["help"] == "Did you mean no-samples?"


def test_a_kattis_check_that_exits_0_has_rejected(clean):
    clean.write("checkers/strict.py", STRICT.replace("assert ", "exit(42 * bool(") + "))")
    assert clean.bon("audit").codes == []


def test_a_checker_that_rejects_the_answer(clean):
    clean.write("judge/checker.py", "exit(1)")
    assert "checker-rejects-answer" in clean.bon("audit", code=1).codes


def test_an_audit_replaces_no_edited_test(clean):
    clean.bon()
    clean.write("io/1/1.in", "5 5\n")
    assert clean.bon("audit").codes == ["differs-from-descriptor"]
    assert clean.read("io/1/1.in") == "5 5\n"


@needs("gcc")
def test_rand(clean):
    clean.edit("generators/descriptor.json", '"gen.py", "seed": 1', '"gen.c", "seed": 1')
    clean.write("generators/gen.c", c_program('srand(atoi(argv[1])); printf("%d 1", rand() / 2 + 1);'))
    assert clean.bon("audit").codes == ["generator-uses-rand"]


@needs("g++")
def test_bounds_in_the_whole_problem_and_in_a_subtask(clean):
    clean.write("problem.toml", "[sets.1]\npoints = 1")
    clean.write(
        "checkers/v.cpp",
        """#include "testlib.h"
        int main(int argc, char **argv) {
            registerValidation(argc, argv);
            inf.readInt(1, 4, "seed"); inf.readSpace();
            inf.readInt(10, validator.group() == "1" ? 21 : 30, "n"); inf.readEoln(); inf.readEof();
        }""",
    )
    assert [each["message"] for each in clean.bon("audit").json["diagnostics"]] == [
        "no test takes n to its maximum, 21, in set 1",
        "no test takes seed to its maximum, 4",
    ]


@needs("g++")
@pytest.mark.parametrize(
    ("name", "bug", "said"),
    [
        ("x-ac.c", "volatile int *p = malloc(12); p[a];", "heap-buffer-overflow"),
        ("x-ac.c", "volatile int big = 2147483645 + a;", "signed integer overflow"),
        ("x-ac.cpp", "std::vector<int> v(3); v.reserve(9); volatile int x = v[a];", "Assertion"),
    ],
)
def test_sanitizers(clean, name, bug, said):
    source = c_solution(bug, top="#include <vector>" * name.endswith("pp"))
    clean.write(f"solutions/{name}", source)
    clean.bon()
    finding = clean.bon("audit", code=1).diagnostic("sanitizer")
    assert "on test sample/1" in finding["message"]
    assert said in finding["message"] or "insufficient space" in finding["message"]
    assert source.split("\n")[finding["line"] - 1] == bug
    assert clean.bon().ran == 0


@needs("gcc")
@pytest.mark.parametrize(
    ("name", "seconds", "codes"),
    [("x-ac.c", 0.4, ["thin-time-margin"]), ("x-tle.c", 0.6, ["thin-time-margin"]), ("x-tle.c", 9, [])],
)
def test_time_margins(clean, name, seconds, codes):
    clean.write("problem.toml", "time_limit = 0.5")
    clean.write(f"solutions/{name}", c_solution(f"if (a < 3) {burn(seconds)}"))
    assert clean.bon("audit").codes == codes
