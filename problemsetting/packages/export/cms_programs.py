"""The programs in a CMS task's check/ folder, which CMS runs as they are: a checker, or else a manager."""

from dataclasses import replace

from problemsetting.judging.test import Test
from problemsetting.packages.export.adapters import as_judge, judge_switches
from problemsetting.packages.export.contents import Contents, Runnable, zipped
from problemsetting.packages.export.problem import ExportProblem
from problemsetting.packages.export.programs import SingleFileProgram
from problemsetting.packages.one_file import template
from problemsetting.process.machine import IS_LINUX
from problemsetting.toolchain.program import Program

_SHEBANG = b"#!/usr/bin/env python3\n"
_WRAPPED = "-Wl,--wrap=fopen,--wrap=fopen64,--wrap=freopen,--wrap=open"  # as manager_hook.c defines them


async def checker_files(problem: ExportProblem) -> Contents:
    settings = problem.settings
    if not problem.roles.checker and settings.compare == "lines" and not settings.allowed_error:
        return {}  # that is how CMS compares
    source = as_judge(problem, (await problem.judges()).get("checker") or problem.comparer(), for_cms=True)
    files = Contents(source.files())
    if source.language == "python":
        return files | {"checker": Runnable(_SHEBANG + source.text)}
    root = problem.problem.folder
    like = Program(
        root / source.name, source.name, "cpp", settings.languages["cpp"], root, {}, "", (), (), {}, (), frozenset()
    )
    return files | {"checker": Runnable(await _binary(problem, source, problem.roles.checker or like))}


async def manager_files(problem: ExportProblem) -> Contents:
    """The manager is a zip that Python runs. It holds the interactor and the checker, whose sources lie beside it."""
    files, members, judges = Contents(), {}, await problem.judges()
    for role, source in judges.items():
        program = problem.roles.interactor if role == "interactor" else problem.roles.checker
        assert program
        files |= source.files()
        if source.language == "python":
            members[role] = source.text
        elif program.traits.c_family:
            hooked = replace(source, linked={f"bon-hook.{source.language}": template("manager_hook.c")})
            members[role] = await _binary(problem, hooked, program, _WRAPPED)
        else:
            what = f"the protocol of {program.name}, and bon can adapt only C, C++ and Python to its own"
            raise problem.refusal(what, file=program.label)
    arguments, switches = judge_switches(problem)
    values = {
        **switches,
        "ARGUMENTS": arguments,
        "HAS_CHECKER": "checker" in judges,
        "IN_PYTHON": [role for role, source in judges.items() if source.language == "python"],
    }
    head = "".join(f"BON_{name} = {value!a}\n" for name, value in values.items()) + "\n\n"
    members["__main__.py"] = head.encode() + template("testlib_score.py.in") + template("manager.py.in")
    return files | {"manager": Runnable(_SHEBANG + zipped(members))}


def manager_input(problem: ExportProblem, test: Test) -> bytes:
    """A test with its answer in front, since CMS gives a manager only the input. No solution sees this file."""
    assert test.answer
    read = problem.engine.store.read
    return b"bon-answer %d\n" % test.answer.size + read(test.answer) + read(test.input)


async def _binary(problem: ExportProblem, source: SingleFileProgram, like: Program, *flags: str) -> bytes:
    if not IS_LINUX:
        advice = "Export on Linux, or write it in Python."
        raise problem.refusal(f"{source.name} without a Linux binary, which only Linux can build", advice)
    return await problem.compile(source, like, "-static", "-s", *flags)
