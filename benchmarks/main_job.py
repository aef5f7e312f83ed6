"""The main job beside pisek and, if you have it, beside bon.ps1."""

import argparse
import shutil
import tempfile
from pathlib import Path

from pisek_peer import Pisek, input_digests
from timing import Space, medians, print_table, timed

BUILD = ("-generateInput", "-generateOutput", "-checkIo")


def beside_pisek(scratch: Path, python: str, rounds: int) -> list[list[object]]:
    pisek, space = Pisek(scratch, python), Space(scratch / "diameter")

    def measure() -> dict[str, float]:
        pisek.start_afresh()
        space.copy_example("diameter")
        space.empty_cache()
        seconds = {"bon build": space.bon(*BUILD), "pisek build": pisek.build()}
        assert input_digests(space.root / "problems") == input_digests(pisek.folder / "tests"), "the tests differ"
        seconds |= {"bon same": space.bon(*BUILD), "pisek same": pisek.build()}
        return seconds | {"bon judge": space.bon("-checkSolutions"), "pisek judge": pisek.judge()}

    seconds = medians(rounds, measure)
    works = {"build": "empty cache: generate, check, answer", "same": "nothing changed", "judge": "then judge"}
    pairs = {work: (seconds[f"bon {key}"], seconds[f"pisek {key}"]) for key, work in works.items()}
    return [[f"diameter, {work}", ours, "pisek", theirs, theirs / ours] for work, (ours, theirs) in pairs.items()]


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
    parser.add_argument("--python", default="python3.12", help="the Python, 3.12 or later, to install pisek with")
    parser.add_argument("--bon-ps1", type=Path, help="your copy of bon.ps1")
    parser.add_argument("--pwsh", default="pwsh")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = beside_pisek(Path(scratch), args.python, args.rounds)
        if args.bon_ps1:
            rows.append(beside_bon_ps1(Path(scratch), args.bon_ps1, args.pwsh, args.rounds))
    print_table(["Work", "bon (s)", "Peer", "Peer (s)", "Ratio"], rows)


if __name__ == "__main__":
    main()
