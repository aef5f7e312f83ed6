import pytest


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("# limits\ntime_limt = 1", 2, "Did you mean time_limit?"),
        ('title = "x"\ntime_limit = "1"', 2, "valid number"),
        ("time_limit = nan", 1, "time_limit"),
        ("memory_limit = true", 1, "integer"),
        ('compare = "token"', 1, "'tokens'"),
        ("\ntime_limit = 1,5", 2, "TOML"),
        ("[sets.1]\npoints = 1\n[sets.2]\npoints = -1", 4, "greater than"),
        ("[sets.1]\ntime_limit = 1", 2, "Move it above"),
        ("\n[sets.3]\npoints = 1", 2, "no set 3"),
        ('[sets.2]\nneeds = ["one"]', 2, "no set one"),
        ('main = "sun-ac.py"', 1, "Did you mean sum-ac.py?"),
        ('[solutions."nope.py"]\npasses = []', 1, "names no file"),
        ('[languages.cpp]\nflags = "\'"', 2, "cannot be split"),
        ('compare = "exact"\ntolerance = 0.1', 2, "no meaning"),
        ("a = " + "[" * 5000, 1, "nested"),
        ("time_limit = 1".encode("utf-16-le"), 1, "byte order mark"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_fault_gets_its_file_line_and_cause(space, text, line, said):
    space.write("problem.toml", text)
    (error,) = space.bon(code=1).json["diagnostics"]
    assert (error["file"], error["line"]) == ("problems/a/problem.toml", line)
    assert said in f"{error['message']} {error['help']}"


def test_a_problem_overrides_the_workspace(space):
    space.write("/bon.toml", 'time_limit = 3\r\nanswer_extension = ".out"\r\nmain = "elsewhere.cpp"'.encode("utf-16"))
    space.write("Problem.toml", "time_limit = 4".encode("utf-8-sig"))
    assert space.bon().problem["time_limit"]["seconds"] == 4
    assert "1/1.out" in space.files()


def test_broken_workspace_settings_stop_bon_from_starting(space):
    space.write("/bon.toml", "nonsense")
    assert space.bon(code=2).codes == ["bad-settings"]
