"""The process interface, with real programs that misbehave. These run on every platform."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from harness import needs

from problemsetting.engine.runner import base_environment
from problemsetting.process.command import MIB, Command, Ending, Limits, describe_signal
from problemsetting.process.launcher import Launcher
from problemsetting.process.locks import FolderLock

LIMITS = Limits(cpu_ms=10_000, wall_ms=30_000, memory_mib=256, stack_mib=8, output_bytes=MIB)
# It appends to a file for as long as it lives.
HEARTBEAT = "import time\nwhile True: open('beats', 'a').write('.'); time.sleep(0.02)"
START_HEARTBEAT = f"""import os, subprocess, sys, time
subprocess.Popen([sys.executable, '-c', {HEARTBEAT!r}])
while not os.path.exists('beats'): time.sleep(0.01)
"""


@pytest.fixture
def command(tmp_path):
    def make(source, *args, stdin=b"", name="a ç", **limits):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        argv = (str(source), *args) if isinstance(source, Path) else (sys.executable, "-S", "-c", source, *args)
        return Command(argv, base_environment(), folder, stdin, replace(LIMITS, **limits), folder)

    return make


def launch(work):
    async def main():
        launcher = Launcher()
        try:
            return await work(launcher)
        finally:
            launcher.close()

    return asyncio.run(main())


def run(command):
    return launch(lambda launcher: launcher.run([command]))[0]


def is_beating(command):
    before = (command.cwd / "beats").stat().st_size
    time.sleep(0.4)
    return (command.cwd / "beats").stat().st_size > before


def test_bytes_arguments_and_the_exit_code_pass_unchanged(command):
    args = ["a b", "", 'say "x"', "back\\", "%PATH%", "$HOME", "é&|"]
    source = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.stderr.write(ascii(sys.argv[1:])); sys.exit(42)"
    ended = run(command(source, *args, stdin=b"1\r\n\x1a\0\n"))
    assert (ended.ending, ended.code, ended.stdout) == (Ending.EXITED, 42, b"1\r\n\x1a\0\n")
    assert ended.stderr.decode() == ascii(args)


def test_a_large_output_is_a_file_that_can_be_moved(command, tmp_path):
    ended = run(command("import sys; sys.stdout.write('x' * 5000)"))
    assert ended.stdout.rename(tmp_path / "kept").read_bytes() == b"x" * 5000


@pytest.mark.parametrize(
    ("source", "limits", "ending"),
    [
        ("while True: pass", {"cpu_ms": 500}, Ending.CPU_LIMIT),
        ("import time; time.sleep(100)", {"wall_ms": 1500}, Ending.WALL_LIMIT),
        ("import time; x = b'x' * (200 << 20); time.sleep(100)", {"memory_mib": 100}, Ending.MEMORY_LIMIT),
        ("while True: print('x' * 999)", {}, Ending.OUTPUT_LIMIT),
        ("import sys\nwhile True: sys.stderr.write('x' * 999)", {}, Ending.OUTPUT_LIMIT),
        (
            "import subprocess, sys; subprocess.run([sys.executable, '-c', 'while 1: 0'])",
            {"cpu_ms": 1500},
            Ending.CPU_LIMIT,
        ),
    ],
)
def test_limits(command, source, limits, ending):
    if "subprocess" in source and "WINEPREFIX" in os.environ:
        pytest.skip("Wine does not add up a job's CPU time")
    assert run(command(source, **limits)).ending is ending


def test_time_and_memory_are_the_programs_own(command):
    busy = run(
        command(
            "import time\nx = b'x' * (100 << 20)\nend = time.process_time() + 0.5\nwhile time.process_time() < end: pass"
        )
    )
    idle = run(command("import time; time.sleep(1.5)"))
    assert busy.cpu_ms >= 400 and idle.cpu_ms < idle.wall_ms - 1200
    assert 100 << 10 < busy.memory_kib < 200 << 10 and idle.memory_kib < 70 << 10


@pytest.mark.parametrize("then", ["", "time.sleep(100)"])
def test_nothing_that_a_program_starts_outlives_it(command, then):
    run(given := command(START_HEARTBEAT + then, wall_ms=5000))
    assert not is_beating(given)


def test_a_cancelled_run_is_killed_and_the_next_one_works(command):
    given = command(START_HEARTBEAT + "time.sleep(100)")

    async def work(launcher):
        task = asyncio.create_task(launcher.run([given]))
        while not (given.cwd / "beats").exists():
            await asyncio.sleep(0.02)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        assert not is_beating(given)
        return await launcher.run([command("print(end='ok')")])

    assert launch(work)[0].stdout == b"ok"


@needs("gcc")
def test_a_crash_has_a_name(command, tmp_path):
    (tmp_path / "a.c").write_text("int main() { return *(volatile int *) 0; }")
    subprocess.run([shutil.which("gcc"), "a.c", "-o", "crash.exe"], cwd=tmp_path, check=True)
    ended = run(command(tmp_path / "crash.exe"))
    assert ended.ending is Ending.SIGNALLED and "invalid memory access" in describe_signal(ended.code)


@pytest.mark.parametrize(
    ("solution", "endings", "interactor_first"),
    [
        ("print(int(input()) + 1)", [(Ending.EXITED, 0), (Ending.EXITED, 0)], None),
        ("print(0, flush=True)\nwhile True: pass", [(Ending.STOPPED, None), (Ending.EXITED, 1)], True),
        ("raise SystemExit(9)", [(Ending.EXITED, 9), (Ending.EXITED, 2)], False),
        ("input(); print(8, flush=True); print('x' * 300000)", [(Ending.EXITED, 0), (Ending.EXITED, 0)], True),
    ],
)
def test_a_dialogue(command, solution, endings, interactor_first):
    interactor = (
        "import sys\nprint(7, flush=True)\nline = sys.stdin.readline()\nsys.exit(2 if not line else int(line) != 8)"
    )
    pair = command(solution), command(interactor, name="partner")
    ended = launch(lambda launcher: launcher.converse(*pair, (0,)))
    assert [(each.ending, each.code if each.ending is Ending.EXITED else None) for each in ended] == endings
    assert interactor_first in (None, ended[1].ended_first)


def test_locks(tmp_path):
    with FolderLock(tmp_path) as one, FolderLock(tmp_path) as two, FolderLock(tmp_path) as three:
        assert one.take(shared=True) and two.take(shared=True) and not three.take()
    with FolderLock(tmp_path) as one, FolderLock(tmp_path) as two:
        assert one.take() and not two.take(shared=True)
    assert not os.listdir(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no ps")
def test_figures_from_ps_as_on_macos():
    from problemsetting.process.posix.ps import group_usage, seconds_of

    source = "import time\nx = b'x' * (100 << 20)\nwhile time.process_time() < 1.1: pass\nprint(flush=True)\ninput()"
    with subprocess.Popen([sys.executable, "-c", source], stdin=-1, stdout=-1, process_group=0) as process:
        process.stdout.readline()
        cpu_ms, memory_kib = group_usage(process.pid)
        process.kill()
    assert 1000 <= cpu_ms < 2000 and 100 << 10 < memory_kib < 200 << 10
    assert seconds_of(b"1:02.50") == 62.5
