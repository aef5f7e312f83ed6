"""Run a solution and an interactor with each one's output as the other's input.

When one side dies the other usually fails too, so the verdict depends on which of them ended by itself.
To make that the same on every run, the interactor does not see the end of its input until it has acted on
all that the solution wrote.
"""

import os
import select
import sys
import time

assert sys.platform != "win32"

from problemsetting.process.posix import procfs
from problemsetting.process.posix.child import Child
from problemsetting.process.posix.supervisor import Supervisor

TYPE_CHECKING = False  # see wire.py
if TYPE_CHECKING:
    from typing import Any

_MOST_SETTLE_SECONDS = 3.0


def converse(supervisor: Supervisor, request: "dict[str, Any]") -> None:
    solution, interactor = supervisor.add("command", request["command"]), supervisor.add("partner", request["partner"])
    # The worker keeps both read ends, so that neither side gets SIGPIPE, and the solution's write end.
    queries, query_end = os.pipe()
    replies, reply_end = os.pipe()
    held = {queries, query_end, replies, reply_end}

    def close(fd: int) -> None:
        held.remove(fd)
        os.close(fd)

    try:
        interactor.start(queries, reply_end)
        close(reply_end)
        solution.start(replies, query_end)
        while solution.status is None or interactor.status is None:
            if interactor.status is not None:
                if os.waitstatus_to_exitcode(interactor.status) not in request["accepting"]:
                    solution.kill("stopped")
            elif query_end in held and _may_see_end(interactor, queries, solution):
                close(query_end)
            unread = {replies: solution, queries: interactor}
            orphaned = tuple(fd for fd, reader in unread.items() if fd in held and reader.status is not None)
            settling = solution.status is not None and query_end in held
            for fd in supervisor.wait(orphaned, 0.001 if settling else 1):
                # With its reader gone, a full pipe would block the writer for ever.
                size = len(os.read(fd, 1 << 16))
                (solution if fd == queries else interactor).piped_bytes += size
                if not size:
                    close(fd)
        interactor.ended_first = query_end in held
    finally:
        for fd in held:
            os.close(fd)


def _may_see_end(interactor: Child, queries: int, solution: Child) -> bool:
    if solution.status is None:
        return False
    waited = time.monotonic() - solution.ended_at
    # Only after a crash does the order matter.
    if solution.status == 0 or solution.stopped_for or waited > _MOST_SETTLE_SECONDS:
        return True
    if select.select([queries], [], [], 0)[0]:
        return False
    asleep = procfs.all_asleep(procfs.tree([interactor.pid]))
    return waited > 0.2 if asleep is None else asleep
