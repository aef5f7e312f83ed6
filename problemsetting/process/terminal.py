"""Run a user's own interactive program in a terminal of its own."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from problemsetting.diagnostics import BonError
from problemsetting.process.machine import IS_WINDOWS, NO_TERMINAL

_KEPT_BYTES = 16 << 20


class Finished(NamedTuple):
    code: int | None  # None: it was stopped
    printed: bytes


def require_terminal() -> None:
    if IS_WINDOWS:
        raise BonError("missing-tool", NO_TERMINAL)


def run_in_terminal(argv: Sequence[str], cwd: Path, seconds: float, *, attach: bool) -> Finished:
    """With `attach`, the user sees it and can type to it."""
    import pexpect

    printed = bytearray()

    def keep(data: bytes) -> bytes:
        printed.extend(data)
        del printed[:-_KEPT_BYTES]
        return data

    size = shutil.get_terminal_size()
    child: Any = pexpect.spawn(
        argv[0], list(argv[1:]), cwd=str(cwd), dimensions=(size.lines, size.columns), timeout=None
    )

    def stop() -> None:
        assert child.pid
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        if attach and sys.stdin.isatty():
            child.interact(escape_character=None, output_filter=keep)
        with suppress(pexpect.EOF):
            while True:
                keep(child.read_nonblocking(1 << 16, timeout=None))
        child.wait()
    finally:
        timer.cancel()
        stop()
        child.close(force=True)
    return Finished(child.exitstatus, bytes(printed))
