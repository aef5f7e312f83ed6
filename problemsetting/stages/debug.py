"""-debugSolutions, as in bon.ps1: a build with -DDEBUG that is told which file to write its notes to."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from problemsetting.diagnostics import BonError, Sink
from problemsetting.engine.step import EMPTY
from problemsetting.engine.tasks import together
from problemsetting.judging.jury import Jury
from problemsetting.judging.single_run import plain_step
from problemsetting.judging.test import Test
from problemsetting.judging.verdicts import Verdict
from problemsetting.model.problem import Problem
from problemsetting.process.files import replace_file
from problemsetting.process.locks import FolderLock
from problemsetting.stages.results import BuiltProblem
from problemsetting.text import to_bytes
from problemsetting.toolchain.program import Program
from problemsetting.toolchain.references import code_only
from problemsetting.toolchain.roles import Solution
from problemsetting.toolchain.tuning import SOLUTION

_ASKS_FOR_DEBUG = re.compile(rb"^[ \t]*#[ \t]*(?:el)?if[^\n]*\bDEBUG\b", re.MULTILINE)


async def debug_solutions(
    problem: Problem, jury: Jury, solutions: Sequence[Solution], built: BuiltProblem, sink: Sink
) -> None:
    """Write the debug files of each solution that tests for DEBUG. Any other would read the path as its input."""
    programs = [
        each.program
        for each in solutions
        if each.program.traits.c_family
        and any(_ASKS_FOR_DEBUG.search(code_only(source)) for source in each.program.own_sources())
    ]
    if not programs:
        advice = "A C or C++ solution opts in with #ifdef DEBUG, where it first reads the debug file's path."
        sink.tell("warning", "nothing-to-debug", "no solution takes part in -debugSolutions", help=advice)
    with FolderLock(problem.folder) as lock:
        await lock.wait()
        await together(*(_debug(problem, jury, program, built, sink) for program in programs))


async def _debug(problem: Problem, jury: Jury, program: Program, built: BuiltProblem, sink: Sink) -> None:
    try:
        debugging = await jury.build(program, replace(SOLUTION, flags=("-DDEBUG",)))
    except BonError as error:
        sink.fail(error)
        return
    assert built.time_limit
    workspace, store = problem.workspace, jury.engine.store
    folder = workspace.label(program.location.with_name(f"{program.stem}-debug"))
    verdicts = built.solutions[program.name].tests
    limits = jury.limits(debugging, 2 * built.time_limit.ms)

    async def run(test: Test) -> None:
        notes, printed = f"{folder}/{test.id}.in.debug", f"{folder}/{test.id}.in.out"
        stdin = store.put_chunks(itertools.chain([to_bytes(f"./{notes} ")], store.chunks(test.input)))
        step = plain_step(debugging, stdin, limits, problem.settings)
        step.files, step.keep = {**step.files, notes: EMPTY}, (*step.keep, "**/*.debug")
        outcome = await jury.engine.run(step, f"debug {program.name} on {test.id}")
        for name, blob in (
            (notes, outcome.files.get(notes, EMPTY)),
            (printed, outcome.files.get(problem.settings.output_file or "", outcome.stdout)),
        ):
            path = workspace.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(path, partial(store.copy_to, blob))

    await jury.engine.each([test for test in built.tests if verdicts[test.id].verdict is not Verdict.SKIP], run)
    sink.tell("note", "debug-files", f"the debug files of {program.name} are in {folder}/")
