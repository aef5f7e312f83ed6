"""No value of a setting or of a variable gives a traceback, or a message with Python's own notation in it."""

import json
import re
import subprocess
from dataclasses import fields

import pytest
from harness import BON, c_solution, needs
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import problemsetting
from problemsetting.model.languages import Language
from problemsetting.model.settings import SetSettings, Settings, SolutionSettings

WORDS = [
    "",
    " ",
    "'",
    '"a',
    "''",
    "~nobody-at-all/x",
    "{x}",
    "{compiler}",
    "{source}",
    "-",
    "/",
    ".",
    "..",
    "**",
    "é",
    "a\nb",
]
WORDS += ["9" * 5000, "-1", "\\", "1", "sum-ac", "/dev/null"]
KEYS = [
    *(each.name for each in fields(Settings)),
    *(f"sets.1.{each.name}" for each in fields(SetSettings)),
    "sets.1.check_args.v",
    *(f"solutions.sum-ac.{each.name}" for each in fields(SolutionSettings)),
    *(f"languages.{name}.{each.name}" for name in ("python", "c", "new") for each in fields(Language)),
]
SCALARS = st.sampled_from(
    [*map(json.dumps, [*WORDS, "\0"]), "0", "1", "-1", "1e308", "nan", "true", "2000-01-01", "{}"]
)
VALUES = SCALARS | st.lists(SCALARS, max_size=2).map(lambda items: f"[{', '.join(items)}]")
RAW_PYTHON = re.compile(r"\[\('|<class |object at 0x|\bb'|Errno|\bNone\b|PosixPath")


@pytest.fixture
def build(space, monkeypatch):
    for name in ("BON_CACHE_DIR", "BON_PRECOMPILE", "XDG_STATE_HOME", "PATH"):
        monkeypatch.setenv(name, space.env[name])
    monkeypatch.chdir(space.root)
    space.describe({"1": [{"generator": "gen.py", "seed": 1, "input": "1"}]})
    space.write("checkers/v.py", "")
    space.write("solutions/c-ac.c", c_solution())

    def run():
        try:
            said = problemsetting.build(space.path("")).diagnostics
        except problemsetting.BonError as error:
            said = [error.diagnostic]
        assert not [each for each in said if RAW_PYTHON.search(each.message + each.help)]

    return run


@needs("gcc")
@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(key=st.sampled_from(KEYS), value=VALUES)
def test_settings(space, build, key, value):
    space.write("problem.toml", f"{key} = {value}")
    build()


@needs("gcc")
@pytest.mark.parametrize(
    "name", ["CC", "CPATH", "BON_CACHE_LIMIT_MIB", "BON_PRECOMPILE", "HOME", "PATH", "PWD", "XDG_STATE_HOME"]
)
def test_variables(build, monkeypatch, name):
    for word in WORDS:
        if word not in ("/", "..") or name not in ("HOME", "XDG_STATE_HOME"):  # bon would write there
            monkeypatch.setenv(name, word)
            build()


def test_a_full_disk_in_bon_new(empty):
    script = 'mount -t tmpfs -o size=4k tmpfs "$PWD" && cd "$PWD" && "$@" new b; ls -A'
    if subprocess.run("unshare -rm true", shell=True, capture_output=True).returncode:
        pytest.skip("needs unshare")
    result = empty.text(bon=["unshare", "-rm", "sh", "-c", script, "sh", *BON])
    assert re.search(r"No space left on device: .*problems/b/", result.err) and not RAW_PYTHON.search(result.err)
    assert result.out == ""
