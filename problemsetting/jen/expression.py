"""Arithmetic in bounds and counts. It is parsed into closures, and never given to eval."""

import ast
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from problemsetting.jen.errors import FormatError, ImpossibleError, Key

Number = int | Fraction
Scope = Mapping[str, Number]
_Function = Callable[[Scope], Number]

MAX_LENGTH = 200
_MAX_BITS = 4000


def _power(base: Number, exponent: Number) -> Number:
    bits = max(abs(base.numerator), base.denominator).bit_length()
    times = abs(int(exponent))
    if exponent.denominator != 1 or times * (bits - 1) > _MAX_BITS or times > 10**6:
        raise OverflowError
    return Fraction(base) ** int(exponent)


_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max}


@dataclass(frozen=True)
class Expression:
    key: Key
    text: str
    names: frozenset[str]
    function: _Function

    def __call__(self, scope: Scope) -> Number:
        try:
            value = self.function(scope)
            if value.numerator.bit_length() > _MAX_BITS:
                raise OverflowError
        except ZeroDivisionError:
            raise ImpossibleError(self.key, f"{self.text} divides by zero") from None
        except OverflowError:
            raise ImpossibleError(self.key, f"{self.text} is too large, or has a power that is not whole") from None
        except KeyError as error:
            raise ImpossibleError(self.key, f"{error.args[0]} has no value, since its group is empty") from None
        return value.numerator if value.denominator == 1 else value


def parse_expression(written: object, key: Key, words: Mapping[str, Expression] | None = None) -> Expression:
    """Parse a bound or a count. `words` are names that stand for other expressions."""
    text = str(written).strip()
    advice = "Use numbers, variables, + - * / // % ^, brackets, min(a, b) and max(a, b)."
    if len(text) > MAX_LENGTH:
        raise FormatError(key, f"an expression can be at most {MAX_LENGTH} characters long")
    source, names = text.replace("^", "**"), set[str]()

    def build(node: ast.expr) -> _Function:
        match node:
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e300 and not isinstance(value, bool):
                exact = Fraction(str(value))
                number = exact.numerator if exact.denominator == 1 else exact
                return lambda _: number
            case ast.Name(id=name) if words and name in words:
                names.update(words[name].names)
                return words[name].function
            case ast.Name(id=name):
                names.add(name)
                return operator.itemgetter(name)
            case ast.UnaryOp(op=ast.USub()):
                inner = build(node.operand)
                return lambda scope: -inner(scope)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                apply, left, right = _OPERATORS[type(node.op)], build(node.left), build(node.right)
                return lambda scope: apply(left(scope), right(scope))
            case ast.Call(func=ast.Name(id=name), args=[_, _, *_], keywords=[]) if name in _FUNCTIONS:
                parts = [build(argument) for argument in node.args]
                return lambda scope: _FUNCTIONS[name](part(scope) for part in parts)
        raise SyntaxError

    try:
        function = build(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError):
        raise FormatError(key, f"{text} is not an expression", advice) from None
    expression = Expression(key, text, frozenset(names), function)
    if names:
        return expression
    constant = expression({})
    return Expression(key, text, frozenset(), lambda _: constant)
