"""bon beside pisek, BAPCtools, rbx and Jen: the same work for each, in one run."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import stress
from timing import Space, medians, print_table
from tools import PEERS, Bon, Tool, install
from workloads import WORKLOADS, Task

Step = tuple[str, Sequence[Task], Callable[[Tool], float | None]]


def steps(workload: str, tasks: Sequence[Task]) -> Iterator[Step]:
    """Each starts from where the one before it ended."""

    def build(tool: Tool) -> float:
        return tool.build(tasks)

    def judge(tool: Tool) -> float:
        return tool.judge(tasks)

    yield "empty cache: generate, check, answer", tasks, build
    yield "nothing changed", tasks, build
    first, *others = tasks
    if len(first.solutions) > 1:
        yield "judge all solutions", tasks, judge
        yield "judge, nothing changed", tasks, judge
        first = replace(
            first, solutions=first.solutions | {"wa.cpp": first.solutions["wa.cpp"] + "volatile int edit;\n"}
        )
        yield "one solution edited", [first, *others], judge
    if workload != "diameter":
        return
    yield "export", [first], lambda tool: tool.export(tasks)
    name, source = next(iter(first.generators.items()))
    edited = source.replace("registerGen(argc, argv, 1);", "registerGen(argc, argv, 1), rnd.next(2);")
    assert edited != source
    yield "one generator edited", [replace(first, generators=first.generators | {name: edited})], build
    tasks = [first.as_new(7)]
    yield "a new problem, on a used machine", tasks, build


def compare(workload: str, tools: Sequence[Tool], rounds: int) -> Iterator[list[object]]:
    def measure() -> dict[tuple[str, str], float]:
        seconds = {}
        for tool in tools:
            tool.start_afresh()
        for work, tasks, run in steps(workload, WORKLOADS[workload]()):
            for tool in tools:
                for task in tasks:
                    tool.write(task)
                if taken := run(tool):
                    seconds[work, tool.name] = taken
                    print(f"{workload}, {work}: {tool.name} {taken:.2f} s", file=sys.stderr)
                if tool.inputs(tasks) != tools[0].inputs(tasks) or not tool.inputs(tasks):
                    sys.exit(f"{tool.name} has other tests than bon")
        return seconds

    seconds = medians(rounds, measure)
    for work in dict.fromkeys(work for work, _ in seconds):
        ours, *theirs = (seconds.get((work, tool.name)) for tool in tools)
        fastest = min(filter(None, theirs), default=None)
        yield [workload, work, ours, *theirs, fastest and f"{fastest / ours:.1f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="python3.12", help="the Python, 3.12 or later, to install the peers with")
    parser.add_argument("--installed", type=Path, help="a folder that keeps the peers from run to run")
    parser.add_argument("--workloads", nargs="*", default=[*WORKLOADS, "stress"], choices=[*WORKLOADS, "stress"])
    parser.add_argument("--peers", nargs="*", default=[peer.name for peer in PEERS])
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, installed = Path(scratch), (args.installed or Path(scratch)).absolute()
        chosen = (peer for peer in PEERS if peer.name in args.peers)
        tools = [Bon(root), *(peer(root, install(installed, peer.requirement, args.python)) for peer in chosen)]
        rows = [row for name in args.workloads if name in WORKLOADS for row in compare(name, tools, args.rounds)]
        print_table(["Workload", "Work (seconds)", *(tool.name for tool in tools), "Against the fastest"], rows)
        if "stress" in args.workloads:
            stress.beside_jen(Space(root / "stress"), install(installed, stress.REQUIREMENT, args.python) / "jen")


if __name__ == "__main__":
    main()
