"""`bon jen`: a stress test of two commands, in any folder, with no problem around them."""

import os
import re
import shutil
from pathlib import Path

from problemsetting.diagnostics import BonError
from problemsetting.engine.engine import Engine
from problemsetting.engine.step import Executable
from problemsetting.engine.tasks import together
from problemsetting.jen.file import FormatFile
from problemsetting.model.languages import Language, language_of, split_words
from problemsetting.model.problem import Problem, SettingsFile
from problemsetting.model.settings import Settings
from problemsetting.model.workspace import Workspace
from problemsetting.process.machine import shell_command
from problemsetting.stages.context import Context
from problemsetting.stages.options import Options
from problemsetting.stages.report import ProblemReport
from problemsetting.stress.problem import Stress, contender, tell_finding
from problemsetting.stress.search import Plan, Search
from problemsetting.stress.sources import FormatInputs
from problemsetting.stress.trial import Contender, Trial
from problemsetting.toolchain.builder import Builder, Built
from problemsetting.toolchain.program import Program, load_program


async def stress_commands(
    engine: Engine, file: FormatFile, commands: tuple[str, str], settings: Settings, plan: Plan, result: Stress
) -> ProblemReport:
    """`commands` are the one to test and the reference."""
    workspace, report = Workspace(Path.cwd()), ProblemReport(file.name)
    # The folder is the format's own path, under which there can be no solutions, checks or judge.
    problem = Problem(workspace, file.name, file.path.absolute(), settings, (SettingsFile("", "", {}),), None)
    context = Context(problem, Options(), engine, Builder(engine, workspace), report)
    tested, reference = await together(*(_contender(context, command) for command in commands))
    result.reference, result.tested = reference.name, (tested.name,)
    trial = Trial(context, reference, [tested], [], [])
    await Search(engine, trial, [FormatInputs(file, file.label, ())], plan, result).run()
    if result.found:
        tell_finding(context, result.found, reference.name)
    context.builder.precompiler.start_wanted()
    return report


async def _contender(context: Context, command: str) -> Contender:
    """A source file is built as a solution would be. Anything else is a command, as Jen takes it."""
    here, languages = context.problem.workspace.root, context.settings.languages
    if os.path.isfile(command) and language_of(command, languages):
        return await contender(context, load_program(here / command, context.problem.workspace, languages))
    if os.path.isfile(command):
        argv = [str(here / command)]
    elif (
        re.search(r"[|&;<>()$`*?~\\\n]|^\w+=", command.replace(os.sep, "/"))
        or command.count("'") % 2
        or command.count('"') % 2
    ):
        argv = shell_command(command)
    else:
        argv = split_words(command) or [""]
    if (found := shutil.which(argv[0])) is None:
        raise BonError(
            "usage", f"{command} cannot be run", help="Give a program that exists and is executable, or a source file."
        )
    executable = Executable((os.path.abspath(found), *argv[1:]), cwd=here)
    program = Program(Path(command), command, "", Language(), here, {}, "", (), (), {}, (), frozenset())
    return Contender(Built(program, executable, context.settings.memory_limit))
