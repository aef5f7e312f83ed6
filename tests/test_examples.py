"""The main job on the examples. expected/ holds what bon.ps1 and three other tools make of them."""

import hashlib

import pytest
from harness import CHECKOUT, needs

pytestmark = needs("g++")


def assert_expected_files(space, name):
    lines = (CHECKOUT / f"tests/expected/{name}.sha256").read_text().splitlines()
    files = {path: data for path, data in space.files(f"/problems/{name}/io").items() if "sample" not in path}
    assert {path: hashlib.sha256(data).hexdigest() for path, data in files.items()} == {
        line.split()[1]: line.split()[0] for line in lines
    }


def test_maxsum_comes_out_as_from_bon_ps1(empty):
    empty.copy_example("maxsum")
    empty.copy_from_checkout("libs")
    sources = set(empty.files("/"))
    result = empty.bon("-problems", "maxsum", "-generateInput", "-generateOutput", "-checkIo", "-checkSolutions")
    assert_expected_files(empty, "maxsum")
    assert result.problem["keywords"] == {
        "ending.cpp": {"1": {"clean end": 7}, "2": {"clean end": 11}},
        "kinds.cpp": {"1": {"all negative": 2, "easy": 7}, "2": {"all negative": 1, "hard": 11}},
    }
    verdicts = result.verdicts("empty-wa.cpp")
    assert (verdicts[:7].count("AC"), verdicts[7:].count("AC")) == (5, 10)
    assert all("/io/" in name for name in set(empty.files("/")) - sources)
    assert empty.bon().ran == 0


def test_diameter_comes_out_as_from_other_tools(empty):
    empty.copy_example("diameter")
    result = empty.bon()
    assert_expected_files(empty, "diameter")
    assert result.codes == []
    assert result.problem["bounds"]["validator.cpp"]["n"] == {"min_reached": True, "max_reached": True}
    assert result.verdicts("all_bfs-tle.cpp")[-11:] == ["SKIP"] * 11
    assert empty.bon().ran == 0


@pytest.mark.parametrize(
    "name", sorted({path.name for path in (CHECKOUT / "problems").iterdir()} - {"maxsum", "diameter"})
)
def test_the_other_examples_pass_the_audit(empty, name):
    empty.copy_example(name)
    assert all(each["as_expected"] for each in empty.bon("audit", "--strict").problem["solutions"].values())
