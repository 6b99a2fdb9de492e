"""The scale and offset that bring a program's values closest to the labels."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.problem import Problem
from lawseeker.formula.compiler import helper
from lawseeker.formula.evaluator import CHUNK
from lawseeker.formula.lanes import WIDTH, fma, load, spread, total

_LEAST_VARIATION = 1e-20  # of the squared mean; values that vary less differ only by rounding
_CANCELLED = 1e-3  # of a sum: a difference that is smaller has lost too many digits


class Alignment(NamedTuple):
    misfit: float  # of scale*values + offset, which is 1 - R² times a number that depends on the labels alone
    scale: float
    offset: float


@helper
def align(problem: Problem) -> Alignment:
    """Align the values in `problem.lines[0]`. The misfit is infinite if any is not finite, or all are equal."""
    values, labels, weights = problem.lines, problem.labels, problem.weights
    value_mean, label_mean = values[0, 0], labels[0, 0]
    variation = product = label_variation = share = 0.0
    for _ in range(2):  # once is enough, unless the first row lies far from the means
        masses = value_sums = label_sums = squares = products = label_squares = spread(0.0)
        for at in range(0, labels.shape[1], WIDTH):
            weight = load(weights, 0, at)
            value, label = (load(values, 0, at) - value_mean) * weight, (load(labels, 0, at) - label_mean) * weight
            masses, value_sums = fma(weight, weight, masses), fma(weight, value, value_sums)
            label_sums, label_squares = fma(weight, label, label_sums), fma(label, label, label_squares)
            squares, products = fma(value, value, squares), fma(value, label, products)
            if at == CHUNK and not total(squares) < np.inf:
                break
        share, value_sum, label_sum = 1.0 / total(masses), total(value_sums), total(label_sums)
        value_mean, label_mean = value_mean + value_sum * share, label_mean + label_sum * share
        variation, product = total(squares) - value_sum**2 * share, total(products) - value_sum * label_sum * share
        label_variation = total(label_squares) - label_sum**2 * share
        if not (variation < _CANCELLED * total(squares) or label_variation < _CANCELLED * total(label_squares)):
            break
    if not _LEAST_VARIATION * value_mean * value_mean < variation * share < np.inf:
        return Alignment(np.inf, 0.0, label_mean)
    scale = product / variation
    misfit = label_variation - scale * product
    if misfit < _CANCELLED * label_variation:  # summing the residuals themselves keeps the digits
        squares = spread(0.0)
        for at in range(0, labels.shape[1], WIDTH):
            residual = fma(value_mean - load(values, 0, at), scale, load(labels, 0, at) - label_mean)
            squares = fma(residual * load(weights, 0, at), residual * load(weights, 0, at), squares)
        misfit = total(squares)
    return Alignment(misfit if misfit < np.inf else np.inf, scale, label_mean - scale * value_mean)
