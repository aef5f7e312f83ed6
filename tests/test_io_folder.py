"""Nothing stale, nothing lost."""

import hashlib
import json
import shutil

import pytest
from harness import CORRECT, DESCRIPTOR, GENERATOR

BUILT = {
    "1/1.in": b"1 10\n",
    "1/1.sol": b"11\n",
    "1/2.in": b"2 20\n",
    "1/2.sol": b"22\n",
    "2/1.in": b"3 30\n",
    "2/1.sol": b"33\n",
}


def test_each_stage_makes_what_it_needs_and_no_more(space):
    space.bon("-checkIo")
    assert space.files() == {name: data for name, data in BUILT.items() if name.endswith(".in")}
    space.bon("-checkSolutions")
    assert space.files() == BUILT


def test_the_record_is_the_same_wherever_it_is_made(space):
    space.bon()
    moved = space.root.with_name("moved")
    shutil.copytree(space.root, moved, ignore=shutil.ignore_patterns("io"))
    shutil.rmtree(space.cache)
    space.bon(cwd=moved)
    assert (moved / "problems/a/io/.bon.json").read_text() == space.read("io/.bon.json")


def test_only_untouched_files_go_when_the_descriptor_shrinks(space):
    space.bon()
    space.write("io/1/hand.in", "7 7\n")
    space.write("io/1/2.in", "5 5\n")
    space.describe({"1": [{"generator": "gen.py", "seed": 1, "input": "10"}]})
    result = space.bon()
    assert result.problem["tests"] == ["1/1", "1/2", "1/hand"]
    assert space.files() == {
        "1/1.in": b"1 10\n",
        "1/1.sol": b"11\n",
        "1/2.in": b"5 5\n",
        "1/2.sol": b"10\n",
        "1/hand.in": b"7 7\n",
        "1/hand.sol": b"14\n",
    }


@pytest.mark.parametrize("lost", ["io/.bon.json", "generators/descriptor.json"])
def test_nothing_is_deleted_without_the_record_or_the_descriptor(space, lost):
    space.bon()
    space.describe({"1": []})
    space.path(lost).unlink()
    assert len(space.bon().problem["tests"]) == 3
    assert space.files() == BUILT


def test_a_premade_range_keeps_a_test_that_was_generated(space):
    space.bon()
    space.describe({"1": [{"premade": {"start": 1, "end": 2}}]})
    space.bon()
    space.describe({"1": []})
    assert space.bon().problem["tests"] == ["1/1", "1/2"]


def test_a_premade_file_must_exist(space):
    space.describe({"1": [{"premade": {"start": 1, "end": 1}}, {"input": "1 2"}]})
    assert "1/1" in space.bon(code=1).diagnostic("missing-premade")["message"]
    assert space.read("io/1/2.sol") == "3\n"


def test_an_entry_never_overwrites_a_hand_made_test(space):
    space.write("io/2/2.in", "7 7\n")
    space.bon()
    space.edit("generators/descriptor.json", '"30"}', '"30"},\n{"input": "8 8"}')
    assert space.bon(code=1).diagnostic("hand-made-in-the-way")["line"] == 8
    assert space.read("io/2/2.in") == "7 7\n"
    space.path("io/2/2.in").unlink()
    space.bon()
    assert space.read("io/2/2.sol") == "16\n"


def test_only_the_input_stage_replaces_an_edited_test_and_it_keeps_a_backup(space):
    space.bon()
    space.write("io/1/2.in", "5 5\n")
    assert space.bon("-checkSolutions").codes == ["differs-from-descriptor"]
    assert (space.read("io/1/2.in"), space.read("io/1/2.sol")) == ("5 5\n", "10\n")
    assert "problems/a/backup/" in space.bon().diagnostic("backed-up")["message"]
    assert (space.files(), space.backups()) == (BUILT, {"1/2.in": b"5 5\n"})


def test_an_edit_made_while_generators_run_is_backed_up(space):
    space.bon()
    edit = f"if seed == 2: open({str(space.path('io/1/1.in'))!r}, 'w').write('typed meanwhile')\n"
    space.write("generators/gen.py", GENERATOR.replace("seed, n)", "seed, n + 1)") + edit)
    space.bon("--jobs", "1")
    assert space.backups() == {"1/1.in": b"typed meanwhile"}


def test_a_file_that_equals_what_bon_would_write_is_its_own(space):
    space.write("io/1/1.in", "1 10\n")
    space.bon("-checkIo")
    space.edit("generators/descriptor.json", '"10"', '"11"')
    assert space.bon("-checkIo").codes == []
    assert space.read("io/1/1.in") == "1 11\n"


def test_line_ends_changed_by_git_are_not_an_edit(space):
    space.bon()
    for name in [*BUILT, ".bon.json"]:
        space.edit(f"io/{name}", "\n", "\r\n")
    space.edit("generators/descriptor.json", '"10"', '"11"')
    assert "differs-from-descriptor" not in space.bon("-checkSolutions").codes
    assert space.read("io/1/1.sol") == "12\n"


@pytest.mark.parametrize("generator", ["def broken(:", "print(1, end='', flush=True); exit(1)", None])
def test_a_failed_generator_leaves_the_old_tests_and_they_are_not_judged(space, generator):
    space.bon()
    space.path("generators/gen.py").unlink()
    if generator:
        space.write("generators/gen.py", generator)
    result = space.bon(code=1)
    assert len(result.codes) == 1
    assert result.verdicts("sum-ac.py") == ["SKIP"] * 3
    assert result.problem["solutions"]["sum-ac.py"]["as_expected"] is None
    assert space.files() == BUILT


def test_a_generator_failure_names_the_test_the_line_and_the_cause(space):
    space.write("generators/gen.py", GENERATOR + "assert n != 20, 'no twenties'\n")
    error = space.bon(code=1).diagnostic("generator-failed")
    assert (error["message"], error["line"]) == ("gen.py exited with code 1 on test 1/2", 4)
    assert "no twenties" in error["excerpt"]
    assert set(space.files()) == {"1/1.in", "1/1.sol", "2/1.in", "2/1.sol"}


def test_a_missing_generator_shifts_no_number(space):
    space.describe({"1": [{"generator": "gne.py"}, {"input": "1 2"}]})
    assert space.bon(code=1).diagnostic("missing-generator")["help"] == "Did you mean gen.py?"
    assert set(space.files()) == {"1/2.in", "1/2.sol"}


@pytest.mark.parametrize("solution", ["def broken(:", "print(1, flush=True); exit(3)"])
def test_a_failed_main_solution_leaves_the_old_answers(space, solution):
    space.bon()
    space.write("solutions/sum-ac.py", solution)
    space.write("solutions/x-ac.py", CORRECT)
    space.edit("generators/descriptor.json", '"10"', '"11"')
    result = space.bon(code=1)
    assert space.files() == BUILT | {"1/1.in": b"1 11\n"}
    assert result.verdicts("x-ac.py") == ["SKIP", "AC", "AC"]


def test_stale_answers_are_flagged_and_then_renewed(space):
    space.bon()
    space.edit("generators/descriptor.json", '"10"', '"11"')
    assert space.bon("-generateInput").codes == ["stale-answer"]
    assert space.bon("-checkSolutions").verdicts("sum-ac.py") == ["AC"] * 3
    assert space.read("io/1/1.sol") == "12\n"


def test_a_hand_written_answer_is_kept_and_defended(space):
    space.write("io/1/1.sol", " 11 \r\n")
    space.write("io/1/2.sol", "22\n")
    space.bon()
    assert space.read("io/1/1.sol") == " 11 \r\n"
    space.write("solutions/sum-ac.py", "print(0)")
    assert "1/1, 1/2" in space.bon("-generateOutput", code=1).diagnostic("answer-disputed")["message"]
    assert space.read("io/1/2.sol") == "22\n"
    space.bon("-generateOutput", "--replace-answers")
    assert space.read("io/1/1.sol") == "0\n"
    assert space.backups() == {"1/1.sol": b" 11 \r\n", "1/2.sol": b"22\n"}


def test_a_hand_written_answer_goes_to_the_backup_when_its_input_changes(space):
    space.write("io/1/1.sol", "11\n")
    space.bon()
    space.edit("generators/descriptor.json", '"10"', '"11"')
    space.bon("-checkSolutions")
    assert (space.read("io/1/1.sol"), space.backups()) == ("12\n", {"1/1.sol": b"11\n"})


def test_a_bon_ps1_folder_in_utf16(space):
    space.write("io/1/1.in", "4 4\r\n".encode("utf-16"))
    space.write("io/1/1.out", "8\r\n".encode("utf-16"))
    before = space.files()
    assert space.bon("-checkSolutions").verdicts("sum-ac.py") == ["AC"] * 3
    assert "1/1.sol" not in space.files()
    space.bon("-generateOutput")
    assert space.files() == BUILT | before | {"1/1.sol": b"8\n"}
    space.bon()
    assert (space.files(), space.backups()) == (BUILT, before)


def test_a_wrong_out_file_is_disputed_not_shadowed(space):
    space.write("io/1/1.in", "1 10\n")
    space.write("io/1/1.out", "12\n")
    assert space.bon("-generateOutput", code=1).codes == ["answer-disputed"]
    assert "1/1.sol" not in space.files()
    space.bon("--replace-answers")
    assert (space.files(), space.backups()) == (BUILT, {"1/1.out": b"12\n"})


def test_answers_can_be_out_files(space):
    space.bon()
    space.write("/bon.toml", 'answer_extension = ".out"')
    space.bon()
    assert space.files() == {name.replace(".sol", ".out"): data for name, data in BUILT.items()}


def test_with_no_answer_and_no_main_solution_nothing_passes(space):
    space.path("solutions/sum-ac.py").rename(space.path("solutions/sum.py"))
    space.write("io/1/1.sol", "")
    result = space.bon("-checkSolutions", code=1)
    assert "1/2, 2/1" in result.diagnostic("no-main-solution")["message"]
    assert result.verdicts("sum.py") == ["WA", "SKIP", "SKIP"]


def test_another_solution_can_answer_for_one_run(space):
    space.write("solutions/other.py", "print(0)")
    space.bon("a", "other", "2", "1", "-generateOutput")
    assert space.files() == {"2/1.in": b"3 30\n", "2/1.sol": b"0\n"}
    assert "other.py" in space.bon("-checkSolutions").diagnostic("answers-restored")["message"]
    assert space.files() == BUILT


@pytest.mark.parametrize("pattern", ["*", "x-wa"])
def test_the_answering_solution_must_be_one_and_not_wrong(space, pattern):
    space.write("solutions/x-wa.py", "print(0)")
    assert space.bon("-generateOutput", "-solutionFilter", pattern, code=2).codes == ["bad-filter"]
    assert space.files() == {}


def test_a_link_to_a_generated_test_is_never_behind(space):
    space.path("io/3").mkdir(parents=True)
    space.path("io/3/1.in").symlink_to("../1/1.in")
    space.bon()
    space.edit("generators/descriptor.json", '"10"', '"11"')
    space.bon()
    assert (space.read("io/3/1.sol"), space.path("io/3/1.in").is_symlink()) == ("12\n", True)


@pytest.mark.parametrize(
    "name", ["checkers/v.py", "judge/checker.py", "problem.toml", "solutions/a-ac.py", "/bon.toml", "io/1/9.in"]
)
def test_a_broken_link_is_not_taken_for_no_file(space, name):
    space.path(name).parent.mkdir(parents=True, exist_ok=True)
    space.path(name).symlink_to("nowhere")
    assert name.lstrip("/") in space.bon(code=1).out


def test_answers_can_be_replaced_while_judging(space):
    space.write("io/1/1.sol", "7\n")
    space.bon("-checkSolutions", "--replace-answers")
    assert space.files() == BUILT


def test_odd_names_and_bytes(space):
    space.describe({"[z]": [{"input": "1 2\r"}], "z": [{"input": "3 4"}], "with \u00e7": []})
    space.write("solutions/v1.2-ac.py", CORRECT)
    space.write("solutions/sum-ac.py", "import sys; print(sum(map(int, sys.stdin.buffer.read().split()[:2])))")
    for name, content in {
        "a.x.in": "1 1\n",
        "a.y.in": "2 2\n",
        "UP.IN": "5 5\n",
        ".dot.in": "",
        "deep/1.in": "",
    }.items():
        space.write(f"io/z/{name}", content)
    assert space.bon().problem["tests"] == ["[z]/1", "z/1", "z/a.x", "z/a.y", "z/UP"]
    assert [space.read(f"io/{name}.sol") for name in ("[z]/1", "z/a.x", "z/a.y", "z/UP")] == [
        "3\n",
        "2\n",
        "4\n",
        "10\n",
    ]
    assert space.read("io/[z]/1.in") == "1 2\r\n"
    assert space.path("io/with \u00e7").is_dir()


def test_generated_bytes_are_kept_but_for_line_ends(space):
    space.write("generators/gen.py", r"import sys; sys.stdout.buffer.write(b'\xe9 \r\n\n\0\r' * 1000 + b'x')")
    space.bon("-generateInput")
    assert space.files()["1/1.in"] == b"\xe9 \n\n\0\n" * 1000 + b"x\n"


def test_duplicates_are_a_warning_unless_strict_or_ignored(space):
    space.describe(DESCRIPTOR.replace('3, "input": "30"', '1, "input": "10"'))
    warning = space.bon().diagnostic("duplicate-test")
    assert (warning["message"], warning["line"]) == ("test 2/1 is the same as test 1/1", 7)
    space.bon("--strict", code=1)
    space.write("problem.toml", 'ignore = ["duplicate-test"]')
    space.bon("--strict")


def test_a_generator_that_does_not_repeat_is_named_when_the_cache_is_gone(space):
    space.write("generators/gen.py", "import os; print(int.from_bytes(os.urandom(8)), 1)")
    space.bon()
    before = space.files()
    shutil.rmtree(space.cache)
    space.bon("-checkSolutions")
    assert space.files() == before
    assert "1/1, 1/2, 2/1" in space.bon().diagnostic("test-changed")["message"]
    assert space.backups()["1/1.in"] == before["1/1.in"]


def test_sets_of_strings_repeat(space):
    space.write("generators/gen.py", "print(*set('a quick brown fox jumps over the lazy dog'.split()))")
    space.bon("-generateInput")
    assert len(set(space.files().values())) == 1


def test_raising_a_count_keeps_the_first_tests(space):
    space.describe({"1": [{"generator": "gen.py", "input": "5", "count": 3}]})
    space.bon()
    space.edit("generators/descriptor.json", "3", "4")
    assert space.bon().problem["inputs_written"] == ["1/4"]


@pytest.mark.parametrize(
    ("record", "code"), [("<<<<<<< HEAD", "bad-record"), ("[]", "bad-record"), ('{"format": 2}', "newer-record")]
)
def test_an_unreadable_record_stops_all_changes(space, record, code):
    space.bon()
    space.write("io/.bon.json", record)
    space.describe({"1": []})
    assert space.bon(code=1).codes == [code]
    assert space.files() == BUILT


def test_a_record_of_format_1_opens(space):
    """Users have committed records like this one. Every release must read it."""
    given, answer = (hashlib.sha256(data).hexdigest() for data in (b"9 9\n", b"0\n"))
    files = {
        "1/1.in": {"by": "bon", "sha256": given, "recipe": "0123456789abcdef"},
        "1/1.sol": {"by": "bon", "sha256": answer, "input": given, "stand_in": "old.py"},
        "1/2.in": {"by": "hand"},
        "1/2.sol": {"by": "hand", "sha256": answer, "input": given},
    }
    for name in files:
        space.write(f"io/{name}", "9 9\n" if name.endswith(".in") else "0\n")
    space.write("io/.bon.json", json.dumps({"format": 1, "files": files}))
    assert space.bon("-generateOutput", code=1).codes == ["hand-made-in-the-way", "answer-disputed", "answers-restored"]
    assert (space.read("io/1/1.sol"), space.read("io/1/2.sol")) == ("11\n", "0\n")


def test_a_run_killed_between_writing_a_file_and_recording_it(space):
    space.bon()
    record = json.loads(space.read("io/.bon.json"))
    space.write("io/.bon.json", json.dumps({"format": 1, "files": {}, "pending": record["files"]}))
    space.write("io/1/.bon-partial", "half")
    space.write("solutions/sum-ac.py", "print(0)")
    assert space.bon().codes == []
    assert space.files() == {name: b"0\n" if name.endswith(".sol") else data for name, data in BUILT.items()}


def test_a_test_past_the_size_limit_is_refused_unread(space):
    space.write("io/1/huge.in", "")
    with space.path("io/1/huge.in").open("wb") as file:
        file.truncate(3 << 30)
    assert space.bon(code=1).diagnostic("too-large")["file"] == "problems/a/io/1/huge.in"
