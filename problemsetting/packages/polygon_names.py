"""What Polygon calls the kinds of solution and the sections of a statement."""

from problemsetting.toolchain.roles import Suffix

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
