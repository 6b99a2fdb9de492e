"""Reads a formula from text through a whitelist over Python's syntax tree. Nothing is evaluated as Python."""

import ast
import itertools
import math
import re
from collections.abc import Sequence
from functools import partial, reduce

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.names import NAME
from lawseeker.formula.tree import LOG_OF_TEN, Node, apply, constant, number, variable

MAX_CHARACTERS = 2000

_INFIX = {ast.Add: op.ADD, ast.Sub: op.SUBTRACT, ast.Mult: op.MULTIPLY, ast.Div: op.DIVIDE, ast.Pow: op.POWER}
_COMPARISONS = {ast.Lt: (1, True), ast.Gt: (-1, True), ast.GtE: (1, False), ast.LtE: (-1, False)}
_FUNCTIONS = {**op.FUNCTIONS, "ln": op.LOG, "arcsin": op.ASIN, "arccos": op.ACOS, "arctan": op.ATAN}
FUNCTION_NAMES = {*_FUNCTIONS, "log10"}
NUMBERS = {"pi": math.pi, "e": math.e}


class FormulaError(ValueError):
    """Text that is not a formula in the given variables."""


def parse(text: str, names: Sequence[str], *, free_constants: bool = False) -> Formula:
    """Read an expression in the variables `names`. `^` is a power, as `**` is.

    With `free_constants`, each appearance of any other name is a constant of its own, which starts at one.
    """
    return Formula.from_tree(Reader(names, free_constants).read(text))


class Reader:
    """Reads one text. `guesses.py` extends it with named constants and the user's functions."""

    def __init__(self, names: Sequence[str], free_constants: bool = False) -> None:
        self.columns = {name: column for column, name in enumerate(names)}
        self._free_constants = free_constants
        self._spellings: dict[str, str] = {}

    def read(self, text: str) -> Node:
        if len(text) > MAX_CHARACTERS:
            raise FormulaError(f"a formula has at most {MAX_CHARACTERS} characters, and this one has {len(text)}")
        # Python would refuse `lambda` as a name and fold µ into μ, so it sees stand-ins.
        source = NAME.sub(self._stand_in, " ".join(text.split()).replace("^", "**"))
        try:
            return checked(self.node(ast.parse(source, mode="eval").body))
        except SyntaxError as error:
            raise FormulaError(f"cannot read {text!r} as a formula: {error.msg}") from None
        except RecursionError, MemoryError:
            raise FormulaError(f"cannot read {text!r} as a formula: it is nested too deeply") from None
        except (ValueError, OverflowError) as error:
            raise FormulaError(f"cannot read {text!r} as a formula: {error}") from None

    def spelt(self, stand_in: str) -> str:
        return self._spellings.get(stand_in, stand_in)

    def node(self, syntax: ast.expr) -> Node:
        match syntax:
            case ast.Constant(value=int() | float() as value):
                if not math.isfinite(value):
                    raise ValueError("a number is too large")
                return number(value)
            case ast.Name(id=stand_in):
                return self.leaf(self.spelt(stand_in))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.node(operand)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = self.node(operand)
                if inner.code == op.NUMBER or (inner.code == op.CONSTANT and self._free_constants):
                    return inner._replace(value=-inner.value)
                return apply(op.MULTIPLY, number(-1), inner)
            case ast.BinOp(left=left, op=infix, right=right) if type(infix) in _INFIX:
                return apply(_INFIX[type(infix)], self.node(left), self.node(right))
            case ast.Call(func=ast.Name(id=stand_in), args=arguments, keywords=[]):
                return self.call(self.spelt(stand_in), arguments)
            case ast.IfExp(body=body, test=test, orelse=otherwise):
                return self._conditional(self.node(body), test, otherwise)
        raise ValueError("use only numbers, names, + - * / **, functions and `a if x < c else b`")

    def _conditional(self, chosen: Node, test: ast.expr, otherwise: ast.expr) -> Node:
        if not (isinstance(test, ast.Compare) and all(type(each) in _COMPARISONS for each in test.ops)):
            raise ValueError("a condition compares with <, >, <= or >=, as x < c and a < x < b do")
        sides, other = [self.node(each) for each in (test.left, *test.comparators)], self.node(otherwise)
        for comparison, pair in reversed(list(zip(test.ops, itertools.pairwise(sides), strict=True))):
            way, is_strict = _COMPARISONS[type(comparison)]
            first, last = (chosen, other) if is_strict else (other, chosen)
            chosen = checked(apply(op.IF, first, *pair[::way], last))
        return chosen

    def leaf(self, name: str) -> Node:
        if name in self.columns:
            return variable(self.columns[name])
        if name in NUMBERS:
            return number(NUMBERS[name])
        if self._free_constants:
            return constant(1)
        raise ValueError(f"{name!r} is not one of the variables ({', '.join(self.columns)})")

    def call(self, name: str, arguments: Sequence[ast.expr]) -> Node:
        if name in self.columns and name in op.FUNCTIONS.keys() - op.RESERVED_NAMES:
            raise ValueError(f"{name} is a variable here, so it cannot also be a function")
        if name not in FUNCTION_NAMES:
            raise ValueError(f"{name!r} is not one of the functions ({', '.join(self.function_names)})")
        if _FUNCTIONS.get(name) in op.PIECEWISE:
            if len(arguments) < 2:
                raise ValueError(f"{name} takes two or more arguments")
            return reduce(partial(apply, _FUNCTIONS[name]), map(self.node, arguments))
        if len(arguments) != 1:
            raise ValueError(f"{name} takes one argument, not {len(arguments)}")
        if name == "log10":
            return apply(op.DIVIDE, apply(op.LOG, self.node(arguments[0])), LOG_OF_TEN)
        return apply(_FUNCTIONS[name], self.node(arguments[0]))

    @property
    def function_names(self) -> list[str]:
        return [*op.FUNCTIONS, "log10"]

    def _stand_in(self, match: re.Match[str]) -> str:
        if match[0] in ("if", "else", "and", "or", "not") and match[0] not in self.columns:
            return match[0]
        stand_in = f"n{len(self._spellings)}"
        self._spellings[stand_in] = match[0]
        return stand_in


def checked(tree: Node) -> Node:
    if (size := tree.size) > op.MAX_LENGTH:
        raise ValueError(f"a formula has at most {op.MAX_LENGTH} nodes, and this one has {size}")
    return tree
