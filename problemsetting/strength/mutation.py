"""A small change to a source, and what the finders for each language share."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from tree_sitter import Node

from problemsetting.text import shorten

Span = tuple[int, int]
OFF_BY_ONE = {b"<": b"<=", b"<=": b"<", b">": b">=", b">=": b">"}
OPPOSITES = {
    b"min": b"max",
    b"max": b"min",
    b"MIN": b"MAX",
    b"MAX": b"MIN",
    b"chmin": b"chmax",
    b"chmax": b"chmin",
    b"min_element": b"max_element",
    b"max_element": b"min_element",
}
_LONGEST_SHOWN = 110


class MutationKind(StrEnum):
    COMPARISON = "comparison off by one"
    BOUND = "bound off by one"
    NARROWED = "64 bits narrowed to 32"
    MODULUS = "modulus dropped"
    SPECIAL_CASE = "special case dropped"
    ONCE = "loop run once"
    SMALLER = "smaller size or infinity"
    OPPOSITE = "min for max"


@dataclass(frozen=True)
class Mutation:
    kind: MutationKind
    span: Span
    text: bytes
    # The part of the source around it that can be chosen at run time, if there is one: for mutant schemata.
    switch: tuple[Literal["value", "condition", "statement"], Span] | None = None
    shown_at: int | None = None  # for a change at the end of a loop: the loop's start

    def applied(self, source: bytes, within: Span | None = None) -> bytes:
        start, end = within or (0, len(source))
        return source[start : self.span[0]] + self.text + source[self.span[1] : end]

    def diff(self, source: bytes) -> tuple[int, str, str]:
        """The change as it is shown: its line's number, and that line before and after."""
        at = self.span[0] if self.shown_at is None else self.shown_at
        start = max(source.rfind(b"\n", 0, at) + 1, at - _LONGEST_SHOWN // 2)
        end = source.index(b"\n", self.span[1] if self.shown_at is None else at)
        after = (
            self.applied(source, (start, end)) if self.shown_at is None else source[start:end] + b" ... (then break)"
        )
        before, shown = (" ".join(each.decode("utf-8", "replace").split()) for each in (source[start:end], after))
        return source.count(b"\n", 0, at) + 1, shorten(before, _LONGEST_SHOWN), shorten(shown, _LONGEST_SHOWN)


class UnparsedError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def walk(root: Node, barred: tuple[str, ...] = ()) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed([child for child in node.children if child.type not in barred])


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def text_of(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""


def require_parsed(root: Node) -> None:
    """Raise UnparsedError if over a third of the source could not be parsed.

    Macros hide some of most contest programs from a parser. The rest is still worth mutating.
    """
    faults = [node for node in walk(root) if node.is_error] if root.has_error else []
    if sum(node.end_byte - node.start_byte for node in faults) > root.end_byte / 3:
        raise UnparsedError(faults[0].start_point.row + 1)


def shifted(text: bytes) -> int | None:
    """The value of `1 << 18` and the like."""
    found = re.fullmatch(rb"(?i)\(?\s*1[ul]*\s*<<\s*([0-9]{1,2})\s*\)?", text)
    return 1 << int(found[1]) if found else None


def smaller_values(value: float) -> list[int]:
    """What a careless hand writes for a large constant: an infinity for 32 bits, a zero too few, no room to spare."""
    if value >= 1e12:
        return [10**9]
    if value >= 5e8:
        return [10**6]
    if value < 100:
        return []
    smaller = [int(value) // 10]
    rounded = int(float(f"{value:.1g}"))
    if 0 < value - rounded <= value / 100:
        smaller.append(rounded)
    return smaller


def spread(mutations: list[Mutation], most: int) -> list[Mutation]:
    """Choose at most `most` mutations: each once, and some of every kind from all over the source."""
    unique = list({(each.span, each.text): each for each in mutations}.values())
    # Multiples of the golden ratio visit a list evenly, however soon they stop.
    ranked = sorted(enumerate(unique), key=lambda pair: pair[0] * 0.6180339887 % 1)
    by_kind = [[each for _, each in ranked if each.kind is kind] for kind in MutationKind]
    turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_kind)))
    return sorted(itertools.islice(turns, most), key=lambda each: (each.span, each.text))
