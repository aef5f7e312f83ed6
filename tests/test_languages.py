import shutil
import sys
from pathlib import Path

import pytest
from harness import c_program, c_solution, needs, needs_to_build

from problemsetting.toolchain.references import declares_without_defining

# Each prints the two numbers that it reads, so it serves as generator, check and solution.
ECHOES = {
    "c": c_program('int a, b; scanf("%d %d", &a, &b); printf("%d %d\\n", a, b); /* caf\u00e9 */').encode("latin-1"),
    "CPP": "#include <iostream>\r\nint main() { int a, b; std::cin >> a >> b; std::cout << a << ' ' << b; }".encode(
        "utf-16"
    ),
    "py": "print(*input().split())\r\n".encode("utf-8-sig"),
    "java": """// public class Wrong {
        public class Main { public static void main(String[] args) {
        java.util.Scanner in = new java.util.Scanner(System.in); System.out.println(in.next() + " " + in.next()); } }
        """.encode("utf-8-sig"),
    "rs": b'fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap(); print!("{}", s); }',
}


@pytest.mark.parametrize(
    "ending",
    [
        pytest.param(ending, marks=needs(tool))
        for ending, tool in zip(ECHOES, ["gcc", "g++", "python3", "javac", "rustc"], strict=True)
    ],
)
def test_each_language_in_each_role(empty, ending):
    empty.describe({"1": [{"generator": f"my-gen.{ending}", "seed": 3, "input": "4"}]})
    for name in ("generators/my-gen", "checkers/a check", "solutions/-v1.2-AC"):
        empty.write(f"{name}.{ending}", ECHOES[ending])
    assert empty.bon().problem["keywords"] == {f"a check.{ending}": {"1": {"3 4": 1}}}
    assert empty.files() == {"1/1.in": b"3 4\n", "1/1.sol": b"3 4\n"}
    assert empty.bon().ran == 0


def java(body, header="public class Main", top=""):
    return f"{header} {{ {top} public static void main(String[] args) {{ {body} }} }}"


@needs("javac")
def test_java_names_memory_and_stack(space):
    space.one_test()
    space.write("problem.toml", "time_limit = 10\nmemory_limit = 256")
    deep = "static int deep(int n) { return n == 0 ? 0 : deep(n - 1) + 1; }"
    space.write("solutions/deep-ac.java", java("System.out.println(deep(1000000) - 999997);", top=deep))
    space.write(
        "solutions/fits-ac.java",
        java("System.out.println((new byte[200 << 20])[0] + 3);", "package p; class Any"),
    )
    space.write("solutions/helped-ac.java", java("System.out.println(Helper.N);"))
    space.write("solutions/Helper.java", "public class Helper { static int N = 3; }")
    space.write("solutions/b-wa.java", java("System.out.println(4);"))
    space.write("solutions/hog-mle.java", java("System.out.println(new byte[400 << 20].length);"))
    assert "Helper.java" not in space.bon().problem["solutions"]
    space.write("problem.toml", "time_limit = 10\nmemory_limit = 64")
    space.bon("-solutionFilter", "helped-ac")


@pytest.mark.parametrize("compiler", [pytest.param(name, marks=needs_to_build(name)) for name in ("g++", "clang++")])
def test_new_and_old_cpp_and_testlib_compile(space, compiler):
    space.write("/bon.toml", f'[languages.cpp]\ncompiler = "{compiler}"')
    space.describe({"1": [{"generator": "gen.cpp", "seed": 1}]})
    space.write(
        "generators/gen.cpp",
        '#include "testlib.h"\nint main(int c, char **v) { registerGen(c, v, 1); println(rnd.next(1, 1000000), 1); }',
    )
    space.write(
        "solutions/new-ac.cpp",
        c_solution(top="template <class T> concept Any = true; static_assert(__cplusplus > 202002L);"),
    )
    space.write("solutions/old-ac.cpp", c_solution("int concept = 0; a += concept;"))
    space.bon()
    assert space.read("io/1/1.in") == "959139 1\n"


@needs("g++")
@pytest.mark.parametrize("place", ["generators/", "/vendor/", "/libs/"])
def test_the_users_own_testlib_wins(space, place):
    space.describe({"1": [{"generator": "gen.cpp"}]})
    space.write("generators/gen.cpp", c_program("puts(MINE);", "#include <testlib.h>"))
    space.write(f"{place}testlib.h", '#define MINE "4 4"\n')
    space.bon()
    assert space.read("io/1/1.sol") == "8\n"


@needs("g++")
def test_a_seed_that_testlib_would_swallow_is_refused(space):
    space.describe({"1": [{"generator": "gen.cpp", "args": "-n 5 -sorted", "seed": 1}]})
    space.write("generators/gen.cpp", '#include "testlib.h"\nint main() {}')
    assert "{seed}" in space.bon(code=1).diagnostic("generator-failed")["help"]


@needs("g++")
def test_a_headers_companion_is_linked_and_is_no_check(space):
    space.write("checkers/word.h", "const char *word();")
    space.write("checkers/word.cpp", '#include "word.h"\nconst char *word() { return "linked"; }')
    space.write("checkers/check.cpp", c_program("puts(word());", '#include "word.h"'))
    space.write("checkers/check.exe", b"MZ\0")
    space.write("checkers/temp.txt", "")
    assert space.bon().problem["keywords"] == {"check.cpp": {"1": {"linked": 2}, "2": {"linked": 1}}}


@needs("g++")
def test_quick_flags_hide_no_link_error(space):
    space.write("/libs/testlib.h", "")
    space.write(
        "checkers/c.cpp", '#include "testlib.h"\nint missing(int);\nint unused() { return missing(1); }\nint main() {}'
    )
    assert "missing(int)" in space.bon(code=1).diagnostic("compile-error")["excerpt"]


def test_what_counts_as_a_declaration():
    assert declares_without_defining(b"struct A {\n  int size() const;\n};")
    assert not declares_without_defining(b"int main() {\n  vector<int> a(n + 1), b(n);\n  return f(x);\n}")


@needs("gcc")
def test_rand_is_pointed_out(space):
    space.describe({"1": [{"generator": "gen.c"}]})
    space.write(
        "generators/gen.c", '#include <stdio.h>\n#include <stdlib.h>\n// rand()\nint main() { printf("%d 1", rand()); }'
    )
    assert space.bon().diagnostic("generator-uses-rand")["line"] == 4


def test_a_missing_compiler_gets_what_to_install(space):
    space.env["PATH"] = str(Path(sys.executable).parent)
    space.write("solutions/x-ac.cpp", "int main() {}")
    result = space.bon(code=1)
    assert "apt install g++" in result.diagnostic("missing-tool")["help"]
    assert result.verdicts("sum-ac.py") == ["AC"] * 3
    facts = {fact["subject"]: fact["ok"] for fact in space.bon("doctor").json["facts"]}
    assert (facts["cpp"], facts["python"], facts["testlib"]) == (False, True, True)


def test_a_language_can_be_added(space):
    space.write("solutions/x-ac.sh", "read a b; echo $((a + b))")
    assert space.bon().codes == ["unknown-language"]
    space.write("/bon.toml", f'[languages.shell]\nextensions = [".sh"]\nrun = "{shutil.which("sh")} {{source}}"')
    assert space.bon().verdicts("x-ac.sh") == ["AC"] * 3
