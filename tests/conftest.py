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
