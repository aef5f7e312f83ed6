"""bon as a user installs it: built from the committed sources, and run far from the checkout."""

import shutil
import subprocess
import sys
import zipfile

from harness import CHECKOUT, needs


@needs("g++")
def test_a_wheel_runs_the_main_job_with_testlib(space, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "testlib.h", "problems", "__pycache__"))
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    shutil.rmtree(source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    space.env["PYTHONPATH"] = str(site)
    where = [sys.executable, "-c", "from problemsetting.resources import TESTLIB; print(TESTLIB)"]
    assert subprocess.check_output(where, env=space.env, cwd=space.root, text=True).startswith(str(site))
    space.write("checkers/v.cpp", '#include "testlib.h"\nint main() { puts(VERSION); disableFinalizeGuard(); }')
    assert space.bon().problem["keywords"]["v.cpp"]["2"] == {"0.9.44": 1}
