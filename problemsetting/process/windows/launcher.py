"""Run a slot's programs from a thread. If bon dies, their jobs close, and that kills them."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress

assert sys.platform == "win32"

import _winapi
import msvcrt

from problemsetting.process.command import Command, Ended, Ending
from problemsetting.process.windows import api
from problemsetting.process.windows.child import Child

_WATCH_MS = 20
_NO_ERROR_BOXES = 0x8003
_PIPE_BYTES = 1 << 16
_WALL_PER_SHARED_CPU = 3
# After a crash, how long the interactor gets to act on what the solution wrote: once it has read all, and at most.
_SETTLE_SECONDS, _MOST_SETTLE_SECONDS = 0.2, 3.0


class Launcher:
    alive = True

    def __init__(self) -> None:
        api.call("SetErrorMode", _NO_ERROR_BOXES)  # programs inherit it
        self._thread, self._cancelled = ThreadPoolExecutor(1), threading.Event()

    async def run(self, commands: Sequence[Command]) -> list[Ended]:
        return await self._in_thread(lambda: self._run_in_turn(commands))

    async def converse(self, command: Command, partner: Command, accepting: tuple[int, ...]) -> list[Ended]:
        return await self._in_thread(lambda: self._converse(command, partner, accepting))

    def close(self) -> None:
        self._thread.shutdown()

    async def _in_thread(self, work: Callable[[], list[Ended]]) -> list[Ended]:
        self._cancelled.clear()
        future = self._thread.submit(work)
        try:
            return await asyncio.wrap_future(future)
        except asyncio.CancelledError:
            self._cancelled.set()
            if not future.cancel():
                wait([future])
            raise

    def _watch(self, children: Sequence[Child], ms: int = _WATCH_MS) -> None:
        _winapi.WaitForMultipleObjects([each.handle for each in children if each.code is None], False, ms)
        for child in children:
            child.poll()
            if self._cancelled.is_set():
                child.kill(Ending.STOPPED)

    def _run_in_turn(self, commands: Sequence[Command]) -> list[Ended]:
        endings: list[Ended] = []
        for command in commands:
            with ExitStack() as closing:
                child = Child(command, closing)
                child.start(child.open_stdin(), child.stdout)
                while child.code is None:
                    self._watch([child])
                endings.append(ended := child.facts())
            if ended.ending is not Ending.EXITED or ended.code or not isinstance(ended.stdout, bytes):
                break
        return endings

    def _converse(self, command: Command, partner: Command, accepting: tuple[int, ...]) -> list[Ended]:
        """The order of events is as in posix/dialogue.py."""
        with ExitStack() as closing:
            solution, interactor = Child(command, closing), Child(partner, closing)
            queries, replies = _Pipe(closing), _Pipe(closing)
            interactor.start(queries.source, replies.target)
            replies.close_target()
            solution.start(replies.source, queries.target)
            while solution.code is None or interactor.code is None:
                if solution.code is None:
                    solution.excused_ms = _WALL_PER_SHARED_CPU * (solution.cpu_ms + interactor.cpu_ms)
                    interactor.started = time.monotonic()  # until then, any wait may be the other side's fault
                else:
                    interactor.piped_bytes += replies.drain()
                if interactor.code is not None:
                    solution.piped_bytes += queries.drain()
                    if interactor.code not in accepting:
                        solution.kill(Ending.STOPPED)
                elif solution.code is not None:
                    waited = time.monotonic() - solution.ended_at
                    settled = waited > (_MOST_SETTLE_SECONDS if queries.waiting() else _SETTLE_SECONDS)
                    if solution.code == 0 or solution.stopped_for or settled:
                        queries.close_target()
                both = solution.code is None and interactor.code is None
                self._watch([solution, interactor], _WATCH_MS if both else 1)
            return [solution.facts(), interactor.facts(ended_first=queries.is_open)]


class _Pipe:
    def __init__(self, closing: ExitStack) -> None:
        self.source, self.target = (
            msvcrt.open_osfhandle(end, os.O_BINARY) for end in _winapi.CreatePipe(None, _PIPE_BYTES)
        )
        self.is_open = True
        closing.callback(os.close, self.source)
        closing.callback(self.close_target)

    def close_target(self) -> None:
        if self.is_open:
            os.close(self.target)
        self.is_open = False

    def waiting(self) -> int:
        with suppress(OSError):
            return int(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(self.source), 0)[0])
        return 0

    def drain(self) -> int:
        """With its reader gone, a full pipe would block the writer for ever."""
        return len(os.read(self.source, size)) if (size := self.waiting()) else 0
