"""A folder in solutions/ that holds one program is one solution."""

import pytest
from harness import CORRECT, c_solution, needs

import problemsetting

USES_PART = "import part\nprint(part.total(input()))\n"
PART = "def total(line): return sum(map(int, line.split()))\n"


def write(space, folder, files):
    for name, source in files.items():
        space.write(f"solutions/{folder}/{name}", source)


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("x-ac", {"__main__.py": USES_PART, "main.py": "exit(1)", "part.py": PART}),
        ("x-ac", {"main.py": USES_PART, "other.py": "exit(1)", "part.py": PART}),
        ("x-ac", {"main.py": "print(__import__('pa' + 'rt').total(input()))", "part.py": PART}),
        ("v1.2-ac", {"solve.py": CORRECT}),
        ("x", {"solve.py": USES_PART, "part/__init__.py": "from .inner import total", "part/inner.py": PART}),
        ("x", {"__main__.py": CORRECT}),
        pytest.param(
            "x",
            {
                "start.c": c_solution("a = same(a) + zero;", top='int same(int);\n#include "zero.c"'),
                "lib/same.c": "int same(int a) { return a; }",
                "zero.c": "int zero = 0;",
            },
            marks=needs("gcc"),
        ),
        pytest.param(
            "x",
            {
                "Main.java": "class Main { public static void main(String[] a) { System.out.println(p.N.n + N.n); } }",
                "N.java": "class N { static int n = 1; public static void main(String[] a) {} }",
                "p/N.java": "package p; public class N { public static int n = 2; }",
            },
            marks=needs("javac"),
        ),
        pytest.param(
            "x-ac",
            {"src/main.rs": 'mod part; fn main() { println!("{}", part::N); }', "src/part.rs": "pub const N: u8 = 3;"},
            marks=needs("rustc"),
        ),
    ],
)
def test_where_a_folders_program_starts(space, folder, files):
    space.one_test()
    write(space, folder, files)
    result = space.bon()
    assert (result.verdicts(folder), result.codes) == (["AC"], [])
    assert space.bon().ran == 0


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("old", {"a.py": CORRECT, "b.py": CORRECT}),
        ("old-wa", {"a.py": CORRECT, "b.py": CORRECT}),
        ("old", {"a.py": CORRECT}),
        ("old", {"main.py": USES_PART, "part.py": PART, "b.py": CORRECT}),
        ("old", {"a-wa.py": USES_PART, "part.py": PART}),
        ("old", {"x/a.py": USES_PART, "x/part.py": PART}),
        ("old", {"a.c": c_solution(), "b.c": c_solution()}),
        ("old", {"a.c": c_solution(), "b.py": CORRECT}),
        ("old", {"a.c": "int a;", "b.c": "int b;"}),
        ("x-ac-debug", {"main.py": USES_PART, "part.py": PART}),
    ],
)
def test_other_folders_are_only_named(space, folder, files):
    write(space, folder, files)
    result = space.bon()
    assert (list(result.problem["solutions"]), result.codes) == (["sum-ac.py"], ["not-run"])


def test_a_folder_of_libraries_is_no_solution(space):
    write(space, "lib", {"adding.py": "from .part import total", "part.py": PART})
    space.write("solutions/sum-ac.py", "from lib.adding import total\nprint(total(input()))")
    result = space.bon()
    assert (list(result.problem["solutions"]), result.codes) == (["sum-ac.py"], [])


@needs("gcc")
def test_a_folder_may_use_a_library_beside_it_and_has_its_own_debug_folder(space):
    space.write("solutions/zero.c", "int zero = 0;")
    source = c_solution("\n#ifdef DEBUG\n#endif\na += zero;", top='#include "../zero.c"')
    write(space, "x-ac", {"main.c": source})
    space.bon("-debugSolutions")
    assert space.path("solutions/x-ac-debug/1/1.in.out").exists()
    assert list(space.bon().problem["solutions"]) == ["sum-ac.py", "x-ac"]


def test_it_goes_by_its_folders_name_everywhere(space, monkeypatch):
    write(space, "greedy-wa", {"main.py": USES_PART, "part.py": PART.replace("sum(", "(line == '3 30') + sum(")})
    write(space, "z", {"main.py": USES_PART, "part.py": PART})
    space.write("problem.toml", 'main = "z"\n[solutions."greedy-wa"]\npasses = ["1"]')
    space.path("solutions/sum-ac.py").unlink()
    assert space.bon().verdicts("greedy-wa") == ["AC", "AC", "WA"]
    assert list(space.bon("-solutionFilter", "solutions/greedy-wa/").problem["solutions"]) == ["greedy-wa"]
    assert space.bon("show", "a", "greedy-wa", "2/1").json["verdict"] == "WA"
    for name in ("BON_CACHE_DIR", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, space.env[name])
    for given, names in (("solutions/z", ["z"]), ("solutions", ["greedy-wa", "z"])):
        assert list(problemsetting.judge(space.path(""), [space.path(given)]).solutions) == names
    space.write("solutions/greedy-wa/part.py", PART)
    assert space.bon(code=1).verdicts("greedy-wa") == ["AC"] * 3
