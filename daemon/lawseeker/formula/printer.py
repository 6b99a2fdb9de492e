"""Writes a formula as a Python expression whose operations happen in the program's own order."""

import math
from collections.abc import Iterator, Sequence

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import Node, apply, number

_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_PRECEDENCE = {op.ADD: _SUM, op.SUBTRACT: _SUM, op.MULTIPLY: _PRODUCT, op.DIVIDE: _PRODUCT, op.POWER: _POWER}
MOST_DIGITS = 6


def to_python(formula: Formula, names: Sequence[str]) -> str:
    """The formula at full precision, in `names` and the names of `math`."""
    return _write(formula.tree, names, map(_full, formula.constants))[0]


def to_text(formula: Formula, names: Sequence[str], errors: Sequence[float] = ()) -> str:
    """The formula for people: each free constant has the digits that its standard error supports."""
    errors = errors or [0.0] * len(formula.constants)
    return _write(formula.tree, names, map(rounded, formula.constants, errors))[0]


def rounded(value: float, error: float = 0.0) -> str:
    """`value` down to the first digit of its standard error, with two to six significant digits."""
    digits = MOST_DIGITS
    if value and math.isfinite(value) and error > 0:
        supported = math.floor(math.log10(abs(value))) - math.floor(math.log10(min(error, abs(value)))) + 1
        digits = min(max(supported, 2), MOST_DIGITS)
    mantissa, _, exponent = f"{float(f'{value:.{digits}g}'):g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def _full(value: float) -> str:
    return repr(value).removesuffix(".0")


def _write(node: Node, names: Sequence[str], constants: Iterator[str]) -> tuple[str, int]:
    """The text of a subtree and how tightly it binds."""

    def operand(child: Node, precedence: int) -> str:
        text, binding = _write(child, names, constants)
        return text if binding >= precedence else f"({text})"

    if node.code >= op.VARIABLE:
        return names[node.code - op.VARIABLE], _ATOM
    if node == number(math.pi) and "pi" not in names:
        return "pi", _ATOM
    if node.is_numeric:
        text = next(constants) if node.code == op.CONSTANT else _full(node.value)
        return text, _SIGN if text.startswith("-") else _ATOM
    if node.code == op.SQUARE:
        return _write(apply(op.POWER, *node.children, number(2)), names, constants)
    if node.code == op.RECIPROCAL:
        return _write(apply(op.DIVIDE, number(1), *node.children), names, constants)
    if node.code not in _PRECEDENCE:
        return f"{op.NAMES[node.code]}({operand(node.children[0], _SUM)})", _ATOM
    left, right = node.children
    if node.code == op.MULTIPLY and left == number(-1):
        return f"-{operand(right, _POWER)}", _PRODUCT
    if node.code == op.POWER:
        return f"{operand(left, _ATOM)}**{operand(right, _SIGN)}", _POWER
    precedence = _PRECEDENCE[node.code]
    symbol = f" {op.NAMES[node.code]} " if precedence == _SUM else op.NAMES[node.code]
    return f"{operand(left, precedence)}{symbol}{operand(right, precedence + 1)}", precedence
