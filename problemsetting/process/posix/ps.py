"""Live figures from `ps`, for systems with no /proc, such as macOS."""

import os
import sys

assert sys.platform != "win32"


def group_usage(group: int) -> tuple[float, int]:
    """CPU milliseconds and resident KiB, summed over a process group."""
    cpu_ms, memory_kib = 0.0, 0
    for row in _listing().splitlines():
        if len(fields := row.split()) == 3 and fields[0] == b"%d" % group:
            cpu_ms += 1000 * seconds_of(fields[2])
            memory_kib += int(fields[1])
    return cpu_ms, memory_kib


def seconds_of(clock: bytes) -> float:
    """macOS writes 1:02.50, and Linux 00:01:02."""
    return float(
        sum(float(part) * 60**place for place, part in enumerate(reversed(clock.rpartition(b"-")[2].split(b":"))))
    )


def _listing() -> bytes:
    source, target = os.pipe()
    with open(source, "rb") as listing:
        try:
            argv = ["/bin/ps", "-A", "-o", "pgid=", "-o", "rss=", "-o", "time="]
            pid = os.posix_spawn(
                argv[0], argv, {}, file_actions=[(os.POSIX_SPAWN_DUP2, target, 1), (os.POSIX_SPAWN_DUP2, target, 2)]
            )
        except OSError:
            return b""
        finally:
            os.close(target)
        rows = listing.read()
    os.waitpid(pid, 0)
    return rows
