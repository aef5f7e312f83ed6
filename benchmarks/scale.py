"""How the main job grows: with many tiny tests, and with one huge one."""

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


def make_problem(space: Space, tests: int, lines: int) -> None:
    entry = {"generator": "gen.c", "input": lines, "count": tests}
    space.write("p/generators/descriptor.json", json.dumps({"1": [entry]}))
    space.write("p/generators/gen.c", GENERATOR)
    space.write("p/solutions/sum-ac.c", SUM)
    space.write("p/checkers/check.c", CHECK)


def main() -> None:
    sizes = [(int(word), 1) for word in sys.argv[1:]] or [(200, 1), (2_000, 1), (20_000, 1), (1, 50_000_000)]
    rows = []
    for tests, lines in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            space = Space(Path(scratch))
            make_problem(space, tests, lines)
            (first, peak), again = space.measured(), space.bon()
            rows.append([f"{tests:,} of {lines * 10:,} bytes", first, again, round(peak)])
    print_table(["Tests", "Empty cache (s)", "Nothing changed (s)", "Peak (MiB)"], rows)


if __name__ == "__main__":
    main()
