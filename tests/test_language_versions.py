"""Choosing among a language's versions: PyPy, new JDKs, Rust's editions and C before C23."""

import os
from pathlib import Path

import pytest
from harness import CORRECT, GENERATOR, c_solution, needs

from problemsetting.engine.step import digest_of
from problemsetting.model.languages import BUILT_IN

# .ci/run puts there the compilers that Debian lacks, each in a folder of its own.
TOOLS = Path(os.environ.get("BON_TEST_TOOLS", "/opt/bon-test-tools"))


def needs_extra(folder, command):
    path = TOOLS / folder / "bin" / command
    return pytest.param(path, marks=needs(str(path)), id=folder)


def test_the_commands_that_recipes_hash_stay_the_same():
    """A change to one of these rewrites io/.bon.json in every workspace that has a generator in that language."""
    rows = [BUILT_IN[name] for name in ("cpp", "c", "python", "java", "rust", "checktestdata")]
    assert digest_of([(row.compiler, row.flags, row.compile, row.run) for row in rows])[:16] == "848c7505b5edc00e"


def says_which(wanted):
    return f"import sys\nassert sys.implementation.name == '{wanted}'\n"


@needs("pypy3")
def test_a_shebang_chooses_pypy_for_one_solution(space):
    space.write("generators/gen.py", "#!/usr/bin/env pypy3\n" + says_which("cpython") + GENERATOR)
    space.write("solutions/env-ac.py3", "#!/usr/bin/env pypy3\r\n" + says_which("pypy") + CORRECT)
    space.write("solutions/path-ac/main.py", "#! /no/such/pypy3.10 -u\n" + says_which("pypy") + CORRECT)
    space.write("solutions/other-ac.py3", "#!/usr/bin/python2\n# pypy3\n" + says_which("cpython") + CORRECT)
    assert len(space.bon().problem["solutions"]) == 4
    assert space.bon().ran == 0


@pytest.mark.parametrize("javac", [needs_extra("jdk21", "javac"), needs_extra("jdk25", "javac")])
def test_short_java_programs_run_on_the_jdk_that_compiled_them(space, javac):
    space.one_test()
    space.write("/bon.toml", f'[languages.java]\ncompiler = "{javac}"')
    three = "System.out.println(3);"
    space.write("solutions/no class-ac.java", f"public class Main {{ long n = 1L << 40; }}\nvoid main() {{ {three} }}")
    space.write("solutions/bare-ac.java", f"public static void main(String[] args) {{ {three} }}")
    space.write(
        "solutions/short-ac.java", f"class A {{ void f(String[] s) {{}} }} class B {{ void main() {{ {three} }} }}"
    )
    space.write("solutions/usual-ac.java", f"class A {{ public static void main(String[] args) {{ {three} }} }}")
    assert len(space.bon().problem["solutions"]) == 5
    assert space.bon().ran == 0
    space.write("solutions/no class-ac.java", "void main() {\n  nothing();\n}")
    error = space.bon(code=1).diagnostic("compile-error")
    assert (error["file"], error["line"]) == ("problems/a/solutions/no class-ac.java", 2)


@pytest.mark.parametrize("javac", [needs_extra("jdk17", "javac")])
@pytest.mark.parametrize("source", ["void main() {}", "class A { void main() {} }"])
def test_an_older_jdk_is_named_as_the_cause(space, javac, source):
    space.write("/bon.toml", f'[languages.java]\ncompiler = "{javac}"')
    space.write("solutions/x-ac.java", source)
    assert "JDK 21 or later" in space.bon(code=1).diagnostic("compile-error")["help"]


@needs("rustc")
@pytest.mark.parametrize("flags", ["--edition=2015", "--edition 2015"])
def test_rusts_edition_can_be_set(space, flags):
    space.one_test()
    space.write("solutions/x-ac.rs", 'fn main() { let async = 3; println!("{}", async); }')
    assert space.bon(code=1).verdicts("x-ac.rs") == ["CE"]
    space.write("/bon.toml", f'[languages.rust]\nflags = "{flags}"')
    assert space.bon().verdicts("x-ac.rs") == ["AC"]


@pytest.mark.parametrize("gcc", [needs_extra("gcc15", "gcc")])
def test_c_from_before_c23_builds(space, gcc):
    space.write("/bon.toml", f'[languages.c]\ncompiler = "{gcc}"')
    space.write("solutions/bool-ac.c", c_solution(top="typedef enum { false, true } bool;"))
    space.write("solutions/implicit-ac.c", c_solution("a = same(a);", top="int same(); same(x) { return x; }"))
    space.write("solutions/x-ac.c", c_solution("constexpr bool no = false; a += no;"))
    notes = [(each["code"], Path(each["file"]).name) for each in space.bon().json["diagnostics"]]
    assert notes == [("older-standard", "bool-ac.c"), ("older-standard", "implicit-ac.c")]
    assert space.bon().ran == 0
