"""What a watch adds to a save, what it costs while idle, and whether its memory grows. Linux only."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import BON, Space, print_table

SAVES = 500
TESTS = 10
GENERATOR = "seed = int(input().split()[0])\nprint(seed, {})\n"


def bare_work(space: Space) -> float:
    """The same programs with no bon: a syntax check, then each generator run and each solution run, a core each."""
    generator, solution = space.root / "problems/p/generators/gen.py", space.root / "problems/p/solutions/sum-ac.py"
    each = f"seq {TESTS} | xargs -P {os.cpu_count()} -I N sh -c"
    script = f"{sys.executable} -I -S -m py_compile {generator}"
    for program in (generator, solution):
        script += f"; {each} 'echo N 1 | {sys.executable} -B {program}'"
    started = time.perf_counter()
    subprocess.run(script, shell=True, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def usage(pid: int) -> tuple[float, float]:
    """CPU seconds and resident MiB."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) / 256


def main(space: Space) -> None:
    space.write("p/generators/descriptor.json", f'{{"1": [{{"generator": "gen.py", "count": {TESTS}}}]}}')
    space.write("p/generators/gen.py", GENERATOR.format(0))
    space.write("p/solutions/sum-ac.py", "print(sum(map(int, input().split())))")
    space.write("../bon.toml", f'[languages.python]\ncompiler = "{sys.executable}"')
    command = [BON, "-watch", "--json"]
    with subprocess.Popen(command, cwd=space.root, env=os.environ | space.env, stdout=subprocess.PIPE) as watch:
        watch.stdout.readline()
        latencies, memory = [], []
        for save in range(1, SAVES + 1):
            time.sleep(0.03 if save > 1 else 1)
            started = time.perf_counter()
            space.write("p/generators/gen.py", GENERATOR.format(save))
            watch.stdout.readline()
            latencies.append(time.perf_counter() - started)
            memory.append(usage(watch.pid)[1])
        time.sleep(1)
        before = usage(watch.pid)[0]
        time.sleep(5)
        idle = usage(watch.pid)[0] - before
        watch.terminate()
    whole, bare = statistics.median(latencies), statistics.median(bare_work(space) for _ in range(15))
    rows = [
        ["From a save to the result", f"{whole * 1000:.0f} ms"],
        ["The same programs without bon", f"{bare * 1000:.0f} ms"],
        ["CPU in 5 idle seconds", f"{idle * 1000:.0f} ms"],
        [f"Memory after 20 and {SAVES} saves", f"{memory[19]:.0f} and {memory[-1]:.0f} MiB"],
    ]
    print_table(["Watch", ""], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Space(Path(scratch)))
