"""What a formula can grow by: a constant times a simple function of one variable, or of a group of them."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import Node, apply, constant, number, variable

_FAR = 2.0  # times its range from zero: powers of such a variable would cancel, so it is counted from its middle
_LARGEST_GROUP, _MOST_GROUPS = 12, 6  # nodes, and groups


class Term(NamedTuple):
    """Each formula has one constant, which is zero."""

    linear: Formula  # c*u
    exponential: Formula  # exp(c*u), which is a power if u is a logarithm

    def values(self, points: Floats) -> Floats:
        return self.linear.with_constants([1.0]).evaluate(points)


def terms_for(points: Floats, formulas: Iterable[Formula]) -> list[Term]:
    """For the variables, and for the groups of them that stand in the formulas. All are finite on the points."""
    variables = [variable(column) for column in np.flatnonzero(np.ptp(points, axis=0)).tolist()]
    groups = list(dict.fromkeys(group for formula in formulas for group in _groups(formula.tree)))[:_MOST_GROUPS]
    terms = [term for node in (*variables, *groups) for term in _terms_of(node, points)]
    return [term for term in terms if 0 < np.abs(term.values(points)).max() < np.inf]


def centred(node: Node, points: Floats, code: int) -> Node:
    """Less its middle value, or over it, if it is far from zero."""
    values = Formula.from_tree(node).evaluate(points)
    if not 0 < _FAR * (span := float(np.ptp(values))) < np.abs(values).min() < np.inf:
        return node
    return apply(code, node, number(round(float(np.median(values)), -math.floor(math.log10(span)))))


def _terms_of(node: Node, points: Floats) -> Iterator[Term]:
    zero, least = constant(0), Formula.from_tree(node).evaluate(points).min()
    difference, ratio = centred(node, points, op.SUBTRACT), centred(node, points, op.DIVIDE)

    def term(linear: Node, exponential: Node | None = None) -> Term:
        return Term(Formula.from_tree(linear), Formula.from_tree(exponential or apply(op.EXP, linear)))

    yield term(apply(op.MULTIPLY, zero, difference))
    yield term(apply(op.MULTIPLY, zero, apply(op.POWER, difference, number(2))))
    if least > 0:
        yield term(apply(op.MULTIPLY, zero, apply(op.LOG, ratio)), apply(op.POWER, ratio, zero))
        yield term(apply(op.DIVIDE, zero, node))
    if least >= 0 and node == difference:
        yield term(apply(op.MULTIPLY, zero, apply(op.SQRT, node)))


def _groups(tree: Node) -> Iterator[Node]:
    """The short subtrees of two or more variables, with their constants fixed at a few digits."""
    for node in tree.postfix():
        is_scaled = node.code in (op.MULTIPLY, op.DIVIDE) and any(child.is_numeric for child in node.children)
        if not is_scaled and node.size <= _LARGEST_GROUP and len(Formula.from_tree(node).columns) > 1:
            yield _frozen(node)


def _frozen(node: Node) -> Node:
    if node.is_numeric:
        return number(float(f"{node.value:.3g}"))
    return node._replace(children=tuple(map(_frozen, node.children)))
