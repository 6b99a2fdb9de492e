"""Description length: the nats that it takes to write down a formula, its constants, and the labels given both.

After Bartlett, Desmond and Ferreira (arXiv 2304.06333), with the kind of noise and the wild labels inferred too.
"""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.complexity import form_cost
from lawseeker.fitting.data import Data
from lawseeker.fitting.levenberg import Normal, linearise, new_normal, polish
from lawseeker.fitting.model import Noise
from lawseeker.fitting.problem import MAX_CONSTANTS, Problem, misfit, new_problem
from lawseeker.fitting.scatter import Scatter, new_scatter
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.program import Program, count_constants, read_constants

_GAUSSIAN_COST = 0.5 * math.log(2 * math.pi)
_TAME = 6.0  # a squared residual below this many times the mean is never wild
_SPARE_LABELS = 4  # that must be left over after the constants for any label to be called wild


class Scorer(NamedTuple):
    problem: Problem
    normal: Normal
    scatter: Scatter


class Score(NamedTuple):
    length: float
    kind: int  # of noise
    cutoff: float  # a label is wild if its weighted squared residual is at least this
    scale: float  # of the noise
    squares: float  # the weighted squared residuals of the trusted labels


def new_scorer(data: Data, known: Noise | None = None) -> Scorer:
    return Scorer(new_problem(data.inputs, data.labels), new_normal(), new_scatter(data, known))


@helper
def _gaussian(scatter: Scatter, kind: int, squares: float, trusted: int, constants: int) -> tuple[float, float]:
    """The cost of the trusted labels' residuals, and the scale of the noise."""
    scale = math.sqrt(squares / max(trusted - constants, 1))
    exact = scatter.exact_scales[kind]
    scale = exact if scale <= exact else max(scale, scatter.floors[kind])
    return trusted * (math.log(scale) + _GAUSSIAN_COST) + 0.5 * squares / scale**2, scale


@helper
def _squared_residual(problem: Problem, weights: Floats, kind: int, row: int) -> float:
    residual = (problem.labels[0, row] - problem.lines[0, row]) * weights[kind, row]
    return residual * residual


@helper
def _explain_as(problem: Problem, scatter: Scatter, kind: int, constants: int) -> Score:
    """The cost of the labels under one kind of noise, calling the worst of them wild if that is cheaper."""
    best = Score(np.inf, kind, np.inf, np.inf, np.inf)
    cutoff = np.inf
    while True:
        squares, largest, wild, cost = 0.0, 0.0, 0, scatter.costs[kind]
        for row in range(problem.rows):
            square = _squared_residual(problem, scatter.weights, kind, row)
            if square < cutoff:
                squares += square
                largest = max(largest, square)
            else:
                wild += 1
                cost += scatter.wild_costs[row] + math.log(scatter.weights[kind, row])
        trusted = problem.rows - wild
        if wild and (cutoff == np.inf or wild > scatter.most_wild or trusted < constants + _SPARE_LABELS):
            return best
        residual_cost, scale = _gaussian(scatter, kind, squares, trusted, constants)
        if cost + residual_cost < best.length:
            best = Score(cost + residual_cost, kind, cutoff, scale, squares)
        if largest * trusted <= _TAME * squares or wild == scatter.most_wild:
            return best
        cutoff = 0.5 * largest


@helper
def _explain(problem: Problem, scatter: Scatter, constants: int) -> Score:
    """The cheapest account of the labels, given the values in `problem.lines[0]`."""
    best = Score(np.inf, 0, np.inf, np.inf, np.inf)
    for kind in range(len(scatter.costs)):
        score = _explain_as(problem, scatter, kind, constants)
        if score.length < best.length:
            best = score
    return best


@hot_kernel
def weigh(program: Program, scorer: Scorer, kind: int, cutoff: float) -> bool:
    """Set the problem's weights to one kind of noise, less the program's wild labels. Tell whether they changed."""
    problem, weights = scorer.problem, scorer.scatter.weights
    if cutoff < np.inf:
        misfit(program, problem)
    changed = False
    for row in range(problem.rows):
        wild = cutoff < np.inf and _squared_residual(problem, weights, kind, row) >= cutoff
        weight = 0.0 if wild else weights[kind, row]
        changed |= weight != problem.weights[0, row]
        problem.weights[0, row] = weight
    return changed


@hot_kernel
def appraise(program: Program, scorer: Scorer, steps: int) -> Score:
    """Fit the constants, starting with the problem's present weights, and score the result.

    The weights, and the normal equations, are left as the score has them.
    """
    problem, normal = scorer.problem, scorer.normal
    count = count_constants(program.codes)
    score = Score(np.inf, 0, np.inf, np.inf, np.inf)
    for _ in range(2):
        if count > MAX_CONSTANTS or polish(program, problem, normal, steps) == np.inf:
            return Score(np.inf, 0, np.inf, np.inf, np.inf)
        misfit(program, problem)
        score = _explain(problem, scorer.scatter, count)
        if not weigh(program, scorer, score.kind, score.cutoff):
            break
    linearise(program, problem, normal)
    read_constants(program, normal.constants)
    length = score.length + form_cost(program, len(problem.columns))
    for index in range(count):
        precision = normal.curvature[index, index] * (normal.constants[index] / score.scale) ** 2
        length += 0.5 * math.log1p(precision / 3.0)
    return Score(length if length < np.inf else np.inf, score.kind, score.cutoff, score.scale, score.squares)
