"""Time whole commands, as a user would run them, and print a table of ratios."""

import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

CHECKOUT = Path(__file__).resolve().parent.parent
BON = str(Path(sys.executable).with_name("bon"))


def timed(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None, *, failed_if: str = ""
) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    seconds = time.perf_counter() - started
    if re.search(failed_if, done.stdout + done.stderr) if failed_if else done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return seconds


def medians(rounds: int, measure: Callable[[], Mapping[str, float]]) -> dict[str, float]:
    """`measure` times all the tools once, so that a slow spell of the machine hits them alike."""
    samples = [measure() for _ in range(rounds)]
    return {key: statistics.median(sample[key] for sample in samples) for key in samples[0]}


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(tabulate(rows, headers, "github", floatfmt=".2f"))


@dataclass(frozen=True)
class Space:
    """A scratch workspace with a cache of its own."""

    root: Path

    @property
    def env(self) -> dict[str, str]:
        # Making headers in the background would slow whichever tool is timed next.
        return {"BON_CACHE_DIR": str(self.root / "cache"), "BON_PRECOMPILE": "0"}

    def copy_example(self, name: str) -> None:
        shutil.rmtree(self.root / "problems" / name, ignore_errors=True)
        hand_made = ("1.in", "2.in") if name == "maxsum" else ()
        shutil.copytree(
            CHECKOUT / "problems" / name, self.root / "problems" / name, ignore=shutil.ignore_patterns("io")
        )
        for file in hand_made:
            self.write(f"{name}/io/1/{file}", (CHECKOUT / "problems" / name / "io/1" / file).read_bytes())
        shutil.copytree(CHECKOUT / "libs", self.root / "libs", dirs_exist_ok=True)

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.root / "problems" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def empty_cache(self) -> None:
        shutil.rmtree(self.root / "cache", ignore_errors=True)

    def bon(self, *args: str) -> float:
        return timed([BON, *args], self.root, self.env)

    def measured(self, *args: str) -> tuple[float, float]:
        """Seconds, and the peak MiB of bon or of any program that it ran, whichever is larger."""
        started = time.perf_counter()
        process = subprocess.Popen([BON, *args], cwd=self.root, env=os.environ | self.env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"bon {args} failed")
        return time.perf_counter() - started, usage.ru_maxrss / 1024
