import pytest
from hypothesis import given
from hypothesis import strategies as st

from problemsetting.judging.compare import difference
from problemsetting.model.names import powershell_order
from problemsetting.model.settings import Tolerance
from problemsetting.text import clean_chunks, is_clean


def cut(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def compare(answer, output, mode="tokens", tolerance=None, size=1 << 18):
    return difference(
        lambda: cut(answer, size), lambda: cut(output, size), mode, tolerance and Tolerance(tolerance, tolerance)
    )


@pytest.mark.parametrize(
    ("answer", "output", "accepted_by"),
    [
        (b"", b"", "tokens tokens-any-case lines lines-any-order exact"),
        (b"1 2\n", b" 1  2 \n\n", "tokens tokens-any-case lines lines-any-order"),
        (b"1 2\n", b"1\n2\n", "tokens tokens-any-case"),
        (b"1\n2\n", b"2\n1\n", "lines-any-order"),
        (b"1\n1\n2\n", b"1\n2\n2\n", ""),
        (b"YES\n", b"yes\n", "tokens-any-case"),
        (b"1 2\n", b"1 2 3\n", ""),
        (b"1 2\n", b"1\n", ""),
        (b"1 2\n", b"", ""),
        (b"", b"junk\n", ""),
        (b"a\n", b"a\0\n", ""),
        (b"\xff\n", b"\xfe\n", ""),
        (b"1.0\n", b"1.00\n", ""),
    ],
)
def test_each_mode(answer, output, accepted_by):
    modes = ["tokens", "tokens-any-case", "lines", "lines-any-order", "exact"]
    assert [mode for mode in modes if not compare(answer, output, mode)] == accepted_by.split()


@pytest.mark.parametrize(
    ("answer", "output", "accepted"),
    [
        (b"1.0", b"1.0000005", True),
        (b"1.0", b"1", True),
        (b"1.0", b"1.00001", False),
        (b"1e9", b"1000000500", True),
        (b"0.0", b"-1e-7", True),
        (b"270", b"270.000", True),
        (b"270", b"27.0", False),
        (b"270", b"270.0000001", True),
        (b"276", b"275.9999999", True),
        (b"1000000000", b"1000000001", False),
        (b"1.5", b"nan", False),
        (b"inf", b"0", False),
        (b"inf", b"inf", True),
        (b"1e999", b"2e999", False),
        (b"10.0", b"1_0", False),
        (b"1000000000 0.5", b"1000000001 0.5", False),
    ],
)
def test_tolerance(answer, output, accepted):
    assert (compare(answer, output, tolerance=1e-6) is None) == accepted


@pytest.mark.parametrize(
    ("answer", "output", "tolerance", "hint"),
    [
        (b"YES\n", b"Yes\n", None, '"tokens-any-case"'),
        (b"1\n2\n", b"2\n1\n", None, '"lines-any-order"'),
        (b"0.333333\n", b"0.3333333\n", None, "set tolerance"),
        (b"1000000000\n", b"1000000001\n", 1e-6, "two integers"),
    ],
)
def test_a_setting_that_would_accept_it_is_named(answer, output, tolerance, hint):
    assert hint in compare(answer, output, tolerance=tolerance)[1]


def test_the_first_difference_is_shown():
    answer = b"".join(b"%d x\n" % number for number in range(1, 100_000))
    assert compare(answer, answer.replace(b"\n50000 x", b"\n50000 y")) == (
        'line 50,000: expected "x", found "y"',
        "",
        50_000,
    )
    assert compare(b"YES 1\n", b"yes 2\n")[1] == ""
    long = compare(b"a" * 10**6 + b"bc", b"a" * 10**6 + b"xc")[0]
    assert long == 'line 1: expected "...aaaaaaaaaabc", found "...aaaaaaaaaaxc"'


def test_a_huge_token_is_compared_to_its_end():
    token = b"a" * (9 << 20)
    assert compare(token + b"b\n", b"  " + token + b"b \n") is None
    assert compare(token + b"b\n", token + b"c\n")


TEXT = st.lists(st.sampled_from([b"a", b"B", b"b", b" ", b"\n", b"\t"]), max_size=8).map(
    lambda parts: b"".join(parts) + b"\n"
)


def lines(text):
    return [line.split() for line in text.rstrip().split(b"\n")]


@given(TEXT, TEXT, st.integers(1, 5))
def test_streaming_agrees_with_the_plain_definitions(answer, output, size):
    definitions = {
        "tokens": bytes.split,
        "tokens-any-case": lambda text: text.lower().split(),
        "lines": lines,
        "lines-any-order": lambda text: sorted(filter(None, lines(text))),
        "exact": bytes,
    }
    for mode, form in definitions.items():
        for other in (output, answer + output, output[:-1] + answer):
            assert (compare(answer, other, mode, size=size) is None) == (form(answer) == form(other))


@given(st.text("a\u00e7\U0001f600\r\n"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(1, 5))
def test_cleaning_does_not_depend_on_where_chunks_end(text, encoding, size):
    expected = text.replace("\r\n", "\n").replace("\r", "\n").encode()
    expected += b"\n" * (expected != b"" and not expected.endswith(b"\n"))
    assert b"".join(clean_chunks(cut(text.encode(encoding), size))) == expected
    assert is_clean([text.encode(encoding)]) == (text.encode(encoding) == expected)


def test_cleaning_keeps_bytes_that_are_not_text():
    assert b"".join(clean_chunks([b"a\xe9\0\r\n\xff"])) == b"a\xe9\0\n\xff\n"


def test_the_first_ac_is_bon_ps1s():
    names = ["a-ac", "B-ac", "liga_x-ac", "liga-ac", "liga2-ac", "s10-ac", "s2-ac", "sol-a-ac", "sol-ac"]
    assert sorted(set(names), key=lambda name: powershell_order(f"{name}.cpp")) == names
