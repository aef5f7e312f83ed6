"""The main job beside bon.ps1."""

import argparse
import hashlib
import shutil
import tempfile
from pathlib import Path

from timing import Space, medians, print_table, timed

BUILD = ("-generateInput", "-generateOutput", "-checkIo")


def input_digests(folder: Path) -> set[str]:
    return {hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.rglob("*.in")}


def beside_bon_ps1(scratch: Path, script: Path, pwsh: str, rounds: int) -> list[object]:
    ours, theirs = Space(scratch / "maxsum"), Space(scratch / "maxsum-ps1")
    args = ("-problems", "maxsum", *BUILD, "-checkSolutions")

    def measure() -> dict[str, float]:
        ours.copy_example("maxsum")
        ours.empty_cache()
        theirs.copy_example("maxsum")
        shutil.copy(script, theirs.root)
        seconds = {"bon": ours.bon(*args), "ps1": timed([pwsh, "-File", script.name, *args], theirs.root)}
        assert input_digests(ours.root / "problems") == input_digests(theirs.root / "problems"), "the tests differ"
        return seconds

    seconds = medians(rounds, measure)
    return [
        "maxsum, empty cache: all stages",
        seconds["bon"],
        "bon.ps1",
        seconds["ps1"],
        seconds["ps1"] / seconds["bon"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bon_ps1", type=Path, help="your copy of bon.ps1")
    parser.add_argument("--pwsh", default="pwsh")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [beside_bon_ps1(Path(scratch), args.bon_ps1, args.pwsh, args.rounds)]
    print_table(["Work", "bon (s)", "Peer", "Peer (s)", "Ratio"], rows)


if __name__ == "__main__":
    main()
