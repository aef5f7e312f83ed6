"""JSON as bon.ps1 reads it: comments, trailing commas, single quotes, bare keys, line breaks in strings.

JSON5 libraries come close, but they drop what bon needs: where each value is, keys that come twice, and
numbers as they were typed.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

MAX_DEPTH = 32

_TOKEN = re.compile(
    r"""(?:\s++|//[^\n]*+|/\*.*?\*/)*+
    (?: (?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')
      | (?P<word>[\w$.+-]++)
      | (?P<mark>/\*|.|\Z) )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\u(d[89ab]..)\\u(d[c-f]..)|\\u(?!d[89a-f])([0-9a-f]{4})|\\(.)", re.DOTALL | re.IGNORECASE)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\", "/": "/"}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_CONSTANTS = {"true": True, "false": False, "null": None}
_STRAYS = {
    "": "the file ends too soon",
    "/*": "this comment is never closed",
    '"': "this string is never closed",
    "'": "this string is never closed",
    "#": "comments start with //, not #",
    "\u201c": "use plain quotes, not typographic ones",
}


class Node(NamedTuple):
    value: "str | Decimal | bool | list[Node] | Members | None"
    start: int
    end: int


class Members(NamedTuple):
    """An object, with its keys in order and repeats kept."""

    pairs: list[tuple[Node, Node]]


class JsonError(ValueError):
    def __init__(self, message: str, offset: int, help: str = "") -> None:
        super().__init__(message)
        self.offset, self.help = offset, help


def parse(text: str) -> Node:
    return _Parser(text).document()


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.finditer(text)
        self._start = self._end = 0
        self._advance()

    def document(self) -> Node:
        node = self._value(0)
        if self._token:
            raise self._unexpected("the end of the file")
        return node

    def _advance(self) -> None:
        self._last_end = self._end
        match = next(self._tokens)
        self._kind = match.lastgroup or "mark"
        self._token = match[self._kind]
        self._start, self._end = match.span(self._kind)

    def _unexpected(self, wanted: str) -> JsonError:
        stray = _STRAYS.get(self._token)
        message = stray or f"expected {wanted}, found {self._token[:30]}"
        return JsonError(message, self._start if self._token else self._last_end)

    def _value(self, depth: int) -> Node:
        start = self._start
        if depth > MAX_DEPTH:
            raise JsonError(f"values are nested more than {MAX_DEPTH} deep", start)
        if self._token == "[":
            items = [self._value(depth + 1) for _ in self._items("]")]
            return Node(items, start, self._last_end)
        if self._token == "{":
            pairs = [(self._key(), self._value(depth + 1)) for _ in self._items("}")]
            return Node(Members(pairs), start, self._last_end)
        if self._kind == "mark":
            raise self._unexpected("a value")
        node = Node(self._string() if self._kind == "string" else self._word(), start, self._end)
        self._advance()
        return node

    def _items(self, closer: str) -> Iterator[None]:
        self._advance()
        while self._token != closer:
            yield None
            if self._token == ",":
                self._advance()
            elif self._token != closer:
                raise self._unexpected(f"a comma or {closer}")
        self._advance()

    def _key(self) -> Node:
        if self._kind == "mark":
            raise self._unexpected("a name")
        key = Node(self._string() if self._kind == "string" else self._token, self._start, self._end)
        self._advance()
        if self._token != ":":
            raise self._unexpected("a colon")
        self._advance()
        return key

    def _string(self) -> str:
        def unescape(match: re.Match[str]) -> str:
            high, low, code, char = match.groups()
            try:
                if high:
                    return bytes.fromhex(high + low).decode("utf-16-be")
                return chr(int(code, 16)) if code else _ESCAPED[char]
            except (KeyError, ValueError):
                where = self._start + 1 + match.start()
                raise JsonError(f"{match[0]} is not a valid escape", where, "Write a backslash as \\\\.") from None

        body = self._token[1:-1]
        return _ESCAPE.sub(unescape, body) if "\\" in body else body

    def _word(self) -> Decimal | bool | None:
        word = self._token
        if word.lower() in _CONSTANTS:
            return _CONSTANTS[word.lower()]
        if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", word):
            return Decimal(int(word, 16))
        if not _NUMBER.fullmatch(word):
            raise JsonError(f"{word[:30]} is not a value", self._start, "Put text in quotes.")
        if re.match(r"[-+]?0[0-9]", word):
            message = f"{word[:30]} has a leading zero, so it could be octal or decimal"
            raise JsonError(message, self._start, "Drop the zero, or put the number in quotes.")
        return Decimal(word)
