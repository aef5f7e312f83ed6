import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from problemsetting.diagnostics import BonError
from problemsetting.model import loose_json
from problemsetting.model.descriptor import Descriptor
from problemsetting.model.descriptor_reader import read_entries


def calls(text):
    return {str(test): call for test, call in Descriptor("d", read_entries(text, "d")).calls()}


def only_call(fields):
    return calls('{"1": {"generator": "g", ' + fields + "}}")["1/1"]


@pytest.mark.parametrize(
    ("fields", "stdin"),
    [
        ('seed: 5, input: "a b"', "5 a b\n"),
        ('seed: null, input: "a b"', " a b\n"),
        ("seed: 5, input: []", "5 \n"),
        ("", " \n"),
        ("seed: 0, input: 0", "0 0\n"),
        ("seed: 123456789012345678901234567890", "123456789012345678901234567890 \n"),
        ("input: [1.50, 1.0, 1e9, 1e14, 1e18, 0.1234567890123456789]", " 1.5 1 1000000000 100000000000000 1000000000000000000 0.123456789012346\n"),
        ("input: [true, false]", " True False\n"),
        ('seed: [1, 2], input: [1, null, "x y"]', "1 2 1  x y\n"),
        ('seed: -3, input: "3\\r\\n1 2 3\\n"', "-3 3\r\n1 2 3\n\n"),
        ('input: "a\\u00e7\\ud83d\\ude00 $HOME // no comment"', " a\u00e7\U0001f600 $HOME // no comment\n"),
        ("SEED: 1, 'Input': '2020-01-02T03:04:05\nx', comment: {a: [1]},", "1 2020-01-02T03:04:05\nx\n"),
    ],
)  # fmt: skip
def test_a_generator_reads_what_bon_ps1_sends(fields, stdin):
    assert only_call(fields).stdin == stdin


@pytest.mark.parametrize(
    ("fields", "args"),
    [
        ("args: \"a 'b c' $X *\", seed: 7", ("a", "b c", "$X", "*", "7")),
        ('args: ["--s={seed}", 1e3], seed: 7', ("--s=7", "1000")),
        ('args: "a"', ("a",)),
        ("seed: 7", ("7",)),
    ],
)
def test_arguments(fields, args):
    assert only_call(fields).args == args


def test_numbering_and_counts():
    found = calls(
        '{a: [{input: 1}, {premade: {start: 4, end: 5}, input: 2}, {generator: "g", count: 2, seed: 9}], b: null}'
    )
    assert list(found) == ["a/1", "a/4", "a/5", "a/6", "a/7"]
    assert [call.seed for call in found.values()][-2:] == ["9", "10"]
    assert [call.seed for call in calls('{a: {generator: "g", count: 3}}').values()] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{}", "no generator, input or premade"),
        ('"text"', "must be an object"),
        ("null", "must be an object"),
        (",", "expected a value"),
        ("{input: 1} {input: 2}", "expected a comma"),
        ("# comment", "not #"),
        ("/* open", "never closed"),
        ('{input: "open}', "never closed"),
        ('{input: "C:\\x"}', "not a valid escape"),
        ('{generater: "g", input: 1}', "Did you mean generator?"),
        ('{gen: "g", input: 1}', "Did you mean generator?"),
        ("{input: 1, Input: 2}", "twice"),
        ("{input: [[1]]}", "only text and numbers"),
        ("{input: {n: 3}}", "only text and numbers"),
        ('{generator: "g", seed: 010}', "leading zero"),
        ("{generator: 5}", "file's name"),
        ('{generator: "g", count: 0}', "whole number"),
        ('{generator: "g", count: 2, seed: "x"}', "whole number"),
        ('{generator: "g", count: 1000000000}', "at most 200,000 tests"),
        ('{generator: "g", args: "{seed}"}', "has no seed"),
        ('{generator: "g", args: "\'"}', "cannot be split"),
        ("{input: 1, count: 2}", "needs a generator"),
        ("{premade: true}", "start and an end"),
        ("{premade: {start: 2}}", "start and an end"),
        ('{premade: {start: 2, end: "3"}}', "without quotes"),
        ("{premade: {start: 1, end: 3}}", "earlier entries"),
        ("{premade: {start: 5, end: 3}}", "ends before it starts"),
        ("[" * 100_000, "nested more than"),
        ("], A: [", "twice"),
        ('], "$schema": "x", b: [', "must be a list"),
        ('], "../up": [', "cannot be the name"),
        ('], ".hidden": [', "cannot be the name"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_gets_its_line_and_cause(entry, cause):
    with pytest.raises(BonError) as raised:
        read_entries("{a: [ // first\n{input: 0},\n" + entry + "\n]}", "descriptor.json")
    diagnostic = raised.value.diagnostic
    assert (diagnostic.file, diagnostic.line) == ("descriptor.json", 3)
    assert cause in f"{diagnostic.message} {diagnostic.help}"


def plain(node):
    if isinstance(node.value, loose_json.Members):
        return {key.value: plain(value) for key, value in node.value.pairs}
    return [plain(item) for item in node.value] if isinstance(node.value, list) else node.value


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(VALUES, st.booleans())
def test_strict_json_reads_as_itself(value, escaped):
    assert plain(loose_json.parse(json.dumps(value, ensure_ascii=escaped))) == value


@given(st.lists(st.sampled_from([*"{}[]:,'\"\\/*\n1-e.", "input", "premade", "end", "count", "generator", "{a:["])))
def test_any_text_is_read_or_refused_with_a_line(pieces):
    try:
        assert isinstance(read_entries("".join(pieces), "d"), dict)
    except BonError as error:
        assert error.diagnostic.line >= 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_descriptor_as_windows_saves_it(space, encoding):
    text = "\ufeff" * (encoding == "utf-16-be") + '{"1": [{"input": "1\r\n2 \u00e7"}]}\r\n'
    space.path("generators/descriptor.json").unlink()
    space.write("generators/Descriptor.JSON", text.encode(encoding))
    space.bon("-generateInput")
    assert space.read("io/1/1.in") == "1\n2 \u00e7\n"


def test_a_broken_descriptor_changes_nothing_and_stops_no_other_problem(space):
    space.bon()
    before = space.files()
    space.edit("generators/descriptor.json", '"seed": 2,', '"seed": 2')
    space.write("/problems/b/generators/descriptor.json", '{"1": {"input": "5"}}')
    error = space.bon("-generateInput", code=1).diagnostic("bad-descriptor")
    assert (error["problem"], error["file"], error["line"]) == ("a", "problems/a/generators/descriptor.json", 4)
    assert space.files() == before
    assert space.read("/problems/b/io/1/1.in") == "5\n"
