"""The check stage: run every input check on every test, count keywords, and find invalid inputs."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable

from problemsetting.diagnostics import BonError
from problemsetting.engine.tasks import together
from problemsetting.stages.check_runs import SILENT, Finding, InputCheck, ProgramCheck, learn_protocols
from problemsetting.stages.context import Context, also_on
from problemsetting.stages.report import Bound, Case
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import FormatSource

_TESTS_ASKED_ABOUT = 10


def _mentions_42(check: Program | FormatSource) -> bool:
    return isinstance(check, Program) and any(re.search(rb"\b42\b", source) for source in check.own_sources())


async def load_check(context: Context, program: Program | FormatSource) -> InputCheck:
    if isinstance(program, FormatSource):
        from problemsetting.stages.formats import FormatCheck

        return FormatCheck(context, program)
    return ProgramCheck(context, await context.build_tool(program))


async def check_inputs(context: Context, fill_unselected: Callable[[], Awaitable[None]]) -> None:
    for program in context.roles.checks:
        context.report.keywords[program.name] = {}
    finished = await together(*(_check_all(context, program, fill_unselected) for program in context.roles.checks))
    context.report.checked = all(finished)


async def _check_all(
    context: Context, program: Program | FormatSource, fill_unselected: Callable[[], Awaitable[None]]
) -> bool:
    try:
        check = await load_check(context, program)
    except BonError as error:
        context.add(error)
        return False
    report = context.report
    keywords = report.keywords[check.name] = {case.id.set: Counter[str]() for case in report.tests}
    complaints: dict[Case, Finding] = {}
    said_valid: set[Case] = set()
    broke = False

    async def examine(case: Case) -> None:
        nonlocal broke
        if broke:  # each of the rest would likely take as long
            return
        assert case.input
        finding = await check.examine(case.input, case.id.set, str(case.id))
        broke |= finding.broke
        keywords[case.id.set].update(finding.keywords)
        if finding.complaint:
            complaints[case] = finding._replace(keywords=())
        if finding.kattis:
            said_valid.add(case)
        for name, at_min, at_max, low, high in finding.bounds:
            bound = report.bounds.setdefault(check.name, {}).setdefault(name, Bound())
            bound.min_reached |= at_min
            bound.max_reached |= at_max
            bound.minima.add(low)
            maxima = bound.maxima.setdefault(case.id.set, {})
            maxima[high] = at_max or maxima.get(high, False)

    await context.arrivals.consume(examine, context.engine.lanes)
    cases = context.tests
    if not check.says_42 and len(report.tests) < len(context.all_tests) and _mentions_42(program):
        # The filter may have left only tests that it rejects, by exiting with 0.
        await fill_unselected()
        for case in context.all_tests[:_TESTS_ASKED_ABOUT]:
            await learn_protocols([check], [case])
    if check.says_42 and not broke:
        report.says_42.add(check.name)
        # Some tests were examined before it first said 42.
        complaints = {case: SILENT for case in cases if case not in said_valid} | complaints
    if broken := [case for case in cases if case in complaints and complaints[case].broke]:
        finding = complaints[broken[0]]
        message = f"{check.name} {finding.complaint} on test {broken[0].id}{also_on(broken)}"
        context.tell("error", "check-failed", message, broken[0], help=finding.help)
    for case in cases:
        if case in complaints and not (finding := complaints[case]).broke:
            report.invalid.setdefault(case.id, f"{check.name} {finding.complaint}\n{finding.excerpt}".strip())
            message = f"test {case.id} is invalid: {check.name} {finding.complaint}"
            context.tell("error", "invalid-input", message, case, excerpt=finding.excerpt)
    return not broke
