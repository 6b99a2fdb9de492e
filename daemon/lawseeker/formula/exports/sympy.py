"""A SymPy expression, built from the tree because `sympify` would evaluate text and capture names such as E and I."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lawseeker.formula import operators as op
from lawseeker.formula.exports.identifiers import python_names
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import Named, symbolic
from lawseeker.formula.notation import Notation, Term
from lawseeker.formula.tree import Node

_LARGEST_NUMERATOR, _LARGEST_DENOMINATOR = 10**6, 9


def to_sympy(formula: Formula, names: Sequence[str]) -> Any:
    """The expression in `sympy.Symbol(name)`. Fitted constants are floats; π and simple fractions are exact."""
    import sympy  # takes seconds

    def build(node: Node) -> Any:
        if node.code >= op.VARIABLE:
            return sympy.Symbol(names[node.code - op.VARIABLE])
        if not node.is_numeric:
            entry, arguments = op.TABLE[node.code], [build(child) for child in node.children]
            if entry.spellings:
                return getattr(sympy, entry.spellings.sympy)(*arguments)
            if node.code == op.IF:
                return sympy.Piecewise((arguments[0], arguments[1] < arguments[2]), (arguments[3], True))
            if entry.power:
                return sympy.Pow(*arguments, sympy.Rational(entry.power))
            return sympy.Pow(*arguments) if node.code == op.POWER else entry.value(*arguments)
        if (fraction := _simple_fraction(node)) is not None:
            return sympy.Rational(fraction)
        return sympy.pi if node.code == op.NUMBER and node.value == math.pi else sympy.Float(node.value)

    return build(formula.tree)


class _SymPy(Notation):
    language = "sympy"
    log10, pi = "", "sympy.pi"

    def magnitude(self, leaf: Node) -> Term:
        fraction = _simple_fraction(leaf)
        if fraction is None or fraction.denominator == 1:
            return super().magnitude(leaf)
        return Term(f"sympy.Rational({abs(fraction.numerator)}, {fraction.denominator})")

    def call(self, function: str, *arguments: Term) -> Term:
        return super().call(f"sympy.{function}", *arguments)

    def conditional(self, chosen: Term, condition: Term, otherwise: Term) -> Term:
        return self.call("Piecewise", self._pair(chosen, condition), self._pair(otherwise, Term("True")))

    def _pair(self, value: Term, condition: Term) -> Term:
        return super().call("", value, condition)


def sympy_source(formula: Formula, names: Sequence[str], output: str) -> str:
    """A script that builds the expression and gives it the output's name. A level is its number, from 0."""
    form, constants = symbolic(formula, names)
    *symbols, result = python_names([*names, *constants, output], "sympy")
    expression = _SymPy(symbols).write(form)
    if "sympy." not in expression and not form.columns:
        expression = f"sympy.Float({expression})"
    values = [*(f"sympy.Symbol({name!r})" for name in names), *(_value(each, symbols) for each in constants.values())]
    return "import sympy\n\n" + "".join(
        f"{a} = {b}\n" for a, b in zip([*symbols, result], [*values, expression], strict=True)
    )


def _value(named: Named, symbols: Sequence[str]) -> str:
    if named.column is None:
        return f"sympy.Float({named.values[0]!r})"
    pieces = (f"({value!r}, sympy.Eq({symbols[named.column]}, {level}))" for level, value in enumerate(named.values))
    return f"sympy.Piecewise({', '.join(pieces)})  # for {', '.join(map(repr, named.levels))}"


def _simple_fraction(leaf: Node) -> Fraction | None:
    if leaf.code != op.NUMBER or not abs(leaf.value) <= _LARGEST_NUMERATOR:
        return None
    fraction = Fraction(leaf.value).limit_denominator(_LARGEST_DENOMINATOR)
    return fraction if float(fraction) == leaf.value else None
