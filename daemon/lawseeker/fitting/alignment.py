"""The scale and offset that bring a program's values closest to the labels."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.problem import Problem
from lawseeker.formula.compiler import inlined
from lawseeker.formula.lanes import WIDTH, fma, load, spread, total

_LEAST_VARIATION = 1e-20  # of the squared mean; values that vary less differ only by rounding


class Alignment(NamedTuple):
    misfit: float  # of scale*values + offset, which is 1 - R² times a number that depends on the labels alone
    scale: float
    offset: float


@inlined
def align(problem: Problem) -> Alignment:
    """Align the values in `problem.lines[0]`. The misfit is infinite if any is not finite, or all are equal."""
    values, labels, weights = problem.lines, problem.labels, problem.weights
    masses, value_sums, label_sums = spread(0.0), spread(0.0), spread(0.0)
    for at in range(0, labels.shape[1], WIDTH):
        mass = load(weights, 0, at) * load(weights, 0, at)
        masses += mass
        value_sums = fma(mass, load(values, 0, at), value_sums)
        label_sums = fma(mass, load(labels, 0, at), label_sums)
    share = 1.0 / total(masses)
    value_mean, label_mean = total(value_sums) * share, total(label_sums) * share

    squares, products = spread(0.0), spread(0.0)
    for at in range(0, labels.shape[1], WIDTH):
        deviation = (load(values, 0, at) - value_mean) * load(weights, 0, at)
        squares = fma(deviation, deviation, squares)
        products = fma(deviation, (load(labels, 0, at) - label_mean) * load(weights, 0, at), products)
    variation = total(squares)
    if not _LEAST_VARIATION * value_mean * value_mean < variation * share < np.inf:
        return Alignment(np.inf, 0.0, label_mean)
    scale = total(products) / variation

    # Summing the residuals themselves keeps the digits that 1 - R² would cancel.
    squares = spread(0.0)
    for at in range(0, labels.shape[1], WIDTH):
        residual = fma(value_mean - load(values, 0, at), scale, load(labels, 0, at) - label_mean) * load(weights, 0, at)
        squares = fma(residual, residual, squares)
    misfit = total(squares)
    return Alignment(misfit if misfit < np.inf else np.inf, scale, label_mean - scale * value_mean)
