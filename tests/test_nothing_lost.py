"""No program is skipped in silence, no answer is wrong by default, and no file goes that cannot be made again."""

import shutil
import subprocess

import pytest
from harness import CHECKOUT, CORRECT, c_solution, needs

RANDOM = "import random; print(random.randrange(10**12), 1)"


@needs("g++")
def test_a_validator_whose_main_is_in_its_header_runs(space):
    space.write(
        "checkers/v.h", '#include <cstdio>\nbool legal(int);\nint main() { int n; scanf("%d", &n); return !legal(n); }'
    )
    space.write("checkers/v.cpp", '#include "v.h"\nbool legal(int n) { return n != 2; }')
    space.write("checkers/w.cpp", '#include "v.h"\nbool legal(int n) { return n != 3; }')
    assert space.bon(code=1).problem["invalid"] == ["1/2", "2/1"]


@pytest.mark.parametrize("other", ["# import bounds", "'''\nimport bounds\n'''", "text = 'import os, bounds'"])
def test_words_that_are_no_import_switch_no_validator_off(space, other):
    space.write("checkers/bounds.py", "assert input() != '2 20'")
    space.write("checkers/stats.py", other)
    assert space.bon(code=1).problem["invalid"] == ["1/2"]


def test_a_library_is_named_and_scripts_that_import_each_other_both_run(space):
    assert "none ran" in space.text("-checkIo").out
    space.write("checkers/common.py", "N = 1")
    space.write("checkers/v.py", "import common")
    space.write("checkers/a.py", "def unused(): import b")
    space.write("checkers/b.py", "def unused(): import a")
    shown = space.text("-checkIo").out
    assert "3 ran on each test" in shown and "checkers/common.py" in shown
    space.write("problem.toml", '[sets.1]\ncheck_args = { "common.py" = "1" }')
    assert space.bon("-generateInput", code=1).codes == ["bad-settings"]


@needs("gcc")
def test_a_source_with_no_main_is_a_library_only_if_it_is_used(space):
    space.write("solutions/lib.h", "int one(void);")
    space.write("solutions/lib.c", "int one(void) { return 1; }")
    assert space.bon(code=1).verdicts("lib.c") == ["CE"] * 3
    space.write("generators/other.c", '#include "../solutions/lib.h"\nint main() { return !one(); }')
    assert "lib.c" not in space.bon().problem["solutions"]


@pytest.mark.parametrize(
    ("file", "code"),
    [("solutions/a.zig", "unknown-language"), ("checkers/run", "unknown-language"), ("checkers/more/v.py", "not-run")],
)
def test_what_is_not_run_is_named(space, file, code):
    space.write(file, "#!/bin/sh")
    assert space.bon().diagnostic(code)["file"] == f"problems/a/{file}"


@needs("gcc", "javac")
def test_solutions_are_built_for_an_online_judge(space):
    space.write("solutions/c-ac.c", c_solution('\n#ifndef ONLINE_JUDGE\nfreopen("out", "w", stdout);\n#endif\n'))
    space.one_test()
    body = 'if (System.getProperty("ONLINE_JUDGE") != null) System.out.println(3);'
    space.write("solutions/j-ac.java", f"class A {{ public static void main(String[] args) {{ {body} }} }}")
    space.bon()


def test_a_main_solution_that_prints_nothing_writes_no_answers(space):
    space.bon()
    space.write("solutions/sum-ac.py", "def main(): pass")
    for command in ([], ["-ioSetFilter", "2"], ["stress", "a", "--cases", "3"]):
        assert "empty-answers" in space.bon(*command, code=1).codes
    assert space.read("io/1/1.sol") == "11\n"
    space.write("solutions/sum-ac.py", "if input() != '1 10': print(1)")
    assert space.bon().codes == space.bon("-ioSetFilter", "1", "-ioNumberFilter", "1").codes == []
    assert "test 1/1" in space.bon("audit").diagnostic("empty-answer")["message"]


def test_a_change_of_the_main_solution_is_told_once(space):
    space.bon()
    space.write("solutions/another-ac.py", CORRECT)
    assert "now another-ac.py, not sum-ac.py" in space.bon().diagnostic("main-changed")["message"]
    assert space.bon().codes == []


def test_a_solution_that_should_only_crash_and_is_wrong_too(space):
    space.write("solutions/x-re.py", "print(0); exit(input() == '2 20')")
    assert space.bon().codes == ["also-wrong"]
    assert "0/2 WA RE" in space.text().out
    space.write("problem.toml", '[solutions."x-re.py"]\ngets = ["WA"]')
    assert space.bon().codes == []


def test_a_checkers_message_is_shown_from_its_start_and_whole(space):
    space.write("solutions/x-wa.py", "print(0)")
    space.write(
        "judge/checker.py", "import sys\nif open(sys.argv[2]).read() == '0\\n':\n print(*range(99), sep='\\n'); exit(1)"
    )
    assert space.bon().first("x-wa.py")["reason"] == "0"
    assert space.bon("show", "a", "x-wa", "1/1").json["streams"]["message"]["lines"] == list(map(str, range(99)))


def test_a_checker_that_asks_for_another_run_is_at_fault(space):
    space.write("problem.toml", 'judge_protocol = "kattis"')
    space.write("judge/checker.py", "import sys; open(sys.argv[3] + 'nextpass.in', 'w'); exit(42)")
    assert "nextpass.in" in space.bon(code=1).diagnostic("judge-failed")["excerpt"]


@needs("g++")
def test_a_solution_that_needs_an_older_standard_gets_a_note(space):
    space.write("solutions/x.cpp", "int concept; int main() {}")
    assert "gnu++17" in space.bon("--strict").diagnostic("older-standard")["message"]


@pytest.mark.parametrize(
    ("format", "entries", "missed"),
    [
        ("weighted-graph", ["n=min", "n=10 m=min", "n=max m=min"], ["no test takes m to its maximum, 200000"]),
        ("weighted-graph", ["n=min", "n=700 m=max"], []),
        ("test-cases", ["t=max n=min", "t=2 n=50"], ["no test takes sum of n to its maximum, 200000"]),
        ("test-cases", ["t=1 n=max"], []),
    ],
)
def test_a_dependent_bound_or_a_sum_is_reached_only_near_its_largest(empty, format, entries, missed):
    empty.write("checkers/f.toml", (CHECKOUT / f"docs/formats/{format}.toml").read_text())
    empty.describe({"1": [{"generator": "f.toml", "input": each} for each in entries]})
    empty.write("solutions/a-ac.py", "print(1)")
    messages = [each["message"] for each in empty.bon("audit").json["diagnostics"]]
    assert [each for each in messages if each.startswith(("no test takes m ", "no test takes sum"))] == missed


def test_a_subtasks_own_minimum(empty):
    empty.write("checkers/f.toml", 'in = "n"\nn = {min = 1, max = 99}')
    empty.write("problem.toml", '[sets.large]\ncheck_args = { "f.toml" = "n=50..99" }')
    empty.describe({"small": [{"input": "1"}], "large": [{"input": "99"}]})
    empty.write("solutions/a-ac.py", "print(1)")
    assert empty.bon("audit").diagnostic("bound-not-reached")["message"].endswith("its minimum, 50, in set large")


@pytest.mark.parametrize("flags", [[], ["-ioNumberFilter", "1"]])
def test_a_test_that_its_generator_does_not_make_again_is_kept(space, flags):
    space.describe({"1": [{"generator": "gen.py"}]})
    space.write("generators/gen.py", RANDOM)
    space.bon()
    old = space.files()["1/1.in"]
    space.bon("clean")
    space.describe({"1": [{"input": "1 1"}, {"generator": "gen.py"}]})
    space.bon(*flags)
    assert space.backups()["1/1.in"] == old


@pytest.mark.parametrize("way", ["save", "by hand"])
def test_a_first_descriptor_drops_no_test(space, way):
    space.write("checkers/f.toml", 'in = "a b"')
    space.bon()
    before = space.files()
    shutil.rmtree(space.path("generators"))
    if way == "save":
        space.write("solutions/x-wa.py", "print(0)")
        space.bon("stress", "a", "--solution", "x-wa", "--save", "1", code=1)
    else:
        space.bon()
        space.describe({"new": [{"input": "5 5"}]})
    space.bon()
    assert before.items() <= space.files().items()


@pytest.mark.parametrize("flags", [[], ["-ioSetFilter", "link"]])
def test_a_linked_set_follows_its_original_in_the_same_run(space, flags):
    space.bon()
    space.path("io/link").symlink_to("1")
    space.write("solutions/x.py", "print(3)")
    space.describe({"1": [{"input": "1 2"}, {"input": "1 3"}, {"input": "2 1"}]})
    result = space.bon(*flags)
    assert [result.problem["solutions"]["x.py"]["tests"][f"link/{n}"]["verdict"] for n in "123"] == ["AC", "WA", "AC"]
    assert not space.backups() and "link/" not in space.read("io/.bon.json")
    space.describe({"1": [{"input": "1 2"}], "link": [{"input": "9 9"}]})
    assert space.bon(code=1).codes == ["bad-link"]


def test_a_set_that_is_linked_to_another_problem_is_brought_up_to_date(space):
    space.bon()
    space.write("/problems/b/solutions/b-ac.py", CORRECT)
    space.path("/problems/b/io").mkdir()
    space.path("/problems/b/io/easy").symlink_to("../../a/io/1")
    space.bon("b")
    space.describe({"1": [{"input": "40 2"}]})
    assert space.bon("b", "--strict").problem["tests"] == ["easy/1"]
    assert space.read("/problems/b/io/easy/1.sol") == "42\n"


def test_links_that_cannot_work(space):
    space.bon()
    space.path("io/1/copy.in").symlink_to("../2/1.in")
    space.describe({"1": [{"input": "1 2"}]})
    assert space.bon(code=1).diagnostic("broken-link")["file"] == "problems/a/io/1/copy.in"
    space.write("/problems/b/solutions/b-ac.py", "print(0)")
    space.path("/problems/b/io").symlink_to("../a/io")
    assert space.bon("b", code=1).codes == ["bad-link"]


@needs("git")
def test_a_clone_with_crlf_has_no_hand_edits(space):
    space.bon()
    for command in (
        "init -q",
        "add .",
        "-c user.name=a -c user.email=a@b commit -qm1",
        "-c core.autocrlf=true clone -q . ../clone",
    ):
        subprocess.run(["git", *command.split()], cwd=space.root, check=True)
    space.root = space.root.parent / "clone"
    space.edit("generators/descriptor.json", '"20"', '"21"')
    assert space.bon("--strict").codes == []


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["jen", "f.toml"], 0),
        (["stress", "a", "--solution", "x-wa", "--no-shrink"], 1),
        (["report", "--no-audit"], 0),
        (["show", "a", "x-wa", "1/1"], 0),
        (["export", "a", "-f", "kattis"], 0),
    ],
)
def test_every_o_replaces_only_what_that_command_wrote(space, command, code):
    space.write("/f.toml", 'in = "n"')
    space.write("solutions/x-wa.py", "print(0)")
    space.write("statement.txt", "a day of work")
    for mine in ("problems/a/statement.txt", "problems/a/solutions"):
        space.bon(*command, "-o", mine, code=2)
    for _ in range(2):
        space.bon(*command, "-o", "out", code=code)
    edited = space.path("/out/note") if space.path("/out").is_dir() else space.path("/out")
    with edited.open("a") as file:
        file.write("my note")
    space.bon(*command, "-o", "out", code=2)
    assert edited.read_text().endswith("my note") and space.read("statement.txt") == "a day of work"


def test_commands_that_write_at_once_do_not_mix(empty):
    empty.write("/f.toml", 'in = "n\\n{a}"\nn = { min = 20000, max = 20000 }')
    seeds = list("123456")
    for seed in seeds:
        empty.bon("jen", "f.toml", "--seed", seed, "-o", f"want/{seed}")
    processes = [
        empty.start("jen", "f.toml", "--seed", seed, "-o", name) for seed in seeds for name in (f"got/{seed}", "same")
    ]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 12
    assert empty.files("/got") == empty.files("/want")
    assert empty.path("/same").read_bytes() in empty.files("/want").values()


def test_an_import_that_may_never_happen_does_not_switch_off_a_validator(space):
    space.write("checkers/bounds.py", "assert int(input().split()[0]) > 1000")
    space.write("checkers/lazy.py", "def check(): pass")
    space.write("checkers/v.py", "def unused():\n    import bounds, lazy")
    result = space.bon("-checkIo", code=1)
    assert "bounds.py" in result.diagnostic("invalid-input")["message"]
    assert "checkers/lazy.py" in space.text("-checkIo").out


def test_sources_behind_a_link_to_a_folder_are_named(space):
    space.write("/shared/v.py", "assert False")
    space.path("checkers").mkdir(exist_ok=True)
    space.path("checkers/common").symlink_to(space.path("/shared"))
    space.path("/shared/loop").symlink_to(space.path("checkers"))
    assert space.bon().diagnostic("not-run")["file"] == "problems/a/checkers/common/v.py"
