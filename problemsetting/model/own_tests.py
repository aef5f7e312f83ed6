"""A setter's own tests of the validators and of the checker: which files they are, and what each expects."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.model.names import any_case, natural_order, visible_entries
from problemsetting.model.problem import Problem

_OUTPUT = re.compile(r"(.+)-(ac|wa|je)\.out", re.IGNORECASE)
_ANSWER_ENDINGS = (".sol", ".ans")


class ValidatorTest(NamedTuple):
    path: Path
    is_valid: bool
    set: str | None  # None: it is about no one set


class CheckerTest(NamedTuple):
    input: Path
    output: Path
    answer: Path | None  # None: the main solution gives it
    verdict: Literal["AC", "WA", "JE"]


def validator_tests(problem: Problem) -> list[ValidatorTest]:
    """Raises BonError for a file that would never be tried."""
    tests = []
    for name, is_valid in (("valid", True), ("invalid", False)):
        for path in _files_under(problem.part(f"checkers/{name}")):
            parts = path.relative_to(problem.part(f"checkers/{name}")).parts
            if path.suffix.lower() != ".in" or len(parts) > 2:
                raise _stray(problem, path, f"Name it checkers/{name}/CASE.in or checkers/{name}/SET/CASE.in.")
            tests.append(ValidatorTest(path, is_valid, parts[0] if len(parts) == 2 else None))
    return tests


def checker_tests(problem: Problem) -> list[CheckerTest]:
    """Raises BonError for a file that would never be tried."""
    paths = list(_files_under(problem.part("judge/tests")))
    inputs = {path.with_suffix("").as_posix().lower(): path for path in paths if path.suffix.lower() == ".in"}
    tests = []
    for path in paths:
        if (found := _OUTPUT.fullmatch(path.as_posix())) and (given := _input_for(found[1].lower(), inputs)):
            answers = (any_case(given.parent, given.stem + ending) for ending in _ANSWER_ENDINGS)
            verdict: Literal["AC", "WA", "JE"] = found[2].upper()  # type: ignore[assignment]
            tests.append(CheckerTest(given, path, next(filter(Path.is_file, answers), None), verdict))
    used = {path for test in tests for path in test[:3]}
    if stray := next((path for path in paths if path not in used), None):
        raise _stray(problem, stray, "A case is CASE.in with CASE-ac.out, CASE-wa.out or CASE-WORD-wa.out beside it.")
    return tests


def _input_for(stem: str, inputs: dict[str, Path]) -> Path | None:
    """The case with the longest name that an output's name starts with."""
    while stem not in inputs and "-" in stem:
        stem = stem.rpartition("-")[0]
    return inputs.get(stem)


def _files_under(folder: Path) -> Iterator[Path]:
    for entry in sorted(visible_entries(folder), key=lambda entry: natural_order(entry.name)):
        if entry.is_dir(follow_symlinks=False):
            yield from _files_under(Path(entry.path))
        elif not (entry.name.lower().startswith("readme") or entry.name.endswith(("~", ".bak", ".orig"))):
            yield Path(entry.path)


def _stray(problem: Problem, path: Path, advice: str) -> BonError:
    message = f"{path.name} is not part of any test, so it would never be tried"
    return BonError("bad-own-test", message, file=problem.workspace.label(path), help=advice)
