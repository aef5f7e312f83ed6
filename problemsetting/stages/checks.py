"""The check stage: run every input check on every test, count keywords, and find invalid inputs."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import Blob, Outcome, Step
from problemsetting.engine.tasks import together
from problemsetting.model.languages import split_words
from problemsetting.process.command import MIB, Ending
from problemsetting.stages.context import Context, also_on
from problemsetting.stages.failures import describe_ending, stderr_excerpt, tool_advice
from problemsetting.stages.report import Bound, Case
from problemsetting.text import excerpt
from problemsetting.toolchain.builder import Built
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.protocols import KATTIS_ACCEPTED
from problemsetting.toolchain.roles import resolve_name

_BOUNDS_LOG = "bounds.log"
_OUTPUT_BYTES = 8 * MIB


class Finding(NamedTuple):
    """What one check made of one input."""

    complaint: str = ""  # empty if it accepts the input
    excerpt: str = ""
    help: str = ""
    broke: bool = False  # the check hit a limit, which says nothing about the input
    kattis: bool = False
    keywords: Sequence[str] = ()
    bounds: Sequence["Reach"] = ()


class Reach(NamedTuple):
    """How far one input takes one variable."""

    name: str
    at_min: bool
    at_max: bool
    low: str
    high: str


class InputCheck:
    def __init__(self, context: Context, built: Built) -> None:
        self._context, self._built = context, built
        self.name = built.program.name
        self._files = context.data.named_by(built.program)
        self._limits = context.tool_limits(built, _OUTPUT_BYTES)
        self._args = own_arguments(context, self.name)

    async def examine(self, given: Blob, set_name: str, label: str, *, cached: bool = True) -> Finding:
        args: tuple[str, ...] = self._args.get(set_name, ())
        keep: tuple[str, ...] = ()
        if self._built.program.testlib:
            args, keep = ((*args, "--group", set_name, "--testOverviewLogFileName", _BOUNDS_LOG), (_BOUNDS_LOG,))
        step = Step(self._built.executable, self._limits, args, given, self._files, keep)
        engine = self._context.engine
        return self._read(await (engine.run if cached else engine.run_afresh)(step, f"check {label} with {self.name}"))

    def _read(self, outcome: Outcome) -> Finding:
        store = self._context.engine.store
        if outcome.ending not in (Ending.EXITED, Ending.SIGNALLED):
            return Finding(describe_ending(outcome, self._limits), help=tool_advice(outcome), broke=True)
        printed = store.read(outcome.stdout).decode("utf-8", "backslashreplace")
        keywords = [word for piece in re.split(r"[,\r\n]", printed.lower()) if (word := piece.strip())]
        if outcome.ending is Ending.SIGNALLED or outcome.code not in (0, KATTIS_ACCEPTED):
            shown = stderr_excerpt(outcome) or excerpt(printed)
            return Finding(describe_ending(outcome, self._limits), shown, keywords=keywords)
        kattis = outcome.code == KATTIS_ACCEPTED
        if wrong := [line for line in printed.splitlines() if "wrong" in line.lower()]:
            return Finding('printed "wrong"', excerpt("\n".join(wrong)), kattis=kattis, keywords=keywords)
        log = store.read(outcome.files[_BOUNDS_LOG]).decode("utf-8", "replace") if outcome.files else ""
        lines = re.findall(r'^"(.*)":(.*)$', log, re.MULTILINE)
        ends = {name: pair for name, *pair in re.findall(r'^constant-bounds "(.*)": (\S+) (\S+)', log, re.MULTILINE)}
        bounds = [
            Reach(name, "min-value" in marks, "max-value" in marks, *ends.get(name, "??")) for name, marks in lines
        ]
        return Finding(kattis=kattis, keywords=keywords, bounds=bounds)


def own_arguments(context: Context, check: str) -> dict[str, tuple[str, ...]]:
    """A check's `check_args`, by set."""
    names = [program.name for program in context.roles.checks]
    return {
        set_name: tuple(split_words(args))
        for set_name, row in context.settings.sets.items()
        for typed, args in row.check_args.items()
        if resolve_name(context.problem, ("sets", set_name, "check_args", typed), typed, names) == check
    }


async def load_check(context: Context, program: Program) -> InputCheck:
    return InputCheck(context, await context.build_tool(program))


async def check_inputs(context: Context) -> None:
    for program in context.roles.checks:
        context.report.keywords[program.name] = {}
    finished = await together(*(_check_all(context, program) for program in context.roles.checks))
    context.report.checked = all(finished)


async def _check_all(context: Context, program: Program) -> bool:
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
    if said_valid and not broke:
        silent = Finding(f"exited with code 0, though it says {KATTIS_ACCEPTED} for valid inputs")
        complaints = {case: silent for case in cases if case not in said_valid} | complaints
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
