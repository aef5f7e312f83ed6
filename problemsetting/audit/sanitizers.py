"""Run the correct C and C++ solutions under the address and undefined-behaviour sanitizers."""

import re
from dataclasses import replace

from problemsetting.diagnostics import BonError, Diagnostic, Sink
from problemsetting.engine.engine import Caching, forgetting
from problemsetting.engine.tasks import together
from problemsetting.judging.jury import Jury
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Verdict
from problemsetting.stages.results import BuiltProblem
from problemsetting.text import excerpt
from problemsetting.toolchain.platforms import sanitizer_fault
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.tuning import SOLUTION

_FLAGS = ("-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS")
# Contest solutions leave their memory for the system to free.
_ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:print_legend=0"}
_SLOWDOWN = 10
# A stack overflow may be the sanitizer's own doing, as its frames are larger.
_REPORT = re.compile(r"runtime error: (.*)|(Assertion '.*' failed)|ERROR: AddressSanitizer: (?!stack-overflow)([\w-]+)")


async def audit_with_sanitizers(jury: Jury, built: BuiltProblem, sink: Sink) -> None:
    if "sanitizer" in sink.ignored:
        return
    programs = [each.program for each in jury.roles.correct if each.program.traits.c_family]
    if programs and (fault := sanitizer_fault()):
        sink.tell("note", "not-sanitized", fault)
    else:
        await together(*(_sanitize(jury, each, built, sink) for each in programs))


async def _sanitize(jury: Jury, program: Program, built: BuiltProblem, sink: Sink) -> None:
    judged, limit = built.solutions[program.name].tests, built.time_limit
    tests = [test for test in built.tests if judged[test.id].verdict in (Verdict.AC, Verdict.WA, Verdict.RE)]
    if not tests or not limit:
        return
    try:
        sanitized = await jury.build(program, replace(SOLUTION, flags=_FLAGS))
    except BonError as error:
        advice = (
            "Install the compiler's sanitizer libraries (Debian, Ubuntu: libasan8 and libubsan1, or libclang-rt-dev)."
        )
        message = f"{program.name} cannot be built with sanitizers"
        sink.tell("note", "not-sanitized", message, program.label, excerpt=error.diagnostic.excerpt, help=advice)
        return
    sanitized = replace(sanitized, executable=replace(sanitized.executable, env=_ENVIRONMENT))
    limits = jury.limits(sanitized, _SLOWDOWN * limit.ms)
    limits = replace(limits, memory_mib=3 * limits.memory_mib + 512, stack_mib=1024)
    reports: dict[Test, str] = {}
    unfinished: dict[Test, str] = {}

    async def run(test: Test) -> None:
        if not reports and len(unfinished) < 3:
            ran = await jury.run(sanitized, test, limits)
            if _REPORT.search(stderr := ran.stderr.decode("utf-8", "replace")):
                reports[test] = stderr
            elif ran.verdict not in (Verdict.AC, Verdict.WA) and judged[test.id].verdict is Verdict.AC:
                unfinished[test] = ran.reason

    await jury.engine.each(tests, run)
    if test := next((test for test in tests if test in reports), None):
        sink.add(_finding(program, test, reports[test]))
        await forgetting(jury.with_caching(Caching.FORGET).run(sanitized, test, limits))
    elif test := next((test for test in tests if test in unfinished), None):
        message = (
            f"under the sanitizers {program.name} {unfinished[test]} on test {test.id}, so it is not fully checked"
        )
        sink.tell("note", "not-sanitized", message, program.label)


def _finding(program: Program, test: Test, stderr: str) -> Diagnostic:
    found = _REPORT.search(stderr)
    assert found
    place = re.search(rf"(?:^|[/ ]){re.escape(program.main)}:(\d+)", stderr, re.MULTILINE)
    line = int(place[1]) if place else None
    source = program.source.split(b"\n")
    return Diagnostic(
        "error",
        "sanitizer",
        f"{program.name} has undefined behaviour on test {test.id}: {next(filter(None, found.groups()))[:200]}",
        file=program.label,
        line=line,
        excerpt=excerpt(source[line - 1].strip()) if line and line <= len(source) else "",
        help="Mend it: on another machine it may crash or give other answers.",
    )
