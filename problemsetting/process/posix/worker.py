"""The lean, long-lived process that starts programs for one slot.

On Linux a child's peak memory starts from its parent's, so bon itself must not be the parent, and this
module and those it imports keep to the smallest parts of the standard library. The worker also outlives
a `kill -9` of bon for just long enough to kill what it was running.
"""

import os
import resource
import signal
import sys

assert sys.platform != "win32"

from problemsetting.process.posix import wire
from problemsetting.process.posix.child import StreamFiles
from problemsetting.process.posix.dialogue import converse
from problemsetting.process.posix.supervisor import REQUESTS, Supervisor

TYPE_CHECKING = False  # see wire.py
if TYPE_CHECKING:
    from typing import Any

_REPLIES = 1
_PR_SET_CHILD_SUBREAPER = 36


def _run_alone(supervisor: Supervisor, request: "dict[str, Any]") -> None:
    child = supervisor.add("command", request)
    stdin = child.open_stdin()
    try:
        child.start(stdin, child.stdout)
    finally:
        os.close(stdin)
    while child.status is None:
        supervisor.wait()


def _answer(request: "dict[str, Any]", wakeup: int, files: StreamFiles) -> "tuple[Any, ...]":
    facts: list[tuple[Any, ...]] = []
    try:
        for turn in request.get("turns", [None]):
            supervisor = Supervisor(wakeup, files)
            try:
                if turn:
                    _run_alone(supervisor, request["command"] | {"argv": turn[0], "stdin": turn[1]})
                else:
                    converse(supervisor, request)
            finally:
                supervisor.end_all()
            facts += (child.facts(request["small_bytes"]) for child in supervisor.children)
            ending, code, *_, stdout, _, _ = facts[-1]
            if (ending, code) != ("exited", 0) or isinstance(stdout, str) or supervisor.cancelled:
                break
    except OSError as error:
        return "failed", (error.errno, error.strerror, error.filename)
    return "ended", facts


def serve() -> None:
    if sys.platform == "linux":
        import ctypes

        # A process that leaves its group and its parent then becomes this worker's child, and is found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    wakeup, notify = os.pipe()
    os.set_blocking(notify, False)
    signal.set_wakeup_fd(notify, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    files = StreamFiles()
    try:
        while True:
            # None is a cancellation that came after its run had ended.
            if (request := wire.receive(REQUESTS)) is not None:
                wire.send(_REPLIES, _answer(request, wakeup, files))
    except (EOFError, BrokenPipeError):
        os._exit(0)
