"""The forms from which approximations grow, beside those that the search for a law has found."""

import functools
from collections.abc import Iterator

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.specification import sign_of
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.tree import Node, apply, constant, number, variable
from lawseeker.search.approximation.terms import centred

_BLENDS = 4
_ASYMPTOTE, _LEAK = 0.4, 0.03  # the share of the labels that each is fitted to, and the weight of the others
_MOST_VARIABLES = 12  # in a power law


def starts_for(data: Data, points: Floats, rng: np.random.Generator) -> Iterator[Node]:
    """Their constants grow into polynomials. `points` span the space."""
    middle, sign = float(np.median(data.labels)), sign_of(data.labels)
    yield constant(middle)
    if not (sign and middle):
        return
    yield apply(op.DIVIDE, number(1), constant(1 / middle))
    growth = apply(op.EXP, constant(np.log(abs(middle))))
    yield growth if sign > 0 else apply(op.MULTIPLY, number(-1), growth)
    low, high = data.specification.bounds
    if -np.inf < low < middle < high < np.inf:
        odds = apply(op.ADD, number(1), apply(op.EXP, constant(np.log((high - middle) / (middle - low)))))
        share = apply(op.DIVIDE, number(high - low), odds)
        yield apply(op.ADD, number(low), share) if low else share
    if data.variables > _MOST_VARIABLES:
        return
    yield _power_law(data, points, np.ones(len(data)))
    ranks = data.inputs.argsort(axis=0).argsort(axis=0)
    for blend in range(_BLENDS if sign > 0 else 0):
        places = (ranks @ rng.normal(size=data.variables)).argsort().argsort() / (len(data) - 1)
        exponent = (1, -1)[blend % 2]
        ends = (
            _power_law(data, points, np.where(side < _ASYMPTOTE, 1.0, _LEAK), exponent) for side in (places, 1 - places)
        )
        yield apply(op.POWER, apply(op.ADD, *ends), constant(exponent))  # after Churchill and Usagi


def _power_law(data: Data, points: Floats, weights: Floats, exponent: int = 1) -> Node:
    """For a power of the labels. A variable that is not positive enters by its exponential."""
    bases = [centred(variable(column), points, op.DIVIDE) for column in range(data.variables)]
    is_positive, rows = points.min(axis=0) > 0, data.labels != 0
    units = np.array([base.children[1].value if base.children else 1.0 for base in bases])
    logs = np.where(is_positive, np.log(data.inputs / units), data.inputs)
    table = (np.column_stack([np.ones(len(data)), logs, np.log(np.abs(data.labels))]) * weights[:, None])[rows]
    scale, *slopes = exponent * np.linalg.lstsq(table[:, :-1], table[:, -1])[0]
    factors = [
        apply(op.POWER, bases[column], constant(slope))
        if is_positive[column]
        else apply(op.EXP, apply(op.MULTIPLY, constant(slope), variable(column)))
        for column, slope in enumerate(slopes)
    ]
    return functools.reduce(
        functools.partial(apply, op.MULTIPLY), factors, constant(sign_of(data.labels) * np.exp(scale))
    )
