"""List a problem's tests: those of the descriptor and those on disk, in bon's order."""

from problemsetting.diagnostics import BonError
from problemsetting.model.descriptor import MAX_TESTS
from problemsetting.model.names import SAMPLE_SET, TestId, natural_order
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import IoFolder
from problemsetting.stages.report import Case


async def plan_tests(context: Context, io: IoFolder) -> tuple[list[Case], list[TestId]]:
    """The tests, and the files of bon's own that the descriptor no longer lists.

    Samples come first, then the descriptor's sets as it lists them, then other sets.
    """
    descriptor = context.problem.descriptor
    cases = {test: Case(test, call) for test, call in descriptor.calls()} if descriptor else {}
    dropped = []
    for test, name in io.inputs().items():
        if test not in cases:
            # With no descriptor nothing could make these files again, so they all stay.
            if descriptor and await io.is_own(name):
                dropped.append(test)
            else:
                cases[test] = Case(test, None)
    if len(cases) > MAX_TESTS:
        raise BonError("too-large", f"a problem can have at most {MAX_TESTS:,} tests", file=context.io_label)
    listed = list(descriptor.sets) if descriptor else []
    others = sorted({test.set for test in cases} - set(listed), key=natural_order)
    sets = sorted([*listed, *others], key=lambda name: name.lower() != SAMPLE_SET)
    rank = {name: place for place, name in enumerate(sets)}

    def order(case: Case) -> tuple[int, object]:
        return rank[case.id.set], natural_order(case.id.stem)

    return sorted(cases.values(), key=order), sorted(dropped, key=lambda test: natural_order(str(test)))
