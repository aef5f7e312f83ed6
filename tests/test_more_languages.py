"""Kotlin, Go, C#, Haskell, Pascal and JavaScript, each with its real compiler."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from harness import needs


class Samples(NamedTuple):
    tool: str
    ending: str
    echo: str  # prints the two numbers that it reads, and fails if the first is 0
    deep: str  # prints 3, from a million calls down
    hog: str  # fills 600 MiB
    greedy: str  # asks for more memory at once than any machine has
    crash: str  # divides by zero, or makes another mistake of its own
    broken: str  # has an error in line 2
    parts: dict[str, str]  # a program of two files, which prints 3. The second has PART in its line 2


def go(body, top="", imports='"fmt"'):
    return f"package main; import ({imports})\n{top}\nfunc main() {{ {body} }}\n"


def csharp(body, top=""):
    return f"using System; class P {{\n{top} static void Main() {{ {body} }} }}\n"


SAMPLES = {
    "kotlin": Samples(
        "kotlinc",
        "kt",
        'fun main() { val line = readLine()!!; require(!line.startsWith("0")); println(line) }',
        "fun f(n: Int): Int = if (n == 0) 0 else f(n - 1) + 1\n"
        "object A { @JvmStatic fun main(args: Array<String>) { println(f(1000000) - 999997) } }",
        "fun main() { println(ByteArray(600 shl 20).size) }",
        "",
        'fun main() { println(1 / "".length) }',
        "fun main() {\n  nothing()\n}",
        {"start.kt": "fun main() = println(three())", "part.kt": "\nfun three() = PART"},
    ),
    "go": Samples(
        "go",
        "go",
        go('var a, b int; fmt.Scan(&a, &b); if a == 0 { panic("zero") }; fmt.Println(a, b)'),
        go("fmt.Println(f(1000000) - 999997)", "func f(n int) int { if n == 0 { return 0 }; return f(n-1) + 1 }"),
        go("a := make([]byte, 600<<20); for i := range a { a[i] = 1 }; fmt.Println(len(a))"),
        go("fmt.Println(make([]byte, 1<<44)[n])", "var n int"),
        go("fmt.Println(1 / n)", "var n int"),
        go("fmt.Println(n)", "var n = nothing"),
        {"start.go": go("fmt.Println(three())"), "part.go": "package main\nfunc three() int { return PART }"},
    ),
    "csharp": Samples(
        "mcs",
        "cs",
        csharp("var s = Console.ReadLine(); if (s[0] == '0') throw new Exception(); Console.WriteLine(s);"),
        csharp(
            "\n#if ONLINE_JUDGE\nConsole.WriteLine(new System.Numerics.BigInteger(F(1000000)) - 999997);\n#endif\n",
            "static int F(int n) { return n == 0 ? 0 : F(n - 1) + 1; }",
        ),
        csharp("var a = new byte[600 << 20]; for (int i = 0; i < a.Length; i += 999) a[i] = 1;"),
        csharp("Console.WriteLine(new long[2000000, 2000000].Length);"),
        csharp('Console.WriteLine(1 / "".Length);'),
        csharp("Nothing();"),
        {
            "start.cs": csharp("Console.WriteLine(Part.Three);"),
            "part.cs": "class Part {\npublic static int Three = PART; }",
        },
    ),
    "haskell": Samples(
        "ghc",
        "hs",
        'main = getLine >>= \\s -> if take 1 s == "0" then error "zero" else putStrLn s',
        "f :: Int -> Int\nf 0 = 0\nf n = f (n - 1) + 1\nmain = print (f 1000000 - 999997)",
        "import Foreign\nmain = do { p <- mallocBytes 600000000; fillBytes p 1 600000000; peek p >>= putChar }",
        "import Data.Array.Unboxed\nmain = print ((listArray (0, 2 ^ 42) [] :: UArray Int Int) ! 0)",
        "main = getLine >>= \\s -> print (1 `div` (length s - 3))",
        "main =\n  nothing",
        {
            "start.hs": "import Lib.Part\nmain = print three",
            "Lib/Part.hs": "module Lib.Part where\nthree = PART :: Int",
        },
    ),
    "pascal": Samples(
        "fpc",
        "pas",
        "var a, b: longint; begin read(a, b); if a = 0 then halt(1); writeln(a, ' ', b) end.",
        "function f(n: longint): longint; begin if n = 0 then f := 0 else f := f(n - 1) + 1 end;\n"
        "begin {$ifdef ONLINE_JUDGE} writeln(f(1000000) - 999997) {$endif} end.",
        "var a: array of byte; begin setlength(a, 600 shl 20); fillchar(a[0], length(a), 1) end.",
        "var p: pointer; begin getmem(p, int64(1) shl 46) end.",
        "var a: longint; begin read(a); writeln(1 div (a - 1)) end.",
        "begin\n  nothing\nend.",
        {
            "start.pas": "uses Part; begin writeln(three) end.",
            "part.pas": "{ a unit } unit Part; interface\nconst three = PART; implementation end.",
        },
    ),
    "javascript": Samples(
        "node",
        "js",
        'const s = require("fs").readFileSync(0, "utf8"); if (s[0] == "0") throw Error(); console.log(s.trim())',
        'import "fs"\nconst f = n => n ? f(n - 1) + 1 : 0; console.log(f(1000000) - 999997)',
        "const a = []; for (let i = 0; i < 75; i++) a.push(new Array(1 << 20).fill(0.5))",
        "new ArrayBuffer(2 ** 46)",
        "nothing()",
        'import "fs"\nlet = = 1',
        {"start.js": 'console.log(require("./lib/part"))', "lib/part.js": "\nmodule.exports = PART"},
    ),
}
each_language = pytest.mark.parametrize(
    "samples", [pytest.param(samples, marks=needs(samples.tool), id=name) for name, samples in SAMPLES.items()]
)


@each_language
def test_each_role(empty, samples):
    ending = samples.ending
    empty.env["HOME"] = str(home := empty.root.parent / "home")
    home.mkdir()
    empty.describe({"1": [{"generator": f"_my gen_test.{ending}", "seed": 3, "input": "4"}]})
    for name in ("generators/_my gen_test", "checkers/-a,b", "solutions/a b-ac"):
        empty.write(f"{name}.{ending}", samples.echo)
    assert empty.bon().problem["keywords"] == {f"-a,b.{ending}": {"1": {"3 4": 1}}}
    assert empty.files() == {"1/1.in": b"3 4\n", "1/1.sol": b"3 4\n"}
    assert empty.bon().ran == 0
    # Go counts its own use there, which no build reads.
    assert [path for path in home.rglob("*") if path.is_file() and "telemetry" not in path.parts] == []
    empty.one_test("0 1")
    assert "invalid-input" in empty.bon(code=1).codes
    empty.one_test()
    empty.write(f"checkers/-a,b.{ending}", samples.crash)
    assert "Mend the validator" in empty.bon(code=1).json["diagnostics"][0]["help"]


@each_language
def test_verdicts(space, samples):
    space.one_test()
    space.write("problem.toml", 'time_limit = 10\nmemory_limit = 256\nmain = "sum-ac"')
    wanted = {"deep": "AC", "hog": "MLE", "greedy": "MLE", "crash": "RE", "broken": "CE"}
    wanted = {name: verdict for name, verdict in wanted.items() if getattr(samples, name)}
    for name in wanted:
        space.write(f"solutions/a {name}.{samples.ending}", getattr(samples, name))
    result = space.bon(code=1)
    assert {name: result.first(f"a {name}.{samples.ending}")["verdict"] for name in wanted} == wanted
    error = result.diagnostic("compile-error")
    assert (error["file"], error["line"]) == (f"problems/a/solutions/a broken.{samples.ending}", 2)


@each_language
def test_a_folder_is_one_solution(space, samples):
    space.one_test()
    _, part = samples.parts
    for name, source in samples.parts.items():
        space.write(f"solutions/two/{name}", source.replace("PART", "3"))
    result = space.bon()
    assert (result.verdicts("two"), result.codes) == (["AC"], [])
    space.write(f"solutions/two/{part}", samples.parts[part].replace("PART", ") 3"))
    error = space.bon(code=1).diagnostic("compile-error")
    assert (error["file"], error["line"]) == (f"problems/a/solutions/two/{part}", 2)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param("x-ac.go", "package other\nfunc main() {}", marks=needs("go")),
        pytest.param("x-ac.pas", "unit x; interface implementation end.", marks=needs("fpc")),
        pytest.param("x-ac.kt", "fun other() {}", marks=needs("kotlinc")),
    ],
)
def test_a_source_that_is_no_program_is_a_compile_error(space, name, source):
    space.write(f"solutions/{name}", source)
    assert space.bon(code=1).verdicts(name) == ["CE"] * 3


def test_missing_compilers_stop_no_other_solution(space):
    space.env["PATH"] = str(Path(sys.executable).parent)
    # These come before sum-ac.py, so one of them would be the main solution.
    sources = {f"a-ac.{samples.ending}": samples.echo for samples in SAMPLES.values()}
    sources["b-ac.py"] = "#!/usr/bin/env pypy3\n"
    for name, source in sources.items():
        space.write(f"solutions/{name}", source)
    result = space.bon(code=1)
    assert result.verdicts("sum-ac.py") == ["AC"] * 3
    advice = {Path(each["file"]).name: each["help"] for each in result.json["diagnostics"]}
    assert advice.keys() == sources.keys()
    assert "apt install golang-go" in advice["a-ac.go"]
    assert "apt install pypy3" in advice["b-ac.py"]
    facts = {fact["subject"]: fact for fact in space.bon("doctor").json["facts"]}
    assert all(not facts[name]["ok"] and "Install" in facts[name]["detail"] for name in (*SAMPLES, "pypy3"))


@needs(*(samples.tool for samples in SAMPLES.values()))
def test_doctor_gives_each_version(space):
    facts = {fact["subject"]: fact for fact in space.bon("doctor").json["facts"]}
    assert all(facts[name]["ok"] and any(map(str.isdigit, facts[name]["detail"])) for name in SAMPLES)


@needs("go")
@pytest.mark.parametrize("name", ["go", "golang"])
def test_a_workspaces_own_go_still_works(space, name):
    space.write("/bon.toml", f'[languages.{name}]\nextensions = [".go"]\ncompile = "go build -o {{binary}} {{source}}"')
    space.write("solutions/x-ac.go", go("var a, b int; fmt.Scan(&a, &b); fmt.Println(a + b)"))
    assert space.bon().verdicts("x-ac.go") == ["AC"] * 3


def test_a_whole_definition_takes_nothing_from_the_built_in_one(space):
    space.write("/bon.toml", f'[languages.haskell]\nextensions = [".hs"]\nrun = "{shutil.which("sh")} {{source}}"')
    space.write("solutions/x.hs", "read a b; echo $((a + b))")
    assert space.bon().verdicts("x.hs") == ["AC"] * 3


@needs("node")
def test_javascript_obeys_no_package_json_above_the_cache_and_sees_an_outside_module_change(space):
    space.one_test()
    (space.root.parent / "package.json").write_text('{"type": "module"}')
    (module := space.root.parent / "three.cjs").write_text("module.exports = 3")
    os.utime(module, (1, 1))
    space.write("solutions/x-ac.js", f"console.log(require('{module}'))")
    space.bon()
    module.write_text("module.exports = 44")
    assert space.bon(code=1).verdicts("x-ac.js") == ["WA"]
