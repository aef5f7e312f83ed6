"""Plausible bugs in C and C++."""

import re
from collections.abc import Iterator
from typing import Literal

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from problemsetting.strength.mutation import (
    OFF_BY_ONE,
    OPPOSITES,
    Mutation,
    MutationKind,
    ancestors,
    require_parsed,
    shifted,
    smaller_values,
    text_of,
    walk,
)
from problemsetting.toolchain.references import replace_in_code, without_comments

_WIDE = rb"(?:(?:unsigned |signed )?long(?: long)?(?: int)?|(?:std::)?u?int64_t)"
_INFINITIES = {
    b"LLONG_MAX": b"INT_MAX",
    b"LONG_MAX": b"INT_MAX",
    b"LLONG_MIN": b"INT_MIN",
    b"INT_MAX": b"1000000",
    b"INT_MIN": b"-1000000",
}
_LOOPS = ("for_statement", "for_range_loop", "while_statement")
_SELF_CONTAINED = ("expression_statement", "return_statement", "compound_statement", *_LOOPS)
_AT_COMPILE_TIME = ("template_argument_list", "array_declarator", "static_assert_declaration", "enumerator")
_MODULUS = re.compile(rb"(?i)mod|^(m|p|md|prime)$|[0-9]{4}|e[0-9]")
_NOT_PART_OF_THE_ANSWER = re.compile(
    rb"(static_)?assert|cerr|std::cerr|fprintf\s*\(\s*stderr|(cin|cout|ios\w*)\W+(tie|sync)"
)


def c_mutations(source: bytes, language: str) -> list[Mutation]:
    """Every mutation of a C or C++ source. Raises UnparsedError."""
    return list(_Finder(source, language).mutations())


class _Finder:
    def __init__(self, source: bytes, language: str) -> None:
        self._source, code = source, without_comments(source)
        aliases = re.findall(
            rb"typedef\s+%s\s+(\w+)\s*;|using\s+(\w+)\s*=\s*%s\s*;|#\s*define\s+(\w+)\s+%s\s*\n" % ((_WIDE,) * 3), code
        )
        self._wide = re.compile(b"|".join([_WIDE, *(b"".join(each) for each in aliases if b"".join(each) != b"int")]))
        self._macro_loops: set[int] = set()
        grammar = tree_sitter_c if language == "c" else tree_sitter_cpp
        self._root = Parser(Language(grammar.language())).parse(self._readable(code)).root_node
        require_parsed(self._root)

    def _readable(self, code: bytes) -> bytes:
        """Disguise loop macros so that the parser can read them.

        `rep(i, 0, n) x;` is no C++, but `if (i, 0, n) x;` is, and has each part in the same place.
        """

        def disguise(found: re.Match[bytes]) -> bytes:
            if found[0].lstrip().startswith(b"#"):
                return found[0]
            self._macro_loops.add(found.start())
            return b"if".ljust(len(found[0]))

        names = re.findall(rb"#\s*define\s+(\w\w+)\([^)]*\)\s*(?:for|while)\b", code)
        if not names:
            return self._source
        return replace_in_code(self._source, rb"^[ \t]*#.*|\b(?:%s)(?=\s*\()" % b"|".join(names), disguise)

    def mutations(self) -> Iterator[Mutation]:
        skipped_to = 0
        for node in walk(self._root, ("ERROR", "comment", "string_literal")):
            if node.type == "expression_statement" and _NOT_PART_OF_THE_ANSWER.match(self._text(node)):
                skipped_to = node.end_byte
            if node.start_byte >= skipped_to:
                for find in (self._operators, self._branches, self._loops, self._widths, self._constants, self._macros):
                    yield from find(node)

    def _text(self, node: Node | None) -> bytes:
        return self._source[node.start_byte : node.end_byte] if node else b""

    def _change(
        self,
        kind: MutationKind,
        node: Node,
        text: bytes,
        way: Literal["value", "condition", "statement"],
        scope: Node | None = None,
    ) -> Mutation:
        if way == "statement":
            scope = next((each for each in (node, *ancestors(node)) if each.type in _SELF_CONTAINED), None)
        else:
            scope = scope or node
        if not scope:
            return Mutation(kind, node.byte_range, text)
        outside = list(ancestors(scope))
        in_function = any(each.type == "compound_statement" for each in outside)
        if way == "statement" and scope.type == "compound_statement":
            in_function = True
        fixed = any(
            each.type in _AT_COMPILE_TIME
            or (each.type in ("declaration", "function_definition") and self._text(each).startswith(b"constexpr"))
            for each in outside
        )
        switch = (way, scope.byte_range) if in_function and not fixed and not scope.has_error else None
        return Mutation(kind, node.byte_range, text, switch)

    def _operators(self, node: Node) -> Iterator[Mutation]:
        left, operator, right = (node.child_by_field_name(name) for name in ("left", "operator", "right"))
        sign = text_of(operator)
        if node.type == "call_expression" and (called := node.child_by_field_name("function")):
            found = re.fullmatch(rb"((?:\w+::)*)(\w+)(<.*>)?", self._text(called))
            if found and found[2] in OPPOSITES:
                yield self._change(
                    MutationKind.OPPOSITE, called, found[1] + OPPOSITES[found[2]] + (found[3] or b""), "value", node
                )
        if node.type not in ("binary_expression", "assignment_expression") or not (left and operator and right):
            return
        if sign in OFF_BY_ONE:
            yield self._change(MutationKind.COMPARISON, operator, OFF_BY_ONE[sign], "condition", node)
        elif sign in (b"+", b"-") and text_of(right) == b"1":
            yield self._change(MutationKind.BOUND, node, self._text(left), "value")
        elif (
            sign in (b"%", b"%=", b"+")
            and _MODULUS.search(text_of(right))
            and (sign != b"+" or b"mod" in text_of(right).lower())
        ):
            yield self._change(MutationKind.MODULUS, node, self._text(left), "value")
        elif sign in (b"&&", b"||"):
            yield from (
                self._change(MutationKind.SPECIAL_CASE, node, self._text(side), "condition") for side in (left, right)
            )

    def _branches(self, node: Node) -> Iterator[Mutation]:
        condition = node.child_by_field_name("condition")
        if node.type == "if_statement" and node.start_byte not in self._macro_loops and condition:
            inner = condition.named_children
            if len(inner) == 1 and inner[0].type != "declaration":
                yield self._change(MutationKind.SPECIAL_CASE, inner[0], b"0", "condition")
        elif node.type == "conditional_expression" and condition:
            yield self._change(MutationKind.SPECIAL_CASE, condition, b"0", "condition")

    def _loops(self, node: Node) -> Iterator[Mutation]:
        by_macro = node.type == "if_statement" and node.start_byte in self._macro_loops
        body = node.child_by_field_name("consequence" if by_macro else "body")
        if not body or not (by_macro or node.type in _LOOPS) or body.has_error:
            return
        text = b"{ %s break; }" % self._text(body)
        if self._change(MutationKind.ONCE, body, b"", "value").switch:
            yield Mutation(MutationKind.ONCE, body.byte_range, text, ("statement", body.byte_range), node.start_byte)
        else:
            yield Mutation(MutationKind.ONCE, body.byte_range, text, shown_at=node.start_byte)
        if not (head := node.child_by_field_name("condition" if by_macro else "initializer")):
            return
        parts = [each for each in walk(head) if each.parent and each.parent.type == "comma_expression"]
        last = parts[-1] if by_macro and parts else None
        if last and last.type == "identifier":  # as in FOR(i, n)
            yield self._change(MutationKind.BOUND, last, text_of(last) + b" - 1", "value")
        for start in walk(head):
            if (
                text_of(start) in (b"0", b"1")
                and start.parent
                and start.parent.type in ("init_declarator", "assignment_expression", "comma_expression")
            ):
                yield self._change(MutationKind.BOUND, start, b"%d" % (int(text_of(start)) + 1), "value")

    def _widths(self, node: Node) -> Iterator[Mutation]:
        text = b" ".join(text_of(node).split()) if node.end_byte - node.start_byte < 60 else b""
        whole_type = node.parent and node.parent.type not in ("sized_type_specifier", "qualified_identifier")
        is_type = node.type in ("sized_type_specifier", "primitive_type", "type_identifier", "qualified_identifier")
        is_the_alias = (
            node.parent
            and node.parent.type in ("type_definition", "alias_declaration")
            and node != node.parent.child_by_field_name("type")
        )
        if ((is_type and whole_type and not is_the_alias) or node.type == "preproc_arg") and self._wide.fullmatch(text):
            yield self._change(
                MutationKind.NARROWED, node, b"unsigned" if text.startswith((b"u", b"std::u")) else b"int", "statement"
            )
        elif node.type == "number_literal" and (found := re.fullmatch(rb"(?i)([0-9]{1,9}u?)ll", text)):
            yield self._change(MutationKind.NARROWED, node, found[1], "statement")

    def _constants(self, node: Node) -> Iterator[Mutation]:
        if (
            node.type not in ("number_literal", "preproc_arg", "identifier", "binary_expression")
            or node.end_byte - node.start_byte > 40
        ):
            return
        text = text_of(node).strip()
        if text in _INFINITIES:
            yield self._change(MutationKind.SMALLER, node, _INFINITIES[text], "value")
        value: float | None = shifted(text)
        if re.fullmatch(rb"(?i)(0x[0-9a-f]{1,16}|[1-9][0-9']{0,25}(\.[0-9]*)?(e[0-9]{1,2})?)[ul]*", text):
            digits = text.lower().rstrip(b"ul").replace(b"'", b"")
            value = int(digits, 16) if digits.startswith(b"0x") else float(digits)
        if value and not self._is_modulus(node):  # any test with a large answer would notice that
            yield from (
                self._change(MutationKind.SMALLER, node, b"%d" % each, "statement") for each in smaller_values(value)
            )

    def _is_modulus(self, constant: Node) -> bool:
        named = next((each for each in ancestors(constant) if each.type in ("init_declarator", "preproc_def")), None)
        name = text_of(named and (named.child_by_field_name("declarator") or named.child_by_field_name("name")))
        divides = constant.parent and text_of(constant.parent.child_by_field_name("operator")).startswith(b"%")
        return bool(
            divides or b"mod" in name.lower() or (name and re.search(rb"%%=?\s*%s\b" % re.escape(name), self._source))
        )

    def _macros(self, node: Node) -> Iterator[Mutation]:
        """Mutate the body of a macro, by patterns, since the parser leaves it as plain text."""
        if node.type != "preproc_arg" or not node.parent or node.parent.type != "preproc_function_def":
            return
        for found in re.finditer(
            rb"(?P<modulus>%\s*\(?\w+\)?)|(?P<sign>(?<![<>-])[<>]=?(?![<>=]))|(?P<word>\bm(?:in|ax)\b)", text_of(node)
        ):
            span = (node.start_byte + found.start(), node.start_byte + found.end())
            if found["modulus"]:
                kept = b")" * (found[0].count(b")") - found[0].count(b"("))
                if _MODULUS.search(found[0].strip(b"%() \t")):
                    yield Mutation(MutationKind.MODULUS, span, kept)
            else:
                yield Mutation(
                    MutationKind.COMPARISON if found["sign"] else MutationKind.OPPOSITE,
                    span,
                    (OFF_BY_ONE | OPPOSITES)[found[0]],
                )
