"""bon: tests and answers that programming-contest setters can trust. docs/python.md describes what is here."""

from problemsetting.version import VERSION

__version__ = VERSION

# The `bon` command and its workers import this package too, so each name is loaded only when it is first used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from problemsetting.api import build, judge
    from problemsetting.api_results import JudgedSolution, JudgedTest, ProblemResult, TestFiles
    from problemsetting.diagnostics import BonError, Diagnostic
    from problemsetting.judging.verdicts import Verdict

__all__ = [
    "BonError",
    "Diagnostic",
    "JudgedSolution",
    "JudgedTest",
    "ProblemResult",
    "TestFiles",
    "Verdict",
    "build",
    "judge",
]
_HOMES = {
    "api": ("build", "judge"),
    "api_results": ("JudgedSolution", "JudgedTest", "ProblemResult", "TestFiles"),
    "diagnostics": ("BonError", "Diagnostic"),
    "judging.verdicts": ("Verdict",),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
