"""Whatever a compile or a run really read is watched, wherever it lives and however it was found."""

import os
import subprocess
import sys

import pytest
from harness import CORRECT, c_program, needs

from problemsetting.process.observing import decoys_work

PRINT_VALUE = 'printf("%d 1\\n", VALUE);'
READ_DATA = """FILE *file = fopen(path, "r"); int n = 0; if (file) fscanf(file, "%d", &n); printf("%d 1\\n", n);"""


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "else where").mkdir()
    return folder


@pytest.fixture
def decoys(tmp_path):
    if not decoys_work(str(tmp_path / "decoy")):
        pytest.skip("this file system does not note when a link is followed")


def follows(space, change, *flags):
    """After each change the test is the new one, in the main job or in a later stage alone. Then nothing more runs."""
    for value, stage in ((1, ()), (22, ()), (333, ("-checkSolutions",))):
        change(value)
        assert "test-changed" not in space.bon(*stage, *flags).codes
        assert space.read("io/1/1.in") == f"{value} 1\n"
    assert space.bon().ran == 0


def generator(space, name, source):
    space.describe({"1": [{"generator": name}]})
    space.write(f"generators/{name}", source)


@pytest.mark.parametrize("compiler", [pytest.param(name, marks=needs(name)) for name in ("gcc", "clang")])
@pytest.mark.parametrize("way", ["-isystem", "-include", "CPATH"])
def test_a_header_that_only_the_compiler_knows_of(space, outside, compiler, way):
    generator(space, "gen.c", c_program(PRINT_VALUE, "" if way == "-include" else "#include <value.h>"))
    flags = {"-isystem": ["-isystem", str(outside)], "-include": ["-include", "libs/x.h"], "CPATH": []}[way]
    space.write("/libs/x.h", f'#include "{outside}/value.h"')
    space.write("/bon.toml", f"[languages.c]\ncompiler = '{compiler}'\nflags = {flags}")
    if way == "CPATH":
        space.env["CPATH"] = str(outside)
    follows(space, lambda value: (outside / "value.h").write_text(f"#define VALUE {value}\n"))


@needs("gcc")
def test_a_new_header_that_hides_an_old_one(space):
    generator(space, "gen.c", c_program(PRINT_VALUE, "#include <value.h>"))
    space.write("/first/other.h", "")
    space.write("/second/value.h", "#define VALUE 2\n")
    space.write("/bon.toml", "[languages.c]\nflags = '-isystem first -isystem second'")
    space.bon()
    space.write("/first/value.h", "#define VALUE 1\n")
    space.bon()
    assert space.read("io/1/1.in") == "1 1\n"


@needs("gcc", "ar")
@pytest.mark.parametrize("kind", ["source", "archive", "shared"])
def test_a_source_or_a_library_named_in_flags(space, kind):
    generator(space, "gen.c", c_program('printf("%d 1\\n", value());', "int value(void);"))
    libs = space.path("/libs")
    flags = ["libs/value.c"] if kind == "source" else ["-Llibs", "-lvalue", f"-Wl,-rpath,{libs}"]
    space.write("/bon.toml", f"[languages.c]\nflags = {flags}")
    commands = {
        "archive": "gcc -c value.c && ar rcs libvalue.a value.o",
        "shared": "gcc -shared -o libvalue.so value.c",
    }

    def change(value):
        space.write("/libs/value.c", f"int value(void) {{ return {value}; }}\n")
        subprocess.run(commands.get(kind, "true"), shell=True, cwd=libs, check=True)

    follows(space, change)


@needs("gcc")
def test_the_compiler_behind_a_wrapper(space, outside):
    generator(space, "gen.c", c_program(PRINT_VALUE))
    for path, body in ((outside / "cc", f'exec "{outside}/real" "$@"'), (outside / "real", "")):
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
    space.env["CC"] = str(outside / "cc")
    for value in (1, 2):
        (outside / "real").write_text(f'#!/bin/sh\nexec gcc -DVALUE={value} "$@"\n')
        space.bon()
        assert space.read("io/1/1.in") == f"{value} 1\n"
    assert space.bon().ran == 0


@needs("rustc")
def test_a_file_that_a_rust_macro_reads(space, outside):
    generator(
        space,
        "gen.rs",
        f'fn main() {{ println!("{{}} 1", include_str!(concat!("/", "{str(outside.parent)[1:]}/v"))); }}',
    )
    follows(space, lambda value: (outside.parent / "v").write_text(str(value)))


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("print(open(OUT + '/v.txt').read(), 1)", "OUT/v.txt"),
        ("import pathlib; print(pathlib.Path(OUT, 'v.txt').read_text(), 1)", "OUT/v.txt"),
        ("import io; print(int(io.FileIO(OUT + '/v.txt').read()), 1)", "OUT/v.txt"),
        ("import sys; sys.path.append(OUT); import v; print(v.V, 1)", "OUT/v.py"),
        ("import runpy, os; print(runpy.run_path(OUT + '/v.py')['V'], 1, flush=True); os._exit(0)", "OUT/v.py"),
        ("import sys; sys.path.append('sha' + 'red'); import v; print(v.V, 1)", "/shared/v.py"),
        ("import importlib; print(importlib.import_module('v' * 1).V, 1)", "generators/v.py"),
        ("import glob; print(*[open(name).read() for name in glob.glob('problems/a/data/*.txt')], 1)", "data/v.txt"),
        ("import glob; print(*[open(name).read() for name in glob.glob('prob*/*/d*/*.txt')], 1)", "data/v.txt"),
        ("import os; print(open(os.path.join('problems', 'a', 'v.txt')).read(), 1)", "v.txt"),
        ("import pathlib; print((pathlib.Path(__file__).resolve().parents[1] / 'v.txt').read_text(), 1)", "v.txt"),
    ],
)
def test_what_a_python_generator_reads(space, outside, source, file):
    generator(space, "gen.py", source.replace("OUT", repr(str(outside))))
    name = file.replace("OUT", "/../else where")
    follows(space, lambda value: space.write(name, f"V = {value}" if file.endswith(".py") else str(value)))


def test_a_file_that_appears_where_a_generator_looked(space):
    generator(space, "gen.py", "import glob; print(len(glob.glob('problems' + '/a/data/*')), 1)")
    for count in range(3):
        space.bon("-checkSolutions")
        assert space.read("io/1/1.in") == f"{count} 1\n"
        space.write(f"data/{count}", "")


def test_an_installed_package_of_a_solution_or_a_validator(space, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    space.env["PATH"] = f"{tmp_path / 'venv/bin'}{os.pathsep}{space.env['PATH']}"
    module = next((tmp_path / "venv").glob("lib/*/site-packages")) / "extra.py"
    space.write("solutions/x.py", "import extra; print(sum(map(int, input().split())) + extra.N)")
    space.write("checkers/v.py", "try: import extra\nexcept ImportError: exit()\nassert extra.N == 0")
    assert space.bon().verdicts("x.py") == ["RE"] * 3
    module.write_text("N = 0")
    assert space.bon().verdicts("x.py") == ["AC"] * 3
    module.write_text("N = 1")
    result = space.bon(code=1)
    assert (result.verdicts("x.py"), len(result.problem["invalid"])) == (["WA"] * 3, 3)


def test_observing_does_not_show_in_a_traceback(space):
    space.write("generators/gen.py", "class Files:\n    open = open\nFiles().open('nowhere')")
    shown = space.bon(code=1).diagnostic("generator-failed")["excerpt"]
    assert "FileNotFoundError" in shown and "sitecustomize" not in shown


@needs("gcc")
@pytest.mark.parametrize("parts", ['"problems/a/data/", "v"', '"prob", "lems/a/data/v"'])
def test_what_a_c_generator_reads(space, parts, request):
    if '"prob"' in parts:
        request.getfixturevalue("decoys")
    generator(space, "gen.c", c_program(f'char path[99]; sprintf(path, "%s%s", {parts}); {READ_DATA}'))
    space.bon()
    follows(space, lambda value: space.write("data/v", str(value)))


@needs("gcc")
def test_a_generator_that_walks_the_workspace_and_changes_nothing_in_it(space, decoys):
    generator(space, "gen.c", c_program("system(\"echo $(cat $(find pro*/a/d* -type f)) 1; echo x > no''tes\");"))
    space.write("/notes", "mine")
    follows(space, lambda value: space.write("data/deep/er/v", str(value)))
    assert space.read("/notes") == "mine"


def test_stress_tests_give_a_generator_its_data_too(space):
    generator(space, "gen.py", "print(open('problems' + '/a/v').read(), 1)")
    space.write("v", "7")
    space.write("solutions/x-ac.py", "print(0)")
    assert space.bon("stress", "a", "--no-shrink", code=1).json["finding"]["input"] == "7 1\n"


def test_a_file_that_cannot_be_given_is_named(space):
    space.write("/../above.txt", "1 1")
    generator(space, "gen.py", "import os; print(os.path.exists('../above.txt'))")
    assert "../above.txt" in space.bon(code=1).diagnostic("generator-failed")["message"]


@needs("gcc")
def test_the_audit_finds_what_cannot_be_observed_and_data_mends_it(space):
    # Looking at a name without following it is more than a decoy can show.
    body = 'struct stat it; char path[99]; sprintf(path, "%s%s", "v", ".bin");\nprintf("%d 1\\n", !lstat(path, &it) && S_ISREG(it.st_mode));'
    generator(space, "gen.c", c_program(body, "#include <sys/stat.h>"))
    space.write("/v.bin", "")
    space.bon("audit", code=1).diagnostic("generator-differs-by-hand")
    space.write("problem.toml", 'data = ["../../*.bin"]')
    space.bon("audit")
    assert space.read("io/1/1.in") == "1 1\n"
    space.write("problem.toml", '\ndata = ["dta/*"]')
    assert space.bon(code=1).diagnostic("bad-settings")["line"] == 2


def test_fresh_uses_no_earlier_result(space):
    first = space.bon().ran
    assert space.bon("--fresh").ran == space.bon("--fresh", "-checkSolutions").ran == first
    assert space.bon().ran == 0


@pytest.mark.parametrize(
    ("file", "good"),
    [
        ("generators/gen.py", "print(input())"),
        ("checkers/v.py", ""),
        ("solutions/sum-ac.py", CORRECT),
        ("solutions/x-ac.py", CORRECT),
        ("judge/checker.py", ""),
    ],
)
def test_a_result_that_fails_the_run_is_tried_again(space, file, good):
    # What another program reads is out of bon's sight, as the state of the machine is.
    space.write(file, f"import os\nif os.system('test -e \"{space.root}/../mended\"'): exit(3)\n{good}")
    space.bon(code=1)
    space.write("/../mended", "")
    space.bon()
    assert space.bon().ran == 0


@pytest.mark.parametrize("name", ["sum-ac.py", "x-ac.py", "x.py"])
def test_one_stall_of_a_solution_that_must_pass_is_measured_again(space, name):
    space.one_test()
    space.write("problem.toml", 'time_limit = 0.2\n[solutions."x.py"]\npasses = ["1"]')
    space.write("solutions/x.py", CORRECT)
    space.write(f"solutions/{name}", f"import os\nos.system('mkdir \"{space.root}/once\" && sleep 2')\n{CORRECT}")
    assert space.bon().verdicts(name) == ["AC"]
    assert space.bon().ran == 0


def test_the_audit_finds_a_solution_that_is_right_only_sometimes(space):
    space.write(
        "solutions/x-ac.py", f"import os\nif os.system('test ! -e \"{space.root}/later\"'): print(1)\n{CORRECT}"
    )
    space.bon()
    space.write("/later", "")
    assert "x-ac.py" in space.bon("audit", code=1).diagnostic("flaky-solution")["message"]


@pytest.mark.parametrize("tool", ["checkers/v.py", "judge/checker.py"])
@pytest.mark.parametrize(
    "found", ["glob.glob('problems/*/data/*')", "list(pathlib.Path(__file__).parents[1].glob('da' + 'ta/*'))"]
)
def test_what_a_validator_or_a_checker_reads(space, tool, found):
    space.write(tool, f"import glob, pathlib\nexit(any(open(name).read() == 'no' for name in {found}))")
    for word, code in (("yes", 0), ("no", 1), ("yes", 0)):
        space.write("data/word", word)
        space.bon(code=code)
    assert space.bon().ran == 0


def test_a_file_that_an_interactor_misses_is_named(space):
    space.write(
        "judge/interactor.py", "import os; print(os.path.exists('problems' + '/a/word') * 1, 1, flush=True); input()"
    )
    space.write("word", "")
    assert "problems/a/word" in space.bon(code=1).diagnostic("answer-failed")["excerpt"]


@pytest.mark.parametrize("path", ["'problems/a/io/1/' + name", "'problems' + '/a/io/1/' + name", "ROOT + name"])
def test_a_test_that_is_made_from_other_tests(space, path):
    root = repr(f"{space.path('io/1')}/")
    space.write(
        "generators/gen.py",
        f"import os; name = input().split()[0]; print(int(open({path.replace('ROOT', root)}).read().split()[0]) + 100, 1)",
    )
    for value, flags in ((1, []), (5, []), (7, ["-checkSolutions"])):
        space.describe({"1": [{"input": f"{value} 1"}, *({"generator": "gen.py", "input": f"{n}.in"} for n in (1, 2))]})
        space.bon(*flags)
        assert space.read("io/1/3.sol") == f"{value + 201}\n"


@needs("gcc", "javac")
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("gen.c", c_program(f'char path[99] = __FILE__; strcpy(strstr(path, "gen.c"), "v"); {READ_DATA}')),
        (
            "gen.java",
            'class G { public static void main(String[] a) { System.out.println(new java.util.Scanner(G.class.getResourceAsStream("v")).next() + " 1"); } }',
        ),
    ],
)
def test_data_that_a_compiled_generator_finds_beside_its_source(space, name, source):
    generator(space, name, source)
    follows(space, lambda value: space.write("generators/v", str(value)))


def test_a_variable_that_a_generator_does_not_get_is_named(space):
    generator(space, "gen.py", "import os; print(os.environ.get('MAXN', 1), 1)")
    space.env["MAXN"] = "7"
    assert "MAXN" in space.bon().diagnostic("generator-reads-variable")["message"]
