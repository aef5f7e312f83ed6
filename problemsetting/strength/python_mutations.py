"""Plausible bugs in Python."""

import re
from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from problemsetting.strength.mutation import (
    OFF_BY_ONE,
    OPPOSITES,
    Mutation,
    MutationKind,
    require_parsed,
    shifted,
    smaller_values,
    text_of,
    walk,
)

_MODULUS = re.compile(rb"(?i)mod|^(m|p|md|prime)$|[0-9]{4}|\*\*")
_INFINITY = re.compile(rb"""(?i)float\(["']inf(inity)?["']\)|(math\.)?inf|sys\.maxsize""")


def python_mutations(source: bytes) -> list[Mutation]:
    """Every mutation of a Python source. Raises UnparsedError."""
    root = Parser(Language(tree_sitter_python.language())).parse(source).root_node
    require_parsed(root)
    nodes = walk(root, ("ERROR", "comment", "assert_statement", "import_statement", "import_from_statement"))
    return [each for node in nodes for find in (_operators, _calls, _flow, _constants) for each in find(node, source)]


def _operators(node: Node, _: bytes) -> Iterator[Mutation]:
    left, operator, right = (text_of(node.child_by_field_name(name)) for name in ("left", "operator", "right"))
    if node.type == "comparison_operator":
        signs = (child for child in node.children if text_of(child) in OFF_BY_ONE)
        yield from (Mutation(MutationKind.COMPARISON, sign.byte_range, OFF_BY_ONE[text_of(sign)]) for sign in signs)
    elif node.type == "boolean_operator":
        yield from (Mutation(MutationKind.SPECIAL_CASE, node.byte_range, side) for side in (left, right))
    elif node.type == "binary_operator" and operator in (b"+", b"-") and right == b"1":
        yield Mutation(MutationKind.BOUND, node.byte_range, left)
    elif operator in (b"%", b"%=") and _MODULUS.search(right) and not left.endswith((b'"', b"'")):
        yield Mutation(MutationKind.MODULUS, node.byte_range, left if operator == b"%" else b"pass")


def _calls(node: Node, source: bytes) -> Iterator[Mutation]:
    called, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if node.type != "call" or not (called and arguments):
        return
    if text_of(called) in OPPOSITES:
        yield Mutation(MutationKind.OPPOSITE, called.byte_range, OPPOSITES[text_of(called)])
    if text_of(called) == b"pow" and len(arguments.named_children) == 3:
        _, exponent, modulus = arguments.named_children
        yield Mutation(MutationKind.MODULUS, (exponent.end_byte, modulus.end_byte), b"")
    if text_of(called) != b"range":
        return
    ends = arguments.named_children
    if len(ends) == 1:
        yield Mutation(MutationKind.BOUND, ends[0].byte_range, b"1, " + text_of(ends[0]))
    for end, step in zip(reversed(ends[:2]), (b" - 1", b" + 1"), strict=False):
        if not re.search(rb"[+-]\s*1$", text_of(end)):
            yield Mutation(MutationKind.BOUND, end.byte_range, text_of(end) + step)


def _flow(node: Node, source: bytes) -> Iterator[Mutation]:
    condition = None
    if node.type in ("if_statement", "elif_clause"):
        condition = node.child_by_field_name("condition")
    elif node.type == "conditional_expression":
        condition = node.named_children[1]
    if condition and b"__name__" not in text_of(condition):
        yield Mutation(MutationKind.SPECIAL_CASE, condition.byte_range, b"False")
    if node.type in ("for_statement", "while_statement") and (body := node.child_by_field_name("body")):
        before = source[source.rfind(b"\n", 0, body.start_byte) + 1 : body.start_byte]
        text = b"; break" if before.strip() else b"\n" + before + b"break"
        yield Mutation(MutationKind.ONCE, (body.end_byte, body.end_byte), text, shown_at=node.start_byte)


def _constants(node: Node, _: bytes) -> Iterator[Mutation]:
    if (
        node.type not in ("call", "attribute", "integer", "float", "binary_operator")
        or node.end_byte - node.start_byte > 30
    ):
        return
    text, statement = text_of(node), node
    if _INFINITY.fullmatch(text):
        yield Mutation(MutationKind.SMALLER, node.byte_range, b"10**9")
    while statement.parent and not statement.type.endswith("statement"):
        statement = statement.parent
    power = re.fullmatch(rb"([0-9]{1,2}) *\*\* *([0-9]{1,2})", text)
    number = re.fullmatch(rb"[1-9][0-9_]*(\.[0-9]*)?([eE][0-9]{1,2})?", text)
    value: float | None
    if power:
        value = int(power[1]) ** int(power[2])
    elif number:
        value = float(text.replace(b"_", b""))
    else:
        value = shifted(text)
    if value and not re.match(rb"(?i)\w*mod|.*%|sys\.setrecursion", text_of(statement)[:200]):
        yield from (Mutation(MutationKind.SMALLER, node.byte_range, b"%d" % each) for each in smaller_values(value))
