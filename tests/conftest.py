import pytest
from hypothesis import settings

pytest.register_assert_rewrite("harness")

from harness import CORRECT, DESCRIPTOR, GENERATOR, Space  # noqa: E402

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def empty(tmp_path):
    return Space(tmp_path)


@pytest.fixture
def space(empty):
    """One tiny good problem, `a`: add two numbers. Each test breaks it in one way."""
    empty.describe(DESCRIPTOR)
    empty.write("generators/gen.py", GENERATOR)
    empty.write("solutions/sum-ac.py", CORRECT)
    return empty


# Beside the tests that run in process, the quick tier has these files of whole-command tests.
QUICK_FILES = ("test_api.py", "test_checks.py", "test_io_folder.py", "test_settings.py", "test_solutions.py")


def pytest_collection_modifyitems(items):
    for item in items:
        runs_programs = {"empty", "tmp_path"} & set(item.fixturenames)
        if item.path.name in QUICK_FILES or not runs_programs:
            item.add_marker(pytest.mark.quick)
