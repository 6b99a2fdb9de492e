"""The operator table: the one place that knows what each operator is. `kernels.py` has its compiled value and slope.

A program is a postfix array of codes, beside an array of the leaves' values. Codes are stored, so they never change.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

CONSTANT = 0  # a leaf that fitting may change
NUMBER = 1  # a leaf that is part of the form, such as the 2 of x**2
VARIABLE = 32  # input column j has the code VARIABLE + j

MAX_VARIABLES = 256 - VARIABLE
MAX_LENGTH = 255
MAX_GROUPED_LENGTH = 2047  # with a constant for each level of a group; the search never holds such a program

EVEN, ODD = 1, -1


class Spellings(NamedTuple):
    """A function's name in each export."""

    latex: str
    sympy: str
    numpy: str
    c: str
    matlab: str
    spreadsheet: str


class Operator(NamedTuple):
    name: str
    arity: int
    value: Callable[..., float]  # as Python computes it
    cost: float  # of writing it down, in nats: for the plainest spelling, and where the grammar has no counts
    odds: int = 1  # with which evolution draws it
    power: float | None = None  # if it is a fixed power of its argument
    is_searched: bool = True
    is_piecewise: bool = False  # its value is that of its first operand or of its last

    # The rest concerns functions, which are the operators that have spellings.
    spellings: Spellings | None = None
    bits: int = 0  # what matching charges for it, which sets how early it is tried
    domain: tuple[float, float] = (-math.inf, math.inf)
    parity: int | None = None  # f(-x) = parity*f(x)
    period: float | None = None
    has_poles: bool = False
    undoes: str | None = None  # f(g(x)) = x for the function g of this name
    is_transcendental: bool = False  # its argument must be a pure number
    is_reserved: bool = True  # no variable may bear its name. Otherwise such a variable hides it


TABLE: dict[int, Operator] = {}


def _enter(code: int, *fields: object, **details: object) -> int:
    TABLE[code] = Operator(*fields, **details)  # type: ignore[arg-type]
    return code


def _function(code: int, name: str, cost: float, bits: int, spelt: dict[str, str], **details: object) -> int:
    """A transcendental function of `math`, unless `details` say otherwise. `spelt` has its irregular names."""
    spellings = Spellings("\\" + name, name, f"np.{name}", name, name, name.upper())._replace(**spelt)
    details = {"value": getattr(math, name, None), "is_transcendental": True} | details
    return _enter(code, name, 1, cost=cost, spellings=spellings, bits=bits, **details)


def _extreme(code: int, name: str, value: Callable[..., float], numpy: str) -> int:
    spellings = Spellings("\\" + name, name.title(), numpy, "f" + name, name, name.upper())
    return _enter(code, name, 2, value, 6.0, is_piecewise=True, spellings=spellings, is_reserved=False)


def _arc(name: str) -> dict[str, str]:
    return {"latex": rf"\arc{name}", "numpy": f"np.arc{name}"}


ADD = _enter(2, "+", 2, operator.add, 1.3, odds=6)
SUBTRACT = _enter(3, "-", 2, operator.sub, 1.3, odds=6)
MULTIPLY = _enter(4, "*", 2, operator.mul, 0.9, odds=8)
DIVIDE = _enter(5, "/", 2, operator.truediv, 0.9, odds=8)
POWER = _enter(6, "**", 2, math.pow, 1.3)
SQUARE = _enter(7, "square", 1, lambda a: a * a, 2.3, odds=3, power=2.0)
RECIPROCAL = _enter(8, "reciprocal", 1, lambda a: 1.0 / a, 2.3, power=-1.0)
SQRT = _function(9, "sqrt", 2.3, 4, {}, odds=2, power=0.5, domain=(0, math.inf), is_transcendental=False)
EXP = _function(10, "exp", 1.8, 5, {}, odds=2)
LOG = _function(11, "log", 2.8, 5, {"latex": r"\ln", "spreadsheet": "LN"}, domain=(0, math.inf), undoes="exp")
SIN = _function(12, "sin", 3.5, 5, {}, parity=ODD, period=math.tau, undoes="asin")
COS = _function(13, "cos", 3.5, 5, {}, parity=EVEN, period=math.tau, undoes="acos")
TAN = _function(14, "tan", 5.0, 7, {}, parity=ODD, period=math.pi, has_poles=True, undoes="atan")
ASIN = _function(15, "asin", 5.0, 8, _arc("sin"), parity=ODD, domain=(-1, 1))
ACOS = _function(16, "acos", 5.0, 9, _arc("cos"), domain=(-1, 1))
ATAN = _function(17, "atan", 5.0, 8, _arc("tan"), parity=ODD)
TANH = _function(18, "tanh", 5.0, 7, {}, parity=ODD)
SINH = _function(19, "sinh", 6.0, 9, {}, parity=ODD, is_reserved=False)
COSH = _function(20, "cosh", 6.0, 8, {}, parity=EVEN, is_reserved=False)
ERF = _function(
    21, "erf", 6.0, 9, {"latex": r"\mathrm{erf}", "numpy": "np.vectorize(math.erf)"}, parity=ODD, is_reserved=False
)
ABS = _function(
    22,
    "abs",
    5.0,
    7,
    {"latex": "|", "sympy": "Abs", "c": "fabs"},
    value=math.fabs,
    parity=EVEN,
    is_transcendental=False,
    is_reserved=False,
)
MIN = _extreme(24, "min", lambda a, b: min(a, b), "np.minimum")
MAX = _extreme(25, "max", lambda a, b: max(a, b), "np.maximum")
IF = _enter(26, "if", 4, lambda a, g, c, b: a if g < c else b, 6.0, is_piecewise=True)
EQUALS = _enter(23, "==", 2, lambda a, b: 1.0 * (a == b), 0.0, is_searched=False)  # picks a level: see `levels.py`

OPERATORS = {entry.name: code for code, entry in TABLE.items() if entry.is_searched}
FUNCTIONS = {entry.name: code for code, entry in TABLE.items() if entry.spellings}
PIECEWISE = frozenset(code for code, entry in TABLE.items() if entry.is_piecewise)
RESERVED_NAMES = {name for name, code in FUNCTIONS.items() if TABLE[code].is_reserved}


def operator_codes(names: Iterable[str]) -> tuple[int, ...]:
    """The sorted codes of the named operators."""
    wanted = set(names)
    if unknown := wanted - OPERATORS.keys():
        raise ValueError(f"unknown operator {min(unknown)!r}: choose from {' '.join(OPERATORS)}")
    return tuple(sorted(OPERATORS[name] for name in wanted))


def spelling(code: int, language: str) -> str:
    """The name of a function in one of the `Spellings`."""
    return str(getattr(TABLE[code].spellings, language))
