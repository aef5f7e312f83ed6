"""How each command grows with the tests, the bytes and the problems."""

import json
import sys
import tempfile
from pathlib import Path

from timing import Space, print_table

GENERATOR = """#include <stdio.h>
int main() {
    long seed, n;
    scanf("%ld %ld", &seed, &n);
    for (long i = 0; i < n; i++) printf("%09ld\\n", (seed + i * i) % 1000000000);
}"""
SUM = """#include <stdio.h>
int main() {
    long sum = 0;
    for (int c; (c = getchar_unlocked()) != EOF;) sum += c;
    printf("%ld\\n", sum);
}"""
CHECK = '#include <stdio.h>\nint main() { puts(getchar() == EOF ? "wrong" : "fine"); }'


def make_problem(space: Space, tests: int, lines: int, name: str = "p") -> None:
    entry = {"generator": "gen.c", "input": lines, "count": tests}
    space.write(f"{name}/generators/descriptor.json", json.dumps({"1": [entry]}))
    space.write(f"{name}/generators/gen.c", GENERATOR)
    space.write(f"{name}/solutions/sum-ac.c", SUM)
    space.write(f"{name}/checkers/check.c", CHECK)

    space.write(f"{name}/problem.toml", "time_limit = 10")


# Problems, tests in each, and lines of 10 bytes in each test.
SIZES = {
    "20 tests": (1, 20, 1),
    "2,000 tests": (1, 2_000, 1),
    "20,000 tests": (1, 20_000, 1),
    "100 MB": (1, 10, 1_000_000),
    "1 GB": (1, 10, 10_000_000),
    "5 problems": (5, 20, 1),
    "50 problems": (50, 20, 1),
}
COMMANDS = {
    "Empty cache": (),
    "Nothing changed": (),
    "audit": ("audit",),
    "report": ("report",),
    "strength --mutants": ("strength", "p0", "--mutants"),
    "export": ("export", "p0", "--format", "polygon", "-o", "p.zip"),
    "import": ("import", "p.zip", "--name", "again"),
    "--help": ("--help",),
}


def main() -> None:
    rows = []
    for size in sys.argv[1:] or SIZES:
        problems, tests, lines = SIZES[size]
        with tempfile.TemporaryDirectory() as scratch:
            space = Space(Path(scratch))
            for number in range(problems):
                make_problem(space, tests, lines + number, f"p{number}")
            figures = [space.measured(*args) for args in COMMANDS.values()]
            rows.append([size, *(f"{seconds:.2f} s, {peak:.0f} MiB" for seconds, peak in figures)])
    print_table(["Input", *COMMANDS], rows)


if __name__ == "__main__":
    main()
