"""The parts of kernel32 that the standard library does not wrap."""

import ctypes
import sys
from ctypes import c_int64, c_size_t, c_uint64, wintypes
from typing import Any

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)

BASIC_ACCOUNTING, PROCESS_LIST, EXTENDED_LIMITS = 1, 3, 9
LIMIT_TIME, LIMIT_MEMORY, NO_CRASH_DIALOG, KILL_ON_CLOSE = 0x4, 0x200, 0x400, 0x2000


def call(name: str, *args: object) -> int:
    """Integers go as wide as a handle, which every narrower parameter accepts too. Returns 0 on failure."""
    function = _kernel[name] if name not in _functions else _functions[name]
    function.restype = wintypes.HANDLE if name in ("CreateJobObjectW", "OpenProcess") else wintypes.DWORD
    _functions[name] = function
    return function(*(c_size_t(each) if isinstance(each, int) else each for each in args)) or 0


_functions: dict[str, Any] = {}


def require(name: str, *args: object) -> int:
    if result := call(name, *args):
        return result
    raise ctypes.WinError(ctypes.get_last_error())


class JobLimits(ctypes.Structure):
    _fields_ = (
        ("process_time", c_int64),
        ("job_time", c_int64),
        ("flags", wintypes.DWORD),
        ("working_set", c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io", c_uint64 * 6),
        ("process_memory", c_size_t),
        ("job_memory", c_size_t),
        ("peaks", c_size_t * 2),
    )


class JobAccounts(ctypes.Structure):
    _fields_ = (("user", c_int64), ("kernel", c_int64), ("period", c_int64 * 2), ("counts", wintypes.DWORD * 4))


class JobProcesses(ctypes.Structure):
    _fields_ = (("assigned", wintypes.DWORD), ("listed", wintypes.DWORD), ("ids", c_size_t * 1024))


class MemoryCounters(ctypes.Structure):
    _fields_ = (("header", wintypes.DWORD * 2), ("peak", c_size_t), ("resident", c_size_t), ("others", c_size_t * 6))


def query_job(job: int, kind: int, into: ctypes.Structure) -> None:
    call("QueryInformationJobObject", job, kind, ctypes.byref(into), ctypes.sizeof(into), None)


def thread_cpu_ms(thread: int) -> float:
    created, ended, kernel, user = (c_int64() for _ in range(4))
    call("GetThreadTimes", thread, *map(ctypes.byref, (created, ended, kernel, user)))
    return (kernel.value + user.value) / 10_000


def process_memory(process: int) -> MemoryCounters:
    counters = MemoryCounters()
    call("K32GetProcessMemoryInfo", process, ctypes.byref(counters), ctypes.sizeof(counters))
    return counters
