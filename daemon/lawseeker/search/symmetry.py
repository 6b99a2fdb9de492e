"""Reads a law's structure from its slopes at one point. Each finding removes one variable.

Everything is said in elasticities, e = x·∂log(y)/∂x. A monomial m with exponents a has the elasticities a, so a term,
a factor or a symmetry that holds a variable alone shows as one equation between numbers. With slopes good to six
digits, the few thousand cheapest such equations can all be tried before one holds by chance.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats
from lawseeker.formula.tree import Node, apply, number, variable
from lawseeker.search.monomials import lattice, monomial_tree, product

_MONOMIALS = 600
_COEFFICIENT_BITS = {1.0: 1, -1.0: 1, 2.0: 3, -2.0: 3, 0.5: 3, -0.5: 3}
_POWER_BITS = {1.0: 1, -1.0: 1, 2.0: 2, -2.0: 3, 0.5: 3, -0.5: 3}
_LARGEST_DEGREE = 8
_CHANCE = 0.1  # the most that a finding's error times the number of findings as cheap may be


class Slopes(NamedTuple):
    values: Floats  # of the variables
    label: float
    elasticities: Floats  # NaN where unknown
    error: float  # of an elasticity of order one
    steady: Flags  # which variables keep their sign over the labelled points


class Finding(NamedTuple):
    """label = offset + factor * f(features), where all three are trees in the present variables."""

    bits: float
    features: list[Node]
    elasticities: Floats  # of f by the features
    factor: Node = number(1)
    offset: Node = number(0)


class _Terms(NamedTuple):
    """Monomials with round coefficients."""

    exponents: Floats
    coefficients: Floats
    values: Floats
    bits: Floats

    def tree(self, term: int) -> Node:
        return apply(op.MULTIPLY, number(self.coefficients[term]), monomial_tree(self.exponents[term]))


def cheapest_finding(slopes: Slopes, scaling_bits: float) -> Finding | None:
    """`scaling_bits` are charged for a scaling of several variables, which may tangle the formula that is left."""
    monomials = lattice(len(slopes.values), _MONOMIALS, bits_per_factor=1)
    exponents, bits = monomials.exponents[1:], monomials.costs[1:]
    count = len(_COEFFICIENT_BITS)
    coefficients = np.tile(list(_COEFFICIENT_BITS), len(bits))
    values = coefficients * np.prod(slopes.values**exponents, axis=1).repeat(count)
    terms = _Terms(
        exponents.repeat(count, axis=0),
        coefficients,
        values,
        np.add.outer(bits, list(_COEFFICIENT_BITS.values())).ravel(),
    )
    rules: tuple[Callable[[Slopes, _Terms], Iterator[Finding]], ...] = (_sums, _offsets, _exponentials, _brackets)
    findings = [*_scalings(slopes, scaling_bits), *(finding for rule in rules for finding in rule(slopes, terms))]
    return min((each for each in findings if each.bits < np.inf), key=lambda finding: finding.bits, default=None)


def _agreeing(slopes: Slopes, predicted: Floats, bits: Floats) -> Iterator[tuple[int, int]]:
    """The terms and variables at which `predicted`, terms × variables, is the elasticity and chance is unlikely."""
    size = np.abs(slopes.elasticities)
    errors = slopes.error * (1 + size) ** 2
    agree = (np.abs(predicted - slopes.elasticities) <= errors) & (predicted != 0)
    return zip(*np.nonzero(agree & (2.0 ** bits[:, None] * errors / size < _CHANCE)), strict=True)


def _without(column: int, bits: float, elasticities: Floats, **outside: Node) -> Finding:
    kept = [other for other in range(len(elasticities)) if other != column]
    return Finding(bits, list(map(variable, kept)), elasticities[kept], **outside)


def _scalings(slopes: Slopes, scaling_bits: float) -> Iterator[Finding]:
    """Scaling each variable by t**a scales the label by t**k: a power, an idle variable, or a dimensionless group."""
    exponents, bits = lattice(len(slopes.values), 4 * _MONOMIALS, bits_per_factor=1)
    parts = np.where(exponents != 0, exponents * slopes.elasticities, 0.0)
    degrees = np.rint(2 * parts.sum(axis=1)) / 2
    errors = slopes.error * (1 + np.abs(parts).sum(axis=1)) ** 2
    is_single = (exponents != 0).sum(axis=1) == 1
    holds = (np.abs(parts.sum(axis=1) - degrees) <= errors) & (np.abs(degrees) <= _LARGEST_DEGREE)
    pivots = (exponents == 1) & (slopes.steady | is_single[:, None])
    holds &= pivots.any(axis=1) & (is_single | (2.0**bits * errors < _CHANCE))
    for row in np.flatnonzero(holds)[:20]:
        powers, degree = exponents[row], degrees[row]
        pivot = int(pivots[row].argmax())
        is_plain = is_single[row] or (degree == 0 and np.count_nonzero(powers) == 2)
        cost = 0 if is_single[row] else bits[row] + (0 if is_plain else scaling_bits)
        finding = _without(pivot, cost, slopes.elasticities, factor=product([(variable(pivot), degree)]))
        scaled = zip(finding.features, np.delete(powers, pivot), strict=True)
        yield finding._replace(features=[product([(tree, 1), (variable(pivot), -power)]) for tree, power in scaled])


def _sums(slopes: Slopes, terms: _Terms) -> Iterator[Finding]:
    """A variable enters only through v**b + m."""
    for other, (value, elasticity) in enumerate(zip(slopes.values, slopes.elasticities, strict=True)):
        for power in (1.0, 2.0, -1.0):
            shares = terms.exponents * (terms.values * (terms.exponents[:, other] == 0))[:, None]
            predicted = shares * elasticity / (power * value**power)
            for term, column in _agreeing(slopes, predicted, terms.bits + _POWER_BITS[power]):
                elasticities = slopes.elasticities - predicted[term]
                elasticities[other] = elasticity * (1 + terms.values[term] / value**power) / power
                finding = _without(column, terms.bits[term] + _POWER_BITS[power] - 4, elasticities)
                merged = apply(op.ADD, product([(variable(other), power)]), terms.tree(term))
                finding.features[other - int(other > column)] = merged
                yield finding


def _offsets(slopes: Slopes, terms: _Terms) -> Iterator[Finding]:
    """A variable enters only through a term m that is added to the rest."""
    shares = terms.values / slopes.label
    predicted = terms.exponents * shares[:, None]
    for term, column in _agreeing(slopes, predicted, terms.bits):
        elasticities = (slopes.elasticities - predicted[term]) / (1 - shares[term])
        yield _without(column, terms.bits[term], elasticities, offset=terms.tree(term))


def _exponentials(slopes: Slopes, terms: _Terms) -> Iterator[Finding]:
    """A variable enters only through a factor exp(m)."""
    predicted = terms.exponents * terms.values[:, None]
    for term, column in _agreeing(slopes, predicted, terms.bits):
        factor = apply(op.EXP, terms.tree(term))
        yield _without(column, terms.bits[term], slopes.elasticities - predicted[term], factor=factor)


def _brackets(slopes: Slopes, terms: _Terms) -> Iterator[Finding]:
    """A variable enters only through a factor (1 + m)**p."""
    for power, bits in _POWER_BITS.items():
        predicted = terms.exponents * (power * terms.values / (1 + terms.values))[:, None]
        for term, column in _agreeing(slopes, predicted, terms.bits + bits):
            sign = number(np.sign(1 + terms.values[term]))
            factor = product([(apply(op.MULTIPLY, sign, apply(op.ADD, number(1), terms.tree(term))), power)])
            yield _without(column, terms.bits[term] + bits, slopes.elasticities - predicted[term], factor=factor)
