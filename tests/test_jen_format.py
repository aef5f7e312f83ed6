"""Formats: what they generate, what they accept, and how they shrink."""

import hashlib
import itertools
import json
import tomllib

import pytest
from harness import CHECKOUT
from hypothesis import given, settings
from hypothesis import strategies as st

from problemsetting.jen.errors import FormatError
from problemsetting.jen.generate import SizeHints, generate
from problemsetting.jen.reader import read_format
from problemsetting.jen.render import render
from problemsetting.jen.shrink import smaller
from problemsetting.jen.validate import InvalidError, validate

EXAMPLES = {path.stem: path.read_text() for path in sorted((CHECKOUT / "docs/formats").glob("*.toml"))}
ABC346_D = "in = 'N|S|{C}'\nN = {type='int', min=2, max=20}\nS = {type='str', allowed=['0','1'], min='N', max='N'}\nC = {type='int', min=1, max=1000000000}\n1 = {delimiter=' ', count='N'}"
ODD = {
    "documented": ABC346_D,
    "defaults": "in = 'n s x|{ab}'",
    "digit grid": "in = 'n|{{c}}'\nn = {max=9}\nc = {max=1}\n[1]\ndelimiter='|'\n[1.1]\ndelimiter=''",
    "lists": "in = 'n|{k {a}}|'\nk = {max=3}\n[1]\ndelimiter='|'\n[1.1]\ncount='k'",
    "lines in the group": "in = 'n|{k{a}b|}'\nk = {max=2}\n[1.1]\ncount='k'",
    "empty array last": "in = 'n|{a}'\nn = {max=2}",
    "words": "in = 'n|{s}'\nn = {min=1, max=20}\ns = {min=1, max=4, allowed=['ab', 'c', '%'], distinct=true, sorted='descending'}\n1 = {delimiter=', '}",
    "lines that may be empty": "in = 'n|{s}'\nn = {max=3}\ns = {max=1}\n1 = {delimiter='|'}",
    "sorted words": "in = 'n|{s}'\nn = {max=5}\ns = {max=2, sorted=true}",
    "choices": "in = 'n|{a}'\nn = {max=3}\na = {choice=[10, 2, 1, 2], sorted=true, distinct=true}",
    "sum of lengths": "in = 'n|{s}'\ns = {min=1, sum=2000}\n1 = {delimiter='|'}",
    "dag": "in = 'n m|{uv}'\nm = {max=30}\nu = {min=0}\n1 = {graph='dag', count='m', delimiter='|'}",
    "directed": "in = 'n m|{u v}'\nn = {max=4}\nm = {max=12}\n1 = {graph='simple', directed=true, count='m', delimiter='|'}",
    "forest of cases": "in = 't|{n|{u v}|{p}}'\nt = {min=1, max=5}\nn = {min=1, sum=50}\np = {permutation=true, min=0}\n[1]\ncount='t'\ndelimiter='|'\n[1.1]\ngraph='tree'\ndelimiter='|'",
}


def read(text, *overrides):
    """In these tests, | stands for a line feed."""

    def unbar(value):
        return (
            {key: unbar(each) for key, each in value.items()}
            if isinstance(value, dict)
            else value.replace("|", "\n")
            if isinstance(value, str)
            else value
        )

    return read_format(unbar(tomllib.loads(text)), overrides)


def make(text, *overrides, seed=1):
    format = read(text, *overrides)
    return render(format, generate(format, str(seed))).decode()


def test_the_same_seed_gives_the_same_bytes_for_good():
    """If this fails, users' tests would change. Mend the code, not the pins."""
    made = {
        name: hashlib.sha256("".join(make(text, seed=seed) for seed in (1, 2)).encode()).hexdigest()[:16]
        for name, text in (EXAMPLES | ODD).items()
    }
    for shape in ("path", "star", "binary", "caterpillar", "broom", "deep"):
        made[shape] = hashlib.sha256(make(EXAMPLES["tree"], "n=50", f"shape={shape}").encode()).hexdigest()[:16]
    assert made == json.loads((CHECKOUT / "tests/expected/formats.json").read_text())


def test_the_documented_example():
    for seed in range(30):
        n, bits, costs, rest = make(ABC346_D, seed=seed).split("\n")
        assert 2 <= int(n) == len(bits) == len(costs.split(" ")) <= 20
        assert (set(bits) <= {"0", "1"}, rest) == (True, "")


def test_names_imply_types_and_ranges():
    a, s, x = zip(*(make("in = 'A|s|x'", seed=seed).split("\n")[:3] for seed in range(200)), strict=True)
    assert 900 < max(map(int, a)) <= 1000 and 0 <= min(map(int, a)) < 100
    assert 900 < max(map(len, s)) <= 1000 and set("".join(s)) == set("abcdefghijklmnopqrstuvwxyz")
    assert all("." in each and 0 <= float(each) <= 1000 for each in x)


@pytest.mark.parametrize(
    ("template", "tables", "text"),
    [
        ("{ab}", "", "1 2 1 2|"),
        ("{ab|}", "", "1 2|1 2|"),
        ("{a b}", "delimiter='|'", "1 2|1 2|"),
        ("{|a,b}", "", "|1,2|1,2|"),
        ("{a{b}|}", "[1.1]\ncount=2", "1 2 2|1 2 2|"),
        ("{a{b}a}", "delimiter=' | '\n[1.1]\ncount=0", "1||1|1||1|"),
        ("{a{b}a}", "[1.1]\ncount=0", "1 1 1 1|"),
        ("({a})", "delimiter=', '", "(1, 1)|"),
        ("{a}|{b}|a", "[2]\ncount=0\ndelimiter='|'", "1 1|1|"),
        ("{a}|{b}|a", "[2]\ncount=0", "1 1||1|"),
    ],
)
def test_delimiters(template, tables, text):
    source = f"in = '{template}'\na = {{min=1, max=1}}\nb = {{min=2, max=2}}\n[1]\ncount=2\n{tables}"
    assert make(source) == text.replace("|", "\n")
    assert validate(read(source), make(source))["a"].at_max


@pytest.mark.parametrize("name", EXAMPLES | ODD)
@settings(max_examples=25)
@given(seed=st.integers(), size=st.sampled_from([0, 1, 3, 9, 40]), spread=st.sampled_from([None, 1]))
def test_what_a_format_generates_or_shrinks_it_accepts(name, seed, size, spread):
    format = read((EXAMPLES | ODD)[name])
    block = generate(format, str(seed), SizeHints(size, spread))
    for each in (block, *itertools.islice(smaller(format, block), 0, 120, 4)):
        validate(format, render(format, each).decode())


def test_graphs_are_what_they_claim():
    def degrees(shape):
        ends = make(EXAMPLES["tree"], "n=40", f"shape={shape}").split()[1:]
        return sorted(ends.count(str(vertex)) for vertex in range(1, 41))

    assert (degrees("path"), degrees("star")) == ([1, 1] + [2] * 38, [1] * 39 + [39])
    edges = [line.split()[:2] for line in make(EXAMPLES["weighted-graph"], "n=9", "m=max").splitlines()[1:]]
    assert sorted(map(sorted, edges)) == list(map(list, itertools.combinations("123456789", 2)))


def test_an_empty_last_line_is_written():
    assert make(ODD["lines that may be empty"], "n=2", "s=0") == "2\n\n\n"
    assert make(ODD["empty array last"], "n=0") == "0\n\n"


def test_choices_sort_by_value():
    assert make(ODD["choices"], "n=3") == "3\n1 2 10\n"


def test_a_float_may_have_more_places_than_are_generated():
    assert validate(read("in = 'x y'\nx = {min=1e-9}\ny = {min='x'}"), "0.0000005 0.0000005\n")["y"].at_min


@pytest.mark.parametrize(("name", "word"), [("permutation", "p=2..9"), ("sorted", "a.sorted=descending")])
def test_an_override_never_widens(name, word):
    with pytest.raises(FormatError, match="cannot"):
        read(EXAMPLES[name], word)


def test_overrides():
    n, bits, costs = make(ABC346_D, "N=max-1", "C=4..5", "C.sorted=true", "S.allowed=1").splitlines()
    assert (n, bits, set(costs.split()), costs.split() == sorted(costs.split())) == ("19", "1" * 19, {"4", "5"}, True)
    assert make(EXAMPLES["test-cases"], "n=max").split("\n")[:2] == ["1", "200000"]


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("array", "2 1|1 2 3", 2, "expected the end of the line, found a space"),
        ("array", "5 1|1 2 3 4", 2, "expected a space, found the end of the line"),
        ("array", "5 1|1 2 3 4 05", 2, "leading zero"),
        ("array", "5 1|1 2 3 4 +5", 2, 'found "+5"'),
        ("array", "5 1|1 2 3 4 -0", 2, "needless sign"),
        ("array", "5 1|1 2 3  4 5", 2, "found a space"),
        ("array", "5 1|1 2 3 4 5.0", 2, 'found ".0"'),
        ("array", "5 1|1 2 3 4 1000000001", 2, "a = 1000000001 is outside -1000000000..1000000000"),
        ("array", "1 2|1", 1, "k = 2 is outside 1..1"),
        ("array", "1 1|1|", 3, "expected the end of the input"),
        ("array", "1 1", 2, "found the end of the input"),
        ("permutation", "5|1 2 3 4 4", 2, "p = 4 comes twice"),
        ("permutation", "2|1 3", 2, "outside 1..2"),
        ("sorted", "2 9|5 4", 2, "not in ascending order"),
        ("tree", "5|1 2|2 3|3 1|4 5", 4, "closes a cycle"),
        ("parents", "3|1 3", 2, "outside 1..2"),
        ("weighted-graph", "3 3|1 2 1|2 3 1|2 1 1", 4, "again"),
        ("weighted-graph", "4 3|1 2 1|2 3 1|3 1 1", 4, "not connected"),
        ("grid", "2 2|..|.x", 3, "characters that s allows"),
        ("grid", "2 2|..|...", 3, "length 3"),
        ("queries", "ab|1|sum 1 1", 3, "one of reverse, count"),
        ("points", "3|1 1|2.5 0.123|3 3", 3, "more than 2 decimal places"),
        ("points", "3|1 1|2 2|1.00 1", 4, "comes twice"),
        ("dag", "2 1|0 0", 2, "to itself"),
        ("dag", "3 3|0 1|1 2|2 0", 4, "has a cycle"),
        ("sum of lengths", "3|" + "|".join(["a" * 700] * 3), 4, "2100, above 2000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_check_names_line_and_cause(name, text, line, cause):
    text = text.replace("|", "\n") + "\n"
    with pytest.raises(InvalidError) as raised:
        validate(read((EXAMPLES | ODD)[name].replace("{uv}", "{u v}")), text)
    assert cause in str(raised.value)
    assert text.count("\n", 0, raised.value.offset) + 1 == line


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("n = {}", "in: this key is required"),
        ("in = 'n {a'", "in: the { of group 1 is never closed"),
        ("in = 'n a}'", "in: a } closes no group"),
        ("in = 'n" + "{" * 5000 + "'", "nested more than 16"),
        ("in = 'n'\nn = {maks=1}", "n.maks: there is no such key"),
        ("in = 'n'\nN = {max=1}", "N: `in` has no such variable"),
        ("in = 'n'\n2 = {}", "2: `in` has no such group"),
        ("in = 'n'\nn = {type='long'}", "n.type: 'long' will not do"),
        ("in = 'n'\nn = {min=5, max=4}", "n.min: the minimum, 5, is above the maximum, 4"),
        ("in = 'n'\nn = {max='q'}", "n.max: q is not a variable"),
        ("in = 'n k'\nn = {max='k'}", "n.max: k comes later"),
        ("in = '{a}'", "1.count: n is not a variable"),
        ("in = 'n'\nn = {max='__import__(\"os\")'}", "is not an expression"),
        ("in = 'n'\nn = {max='9^9^9^9'}", "too large"),
        ("in = 'n'\nn = {max='1/0'}", "divides by zero"),
        ("in = 'n'\nn = {max=inf}", "n.max"),
        ("in = '{a}'\na = {max=2, distinct=true}\n1 = {count=10}", "a.distinct: 10 distinct values cannot come from 3"),
        ("in = '{a}'\na = {min=2, sum=9}\n1 = {count=10}", "a.sum"),
        (
            "in = '{u v}'\n1 = {graph='simple', vertices=3, count=4}",
            "1.graph: no simple graph has 3 vertices and 4 edges",
        ),
        ("in = 'n|{u v}'\nu = {max='n'}\nv = {min=2}\n1 = {graph='tree'}", "v: it is an end of an edge"),
        ("in = '{a}'\n1 = {count=1e12}", "1.count: with 1,000,000,000,000 repetitions"),
        ("in = 's'\ns = {min=1e12, max=1e12}", "s.max: the test would pass the limit"),
        ("in = '{{a}}'\n[1]\ncount=1e5\n[1.1]\ncount=1e5", "1.1.count"),
    ],
    ids=lambda value: value[:25],
)
def test_a_fault_names_its_key(text, said):
    with pytest.raises(FormatError) as raised:
        make(text)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("word", "said"),
    [("N=21", "outside its range"), ("Q=1", "names nothing"), ("N", "not an override"), ("S.allowed=2", "only take")],
)
def test_a_bad_override(word, said):
    with pytest.raises(FormatError, match=said):
        make(ABC346_D, word)


def test_one_format_as_generator_and_check(space):
    space.write("checkers/format.toml", 'in = "a b"\r\n[a]\r\nmin = 1\r\n[b]\r\nmax = 30'.encode("utf-16"))
    space.describe(
        {
            "1": [
                {"generator": "format.toml", "input": "a=min b=max"},
                {"generator": "format.toml", "input": "b=20", "count": 2},
            ]
        }
    )
    assert space.bon().problem["bounds"]["format.toml"]["b"] == {"min_reached": False, "max_reached": True}
    assert (space.read("io/1/1.in"), space.bon().ran) == ("1 30\n", 0)
    space.write("problem.toml", '[sets.1]\ncheck_args = { "format.toml" = "b=0..25" }')
    assert space.bon(code=1).diagnostic("invalid-input")["message"].endswith("line 1: b = 30 is outside 0..25")
    space.write("checkers/format.toml", 'in = "a b"\n[a]\nmin = 1\n[b]\nmin = 2000')
    error = space.bon(code=1).diagnostic("bad-format")
    assert (error["file"], error["line"]) == ("problems/a/checkers/format.toml", 5)
