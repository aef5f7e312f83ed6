"""problemsetting.build and problemsetting.judge, called in this process."""

import asyncio
import dataclasses
import pickle
import re
import signal
import subprocess
import sys

import pytest
from harness import CHECKOUT, CORRECT, is_running, needs, wait_until

import problemsetting


@pytest.fixture(autouse=True)
def same_machine_as_the_command(empty, monkeypatch):
    for name in ("BON_CACHE_DIR", "BON_PRECOMPILE", "XDG_STATE_HOME", "PATH"):
        monkeypatch.setenv(name, empty.env[name])


def test_build_does_what_the_command_does_and_prints_nothing(space, capfd):
    space.write("solutions/x-wa.py", "print(11)")
    built = problemsetting.build(space.path(""))
    assert (built.ok, built.diagnostics, built.time_limit) == (True, (), 1)
    assert (built.tests["1/2"].input.read_text(), built.tests["1/2"].answer.read_text()) == ("2 20\n", "22\n")
    assert [each.verdict for each in built.solutions["x-wa.py"].tests.values()] == ["AC", "WA", "WA"]
    assert capfd.readouterr() == ("", "")
    assert space.bon().ran == 0


def test_results_are_frozen_and_can_be_pickled(space):
    built = problemsetting.build(str(space.path("")))
    with pytest.raises(dataclasses.FrozenInstanceError):
        built.ok = False
    with pytest.raises(TypeError):
        built.solutions["sum-ac.py"].tests["1/1"] = None
    assert pickle.loads(pickle.dumps(built)) == built


def test_a_fault_is_a_diagnostic_and_only_not_starting_raises(space):
    space.write("checkers/v.py", "assert input() != '2 20'")
    built = problemsetting.build(space.path(""))
    assert (built.ok, [test.valid for test in built.tests.values()]) == (False, [True, False, True])
    space.describe("{oops")
    assert [each.code for each in problemsetting.build(space.path("")).diagnostics] == ["bad-descriptor"]
    for wrong, code in ((space.path("/problems/b"), "unknown-problem"), (space.root, "no-workspace")):
        with pytest.raises(problemsetting.BonError) as raised:
            problemsetting.build(wrong)
        assert raised.value.diagnostic.code == code
    with pytest.raises(problemsetting.BonError, match="no file"):
        problemsetting.judge(space.path(""), ["nowhere.py"])


def test_judge_expects_nothing_and_loses_no_program(space):
    for name, source in {
        "anna/a.py": CORRECT,
        "bob/a.py": "print(11)",
        "bob/named-ac.py": "def (",
        "bob/notes.txt": "",
        "odd.xyz": "",
    }.items():
        space.write(f"/sent/{name}", source)
    before = space.files("solutions")
    judged = problemsetting.judge(space.path(""), [space.path(f"/sent/{name}") for name in ("anna", "bob", "odd.xyz")])
    assert {name: each.tests["1/2"].verdict for name, each in judged.solutions.items()} == {
        "anna/a.py": "AC",
        "bob/a.py": "WA",
        "named-ac.py": "CE",
        "odd.xyz": "CE",
    }
    assert (judged.ok, [each.code for each in judged.diagnostics]) == (True, ["unknown-language"])
    assert space.files("solutions") == before


def test_it_works_inside_a_running_event_loop(space):
    async def cell():
        return problemsetting.judge(space.path(""), space.path("solutions/sum-ac.py"))

    assert asyncio.run(cell()).solutions["sum-ac.py"].tests["2/1"].verdict == "AC"


def test_an_interrupt_stops_every_program(space):
    pid = space.path("/pid")
    space.write(
        "generators/gen.py", f"import os, time; open({str(pid)!r}, 'w').write(str(os.getpid())); time.sleep(99)"
    )
    script = "import problemsetting; problemsetting.build('problems/a', jobs=1)"
    process = space.start(bon=[sys.executable, "-c", script])
    running = int(wait_until(lambda: pid.exists() and pid.read_text()))
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in process.communicate(timeout=20)[1]
    assert not is_running(running)


def test_importing_the_package_loads_none_of_it():
    script = (
        "import sys, problemsetting; print(sorted(name for name in sys.modules if name.startswith('problemsetting')))"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert said == "['problemsetting', 'problemsetting.version']\n"
    assert all(getattr(problemsetting, name) for name in problemsetting.__all__)


@needs("g++")
def test_the_manuals_example(empty, monkeypatch):
    empty.copy_example("diameter")
    monkeypatch.chdir(empty.root)
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text())[1], names)
    assert names["judged"].solutions["leaves-wa.cpp"].tests["1/4"].verdict == "WA"
