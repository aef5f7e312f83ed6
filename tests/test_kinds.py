"""Graders, several runs, named files, attachments, and a setter's own tests."""

import pytest
from harness import CORRECT, needs

from problemsetting.process.sandbox import can_isolate

GRADERS = {
    "c": '#include <stdio.h>\n#include "add.h"\nint main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", add(a, b)); }',
    "py": "import solution\nprint(solution.add(*map(int, input().split())), flush=True)",
    "java": "public class grader { public static void main(String[] args) { var in = new java.util.Scanner(System.in);\nSystem.out.println(Adder.add(in.nextInt(), in.nextInt())); } }",
}
GRADERS["cpp"] = GRADERS["c"]
FUNCTIONS = {
    "c": '#include "add.h"\nint add(int a, int b) { return a + b; }',
    "py": "def add(a, b):\n    return a + b",
    "java": "public class Adder {\nstatic int add(int a, int b) { return a + b; } }",
}
FUNCTIONS["cpp"] = FUNCTIONS["c"]
TOOLS = {"c": "gcc", "cpp": "g++", "py": "python3", "java": "javac"}
LANGUAGES = [pytest.param(ending, marks=needs(tool)) for ending, tool in TOOLS.items()]


def with_grader(space, ending):
    space.path("solutions/sum-ac.py").unlink()
    space.write("judge/add.h", "int add(int a, int b);")
    space.write(f"judge/grader.{ending}", GRADERS[ending])
    space.write(f"solutions/sum-ac.{ending}", FUNCTIONS[ending])


@pytest.mark.parametrize("ending", LANGUAGES)
def test_a_grader_is_built_into_each_solution(space, ending):
    with_grader(space, ending)
    space.write(f"solutions/x-wa.{ending}", FUNCTIONS[ending].replace("a + b", "a + b * a"))
    assert space.bon().verdicts(f"x-wa.{ending}") == ["AC", "WA", "WA"]
    assert (space.read("io/1/2.sol"), space.bon().ran) == ("22\n", 0)
    call = {"py": "solution.add(", "java": "Adder.add("}.get(ending, "add(")
    space.edit(f"judge/grader.{ending}", call, f"-{call}")
    space.bon()
    assert space.read("io/1/2.sol") == "-22\n"


@pytest.mark.parametrize("ending", LANGUAGES)
def test_a_compile_error_says_whose_it_is(space, ending):
    with_grader(space, ending)
    space.write(f"solutions/x.{ending}", FUNCTIONS[ending].replace("a + b", "a + * )"))
    error = space.bon(code=1).diagnostic("compile-error")
    assert (error["file"], error["line"]) == (f"problems/a/solutions/x.{ending}", 2)
    assert "the solution's" in error["help"]
    if ending != "py":
        space.write(f"solutions/x.{ending}", FUNCTIONS[ending].replace("int add", "int other"))
        assert space.bon(code=1).diagnostic("compile-error")["file"] == f"problems/a/solutions/x.{ending}"
    space.write(f"judge/grader.{ending}", GRADERS[ending].replace("add(", "add(,"))
    result = space.bon(code=1)
    assert result.codes.count("compile-error") == 1
    error = result.diagnostic("compile-error")
    assert (error["message"].startswith("the grader"), error["file"]) == (True, f"problems/a/judge/grader.{ending}")


@needs("gcc")
def test_a_grader_with_no_header_and_a_language_with_no_grader(space):
    with_grader(space, "c")
    space.write("solutions/x-ac.py", CORRECT)
    result = space.bon(code=1)
    assert (result.codes, result.verdicts("sum-ac.c")) == (["no-grader"], ["AC"] * 3)
    space.path("judge/add.h").unlink()
    error = space.bon(code=1).diagnostic("compile-error")
    assert "add.h" in error["excerpt"] and (error["file"], error["line"]) == ("problems/a/judge/grader.c", 2)


def test_a_grader_with_an_interactor_and_a_solution_with_a_module(space):
    with_grader(space, "py")
    space.write(
        "judge/interactor.py",
        "import sys\na, b = open(sys.argv[1]).read().split()\nprint(a, b, flush=True)\nexit(int(input()) != int(a) + int(b))",
    )
    space.write("solutions/x-wa.py", "from helper import add")
    space.write("solutions/helper.py", "def add(a, b): return 11")
    assert space.bon().verdicts("x-wa.py") == ["AC", "WA", "WA"]


@needs("g++")
def test_a_grader_in_stress_tests_mutants_and_the_audit(space):
    with_grader(space, "cpp")
    space.edit("solutions/sum-ac.cpp", "return a + b", "return a < 2 ? b + 1 : a + b")
    space.write("solutions/x-wa.cpp", FUNCTIONS["cpp"].replace("a + b", "b + 1"))
    assert space.bon("stress", "a", "--solution", "x-wa", "--no-shrink", code=1).json["finding"]["verdict"] == "WA"
    assert space.bon("strength", "a", "--mutants").json["mutants"]["killed"] > 0
    space.edit("solutions/sum-ac.cpp", "return", "volatile int big = 2147483647; big += a; return")
    assert space.bon("audit", code=1).diagnostic("sanitizer")["line"] == 2


# The first run is told a number and writes it in other letters. The second must get it back.
CODER = "task, word = input().split()\n{}\nprint(word.translate(str.maketrans('0123456789abcdefghij', 'abcdefghij0123456789')), flush=True)"
TESTLIB = """import sys
task, _, word = open(sys.argv[1]).read().strip().rpartition(" ")
print(task or "first", word, flush=True)
said = sys.stdin.readline().strip()
if not task and not said.isalpha(): exit(1)
open(sys.argv[2], "w").write(said if task else f"second {said}\\n")
"""
KATTIS = """import os, sys
task, _, word = open(sys.argv[1]).read().strip().rpartition(" ")
if INTERACTS: print(task, word, flush=True)
said, notes = sys.stdin.readline().strip(), sys.argv[3] + "secret"
if task == "second": exit(42 if said == open(notes).read() else 43)
if not said.isalpha(): exit(43)
open(notes, "w").write(word)
open(sys.argv[3] + "nextpass.in", "w").write(f"second {said}\\n")
exit(42)
"""
KINDS = ["testlib", "testlib, both interactive", "kattis", "kattis, interactive"]


def two_runs(space, kind):
    space.write("solutions/sum-ac.py", CODER.format(""))
    settings = "runs = 2\ntime_limit = 0.5\n"
    if kind.startswith("testlib"):
        space.describe({"1": [{"input": "12"}, {"input": "70"}]})
        space.write("judge/interactor.py", TESTLIB)
        if "both" in kind:
            settings += "last_run_interactive = true"
            space.write(
                "judge/checker.py", "import sys; exit(len({open(name).read().strip() for name in sys.argv[1:3]}) - 1)"
            )
    else:
        space.describe({"1": [{"input": "first 12"}, {"input": "first 70"}]})
        interacts = "interactive" in kind
        space.write(f"judge/{'interactor' if interacts else 'checker'}.py", KATTIS.replace("INTERACTS", str(interacts)))
        settings += 'judge_protocol = "kattis"'
    space.write("problem.toml", settings)


@pytest.mark.parametrize("kind", KINDS)
def test_two_runs(space, kind):
    two_runs(space, kind)
    for name, mischief in {
        "early-wa": "if word == '70': word = 'a1'",
        "late-wa": "if word == 'ha': word = 'hb'",
        "late-re": "if word == 'ha': import os; os.abort()",
        "late-tle": "while word == 'ha': pass",
        "each-ac": "import time\nwhile time.process_time() < 0.3: pass",
    }.items():
        space.write(f"solutions/{name}.py", CODER.format(mischief))
    result = space.bon()
    second = {name: each["tests"]["1/2"] for name, each in result.problem["solutions"].items()}
    assert [second[f"{name}.py"]["reason"][:6] for name in ("early-wa", "late-wa", "late-re")] == [
        "run 1:",
        "run 2:",
        "run 2:",
    ]
    assert "SIGABRT" in second["late-re.py"]["reason"] and result.verdicts("late-tle.py") == ["AC", "TLE"]
    assert space.bon().ran == 0
    streams = space.bon("show", "a", "late-wa", "1/2").json["streams"]
    assert streams["run-2-input"]["lines"] == ["second ha"]
    assert streams["run-1-output" if kind == "kattis" else "run-1-exchange"]["lines"][-1].endswith("ha")
    assert ("exchange" in streams) == ("interactive" in kind)


def test_a_partial_score_in_one_run_does_not_excuse_the_next(space):
    two_runs(space, "testlib")
    space.write("judge/interactor.py", TESTLIB + "if len(said) > 2: print('points 0.5', file=sys.stderr); exit(7)")
    space.write("solutions/long.py", CODER.format("word = word + '0' if task == 'first' else word[:2]"))
    space.write("solutions/wrong.py", CODER.format("word += '0'"))
    result = space.bon()
    assert (result.first("long.py").get("score"), result.first("wrong.py").get("score")) == (0.5, None)


@pytest.mark.parametrize("place", ["'note'", "tempfile.gettempdir() + '/note'", "__file__ + '.note'", "ROOT + '/note'"])
def test_a_solution_cannot_carry_a_file_to_its_next_run(space, place):
    if not can_isolate() and place.startswith(("__file__", "ROOT")):
        pytest.skip("needs bubblewrap")
    two_runs(space, "kattis")
    cheat = """import tempfile
task, word = input().split()
try:
    print(open(PLACE).read() if task == "second" else open(PLACE, "w").write(word) * "a")
except OSError:
    print("none")
""".replace("PLACE", place.replace("ROOT", repr(str(space.root))))
    space.write("solutions/x-wa.py", cheat)
    assert space.bon().verdicts("x-wa.py") == ["WA", "WA"]


@pytest.mark.parametrize(("code", "said"), [(42, "though runs = 2"), (43, "but rejected")])
def test_a_checker_that_asks_for_runs_without_end(space, code, said):
    two_runs(space, "kattis")
    space.write(
        "judge/checker.py", f"import sys; open(sys.argv[3] + 'nextpass.in', 'w').write('again 1'); exit({code})"
    )
    assert said in space.bon(code=1).diagnostic("answer-failed")["excerpt"]


@pytest.mark.parametrize("kind", ["testlib", "kattis"])
def test_two_runs_in_the_other_commands(space, kind):
    two_runs(space, kind)
    space.write(
        "checkers/f.toml",
        f'in = "{"w " if kind == "kattis" else ""}n"\nn = {{min = 1, max = 99}}\n'
        + ('w = {choice = ["first"]}' if kind == "kattis" else ""),
    )
    space.write("solutions/x-wa.py", CODER.format("if word[0] == 'h': word = 'a'"))
    assert space.bon("stress", "a", "--solution", "x-wa", "--seed", "0", code=1).json["finding"]["verdict"] == "WA"
    assert space.bon("strength", "a").json["pool"]["killers"] == {"x-wa.py": ["1/2"]}
    space.bon("report")


@pytest.mark.parametrize(
    "settings",
    [
        "runs = 2",
        "last_run_interactive = true",
        'input_file = "../x"',
        'input_file = "a"\noutput_file = "a"',
        'output_file = "stdout"',
    ],
)
def test_settings_that_cannot_work(space, settings):
    space.write("problem.toml", settings)
    assert space.bon(code=1).codes == ["bad-settings"]


@pytest.mark.parametrize(("reads", "writes"), [(True, True), (True, False), (False, True)])
def test_named_files(space, reads, writes):
    settings, start = "output_limit = 1\n", "import sys\n"
    if reads:
        settings, start = settings + 'input_file = "in 1.txt"\n', start + "sys.stdin = open('in 1.txt')\n"
    if writes:
        settings, start = settings + 'output_file = "out.txt"\n', start + "sys.stdout = open('out.txt', 'w')\n"
    space.write("problem.toml", settings)
    space.write("solutions/sum-ac.py", start + CORRECT)
    space.write("solutions/streams-fail.py", CORRECT)
    space.write("solutions/flood.py", start + "print('x' * 2_000_000)")
    space.write("solutions/x-wa.py", start + "print(11)")
    result = space.bon()
    assert (space.read("io/1/2.sol"), result.verdicts("flood.py")[0]) == ("22\n", "OLE")
    assert (result.first("streams-fail.py")["reason"] == "did not write out.txt") is not reads
    space.write("solutions/y-ac.py", start + CORRECT)
    assert space.bon("stress", "a", "--cases", "30").json["cases"] == 30


def test_an_attachment_that_links_outside_the_problem(space):
    space.write("attachments/tool.py", "")
    space.path("attachments/inside").symlink_to("../generators/gen.py")
    space.bon()
    space.write("/secret", "")
    for target in ("../../../secret", "nowhere", "."):
        space.path("attachments/link").unlink(missing_ok=True)
        space.path("attachments/link").symlink_to(target)
        assert space.bon(code=1).diagnostic("bad-attachment")["file"] == "problems/a/attachments/link"


def test_own_tests_of_the_validators(space):
    space.write("checkers/f.toml", 'in = "a b"\na = {min = 1, max = 9}\nb = {min = 1, max = 99}')
    space.write("problem.toml", '[sets.1]\ncheck_args = { "f.toml" = "b=1..20" }')
    for name, given in {
        "valid/crlf": "1 99\r\n",
        "invalid/zero": "0 1\n",
        "invalid/no-end": "1 1",
        "invalid/1/large": "1 21\n",
    }.items():
        space.write(f"checkers/{name}.in", given)
    assert space.bon("-checkIo").problem["own_tests"]["validators"] == 4
    for name, given, code in (
        ("valid/x.in", "0 0", "validator-test-failed"),
        ("invalid/x.in", "1 21\r\n", "validator-test-failed"),
        ("invalid/x.txt", "", "bad-own-test"),
        ("invalid/3/x.in", "", "bad-own-test"),
    ):
        space.write(f"checkers/{name}", given)
        assert space.bon("-checkIo", code=1).diagnostic(code)["file"] == f"problems/a/checkers/{name}"
        space.path(f"checkers/{name}").unlink()
    space.write("checkers/f.toml", 'in = "a b"')
    space.write("checkers/v.py", "if input() == '0 1': undefined_name")
    assert "check-failed" in space.bon("-checkIo", code=1).codes


def test_own_tests_of_the_checker(space):
    space.write(
        "judge/checker.py",
        "import sys; said, answer = (int(open(name).read()) for name in sys.argv[2:]); exit(said < answer)",
    )
    files = {
        "a-b.in": "1 2",
        "a-b-ac.out": "4",
        "a-b-too-low-wa.out": "2",
        "a-b-je.out": "x",
        "own.in": "junk",
        "own.sol": "9",
        "own-wa.out": "8",
    }
    for name, content in files.items():
        space.write(f"judge/tests/{name}", content)
    assert space.bon("-checkSolutions").problem["own_tests"]["checker"] == 4
    for name, code in (
        ("own-ac.out", "checker-test-failed"),
        ("onw-ac.out", "bad-own-test"),
        ("alone.in", "bad-own-test"),
    ):
        space.write(f"judge/tests/{name}", "1")
        assert space.bon("-checkSolutions", code=1).diagnostic(code)["file"] == f"problems/a/judge/tests/{name}"
        space.path(f"judge/tests/{name}").unlink()


def test_an_entrys_output_is_the_answer_and_binds_the_main_solution(space):
    space.describe({"1": [{"input": "1 2", "output": " 3"}]})
    assert (space.bon().codes, space.read("io/1/1.sol"), space.bon().ran) == ([], " 3\n", 0)
    space.describe({"1": [{"input": "1 2", "output": "4"}]})
    for flags in (["-generateOutput", "--replace-answers"], ["-checkSolutions"]):
        assert space.bon(*flags, code=1).diagnostic("answer-disputed")["file"].endswith("descriptor.json")
    space.describe({"1": [{"input": "1 2"}]})
    assert (space.bon().codes, space.read("io/1/1.sol")) == ([], "3\n")
    space.describe({"1": [{"generator": "gen.py", "output": "4"}]})
    assert space.bon(code=1).codes == ["bad-descriptor"]
