"""Stand between a solution and an interactor, and write down what they say.

It costs time, so no verdict comes from a relayed run.
"""

import io
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

TRANSCRIPT = "transcript"
_MAX_BYTES = 8 << 20


class _Transcript:
    """Each line starts with `<` if the interactor wrote it, or with `>` if the solution did."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._unfinished = b""  # the mark of a line that has not ended yet

    def add(self, mark: bytes, data: bytes) -> None:
        with self._lock:
            for line in io.BytesIO(data) if self._file.tell() < _MAX_BYTES else ():
                line_end = b"\n" if self._unfinished else b""
                start = b"" if self._unfinished == mark else line_end + mark
                self._file.write(start + line)
                self._unfinished = b"" if line.endswith(b"\n") else mark
            self._file.flush()


def _pump(source: int, target: BinaryIO, mark: bytes, transcript: _Transcript) -> None:
    with suppress(OSError), target:
        while data := os.read(source, 1 << 16):
            transcript.add(mark, data)
            target.write(data)
            target.flush()


def relay() -> None:
    """The arguments are the interactor's command."""
    interactor = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert interactor.stdin and interactor.stdout
    with open(TRANSCRIPT, "wb") as file, open(1, "wb") as to_solution:
        transcript = _Transcript(file)
        threading.Thread(target=_pump, args=(0, interactor.stdin, b"> ", transcript), daemon=True).start()
        _pump(interactor.stdout.fileno(), to_solution, b"< ", transcript)
        os._exit(interactor.wait() % 256)
