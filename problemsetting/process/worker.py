"""The lean, long-lived process that starts programs for one slot.

On Linux a child's peak memory starts from its parent's, so bon itself must not be the parent, and this
module and those it imports keep to the smallest parts of the standard library. The worker also outlives
a `kill -9` of bon for just long enough to kill what it was running.
"""

import os
import resource
import select
import signal
import sys
import time

from problemsetting.process import procfs, wire
from problemsetting.process.child import Child, StreamFiles

TYPE_CHECKING = False  # see wire.py
if TYPE_CHECKING:
    from typing import Any

_REQUESTS, _REPLIES = 0, 1
_WATCH_SECONDS = 0.02
_PR_SET_CHILD_SUBREAPER = 36


class Supervisor:
    """Waits for the programs of one request, and sees that none of their processes survives it."""

    def __init__(self, wakeup: int, files: StreamFiles) -> None:
        self.wakeup, self._files = wakeup, files
        self.children: list[Child] = []
        self.watch_at = time.monotonic() + _WATCH_SECONDS

    def add(self, role: str, request: "dict[str, Any]") -> Child:
        self.children.append(Child(role, request, self._files))
        return self.children[-1]

    def wait(self) -> None:
        """Return once a process has ended or the limits have been checked."""
        timeout = max(0.0, self.watch_at - time.monotonic())
        ready, _, _ = select.select([_REQUESTS, self.wakeup], [], [], timeout)
        if _REQUESTS in ready:
            wire.receive(_REQUESTS)  # the only message sent during a run cancels it
            self._kill_children()
        if self.wakeup in ready:
            os.read(self.wakeup, 4096)
            self._reap()
        if time.monotonic() >= self.watch_at:
            self._enforce_limits()
            self.watch_at = time.monotonic() + _WATCH_SECONDS

    def end_all(self) -> None:
        self._kill_children()
        while self._reap():
            for pid in procfs.tree(procfs.children(os.getpid())):
                try:
                    os.kill(pid, signal.SIGKILL)
                except OSError:
                    continue
            time.sleep(0.001)

    def _kill_children(self) -> None:
        for child in self.children:
            if child.pid and child.status is None:
                child.kill("stopped")

    def _enforce_limits(self) -> None:
        known = {child.pid for child in self.children}
        strays = [pid for pid in procfs.children(os.getpid()) if pid not in known]
        for child in self.children:
            if child.status is None:
                child.enforce_limits(strays)

    def _reap(self) -> bool:
        """Collect every process that has ended. Returns whether any is left."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if not pid:
                return True
            for child in self.children:
                if child.pid == pid:
                    child.reaped(status, usage)


def _run_alone(supervisor: Supervisor, request: "dict[str, Any]") -> None:
    child = supervisor.add("command", request)
    stdin = child.open_stdin()
    try:
        child.start(stdin, child.stdout)
    finally:
        os.close(stdin)
    while child.status is None:
        supervisor.wait()


def _answer(request: "dict[str, Any]", supervisor: Supervisor) -> "tuple[Any, ...]":
    try:
        try:
            _run_alone(supervisor, request["command"])
        finally:
            supervisor.end_all()
        return "ended", [child.facts(request["small_bytes"]) for child in supervisor.children]
    except OSError as error:
        return "failed", (error.errno, error.strerror, error.filename)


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
            if (request := wire.receive(_REQUESTS)) is not None:
                wire.send(_REPLIES, _answer(request, Supervisor(wakeup, files)))
    except (EOFError, BrokenPipeError):
        os._exit(0)
