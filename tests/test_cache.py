"""An edit reruns what it affects, and nothing else."""

import os
import shutil

import pytest
from harness import CORRECT, GENERATOR, c_program, needs, wait_until

LARGE = "seed, n = map(int, input().split())\nprint(seed, n)\nprint('x' * 2_000_000)\n"


def test_which_steps_an_edit_reruns(space):
    space.write("checkers/ok.py", "print('fine')")
    space.bon()
    assert space.bon().ran == 0
    space.write("generators/gen.py", GENERATOR + "# the same bytes come out\n")
    assert space.bon().ran == 1 + 3  # a syntax check, three generator runs
    space.edit("generators/descriptor.json", '"20"', '"21"')
    assert space.bon().ran == 3  # generate, check, solve
    space.write("solutions/x-ac.py", CORRECT + "# another\n")
    assert space.bon().ran == 1 + 3
    space.write("problem.toml", "time_limit = 7")
    assert space.bon().ran == 0


def test_renumbering_and_moving_cost_nothing(space):
    space.bon()
    space.describe({"z": [{"generator": "gen.py", "seed": seed, "input": seed * 10} for seed in (3, 1, 2)]})
    space.path("").rename(space.path("/problems/b"))
    assert space.bon().ran == 0
    assert space.read("/problems/b/io/z/1.sol") == "33\n"


def test_equal_steps_run_once(space):
    space.bon()
    space.describe({"1": [{"generator": "gen.py", "seed": 9, "input": "9"}] * 6})
    assert space.bon("--jobs", "4").ran == 2


def test_an_edit_that_keeps_size_and_time_is_seen(space):
    space.write("io/1/hand.in", "1 1\n" + " " * 5000 + "\n")
    space.bon()
    space.bon()
    before = space.path("io/1/hand.in").stat()
    space.edit("io/1/hand.in", "1 1", "2 2")
    os.utime(space.path("io/1/hand.in"), ns=(before.st_atime_ns, before.st_mtime_ns))
    space.bon()
    assert space.read("io/1/hand.sol") == "4\n"


@needs("g++")
def test_nested_headers_are_inputs(space):
    space.describe({"1": [{"generator": "gen.cpp"}]})
    space.write("generators/gen.cpp", c_program('printf("%d 1\\n", VALUE);', '#include "../../../libs/a.h"'))
    space.write("/libs/a.h", '#define NEXT "B.h"\n#include NEXT\n')
    for value in (1, 2):
        space.write("/libs/b.h", f"#define VALUE {value}\n")
        space.bon()
        assert space.read("io/1/1.sol") == f"{value + 1}\n"


@pytest.mark.parametrize("helper", ["generators/helper.py", "generators/helper/__init__.py", "/libs/helper.py"])
def test_python_imports_are_inputs(space, helper):
    space.write("generators/gen.py", "from helper import VALUE\nprint(VALUE, input().split()[0])")
    space.write(helper, "from deeper import VALUE")
    for value in (1, 2):
        space.write("generators/deeper.py", f"VALUE = {value}")
        space.bon()
        assert space.read("io/1/1.in") == f"{value} 1\n"


@pytest.mark.parametrize(
    ("opened", "file"),
    [
        ("'problems/a/generators/' + 'n' + '.txt'", "generators/n.txt"),
        ("__file__.replace('gen.py', 'data/n.txt')", "generators/data/n.txt"),
        ("'libs/n.txt'", "/libs/n.txt"),
        ("input().split()[1]", "/libs/other.txt"),
    ],
)
def test_data_files_are_inputs(space, opened, file):
    space.describe(
        {
            "1": [
                {"generator": "read.py", "seed": 1, "input": "libs/other.txt"},
                {"generator": "gen.py", "seed": 7, "input": 7},
            ]
        }
    )
    space.write("generators/read.py", f"print(open({opened.replace('gen.py', 'read.py')}).read(), 1)")
    space.write(file, "1")
    space.bon()
    space.write(file, "2")
    assert space.bon().ran == 2
    assert space.read("io/1/1.sol") == "3\n"


@needs("gcc")
def test_flags_include_folders_and_the_compiler_are_inputs(space):
    space.describe({"1": [{"generator": "gen.c"}]})
    space.write("generators/gen.c", c_program('printf("%d %d %d\\n", X, Y, Z);', "#include <y.h>"))
    compiler = space.path("/my-cc")
    for x, y, z in [(1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2)]:
        script = f'#!/bin/sh\nexec gcc -DZ={z} "$@"\n'
        if not compiler.exists() or compiler.read_text() != script:
            space.write("/my-cc", script)
        compiler.chmod(0o755)
        space.write("/include/y.h", f"#define Y {y}\n")
        space.write("/bon.toml", f'[languages.c]\ncompiler = "\'{compiler}\'"\nflags = "-DX={x} -I include"')
        space.bon("-generateInput")
        assert space.read("io/1/1.in") == f"{x} {y} {z}\n"


def test_a_new_main_solution_renews_answers_and_verdicts(space):
    space.bon()
    space.write("solutions/a-ac.py", "print(0)")
    assert space.bon("-checkSolutions", code=1).verdicts("sum-ac.py") == ["WA"] * 3


def test_a_verdict_is_not_reused_under_other_rules(space):
    space.one_test()
    space.write("solutions/sum-ac.py", "print('1.0 ' * 1000)")
    space.write("solutions/x.py", "print('1.05 ' * 1000)")
    for tolerance, verdict in [(0.1, "AC"), (0.001, "WA")]:
        space.write("problem.toml", f"tolerance = {tolerance}")
        assert space.bon().verdicts("x.py") == [verdict]


@needs("g++")
def test_a_compile_error_is_tried_again_and_still_an_error(space):
    space.write("solutions/x.cpp", "int main() {\n  oops;\n}\n")
    first, second = space.bon(code=1), space.bon(code=1)
    assert second.ran > 0
    error = second.diagnostic("compile-error")
    assert error == first.diagnostic("compile-error")
    assert (error["file"], error["line"]) == ("problems/a/solutions/x.cpp", 2)
    assert second.verdicts("x.cpp") == ["CE"] * 3


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data.replace(b"1", b"2")]
)
@pytest.mark.parametrize("part", ["steps", "blobs"])
def test_a_damaged_cache_gives_the_same_files(space, damage, part):
    space.write("generators/gen.py", LARGE)
    space.bon()
    before = space.files()
    for path in (space.cache / "bon-cache" / part).rglob("*"):
        if path.is_file():
            path.write_bytes(damage(path.read_bytes()))
    shutil.rmtree(space.path("io"))
    assert space.bon().verdicts("sum-ac.py") == ["AC"] * 3
    assert space.files() == before


def test_several_bons_and_a_clean_at_once(space):
    space.write("generators/gen.py", LARGE)
    space.describe({"1": [{"generator": "gen.py", "input": "5", "count": 12}]})
    processes = [
        space.start(*args) for args in [("--strict",), ("clean",), ("--strict",), ("--strict", "-checkIo"), ("clean",)]
    ]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 5
    assert space.files()["1/12.in"] == b"12 5\n" + b"x" * 2_000_000 + b"\n"
    assert len(space.files()) == 24


def test_clean_deletes_only_what_is_bons(space):
    space.bon()
    (space.cache / "mine.txt").write_text("keep")
    assert space.bon("clean").json["freed_bytes"] > 0
    assert [path.name for path in space.cache.rglob("*") if path.is_file()] == ["mine.txt"]
    assert space.bon().ran > 0


def test_the_cache_keeps_to_its_size(space):
    space.env["BON_CACHE_LIMIT_MIB"] = "5"
    space.write("generators/gen.py", LARGE)
    space.bon()
    assert sum(path.stat().st_size for path in space.cache.rglob("*") if path.is_file()) <= 5 << 20
    space.bon()


@needs("g++")
def test_a_precompiled_header_changes_no_result(space):
    del space.env["BON_PRECOMPILE"]
    source = "#include <bits/stdc++.h>\n#include <bits/stdc++.h>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }"
    space.write("solutions/x-ac.cpp", source)
    space.bon()
    (header,) = wait_until(lambda: list(space.cache.rglob("*.gch")), 180)
    space.env["BON_PRECOMPILE"] = "0"
    assert space.bon().ran == 0
    space.write("solutions/x-ac.cpp", source + "\n// with the header")
    space.write("solutions/y.cpp", "int main() { std::cout << 1; }")
    result = space.bon(code=1)
    assert (result.verdicts("x-ac.cpp"), result.verdicts("y.cpp")) == (["AC"] * 3, ["CE"] * 3)
    with header.open("rb+") as file:
        file.truncate(1 << 20)
    space.write("solutions/x-ac.cpp", source + "\n// with a damaged one")
    assert space.bon("-solutionFilter", "x-ac").verdicts("x-ac.cpp") == ["AC"] * 3
