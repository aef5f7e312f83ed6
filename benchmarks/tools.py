"""Each tool's layout of a task, and its commands. All are told to use every core."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import time
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

import yaml
from timing import BON, timed
from workloads import Task

from problemsetting.resources import TESTLIB

JOBS = f"-j{os.cpu_count()}"


def install(folder: Path, requirement: str, python: str) -> Path:
    """Returns the environment's bin folder. pip compiles the bytecode."""
    home = folder / requirement.partition("=")[0]
    if not home.exists():
        subprocess.run([python, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", requirement], check=True)
    return home / "bin"


def verdict_of(file: str) -> str:
    return re.match("ac|wa|tle", file)[0]


class Tool:
    name = requirement = ""
    tests = ""  # a pattern for the inputs that it makes

    def __init__(self, root: Path, installed: Path | None = None) -> None:
        self.root, self.bin = root / self.name, installed
        self.env = {"XDG_CONFIG_HOME": str(self.root / "config"), "TMPDIR": str(self.root / "tmp")}

    def start_afresh(self) -> None:
        """As on a machine that has never run it."""
        shutil.rmtree(self.root, ignore_errors=True)
        (self.root / "tmp").mkdir(parents=True)

    def folder(self, task: Task) -> Path:
        return self.root / "problems" / task.name

    def write(self, task: Task) -> None:
        """Only the files that differ, as an editor would."""
        for name, text in self.files(task).items():
            path = self.folder(task) / name
            if not path.exists() or path.read_text() != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)

    def files(self, task: Task) -> dict[str, str]:
        raise NotImplementedError

    def build(self, tasks: Sequence[Task]) -> float:
        raise NotImplementedError

    def judge(self, tasks: Sequence[Task]) -> float:
        raise NotImplementedError

    def export(self, tasks: Sequence[Task]) -> float | None:
        return None

    def in_each(self, tasks: Sequence[Task], command: str, *args: str) -> float:
        return sum(timed([self.bin / command, *args], self.folder(task), self.env) for task in tasks)

    def inputs(self, tasks: Iterable[Task]) -> set[str]:
        paths = (path for task in tasks for path in self.folder(task).glob(self.tests) if path.is_file())
        return {hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def _testlib(task: Task, *folders: str) -> dict[str, str]:
    return {f"{folder}testlib.h": TESTLIB.read_text() for folder in folders if task.uses_testlib}


class Bon(Tool):
    name, tests = "bon", "io/*/*.in"

    def files(self, task: Task) -> dict[str, str]:
        calls = (call.partition(" ") for call in task.plan)
        entries = [{"generator": f"{name}.cpp", "args": args} for name, _, args in calls]
        sets = {"sample": [{"input": task.sample[0].rstrip()}], "1": entries}
        named = {file: file.replace(".", f"-{verdict_of(file)}.") for file in task.solutions}
        return {
            "problem.toml": f'time_limit = 1\nmemory_limit = 256\nmain = "{next(iter(named.values()))}"\n',
            "generators/descriptor.json": json.dumps(sets, indent=1),
            "checkers/validator.cpp": task.validator,
            **{f"generators/{name}.cpp": source for name, source in task.generators.items()},
            **{f"solutions/{named[file]}": source for file, source in task.solutions.items()},
        }

    def run(self, *args: str) -> float:
        seconds = timed([BON, *args], self.root, self.env | {"BON_CACHE_DIR": str(self.root / "cache")})
        # It may have left a compiler precompiling a header, which must not slow the next tool.
        time.sleep(0.2)
        while not subprocess.run(["pgrep", "-f", f"{self.root}/cache/.*precompiled"], capture_output=True).returncode:
            time.sleep(0.1)
        return seconds

    def build(self, tasks: Sequence[Task]) -> float:
        return self.run(",".join(task.name for task in tasks), "-generateInput", "-checkIo", "-generateOutput")

    def judge(self, tasks: Sequence[Task]) -> float:
        return self.run(",".join(task.name for task in tasks), "-checkSolutions")

    def export(self, tasks: Sequence[Task]) -> float:
        return sum(self.run("export", task.name, "--format", "polygon") for task in tasks)


_PISEK_CONFIG = """[task]
version=v3
[tests]
in_gen=generate
gen_type=pisek-v1
validator=validator
validator_type=simple-0
out_check=%s
in_format=binary
out_format=binary
[limits]
input_max_size=0
output_max_size=0
[build]
headers_cpp=%s
comp_args=%s
[build_gen]
extras=%s
[test01]
points=100
[run_solution]
time_limit=1
"""
# pisek takes one generator. With no arguments it lists the tests; given a test's name, it prints that test.
_PISEK_GENERATOR = """#include <cstdio>
#include <cstdlib>
#include <cstring>
%s
struct { int (*run)(int, char **); char words[80]; } plan[] = {%s};
int main(int argc, char *argv[]) {
    for (size_t i = 0; argc == 1 && i < sizeof plan / sizeof *plan; i++) printf("01_%%04zu seeded=false\\n", i);
    if (argc == 1) fflush(stdout), _Exit(0);
    char *words[9];
    int count = 0, number = atoi(argv[1] + 3);
    for (char *word = strtok(plan[number].words, " "); word; word = strtok(0, " ")) words[count++] = word;
    plan[number].run(count, words);
}
"""


class Pisek(Tool):
    name, requirement, tests = "pisek", "pisek==2.3.2", "tests/_inputs/*.in"

    def files(self, task: Task) -> dict[str, str]:
        def included(name: str) -> str:
            return f'#define main {name}\n#define revision {name}_revision\n#include "{name}.cpp"\n#undef main\n'

        def config(compare: str, solutions: Iterable[str]) -> str:
            rows = {"ac": "tests=11", "wa": "tests=XW", "tle": "tests=1T"}
            sections = [f"[solution_{file.partition('.')[0]}]\n{rows[verdict_of(file)]}\n" for file in solutions]
            extras = " ".join(f"{name}.cpp" for name in task.generators)
            head = _PISEK_CONFIG % (compare, "testlib.h" * task.uses_testlib, "-w" * task.uses_testlib, extras)
            return head + "".join(sections).replace("tests=11", "primary=yes", 1)

        calls = ", ".join(f'{{{call.split()[0]}, "{call}"}}' for call in task.plan)
        return {
            "config": config("diff", task.solutions),
            "config-build": config("diff", list(task.solutions)[:1]),
            "generate.cpp": _PISEK_GENERATOR % ("".join(map(included, task.generators)), calls),
            "validator.cpp": task.validator,
            **dict(zip(("sample.in", "sample.out"), task.sample, strict=True)),
            **{f"{name}.cpp": source for name, source in task.generators.items()},
            **task.solutions,
            **_testlib(task, ""),
        }

    def build(self, tasks: Sequence[Task]) -> float:
        return self.in_each(tasks, "pisek", "--plain", "--config-filename", "config-build", "test", JOBS, "primary")

    def judge(self, tasks: Sequence[Task]) -> float:
        return self.in_each(tasks, "pisek", "--plain", "test", JOBS)


class Bapctools(Tool):
    name, requirement, tests = "BAPCtools", "bapctools==2026.10.0", "data/s*/*.in"
    _FOLDERS = (("ac", "accepted"), ("wa", "wrong_answer"), ("tle", "time_limit_exceeded"))

    def start_afresh(self) -> None:
        super().start_afresh()
        languages = {
            "cpp": {"compile": "g++ -w -O2 -std=c++20 -o {binary} {files}"},
            "python3": {"compile": "python3 -m py_compile {files}", "run": 'python3 "{mainfile}"'},
            "java": {"compile": "javac -encoding UTF-8 -sourcepath {path} -d {path} {files}"},
        }
        (self.root / "config/bapctools").mkdir(parents=True)
        (self.root / "config/bapctools/languages.yaml").write_text(yaml.safe_dump(languages))

    def files(self, task: Task) -> dict[str, str]:
        validator = task.validator.replace("inf.readEof();", "inf.readEof(), exit(42);")
        problem = {"problem_format_version": "2025-09", "name": task.name, "limits": {"time_limit": 1.0}}
        plan = {
            "solution": f"/submissions/accepted/{next(iter(task.solutions))}",
            "version": "2025-12",
            "generators": {name: [f"{name}.cpp", *_testlib(task, "")] for name in task.generators},
            "data": {
                "sample": {"data": [{"": {"in": task.sample[0]}}]},
                "secret": {"data": [{"": call} for call in task.plan]},
            },
        }
        return {
            "problem.yaml": yaml.safe_dump(problem | {"uuid": str(uuid.uuid5(uuid.NAMESPACE_URL, task.name))}),
            "statement/problem.en.tex": "\\problemname{}\n",
            "generators/generators.yaml": yaml.safe_dump(plan),
            "input_validators/v/v.cpp": f"#define OK_EXIT_CODE 42\n#define FAIL_EXIT_CODE 43\n{validator}",
            **{f"generators/{name}.cpp": source for name, source in task.generators.items()},
            **{
                f"submissions/{dict(self._FOLDERS)[verdict_of(file)]}/{file}": text
                for file, text in task.solutions.items()
            },
            **_testlib(task, "generators/", "input_validators/v/"),
        }

    def bt(self, tasks: Sequence[Task], *args: str) -> float:
        # Any warning makes it exit with 1, so only an error counts as a failure.
        command = [self.bin / "bt", *args, "-B"]
        return sum(
            timed(command, self.folder(task), self.env, failed_if=r"ERROR|Traceback|crashed|Failed|not found")
            for task in tasks
        )

    def build(self, tasks: Sequence[Task]) -> float:
        return self.bt(tasks, "generate", JOBS, "-S", "--no-visualizer")

    def judge(self, tasks: Sequence[Task]) -> float:
        return self.bt(tasks, "run", JOBS, "-o")

    def export(self, tasks: Sequence[Task]) -> float:
        return self.bt(tasks, "zip", "--force", "--no-generate", "--no-solutions", "--kattis")


class Rbx(Tool):
    name, requirement, tests = "rbx", "rbx-cp==2.3.3", "build/tests/*/*.in"
    _OUTCOMES = (("ac", "ACCEPTED"), ("wa", "WRONG_ANSWER"), ("tle", "TIME_LIMIT_EXCEEDED"))

    def start_afresh(self) -> None:
        """It would download these."""
        super().start_afresh()
        shutil.copytree(
            next(self.bin.parent.glob("lib/*/site-packages/rbx/resources/predownloaded")), self.root / "config/rbx"
        )

    def files(self, task: Task) -> dict[str, str]:
        problem = {
            "name": task.name,
            "timeLimit": 1000,
            "memoryLimit": 1024,
            "outputLimit": 1 << 20,
            "validator": {"path": "validator.cpp"},
            "testcases": [
                {"name": "samples", "testcaseGlob": "sample.in"},
                {"name": "secret", "generatorScript": {"path": "plan.txt"}},
            ],
            "solutions": [{"path": file, "outcome": dict(self._OUTCOMES)[verdict_of(file)]} for file in task.solutions],
        }
        return {
            "problem.rbx.yml": yaml.safe_dump(problem),
            "plan.txt": "\n".join(task.plan) + "\n",
            "sample.in": task.sample[0],
            "validator.cpp": task.validator,
            **{f"{name}.cpp": source for name, source in task.generators.items()},
            **task.solutions,
        }

    def build(self, tasks: Sequence[Task]) -> float:
        return self.in_each(tasks, "rbx", "build", "-v1")

    def judge(self, tasks: Sequence[Task]) -> float:
        return self.in_each(tasks, "rbx", "run", "-v3", "--fail-fast")

    def export(self, tasks: Sequence[Task]) -> float:
        return self.in_each(tasks, "rbx", "package", "polygon", "-v0")


PEERS = (Pisek, Bapctools, Rbx)
