"""Reads a formula from text through a whitelist over Python's syntax tree. Nothing is evaluated as Python."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import replace

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import Parameter
from lawseeker.formula.tree import Node, apply, constant, number, variable

MAX_CHARACTERS = 2000

_INFIX = {ast.Add: op.ADD, ast.Sub: op.SUBTRACT, ast.Mult: op.MULTIPLY, ast.Div: op.DIVIDE, ast.Pow: op.POWER}
_FUNCTIONS = {**op.FUNCTIONS, "ln": op.LOG, "arcsin": op.ASIN, "arccos": op.ACOS, "arctan": op.ATAN}
_NUMBERS = {"pi": math.pi, "e": math.e}
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")


class FormulaError(ValueError):
    """Text that is not a formula in the given variables."""


def parse(
    text: str, names: Sequence[str], *, free_constants: bool = False, parameters: Sequence[Parameter] = ()
) -> Formula:
    """Read an expression in the variables `names`. `^` is a power, as `**` is.

    With `free_constants`, each appearance of any other name is a constant to fit, which starts at one. The name
    of one of the `parameters` is that one constant wherever it appears.
    """
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"a formula has at most {MAX_CHARACTERS} characters, and this one has {len(text)}")
    reader = _Reader(names, free_constants, parameters)
    try:
        formula = Formula.from_tree(reader.read(text))
        return replace(formula, parameters=tuple(reader.parameters)) if parameters else formula
    except SyntaxError as error:
        raise FormulaError(f"cannot read {text!r} as a formula: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise FormulaError(f"cannot read {text!r} as a formula: it is nested too deeply") from None
    except (ValueError, OverflowError) as error:
        raise FormulaError(f"cannot read {text!r} as a formula: {error}") from None


class _Reader:
    def __init__(self, names: Sequence[str], free_constants: bool, parameters: Sequence[Parameter]) -> None:
        self._columns = {name: column for column, name in enumerate(names)}
        self._free_constants = free_constants
        self._declared = {parameter.name: parameter for parameter in parameters}
        self.parameters: list[Parameter] = []  # of the constants that have been read
        self._spellings: dict[str, str] = {}

    def read(self, text: str) -> Node:
        # Python would refuse `lambda` as a name and fold µ into μ, so it sees stand-ins.
        source = _NAME.sub(self._stand_in, " ".join(text.split()).replace("^", "**"))
        return self._node(ast.parse(source, mode="eval").body)

    def _stand_in(self, match: re.Match[str]) -> str:
        stand_in = f"n{len(self._spellings)}"
        self._spellings[stand_in] = match[0]
        return stand_in

    def _node(self, syntax: ast.expr) -> Node:
        match syntax:
            case ast.Constant(value=int() | float() as value):
                if not math.isfinite(value):
                    raise ValueError("a number is too large")
                return number(value)
            case ast.Name(id=stand_in):
                return self._leaf(self._spellings.get(stand_in, stand_in))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self._node(operand)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = self._node(operand)
                if inner.code == op.NUMBER or (inner.code == op.CONSTANT and not self.parameters[-1].name):
                    return inner._replace(value=-inner.value)
                return apply(op.MULTIPLY, number(-1), inner)
            case ast.BinOp(left=left, op=infix, right=right) if type(infix) in _INFIX:
                return apply(_INFIX[type(infix)], self._node(left), self._node(right))
            case ast.Call(func=ast.Name(id=stand_in), args=[argument], keywords=[]):
                return self._call(self._spellings.get(stand_in, stand_in), self._node(argument))
        raise ValueError("use only numbers, names, + - * / ** and functions of one argument")

    def _leaf(self, name: str) -> Node:
        if name in self._columns:
            return variable(self._columns[name])
        if name in _NUMBERS and name not in self._declared:
            return number(_NUMBERS[name])
        if name in self._declared or self._free_constants:
            self.parameters.append(self._declared.get(name, Parameter()))
            return constant(1)
        raise ValueError(f"{name!r} is not one of the variables ({', '.join(self._columns)})")

    def _call(self, name: str, argument: Node) -> Node:
        if name == "log10":
            return apply(op.DIVIDE, apply(op.LOG, argument), number(math.log(10)))
        if name in self._columns and name in op.FUNCTIONS.keys() - op.RESERVED_NAMES:
            raise ValueError(f"{name} is a variable here, so it cannot also be a function")
        if name not in _FUNCTIONS:
            raise ValueError(f"{name!r} is not one of the functions ({', '.join(op.FUNCTIONS)}, log10)")
        return apply(_FUNCTIONS[name], argument)
