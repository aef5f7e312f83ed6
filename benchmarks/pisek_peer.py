"""The `diameter` example, laid out for pisek."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

from timing import CHECKOUT, timed

from problemsetting.resources import TESTLIB

REQUIREMENT = "pisek==2.3.2"
_SOLUTIONS = {"two_bfs-ac.cpp": "ac.cpp", "leaves-wa.cpp": "wa.cpp", "all_bfs-tle.cpp": "tle.cpp"}
# pisek takes one generator. With no arguments it lists the tests; given a test's name, it prints that test.
_ONE_GENERATOR = """#include "testlib.h"
#define main gen_random
#include "gen_random.cpp"
#undef main
#define main gen_shape
#include "gen_shape.cpp"
#undef main
const vector<string> PLAN = {%s};
int main(int argc, char *argv[]) {
    if (argc == 1) {
        for (size_t i = 0; i < PLAN.size(); i++) printf("01_%%02zu seeded=false\\n", i + 1);
        disableFinalizeGuard();
        return 0;
    }
    vector<string> words = split(PLAN.at(atoi(argv[1] + 3) - 1), ' ');
    vector<char *> args;
    for (auto &word : words) args.push_back(word.data());
    (words[0] == "gen_random" ? gen_random : gen_shape)(args.size(), args.data());
}
"""


class Pisek:
    def __init__(self, scratch: Path, python: str) -> None:
        """`python` must be 3.12 or later."""
        environment = scratch / "pisek-venv"
        subprocess.run([python, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin/pip", "install", "--quiet", REQUIREMENT], check=True, capture_output=True)
        self._command, self.folder = environment / "bin/pisek", scratch / "pisek"

    def start_afresh(self) -> None:
        source = CHECKOUT / "problems/diameter"
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(Path(__file__).with_name("pisek"), self.folder)
        for path in (
            *source.glob("generators/*.cpp"),
            *source.glob("checkers/*"),
            *source.glob("solutions/*"),
            TESTLIB,
        ):
            shutil.copy(path, self.folder / _SOLUTIONS.get(path.name, path.name))
        sets = json.loads((source / "generators/descriptor.json").read_text())
        plan = [f'"{Path(entry["generator"]).stem} {entry["args"]} {entry["seed"]}"' for entry in sets["1"]]
        (self.folder / "gen.cpp").write_text(_ONE_GENERATOR % ", ".join(plan))
        (self.folder / "sample.in").write_text(sets["sample"][0]["input"] + "\n")
        (self.folder / "sample.out").write_text("3\n")

    def build(self) -> float:
        return timed(
            [self._command, "--plain", "--config-filename", "config-fast", "test", f"-j{os.cpu_count()}", "primary"],
            self.folder,
        )

    def judge(self) -> float:
        return timed([self._command, "--plain", "test", f"-j{os.cpu_count()}"], self.folder)


def input_digests(folder: Path) -> set[str]:
    return {hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.rglob("*.in") if path.is_file()}
