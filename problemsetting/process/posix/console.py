"""The terminal: signals, and single key presses with no Enter."""

import asyncio
import os
import signal
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

assert sys.platform != "win32"


def prepare_streams() -> None:
    """They are ready as they are."""


def on_stop(stop: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(number, stop)


def on_resize(redraw: Callable[[], object]) -> None:
    asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, redraw)


@contextmanager
def reading_keys(pressed: Callable[[str], None]) -> Iterator[None]:
    if not sys.stdin or not sys.stdin.isatty():
        yield
        return
    fd, loop = sys.stdin.fileno(), asyncio.get_running_loop()
    before = termios.tcgetattr(fd)

    def read() -> None:
        keys = "q"  # if the terminal is gone
        with suppress(OSError):
            keys = os.read(fd, 64).decode("utf-8", "replace") or keys
        # An arrow key is a sequence that starts as Escape does.
        for key in [keys] if keys.startswith("\x1b") else keys:
            pressed(key)

    tty.setcbreak(fd)
    loop.add_reader(fd, read)
    try:
        yield
    finally:
        loop.remove_reader(fd)
        with suppress(termios.error):
            termios.tcsetattr(fd, termios.TCSADRAIN, before)
