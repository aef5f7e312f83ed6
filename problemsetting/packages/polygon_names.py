"""What Polygon calls the languages, the kinds of solution and the sections of a statement."""

from problemsetting.toolchain.roles import Suffix

SOURCE_TYPES = {
    "cpp": "cpp.gcc14-64-msys2-g++23",
    "c": "c.gcc",
    "python": "python.3",
    "java": "java21",
    "rust": "rust",
    "kotlin": "kotlin19",
    "go": "go",
    "csharp": "csharp.mono",
    "haskell": "haskell.ghc",
    "pascal": "pas.fpc",
    "javascript": "v8.nodejs",
}
PYPY_TYPE = "python.pypy3-64"
TAGS = {
    Suffix.AC: "accepted",
    Suffix.WA: "wrong-answer",
    Suffix.TLE: "time-limit-exceeded",
    Suffix.MLE: "memory-limit-exceeded",
    Suffix.RE: "failed",
    Suffix.FAIL: "rejected",
    Suffix.BRUTE: "time-limit-exceeded-or-accepted",
}
# Polygon's name for each section: its usual heading, the command of Polygon's style, and other headings.
SECTIONS = {
    "input": ("Input", "InputFile", "Input format"),
    "output": ("Output", "OutputFile", "Output format"),
    "interaction": ("Interaction", "Interaction", "Interaction protocol"),
    "scoring": ("Scoring", "Scoring", "Subtasks"),
    "notes": ("Notes", "Note", "Explanation"),
}
