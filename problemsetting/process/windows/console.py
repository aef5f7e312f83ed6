"""The console: its encoding and colours, single key presses, and Ctrl-C."""

import asyncio
import ctypes
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

assert sys.platform == "win32"

import msvcrt

from problemsetting.process.windows import api

_ESCAPE_SEQUENCES = 0x4
_KEY_SECONDS = 0.05


def prepare_streams() -> None:
    for stream in (each for each in (sys.stdout, sys.stderr) if isinstance(each, io.TextIOWrapper)):
        handle, mode = msvcrt.get_osfhandle(stream.fileno()), ctypes.c_uint32()
        if api.call("GetConsoleMode", handle, ctypes.byref(mode)):
            if not api.call("SetConsoleMode", handle, mode.value | _ESCAPE_SEQUENCES):
                os.environ["TERM"] = "dumb"
        elif not (sys.flags.utf8_mode or "PYTHONIOENCODING" in os.environ):
            # PowerShell reads a program's output in the console's code page, which is not Python's default.
            with suppress(LookupError):
                stream.reconfigure(encoding=f"cp{api.call('GetConsoleOutputCP') or 65001}", errors="replace")


def on_stop(stop: Callable[[], object]) -> None:
    loop = asyncio.get_running_loop()

    def handle(*_: object) -> None:
        if loop.is_closed():
            raise KeyboardInterrupt
        loop.call_soon_threadsafe(stop)

    for number in (signal.SIGINT, signal.SIGBREAK):
        signal.signal(number, handle)


def on_resize(redraw: Callable[[], object]) -> None:
    """Windows sends no signal for it. The next frame has the new size."""


@contextmanager
def reading_keys(pressed: Callable[[str], None]) -> Iterator[None]:
    async def read() -> None:
        while True:
            await asyncio.sleep(_KEY_SECONDS)
            while msvcrt.kbhit():
                key = msvcrt.getwch()
                pressed(key + msvcrt.getwch() if key in "\0\xe0" else key)  # an arrow key is two codes

    task = asyncio.create_task(read())
    try:
        yield
    finally:
        task.cancel()
