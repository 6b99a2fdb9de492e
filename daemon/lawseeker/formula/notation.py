"""Writes a tree as infix text. Each language overrides what it spells differently from Python.

Operations keep the program's order. Only signs move, out of products and into sums, which changes no rounding.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import LOG_OF_TEN, Node, apply, number

CONDITIONAL, SUM, PRODUCT, POWER, ATOM = range(5)


class Term(NamedTuple):
    text: str  # without the sign
    binding: int = ATOM
    negative: bool = False


class Notation:
    times, over, to_the = "*", "/", "**"
    brackets = ("(", ")")
    language = ""  # one of the operator table's spellings, or none for Python's own
    log10, comma = "log10", ", "
    choose = ""  # the function of a condition and two values, in a language that has one
    pi: str | None = None  # where there is no name for it, π is written in digits

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = symbols

    def write(self, formula: Formula) -> str:
        return self.operand(self._term(formula.tree))

    def operand(self, term: Term, binding: int = CONDITIONAL) -> str:
        """The text with its sign, in brackets unless it binds at least as tightly as `binding`."""
        if term.negative:
            term = Term(self.negated(term), SUM)
        return term.text if term.binding >= binding else term.text.join(self.brackets)

    def negated(self, term: Term) -> str:
        return "-" + self.operand(term._replace(negative=False), PRODUCT)

    def magnitude(self, leaf: Node) -> Term:
        """A constant or number without its sign. Leaves are met in postfix order."""
        return Term(repr(abs(leaf.value)).removesuffix(".0"))

    def call(self, function: str, *arguments: Term) -> Term:
        """`function` is spelt as the language spells it."""
        return Term(f"{function}({self.comma.join(map(self.operand, arguments))})")

    def conditional(self, chosen: Term, condition: Term, otherwise: Term) -> Term:
        if self.choose:
            return self.call(self.choose, condition, chosen, otherwise)
        return Term(f"{self.operand(chosen, SUM)} if {condition.text} else {self.operand(otherwise)}", CONDITIONAL)

    def product(self, left: Term, right: Term) -> Term:
        return Term(self.operand(left, PRODUCT) + self.times + self.operand(right, POWER), PRODUCT)

    def quotient(self, left: Term, right: Term) -> Term:
        return Term(self.operand(left, PRODUCT) + self.over + self.operand(right, POWER), PRODUCT)

    def power(self, base: Term, exponent: Term) -> Term:
        # Both sides are bracketed, because languages disagree on a^b^c and a^-b.
        return Term(self.operand(base, ATOM) + self.to_the + self.operand(exponent, ATOM), POWER)

    def _term(self, node: Node) -> Term:
        if node.code >= op.VARIABLE:
            return Term(self.symbols[node.code - op.VARIABLE])
        if self.pi and node == number(math.pi):
            return Term(self.pi)
        if node.is_numeric:
            return self.magnitude(node)._replace(negative=node.value < 0)
        if node.code == op.SQUARE:
            return self._term(apply(op.POWER, *node.children, number(2)))
        if node.code == op.RECIPROCAL:
            return self._term(apply(op.DIVIDE, number(1), *node.children))
        if self.log10 and node.code == op.DIVIDE and node.children[1] == LOG_OF_TEN and node.children[0].code == op.LOG:
            return self.call(self.log10, self._term(node.children[0].children[0]))
        if node.code == op.IF:
            chosen, low, high, otherwise = map(self._term, node.children)
            sides = self.operand(low, SUM), self.operand(high, SUM)
            is_turned = node.children[1].is_numeric and all(e.code != op.CONSTANT for e in node.children[2].postfix())
            return self.conditional(
                chosen, Term(" > ".join(sides[::-1]) if is_turned else " < ".join(sides)), otherwise
            )
        if op.TABLE[node.code].spellings:
            name = op.spelling(node.code, self.language) if self.language else op.TABLE[node.code].name
            return self.call(name, *map(self._term, node.children))
        left, right = map(self._term, node.children)
        unsigned = right._replace(negative=False)
        if node.code == op.POWER:
            return self.power(left, right)
        if node.code in (op.ADD, op.SUBTRACT):
            sign = "+" if (node.code == op.SUBTRACT) == right.negative else "-"
            return Term(f"{self.operand(left, SUM)} {sign} {self.operand(unsigned, PRODUCT)}", SUM)
        if node.code == op.MULTIPLY and node.children[0] == number(-1):
            return right._replace(negative=not right.negative)
        combine = self.product if node.code == op.MULTIPLY else self.quotient
        return combine(left._replace(negative=False), unsigned)._replace(negative=left.negative != right.negative)
