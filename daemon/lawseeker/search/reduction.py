"""Splits a problem along what the slopes at one point reveal: powers, idle variables and symmetries.

If the label is u**k times a function of the other variables, then u·∂log(y)/∂u is k. If it depends on u and v only
through u - v or u*v, their slopes stand in a ratio that shows it. Each finding removes a variable, and the slope by the
new one follows from the old ones, so a single set of probes serves to the end.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.repeats import find_probes
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import Node, apply, number, variable
from lawseeker.search.monomials import product

_ERROR_PER_STEP = 4.0  # a slope's relative error, in units of the probes' step
_LARGEST_POWER = 8


class Feature(NamedTuple):
    tree: Node
    value: float  # at the probed point
    slope: float  # of log|label|

    @property
    def elasticity(self) -> float:
        return self.value * self.slope


class Reduction(NamedTuple):
    """The label is `factor` times some function of `features`, whose values and labels are `data`."""

    factor: Node
    features: list[Node]
    data: Data

    def expand(self, formulas: list[Formula]) -> list[Formula]:
        trees = (apply(op.MULTIPLY, formula.tree.substitute(self.features), self.factor) for formula in formulas)
        return [Formula.from_tree(tree) for tree in trees if sum(1 for _ in tree.postfix()) <= op.MAX_LENGTH]


def reduce_problem(data: Data) -> Reduction | None:
    """The smaller problem, if the labels hold probes that show one."""
    probes = find_probes(data)
    if probes is None or probes.are_noisy:
        return None
    tolerance = _ERROR_PER_STEP * probes.step
    point = data.inputs[probes.base]
    features = [Feature(variable(column), *pair) for column, pair in enumerate(zip(point, probes.slopes, strict=True))]
    powers: list[tuple[Node, float]] = []
    with np.errstate(all="ignore"):
        while finding := next(_findings(features, tolerance), None):
            used, merged, power = finding
            features = [feature for feature in features if feature not in used] + merged
            powers.append((used[0].tree, power))
        if not powers:
            return None
        trees, factor = [feature.tree for feature in features] or [number(1)], product(powers)
        others = data.take(np.setdiff1d(np.arange(len(data)), probes.rows))
        inputs = np.column_stack([Formula.from_tree(tree).evaluate(others.inputs) for tree in trees])
        labels = others.labels / Formula.from_tree(factor).evaluate(others.inputs)
    defined = np.isfinite(inputs).all(axis=1) & np.isfinite(labels)
    return Reduction(factor, trees, Data.of(inputs[defined], labels[defined])) if defined.any() else None


def _findings(features: list[Feature], tolerance: float) -> Iterator[tuple[list[Feature], list[Feature], float]]:
    """The features that go, any that replaces them, and the power of the first that comes out as a factor."""

    def as_power(value: float, *sizes: float) -> float | None:
        nearest = float(np.rint(2 * value) / 2)
        error = tolerance * (1 + sum(map(abs, sizes)))
        return nearest if abs(value - nearest) <= error and abs(nearest) <= _LARGEST_POWER else None

    for u in features:
        if (power := as_power(u.elasticity, u.elasticity)) is not None:
            yield [u], [], power
    pairs = list(itertools.permutations(features, 2))
    for a, b, weight in itertools.product((1, 2, -1), (1, 2, -1), (1, -1)):
        for u, v in pairs:
            by_u, by_v = u.slope / (a * u.value ** (a - 1)), v.slope / (b * v.value ** (b - 1))
            error = tolerance * (2 + 1 / abs(u.elasticity) + 1 / abs(v.elasticity) + abs(u.elasticity))
            if abs(by_v / by_u - weight) <= min(error, 0.05):
                tree = apply(op.ADD if weight > 0 else op.SUBTRACT, product([(u.tree, a)]), product([(v.tree, b)]))
                yield [u, v], [Feature(tree, u.value**a + weight * v.value**b, by_u)], 0.0
    for exponent in (1, -1, 2, -2):
        for u, v in pairs:
            if (power := as_power(u.elasticity - exponent * v.elasticity, u.elasticity, v.elasticity)) is not None:
                value = v.value * u.value**exponent
                yield [u, v], [Feature(product([(v.tree, 1), (u.tree, exponent)]), value, v.elasticity / value)], power
