import pytest
from harness import needs

ON_SECOND = "import os, sys\nif input().startswith('2'): "


def test_keywords_are_counted_by_check_and_set(space):
    space.write("checkers/tags.py", r"print('Easy, EASY ,easy\r\n,,keys\n a b; c', end='')")
    space.write("checkers/quiet.py", "")
    assert space.bon("-checkIo").problem["keywords"] == {
        "quiet.py": {"1": {}, "2": {}},
        "tags.py": {"1": {"a b; c": 2, "easy": 6, "keys": 2}, "2": {"a b; c": 1, "easy": 3, "keys": 1}},
    }


@pytest.mark.parametrize(
    ("action", "shown"),
    [
        ("print('fine\\nNothing WRONG here')", "Nothing WRONG here"),
        ("sys.exit('n is [too] large')", "n is [too] large"),
        ("sys.exit(43)", "code 43"),
        ("os.abort()", "SIGABRT"),
        ("sys.exit(0)\nsys.exit(42)", "says 42 for valid"),
    ],
)
def test_ways_to_reject_an_input(space, action, shown):
    space.bon()
    space.write("checkers/c.py", ON_SECOND + action)
    result = space.bon(code=1)
    assert result.problem["invalid"] == ["1/2"]
    error = result.diagnostic("invalid-input")
    assert error["line"] == 4
    assert shown in error["message"] + error["excerpt"]


def test_a_kattis_validator_works_as_it_is(space):
    space.write("checkers/c.py", "exit(42)")
    assert space.bon().problem["invalid"] == []


def test_a_filter_does_not_make_a_rejected_test_valid(space):
    space.write("checkers/c.py", "exit(42 * (input() != '2 20'))")
    assert space.bon("-checkIo", "-ioNumberFilter", "2", code=1).problem["invalid"] == ["1/2"]


def test_a_check_in_no_known_language_is_not_passed_over_in_silence(space):
    space.write("checkers/v.viva", "<n>;")
    assert space.bon().codes == ["unknown-language"]


def test_a_check_that_does_not_compile_is_an_error(space):
    space.write("checkers/c.py", "\n\n  indented")
    error = space.bon("-checkIo", code=1).diagnostic("compile-error")
    assert (error["file"], error["line"]) == ("problems/a/checkers/c.py", 3)


def test_checks_see_the_clean_bytes(space):
    space.describe({"1": []})
    space.write("io/1/1.in", "1 2\r\n3".encode("utf-16"))
    space.write("checkers/c.py", "import sys; assert sys.stdin.buffer.read() == b'1 2\\n3\\n'")
    assert space.bon().codes == ["test-not-clean"]
    space.write("io/1/1.in", b"\xff\xfe1")
    assert space.bon(code=1).diagnostic("bad-encoding")["file"] == "problems/a/io/1/1.in"


def test_a_set_has_its_own_constraints(space):
    space.write("checkers/max.py", "import sys; assert int(input().split()[1]) <= int((sys.argv + [99])[1])")
    space.write("problem.toml", '[sets.1]\ncheck_args = { "max.py" = "10" }')
    assert space.bon(code=1).problem["invalid"] == ["1/2"]


@needs("g++")
def test_a_testlib_validator_gets_its_group_and_reports_bounds(space):
    space.write(
        "checkers/v.cpp",
        """#include "testlib.h"
        int main(int argc, char **argv) {
            registerValidation(argc, argv);
            inf.readInt(1, 9, "seed"); inf.readSpace();
            inf.readInt(0, validator.group() == "1" ? 20 : 29, "n"); inf.readEoln(); inf.readEof();
        }""",
    )
    result = space.bon(code=1)
    assert result.problem["invalid"] == ["2/1"]
    assert "violates the range [0, 29]" in result.diagnostic("invalid-input")["excerpt"]
    assert result.problem["bounds"]["v.cpp"] == {
        "n": {"min_reached": False, "max_reached": True},
        "seed": {"min_reached": True, "max_reached": False},
    }
