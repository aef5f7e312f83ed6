import json
import shlex

import pytest
from harness import CHECKOUT, c_solution, needs
from hypothesis import given
from hypothesis import strategies as st

from problemsetting.model.descriptor_editor import append_entries
from problemsetting.model.descriptor_reader import read_entries

ARRAY = 'in = "n\\n{a}"\nn = {min = 1, max = 1000}\na = {min = 1, max = 1e9}'
SUM = "input(); print(sum(map(int, input().split())))"
DISTINCT = "input(); print(sum(set(map(int, input().split()))))"
PAIR = "a, b = map(int, input().split())\n"


def replayed(space, finding):
    return space.bon(*shlex.split(finding["replay"])[1:], code=1).json["finding"]["input"]


@pytest.fixture
def summing(empty):
    empty.describe('{\r\n  "1": [\r\n    {"input": "1\\n5"} // the first\r\n  ]\r\n}\r\n')
    empty.write("checkers/format.toml", ARRAY)
    empty.write("solutions/sum-ac.py", SUM)
    empty.write("solutions/x-brute.py", DISTINCT)
    return empty


@pytest.mark.parametrize("seed", ["0", "7000000", "499"])
def test_the_finding_is_the_smallest_and_can_be_replayed(summing, seed):
    finding = summing.bon("stress", "a", "--seed", seed, code=1).json["finding"]
    assert (finding["input"], finding["verdict"], finding["solution"]) == ("2\n1 1\n", "WA", "x-brute.py")
    assert replayed(summing, finding) == finding["input"]
    assert not summing.path("io").exists()


def test_save_keeps_comments_line_ends_and_hand_made_tests(summing):
    summing.write("io/1/3.in", "1\n7\n")
    assert summing.bon("stress", "a", "--seed", "0", "--save", "1", code=1).json["finding"]["saved"] == "1/4"
    assert summing.read("generators/descriptor.json") == (
        '{\r\n  "1": [\r\n    {"input": "1\\n5"}, // the first\r\n    {"premade": {"start": 3, "end": 3}},\r\n'
        '    {"input": "2\\n1 1", "note": "found by bon stress: x-brute.py gets WA"}\r\n  ]\r\n}\r\n'
    )
    assert summing.bon(code=1).verdicts("x-brute.py") == ["AC", "AC", "WA"]


def test_a_finding_always_passes_the_input_checks(summing):
    summing.write("checkers/more.py", "n = int(input()); exit(42 * (n >= 3 and '1' not in input().split()))")
    summing.describe({"1": [{"input": "3\n2 3 4"}]})
    assert summing.bon("stress", "a", "--seed", "0", code=1).json["finding"]["input"] == "3\n2 2 2\n"


def test_a_tree_stays_a_tree(empty):
    empty.write("checkers/tree.toml", (CHECKOUT / "docs/formats/tree.toml").read_text())
    empty.write("solutions/a-ac.py", "print(0)")
    empty.write(
        "solutions/b-ac.py", "ends = open(0).read().split()[1:]; print(+any(ends.count(end) > 2 for end in ends))"
    )
    lines = (
        empty.bon("stress", "a", "--generator", "tree.toml n=4..60", "--seed", "499", code=1)
        .json["finding"]["input"]
        .splitlines()
    )
    assert (lines[0], len(set.intersection(*(set(line.split()) for line in lines[1:])))) == ("4", 1)


def test_no_finding_leaves_nothing_in_the_cache(summing):
    summing.write("solutions/x-brute.py", SUM + "; print(' ' * 5000)")
    summing.write("solutions/y-wa.py", "print(0)")
    result = summing.bon("stress", "a", "--seed", "0", "--cases", "40", "--generator", "format.toml n=500")
    assert (result.json["cases"], result.json["finding"]) == (40, None)
    assert not (summing.cache / "bon-cache/blobs").exists()
    assert summing.bon("stress", "a", "--seed", "0", "--solution", "y-wa", code=1).json["finding"]["input"] == "1\n1\n"


@pytest.mark.parametrize("field", ["input", "args"])
def test_ranges_for_a_generators_parameters(space, field):
    space.describe({"1": [{"generator": "gen.py", "seed": 1, field: "50"}]})
    source = "input().split()" if field == "input" else "sys.argv[:0:-1]"
    space.write("generators/gen.py", f"import sys; seed, n = map(int, {source}); print(seed % 2, n)")
    space.write("solutions/x-ac.py", PAIR + "print(a + b + (b >= 17))")
    finding = space.bon("stress", "a", "--generator", "gen.py 2..30", "--seed", "40", "--save", "found", code=1).json[
        "finding"
    ]
    assert finding["input"] == replayed(space, finding) == "0 17\n"
    assert json.loads(space.read("generators/descriptor.json"))["found"][0][field] == "17"
    space.bon("-generateInput")
    assert space.read("io/found/1.in") == "0 17\n"


def test_the_problems_own_calls_are_scaled_down_only_if_a_check_can_vouch(space):
    space.write("solutions/x-ac.py", PAIR + "print(a + b + (b < 4))")
    assert space.bon("stress", "a", "--seed", "0", "--cases", "30").json["finding"] is None
    space.write("checkers/c.py", PAIR + "assert b >= 3")
    assert space.bon("stress", "a", "--seed", "0", code=1).json["finding"]["input"].endswith(" 3\n")


def test_a_generator_that_makes_nothing_valid_is_an_error(space):
    space.write("checkers/c.py", "print('wrong')")
    assert (
        "c.py"
        in space.bon("stress", "a", "--seed", "0", "--cases", "5", code=1).diagnostic("no-valid-input")["excerpt"]
    )


@needs("gcc")
def test_a_slow_brute_force_is_no_finding_but_a_slow_ac_is(space):
    space.write("problem.toml", "time_limit = 0.1")
    space.write("solutions/x-brute.c", c_solution("for (;;);"))
    assert space.bon("stress", "a", "--seed", "0", "--cases", "20", code=1).codes == ["nothing-compared"]
    space.write("generators/gen.py", "seed, n = map(int, input().split()); print(seed % 2, n, ' ' * 50 * (seed % 2))")
    space.write("solutions/x-brute.c", c_solution("while (a);"))
    space.bon("stress", "a", "--seed", "0", "--cases", "40")
    space.write("solutions/y-ac.c", c_solution("for (;;);"))
    assert space.bon("stress", "a", "--seed", "0", "--no-shrink", code=1).json["finding"]["verdict"] == "TLE"


def test_each_solution_is_held_to_its_own_subtasks(summing):
    summing.describe({"1": [{"input": "1\n5"}], "2": [{"input": "2\n5 6"}]})
    summing.write(
        "problem.toml", '[sets.1]\ncheck_args = { "format.toml" = "n=1" }\n[solutions."x-brute.py"]\npasses = ["1"]'
    )
    summing.write("solutions/z-ac.py", "n = int(input()); print(sum(map(int, input().split())) + (n == 5))")
    finding = summing.bon("stress", "a", "--seed", "0", code=1).json["finding"]
    assert (finding["solution"], finding["input"]) == ("z-ac.py", "5\n1 1 1 1 1\n")


def test_a_finding_overwrites_no_file(summing):
    summing.bon("stress", "a", "--seed", "0", "-o", "problems/a/solutions/sum-ac.py", code=2)
    summing.bon("jen", "problems/a/checkers/format.toml", "-o", "problems/a/solutions/sum-ac.py", code=2)
    assert summing.read("solutions/sum-ac.py") == SUM


def test_the_checker_decides(summing):
    summing.write("judge/checker.py", "import sys; exit(int(open(sys.argv[2]).read()) < 1)")
    summing.bon("stress", "a", "--seed", "0", "--cases", "30")


@needs("g++")
def test_an_interactive_problem(empty):
    empty.copy_example("guess")
    empty.write("/f.toml", 'in = "n s"\nn = {min = 1, max = 99}\ns = {type = "int", min = 1, max = "n"}')
    finding = empty.bon(
        "stress", "guess", "--seed", "0", "--generator", "f.toml", "--solution", "count-wa", code=1
    ).json["finding"]
    assert finding["input"] == "31 31\n"


@pytest.fixture
def folder(empty):
    empty.write("/config.toml", ARRAY)
    for name, body in {
        "ref": SUM,
        "tst": DISTINCT,
        "crash": "exit(int(input()) > 2)",
        "hang": "while True: pass",
    }.items():
        empty.write(f"/{name}", f"#!/usr/bin/env python3\n{body}")
        empty.path(f"/{name}").chmod(0o755)
    return empty


def test_jen_writes_one_test(folder):
    folder.bon("jen", "config.toml", "--seed", "5")
    folder.bon("jen", "config.toml", "--seed", "5", "-o", "again")
    n, *values = folder.read("/test").split()
    assert (len(values), folder.read("/again")) == (int(n), folder.read("/test"))
    folder.bon("jen", "config.toml", "-o", "ref", code=2)


def test_jen_finds_a_difference(folder):
    result = folder.bon("jen", "config.toml", "python3 tst | cat", "./ref", "--seed", "0", code=1).json
    assert folder.read(f"/test_{result['cases']}") == result["finding"]["input"] == "2\n1 1\n"
    assert folder.bon("jen", "config.toml", "./ref", "python3 ref", "--seconds", "0.5").json["cases"] > 0


@pytest.mark.parametrize(
    ("test", "ref", "verdict", "blamed"),
    [("./crash", "true", "RE", "./crash"), ("true", "./crash", "RE", "./crash"), ("./hang", "./ref", "TLE", "./hang")],
)
def test_jen_says_which_program_crashed_or_hung(folder, test, ref, verdict, blamed):
    finding = folder.bon("jen", "config.toml", test, ref, "--time-limit", "0.3", code=1).json["finding"]
    assert (finding["verdict"], finding["solution"]) == (verdict, blamed)


@pytest.mark.parametrize("args", [["nope.toml"], ["config.toml", "./ref"], ["config.toml", "./nope", "./ref"], ["ref"]])
def test_jen_refuses(folder, args):
    folder.bon("jen", *args, code=2)


GAPS = st.sampled_from(["", " ", "\n  ", " // a, ]\n", " /* , */ "])


@given(
    st.lists(GAPS, min_size=6, max_size=6),
    st.sampled_from(["[]", "null", "{input: 1}", "[{input: 1}]", "[{input: 1}~,~]", "[~{input: 1}~]"]),
    st.sampled_from("aAb"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_appending_keeps_all_that_was_there(gaps, listed, name, encoding):
    text = "".join(piece + gap for piece, gap in zip(("{~a: " + listed + "~}~").split("~"), gaps, strict=False))
    content, number = append_entries(text.encode(encoding), "d", name, [{"input": "new"}], [])
    after = content.decode(encoding)
    expected = {"a": [entry.input for entry in read_entries(text, "d")["a"]]}
    expected.setdefault(name.lower(), []).append("new")
    assert {key: [entry.input for entry in entries] for key, entries in read_entries(after, "d").items()} == expected
    assert number == len(expected[name.lower()])
    assert [after.count(comment) for comment in ("// a, ]", "/* , */")] == [
        text.count(comment) for comment in ("// a, ]", "/* , */")
    ]


def test_a_missing_compiler_does_not_stop_the_other_solutions(space):
    space.write("/bon.toml", '[languages.go]\ncompiler = "no-such-go"')
    space.write("solutions/z-ac.go", "package main\nfunc main() {}")
    space.write("solutions/zero-ac.py", "print(0)")
    assert sorted(space.bon("stress", "a", "--cases", "5", code=1).codes) == ["missing-tool", "stress-finding"]
