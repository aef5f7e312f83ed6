"""Each language, PyPy, and solutions of several files, out to each judge and back."""

import shutil
from xml.etree import ElementTree

import pytest
from harness import CORRECT, c_solution, needs
from packages import export, run
from test_export import PROBLEMTOOLS_PYTHON, on_linux
from test_import import KATTIS, import_files, settings
from test_package_kinds import exporting, round_trip

# By ending: the compiler, Polygon's name, and a correct solution.
LANGUAGES = {
    "kt": ("kotlinc", "kotlin19", 'fun main() { val (a, b) = readln().split(" ").map { it.toInt() }; println(a + b) }'),
    "go": ("go", "go", 'package main\nimport "fmt"\nfunc main() { var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b) }'),
    "cs": ("mcs", "csharp.mono", "class P { static void Main() { var w = System.Console.ReadLine().Split(); int a = int.Parse(w[0]), b = int.Parse(w[1]); System.Console.WriteLine(a + b); } }"),
    "hs": ("ghc", "haskell.ghc", "main = getLine >>= \\line -> let [a, b] = map read (words line) in print (a + b :: Int)"),
    "pas": ("fpc", "pas.fpc", "var a, b: longint; begin read(a, b); writeln(a + b) end."),
    "js": ("node", "v8.nodejs", 'const [a, b] = require("fs").readFileSync(0, "utf8").split(" ").map(Number); console.log(a + b);'),
}  # fmt: skip
ENDINGS = [pytest.param(ending, marks=needs(row[0])) for ending, row in LANGUAGES.items()]
FOLDERS = {
    "c-ac/start.c": c_solution("a = one(a);", top="int one(int);\nstatic int same(int x) { return x; }"),
    "c-ac/parts/one.c": "static int same(int x) { return x; }\nint one(int x) { return same(x); }",
    "py-ac/__main__.py": "import parts.adding\nprint(parts.adding.add(map(int, input().split())))",
    "py-ac/parts/adding.py": "add = sum",
    "js-wa/index.js": 'console.log(require("./eleven"));',
    "js-wa/eleven.js": "module.exports = 11;",
    "cs-wa/A.cs": "class A { static void Main() { System.Console.WriteLine(B.N); } }",
    "cs-wa/B.cs": "class B { public const int N = 22; }",
}


def polygon_types(package):
    sources = ElementTree.parse(package / "problem.xml").findall("assets/solutions/solution/source")
    return {source.get("path").removeprefix("solutions/"): source.get("type") for source in sources}


@pytest.mark.parametrize("format", ["polygon", "kattis"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_language_comes_back(space, ending, format):
    space.write("problem.toml", 'time_limit = 5\nmain = "sum-ac.py"\n')
    space.write(f"solutions/x-wa.{ending}", LANGUAGES[ending][2].replace("a + b", "a + b * a"))
    assert round_trip(space, format)[f"x-wa.{ending}"][0] == ["AC", "WA", "WA"]
    if format == "polygon":
        assert LANGUAGES[ending][1] in polygon_types(export(space, format)).values()


@on_linux
@pytest.mark.parametrize("ending", ENDINGS)
def test_kattis_builds_a_validator_in_each_language(space, ending):
    space.write("problem.toml", "time_limit = 1\n")
    space.write(f"checkers/v.{ending}", LANGUAGES[ending][2].replace("a + b", "a + b + 123"))
    folder = export(space, "kattis") / "input_validators/v"
    code, said = run(space, folder / "build", cwd=folder)
    assert code == 0, said
    assert run(space, folder / "run", stdin=b"1 2\n") == (42, "126\n")


@needs("go")
def test_cms_names_a_language_that_it_lacks(space):
    space.write("problem.toml", 'time_limit = 5\ncompare = "lines"\n')
    space.write("solutions/x-ac.go", LANGUAGES["go"][2])
    assert "no place for the language of x-ac.go" in exporting(space, "cms")
    assert list(space.files("/out/a/sol")) == ["sum-ac.py"]


@needs("pypy3")
def test_pypy(empty):
    on_pypy = "#!/usr/bin/python3\nimport __pypy__\n" + CORRECT
    import_files(empty, KATTIS | {"submissions/accepted/sum.py": None, "submissions/accepted/sum.py3": on_pypy})
    empty.write("solutions/plain-ac.py", "import sys\nassert sys.implementation.name == 'cpython'\n" + CORRECT)
    empty.write("problem.toml", "time_limit = 2\n")
    types = polygon_types(export(empty, "polygon"))
    assert (types["sum-ac.py"], types["plain-ac.py"]) == ("python.pypy3-64", "python.3")
    empty.bon("import", str(export(empty, "kattis", "a.zip")), "--name", "b")
    assert empty.bon("b").verdicts("plain-ac.py") == ["AC"] * 4


def with_folders(space):
    space.write("problem.toml", 'time_limit = 5\nmain = "sum-ac.py"\n')
    for name, text in FOLDERS.items():
        space.write(f"solutions/{name}", text)


@needs("gcc", "node", "mcs")
@pytest.mark.parametrize("format", ["kattis", "kattis-2025"])
def test_folders_come_back_whole(space, format):
    with_folders(space)
    verdicts = round_trip(space, format)
    assert (verdicts["js-wa"][0], verdicts["cs-wa"][0]) == (["AC", "WA", "WA"], ["WA", "AC", "WA"])
    assert len(space.files("/problems/b/solutions")) == len(FOLDERS) + 1


@on_linux
@needs("gcc", "node", "mcs", "ghc", "fpc", "pypy3")
@pytest.mark.parametrize("reader", ["verifyproblem", "bt"])
def test_the_readers_run_folders_and_languages(space, reader):
    with_folders(space)
    for ending in ("cs", "hs"):
        space.write(f"solutions/x{ending}-ac.{ending}", LANGUAGES[ending][2])
    if reader == "bt":  # it takes no folder within a submission, and starts JavaScript by another command
        shutil.rmtree(space.path("solutions/js-wa"))
        for name in ("c-ac/parts/one.c", "py-ac/parts/adding.py"):
            space.path(f"solutions/{name}").rename(space.path(f"solutions/{name.replace('parts/', '')}"))
        space.write("solutions/py-ac/__main__.py", FOLDERS["py-ac/__main__.py"].replace("parts.", ""))
        code, said = run(space, "bt", "run", "-B", cwd=export(space, "kattis-2025"))
        assert code == 0 and (said.count(" AC 0"), said.count(" WA 0")) == (5, 1), said
        return
    space.write("solutions/xjs-ac.js", LANGUAGES["js"][2])
    space.write("solutions/xpas-ac.pas", LANGUAGES["pas"][2])
    node = "javascript:\n  compile: 'node -c {files}'\n  run: 'node \"{mainfile}\"'\n"
    space.write("/out/languages.yaml", PROBLEMTOOLS_PYTHON + node)
    space.write("problem.toml", space.read("problem.toml") + "memory_limit = 8192\n")  # it caps the address space
    code, said = run(space, "verifyproblem", export(space, "kattis"), "-t", "5", "-p", "submissions")
    assert code == 0 and (said.count(" OK: AC"), said.count(" OK: WA")) == (7, 2), said


@needs("node", "mcs")
def test_polygon_joins_a_folder_or_names_it(space):
    with_folders(space)
    space.edit("solutions/c-ac/start.c", "static int same(int x) { return x; }", "")
    said = exporting(space, "polygon")
    assert "several files of js-wa" in said and "several files of cs-wa" in said
    space.bon("import", "out/a", "--name", "b")
    assert space.bon("b").problem["solutions"].keys() == {"c-ac.c", "py-ac.py", "sum-ac.py"}


def test_an_entrypoint_chooses_among_a_submissions_files(empty):
    files = {
        "submissions/accepted/sum.py": None,
        "submissions/accepted/two/main.py": "print(0)\n",
        "submissions/accepted/two/real.py": CORRECT,
        "submissions/submissions.yaml": "accepted/two: {entrypoint: real.py}",
    }
    import_files(empty, KATTIS | files)
    assert empty.bon().verdicts(settings(empty)["main"]) == ["AC"] * 4
