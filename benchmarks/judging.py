"""What judging costs: comparing a 100 MB output, and 100,000 exchanges with an interactor."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from timing import Space, medians, print_table

NUMBERS = """#include <stdio.h>
int main() { for (long i = 0; i < 10000000; i++) printf("%09ld%s", i * i % 1000000007 / 2, END); }"""
EXCHANGES = 100_000
INTERACTOR = f"""#include <stdio.h>
int main() {{
    for (int i = 0, got; i < {EXCHANGES}; i++) {{
        printf("%d\\n", i), fflush(stdout);
        if (scanf("%d", &got) != 1 || got != i) return 1;
    }}
}}"""
ECHO = f"""#include <stdio.h>
int main() {{
    for (int i = 0, got; i < {EXCHANGES} && scanf("%d", &got); i++) printf("%d\\n", got), fflush(stdout);
}}"""


def comparisons(space: Space) -> list[list[object]]:
    space.write("big/generators/descriptor.json", '{"1": [{"input": "0"}]}')
    space.write("big/solutions/lines-ac.c", NUMBERS.replace("END", r'"\n"'))
    space.write("big/solutions/padded-ac.c", NUMBERS.replace("END", r'i % 2 ? " \n" : "\n"'))
    space.bon("big")
    rows = []
    for mode in ("tokens-any-case", "lines", "lines-any-order"):
        space.write("big/problem.toml", f'compare = "{mode}"')
        seconds, peak = space.measured("big")
        rows.append([f"compare 100 MB whose bytes differ, {mode}", f"{seconds:.1f} s", f"{peak:.0f} MiB"])
    return rows


def piped_directly(folder: Path) -> float:
    (queries, query_end), (replies, reply_end) = os.pipe(), os.pipe()
    started = time.perf_counter()
    pair = [
        subprocess.Popen([folder / "interactor"], stdin=queries, stdout=reply_end),
        subprocess.Popen([folder / "echo-ac"], stdin=replies, stdout=query_end),
    ]
    assert [process.wait() for process in pair] == [0, 0]
    return time.perf_counter() - started


def dialogue(space: Space) -> list[object]:
    space.write("talk/problem.toml", "time_limit = 10")
    for source in (space.write("talk/judge/interactor.c", INTERACTOR), space.write("talk/solutions/echo-ac.c", ECHO)):
        subprocess.run(["gcc", "-O2", "-w", source, "-o", space.root / source.stem], check=True)

    def measure() -> dict[str, float]:
        space.write("talk/generators/descriptor.json", f'{{"1": [{{"input": "{time.time()}"}}]}}')
        return {"bon": space.bon("talk"), "direct": piped_directly(space.root)}

    measure()
    seconds = medians(7, measure)
    ratio = f"{seconds['bon'] / seconds['direct']:.2f}x two piped processes ({seconds['direct']:.2f} s)"
    return [f"{EXCHANGES:,} exchanges, the whole command", f"{seconds['bon']:.2f} s", ratio]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Work", "Time", ""], [*comparisons(Space(Path(scratch))), dialogue(Space(Path(scratch)))])
