"""A command to run, its limits, and the facts of how it ended. No verdicts here."""

import signal
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

MIB = 1 << 20
# Streams up to this size travel as bytes, which saves a file for each tiny test.
SMALL_BYTES = 1024


@dataclass(frozen=True, slots=True)
class Limits:
    cpu_ms: int
    wall_ms: int  # time spent waiting for a core does not count, where the system can tell
    memory_mib: int  # resident, for the whole process tree
    stack_mib: int
    output_bytes: int  # for each of stdout, stderr and any file written


@dataclass(frozen=True, slots=True)
class Command:
    argv: tuple[str, ...]
    env: Mapping[str, str]
    scratch: Path  # its streams are kept in files beside this folder
    stdin: bytes | Path
    limits: Limits
    cwd: Path


class Ending(StrEnum):
    EXITED = "exited"
    SIGNALLED = "signalled"
    CPU_LIMIT = "cpu"
    WALL_LIMIT = "wall"
    MEMORY_LIMIT = "memory"
    OUTPUT_LIMIT = "output"
    STOPPED = "stopped"  # by bon, because the result was no longer needed


@dataclass(frozen=True, slots=True)
class Ended:
    ending: Ending
    code: int  # the exit code, or the signal's number
    cpu_ms: int
    wall_ms: int
    memory_kib: int
    stdout: bytes | Path  # a path is the caller's to move away before the next run
    stderr: bytes  # its head and tail
    ended_first: bool  # of an interactor: it ended without having seen the end of its input


_SIGNAL_CAUSES = {
    "SIGSEGV": "invalid memory access or stack overflow",
    "SIGABRT": "abort, a failed assert or an uncaught exception",
    "SIGFPE": "division by zero",
    "SIGILL": "often a function that lacks its return",
}


def describe_signal(number: int) -> str:
    name = next((known.name for known in signal.Signals if known == number), f"signal {number}")
    return f"{name} ({_SIGNAL_CAUSES[name]})" if name in _SIGNAL_CAUSES else name


def killed_by_outsider(ending: Ending, code: int) -> bool:
    """Whether the user or the system ended a run, so that it says nothing about the program."""
    return ending is Ending.SIGNALLED and describe_signal(code) in ("SIGKILL", "SIGTERM", "SIGINT")
