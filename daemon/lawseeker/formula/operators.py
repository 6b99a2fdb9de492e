"""The operator table. A program is a postfix array of these codes, beside an array of the leaves' values."""

from collections.abc import Iterable

CONSTANT = 0  # a leaf that fitting may change
NUMBER = 1  # a leaf that is part of the form, such as the 2 of x**2
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER = range(2, 7)
SQUARE, RECIPROCAL, SQRT, EXP, LOG, SIN, COS, TAN, ASIN, ACOS, ATAN, TANH = range(7, 19)
VARIABLE = 32  # input column j has the code VARIABLE + j

MAX_VARIABLES = 256 - VARIABLE
MAX_LENGTH = 127

FUNCTIONS = {
    "sqrt": SQRT,
    "exp": EXP,
    "log": LOG,
    "sin": SIN,
    "cos": COS,
    "tan": TAN,
    "asin": ASIN,
    "acos": ACOS,
    "atan": ATAN,
    "tanh": TANH,
}
INFIX = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "**": POWER}
OPERATORS = {**INFIX, "square": SQUARE, "reciprocal": RECIPROCAL, **FUNCTIONS}
NAMES = {code: name for name, code in OPERATORS.items()}


def operator_codes(names: Iterable[str]) -> tuple[int, ...]:
    """The sorted codes of the named operators."""
    wanted = set(names)
    if unknown := wanted - OPERATORS.keys():
        raise ValueError(f"unknown operator {min(unknown)!r}: choose from {' '.join(OPERATORS)}")
    return tuple(sorted(OPERATORS[name] for name in wanted))
