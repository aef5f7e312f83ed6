"""List a problem's tests: those of the descriptor and those on disk, in bon's order."""

from typing import NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.model.descriptor import MAX_TESTS, Call
from problemsetting.model.names import SAMPLE_SET, TestId, natural_order
from problemsetting.model.problem import Problem
from problemsetting.testset.io_folder import IoFolder


class PlannedTest(NamedTuple):
    """A test that the problem should have. Its input may be yet to make."""

    id: TestId
    call: Call | None  # None: the descriptor does not list it

    @property
    def hand_made(self) -> bool:
        return self.call is None or self.call.entry.premade

    @property
    def generator(self) -> str | None:
        return self.call.entry.generator if self.call else None


class Plan(NamedTuple):
    tests: list[PlannedTest]
    dropped: list[TestId]  # files of bon's own that the descriptor no longer lists

    @property
    def sets(self) -> list[str]:
        return list(dict.fromkeys(test.id.set for test in self.tests))


async def plan_tests(problem: Problem, io: IoFolder) -> Plan:
    """Samples come first, then the descriptor's sets as it lists them, then other sets."""
    descriptor = problem.descriptor
    tests = {test: PlannedTest(test, call) for test, call in descriptor.calls()} if descriptor else {}
    dropped = []
    for test, name in io.inputs().items():
        if test not in tests:
            # With no descriptor nothing could make these files again, so they all stay.
            if descriptor and await io.is_own(name):
                dropped.append(test)
            else:
                tests[test] = PlannedTest(test, None)
    if len(tests) > MAX_TESTS:
        raise BonError("too-large", f"a problem can have at most {MAX_TESTS:,} tests", file=problem.io_label)
    others = sorted({test.set for test in tests} - set(problem.listed_sets), key=natural_order)
    sets = sorted([*problem.listed_sets, *others], key=lambda name: name.lower() != SAMPLE_SET)
    rank = {name: place for place, name in enumerate(sets)}

    def order(test: PlannedTest) -> tuple[int, object]:
        return rank[test.id.set], natural_order(test.id.stem)

    return Plan(sorted(tests.values(), key=order), sorted(dropped, key=lambda test: natural_order(str(test))))
