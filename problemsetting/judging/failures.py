"""Say in words why a run failed."""

import re

from problemsetting.engine.step import Outcome
from problemsetting.process.command import Ending, Limits, describe_signal, is_abort
from problemsetting.text import excerpt, format_seconds, format_size
from problemsetting.toolchain.program import Program


def describe_ending(outcome: Outcome, limits: Limits) -> str:
    """What the program did, to follow its name."""
    match outcome.ending:
        case Ending.EXITED:
            return f"exited with code {outcome.code}"
        case Ending.SIGNALLED:
            return f"was killed by {describe_signal(outcome.code)}"
        case Ending.CPU_LIMIT:
            return f"was stopped after {format_seconds(limits.cpu_ms)} of CPU time"
        case Ending.WALL_LIMIT:
            return f"was stopped after {format_seconds(limits.wall_ms)}, mostly idle"
        case Ending.MEMORY_LIMIT:
            return f"used more than {limits.memory_mib} MiB of memory"
        case Ending.OUTPUT_LIMIT:
            return f"printed more than {format_size(limits.output_bytes)}"
        case Ending.STOPPED:
            return "was stopped"


def has_crashed(outcome: Outcome, program: Program) -> bool:
    """Whether a tool fell over. An error code, a failed assert or an exception of its own choice is no crash."""
    if outcome.succeeded:
        return False
    if outcome.ending is Ending.SIGNALLED and not is_abort(outcome.code):
        return True
    if program.language.ran_out_of_memory(outcome.stderr):
        return True
    stderr = outcome.stderr.decode("utf-8", "replace")
    # To use what a regular expression did not find, as in `re.fullmatch(...)[1]`, is a common way to reject.
    lines = (line for line in stderr.splitlines() if "'NoneType'" not in line)
    return any(line.startswith(program.traits.own_faults) for line in lines)


def tool_advice(outcome: Outcome) -> str:
    if outcome.ending is Ending.MEMORY_LIMIT:
        return "If it needs that much, raise tool_memory_limit in problem.toml."
    return "If it needs that long, raise tool_time_limit in problem.toml." if outcome.timed_out else ""


def stderr_excerpt(outcome: Outcome) -> str:
    # A JVM, Mono, Node, Go and Pascal put the exception first and the stack below it. Others end with what matters.
    stderr = outcome.stderr.replace(b"Traceback (most recent call last):\n", b"")
    return excerpt(stderr, 5, tail=not re.search(rb"\n[\t ]+at |\ngoroutine \d|\n  \$[0-9A-F]{8}", stderr))
