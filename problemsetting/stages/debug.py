"""-debugSolutions, as in bon.ps1: a build with -DDEBUG that is told which file to write its notes to."""

import itertools
import re
from dataclasses import replace
from functools import partial

from problemsetting.diagnostics import BonError
from problemsetting.engine.step import EMPTY, Step
from problemsetting.engine.tasks import together
from problemsetting.process.locks import FolderLock
from problemsetting.stages.answers import UNTIMED_MS
from problemsetting.stages.context import Context
from problemsetting.stages.io_folder import replace_file
from problemsetting.stages.judge import Judge
from problemsetting.stages.report import Case, Verdict
from problemsetting.text import to_bytes
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import code_only
from problemsetting.toolchain.tuning import SOLUTION

_ASKS_FOR_DEBUG = re.compile(rb"^[ \t]*#[ \t]*(?:el)?if[^\n]*\bDEBUG\b", re.MULTILINE)


async def debug_solutions(context: Context, judge: Judge) -> None:
    """Only a solution that tests for DEBUG takes part: any other would read the path as its input."""
    programs = [
        each.program
        for each in context.solutions
        if each.program.language_name in ("c", "cpp")
        and any(_ASKS_FOR_DEBUG.search(code_only(source)) for source in each.program.own_sources())
    ]
    if not programs:
        advice = "A C or C++ solution opts in with #ifdef DEBUG, where it first reads the debug file's path."
        context.tell("warning", "nothing-to-debug", "no solution takes part in -debugSolutions", help=advice)
    with FolderLock(context.problem.folder) as lock:
        await lock.wait()
        await together(*(_debug(context, judge, program) for program in programs))


async def _debug(context: Context, judge: Judge, program: Program) -> None:
    try:
        built = await context.build_solution(program, replace(SOLUTION, flags=("-DDEBUG",)))
    except BonError as error:
        context.add(error)
        return
    workspace, store = context.problem.workspace, context.engine.store
    folder = workspace.label(program.path.with_name(f"{program.path.stem}-debug"))
    verdicts = context.report.solutions[program.name].tests
    limits = judge.limits(built, context.report.time_limit.ms * 2 if context.report.time_limit else UNTIMED_MS)

    async def run(case: Case) -> None:
        assert case.input
        notes, printed = f"{folder}/{case.id}.in.debug", f"{folder}/{case.id}.in.out"
        stdin = store.put_chunks(itertools.chain([to_bytes(f"./{notes} ")], store.chunks(case.input)))
        step = Step(built.executable, limits, stdin=stdin, files={notes: EMPTY}, keep=("**/*.debug",))
        outcome = await context.engine.run(step, f"debug {program.name} on {case.id}")
        for name, blob in ((notes, outcome.files.get(notes, EMPTY)), (printed, outcome.stdout)):
            path = workspace.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(str(path), partial(store.copy_to, blob))

    await context.engine.each([case for case in context.tests if verdicts[case.id].verdict is not Verdict.SKIP], run)
    context.tell("note", "debug-files", f"the debug files of {program.name} are in {folder}/")
