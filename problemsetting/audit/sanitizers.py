"""Run the correct C and C++ solutions under the address and undefined-behaviour sanitizers."""

import re
from dataclasses import replace

from problemsetting.diagnostics import BonError, Diagnostic
from problemsetting.engine.tasks import together
from problemsetting.stages.context import Context
from problemsetting.stages.failures import describe_ending
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Verdict
from problemsetting.text import excerpt
from problemsetting.toolchain.platforms import sanitizer_fault
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.roles import Suffix
from problemsetting.toolchain.tuning import SOLUTION

_FLAGS = ("-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS")
# Contest solutions leave their memory for the system to free.
_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:print_legend=0"}
_SLOWDOWN = 10
# A stack overflow may be the sanitizer's own doing, as its frames are larger.
_REPORT = re.compile(r"runtime error: (.*)|(Assertion '.*' failed)|ERROR: AddressSanitizer: (?!stack-overflow)([\w-]+)")


async def audit_with_sanitizers(context: Context) -> None:
    correct = (each.program for each in context.solutions if context.roles.suffix(each) is Suffix.AC)
    programs = [each for each in correct if each.language_name in ("c", "cpp") and not context.ignores("sanitizer")]
    if programs and (fault := sanitizer_fault()):
        context.tell("note", "not-sanitized", fault)
    else:
        await together(*(_sanitize(context, each) for each in programs))


async def _sanitize(context: Context, program: Program) -> None:
    judged, limit = context.report.solutions[program.name].tests, context.report.time_limit
    cases = [case for case in context.tests if judged[case.id].verdict in (Verdict.AC, Verdict.WA, Verdict.RE)]
    if not cases or not limit:
        return
    try:
        built = await context.build_solution(program, replace(SOLUTION, flags=_FLAGS))
    except BonError as error:
        advice = (
            "Install the compiler's sanitizer libraries (Debian, Ubuntu: libasan8 and libubsan1, or libclang-rt-dev)."
        )
        message = f"{program.name} cannot be built with sanitizers"
        context.tell("note", "not-sanitized", message, program.label, excerpt=error.diagnostic.excerpt, help=advice)
        return
    built = replace(built, executable=replace(built.executable, env=_ENVIRONMENT))
    judge = Judge(context)
    limits = judge.limits(built, _SLOWDOWN * limit.ms)
    limits = replace(limits, memory_mib=3 * limits.memory_mib + 512, stack_mib=1024)
    reports: dict[Case, str] = {}
    unfinished: dict[Case, str] = {}

    async def run(case: Case) -> None:
        if not reports and len(unfinished) < 3:
            outcome = await judge.execute(built, case, limits)
            if _REPORT.search(stderr := outcome.stderr.decode("utf-8", "replace")):
                reports[case] = stderr
            elif not outcome.succeeded and judged[case.id].verdict is Verdict.AC:
                unfinished[case] = describe_ending(outcome, limits)

    await context.engine.each(cases, run)
    if case := next((case for case in cases if case in reports), None):
        context.add(_finding(program, case, reports[case]))
    elif case := next((case for case in cases if case in unfinished), None):
        message = (
            f"under the sanitizers {program.name} {unfinished[case]} on test {case.id}, so it is not fully checked"
        )
        context.tell("note", "not-sanitized", message, program.label)


def _finding(program: Program, case: Case, stderr: str) -> Diagnostic:
    found = _REPORT.search(stderr)
    assert found
    place = re.search(rf"(?:^|[/ ]){re.escape(program.main)}:(\d+)", stderr, re.MULTILINE)
    line = int(place[1]) if place else None
    source = program.source.split(b"\n")
    return Diagnostic(
        "error",
        "sanitizer",
        f"{program.name} has undefined behaviour on test {case.id}: {next(filter(None, found.groups()))[:200]}",
        file=program.label,
        line=line,
        excerpt=excerpt(source[line - 1].strip()) if line and line <= len(source) else "",
        help="Mend it: on another machine it may crash or give other answers.",
    )
