"""Description length: the nats that it takes to write down a formula, its constants, and the labels given both.

After Bartlett, Desmond and Ferreira (arXiv 2304.06333), with the kind of noise and the wild labels inferred too.
"""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.complexity import coincidence_cost, decimal_cost, form_cost
from lawseeker.fitting.data import Data
from lawseeker.fitting.levenberg import Normal, linearise, new_normal, polish
from lawseeker.fitting.model import Noise
from lawseeker.fitting.problem import MAX_CONSTANTS, Problem, misfit, new_problem
from lawseeker.fitting.scatter import EXACT, Scatter, new_scatter
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.program import Program, count_constants, read_constants

_GAUSSIAN_COST = 0.5 * math.log(2 * math.pi)
_LEAST_PRECISION = 600.0  # even a constant that the labels hardly fix pays for its order of magnitude
_JOINT = 0.5
_FINE_SCALE = 1e-5
_USUAL_SCALE, _MOST_ODDNESS = 0.01, 3.0  # measurements mostly scatter by 0.1% to 10%, which tells on few labels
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
    # Weights come from the labels, not from the formula. The last term repays what that gives a formula that runs low.
    skew = 1.5 * squares * scatter.shapes[kind, 1]
    oddness = min(0.25 * math.log(scale / _USUAL_SCALE) ** 2, _MOST_ODDNESS)
    return trusted * (math.log(scale) + _GAUSSIAN_COST) + 0.5 * squares / scale**2 + skew + oddness, scale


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


@helper
def _constants_cost(normal: Normal, count: int, scale: float) -> float:
    """Half the logarithm of I·θ²/3 for each constant θ, where I is its Fisher information.

    The information is taken halfway between that of the constant alone and what is left of it given the constants
    before it. The first overcharges constants that are merely correlated, and the second lets terms cancel for free.
    """
    cost, factor = 0.0, normal.factor
    for i in range(count):
        for j in range(i + 1):
            alone = normal.curvature[i, j] * (normal.constants[i] / scale) * (normal.constants[j] / scale) / 3.0
            rest = alone
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if i > j:
                factor[i, j] = rest / factor[j, j]
                continue
            factor[i, i] = math.sqrt(max(rest, 1e-12 * alone) + _LEAST_PRECISION)
            own = _JOINT * math.log(factor[i, i]) + (1 - _JOINT) * 0.5 * math.log(alone + _LEAST_PRECISION)
            if scale <= EXACT:
                own = min(own, decimal_cost(normal.constants[i], scale / math.sqrt(normal.curvature[i, i])))
            cost += own
    return cost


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
def appraise(program: Program, scorer: Scorer, steps: int, bar: float) -> Score:
    """Fit the constants, starting with the problem's present weights, and score the result.

    A program that is sure to be longer than `bar` gets an infinite length at once. For any other, the weights and the
    normal equations are left as the score has them.
    """
    problem, normal = scorer.problem, scorer.normal
    count = count_constants(program.codes)
    form = form_cost(program, len(problem.columns))
    score = failure = Score(np.inf, 0, np.inf, np.inf, np.inf)
    for _ in range(2):
        if count > MAX_CONSTANTS or polish(program, problem, normal, steps) == np.inf:
            return failure
        misfit(program, problem)
        score = _explain(problem, scorer.scatter, count)
        if score.length + form + 0.5 * count * math.log(_LEAST_PRECISION) > bar:
            return failure
        if not weigh(program, scorer, score.kind, score.cutoff):
            break
    linearise(program, problem, normal)
    read_constants(program, normal.constants)
    length = score.length + form + _constants_cost(normal, count, score.scale)
    if score.scale > _FINE_SCALE:
        length += coincidence_cost(program)
    return Score(length, score.kind, score.cutoff, score.scale, score.squares) if length < np.inf else failure
