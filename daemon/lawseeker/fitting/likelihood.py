"""The negative log-likelihood of the labels, given a formula's values in `problem.lines[0]`, and the weights to fit by.

Weights come from the formula's values. Those from the labels would favour the labels that happen to be low.
"""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.observation import Observation
from lawseeker.fitting.priors import Priors
from lawseeker.fitting.problem import LOADINGS, WEIGHTS, Problem
from lawseeker.formula import elementary
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.lanes import WIDTH, fma, load, spread, sqrt, store, total

_GAUSSIAN_COST = 0.5 * math.log(2 * math.pi)
_USUAL_LEVELS = (1e-4, 1.0)  # of noise, between which every size is as likely on a log scale
_TAME = 6.0  # a squared residual below this many times the mean is never wild
_SPARE_LABELS = 4  # that must be left over after the constants for any label to be called wild
_LEAST_WITHIN = 1e-10  # of the squares, that lies within blocks: the subtraction keeps no more digits
_RESIDUALS = 1


class Weighting(NamedTuple):
    kind: int  # of noise
    cutoff: float  # a label is wild if its weighted squared residual is at least this
    shared: float  # the variance of a block's error over that of the noise, both at scale one


class Likelihood(NamedTuple):
    cost: float  # in nats, with the priors of the noise
    weighting: Weighting
    scale: float  # of the noise
    squares: float  # the weighted squared residuals of the trusted labels


@inlined
def no_likelihood() -> Likelihood:
    return Likelihood(np.inf, Weighting(0, np.inf, 0.0), np.inf, np.inf)


@inlined
def _standardise(problem: Problem, observation: Observation, kind: int, values: Floats) -> float:
    """Leave each row's weight and weighted residual in the scratch lines, and sum the log-deviations in units."""
    per_unit, logs = 1.0 / observation.unit, spread(0.0)
    for at in range(0, values.shape[1], WIDTH):
        value, present = load(values, 0, at), load(observation.present, 0, at)
        varying = load(observation.relative, kind, at) * value * per_unit
        variance = fma(varying, varying, load(observation.fixed, kind, at))
        weight = present * per_unit / sqrt(variance)
        logs = fma(present, elementary.log(variance), logs)
        store(observation.scratch, WEIGHTS, at, weight)
        store(observation.scratch, _RESIDUALS, at, (load(problem.labels, 0, at) - value) * weight)
    return 0.5 * total(logs)


@inlined
def _loading(observation: Observation, values: Floats, row: int) -> float:
    """How far a block's error of scale one moves the row's weighted residual."""
    size = observation.offset_unit if observation.offset_unit > 0 else values[0, row]
    return float(observation.scratch[WEIGHTS, row] * size)


@inlined
def _gaussian(
    observation: Observation, priors: Priors, kind: int, squares: float, trusted: int, constants: int
) -> tuple[float, float]:
    """The cost of independent residuals, less their log-deviations at scale one, and the scale of the noise."""
    scale, exact = math.sqrt(squares / max(trusted - constants, 1)), observation.exact_scales[kind]
    least, most = observation.least_scales[kind], observation.most_scales[kind]
    scale = exact if scale <= exact and exact > 0 else min(max(scale, least), most)
    excess = max(_USUAL_LEVELS[0] / scale, scale / _USUAL_LEVELS[1], 1.0) if exact > 0 else 1.0
    oddness = min(math.log(excess), priors.odd_noise) if excess > 1 else 0.0
    return trusted * (math.log(scale) + _GAUSSIAN_COST) + 0.5 * squares / scale**2 + oddness, scale


@helper
def _share(
    problem: Problem, observation: Observation, kind: int, cutoff: float, squares: float, freedom: int
) -> tuple[float, float, float]:
    """A random effect for each block, by the method of moments: its variance, its cost, and the squares it leaves."""
    norms, overlaps = problem.block_sums[0], problem.block_sums[1]
    for block in range(len(norms)):
        norms[block] = overlaps[block] = 0.0
    for row in range(problem.rows):
        residual = observation.scratch[_RESIDUALS, row]
        if residual**2 < cutoff:
            loading = _loading(observation, problem.lines, row)
            norms[problem.blocks[row]] += loading * loading
            overlaps[problem.blocks[row]] += loading * residual
    blocks, between, norm = 0, 0.0, 0.0
    for block in range(len(norms)):
        if norms[block] > 0:
            blocks, between, norm = blocks + 1, between + overlaps[block] ** 2 / norms[block], norm + norms[block]
    left = max(squares - between, _LEAST_WITHIN * squares)
    variance = max(left / max(freedom - blocks + 1, 1), observation.least_scales[kind] ** 2)
    shared = (between / min(variance, observation.most_scales[kind] ** 2) - blocks) / norm
    if freedom <= blocks or not 0 < shared < np.inf:
        return 0.0, np.inf, squares
    cost = 0.0
    for block in range(len(norms)):
        if norms[block] > 0:
            left += overlaps[block] ** 2 / norms[block] / (1 + shared * norms[block])
            cost += 0.5 * math.log1p(shared * norms[block])
    return shared, cost, left


@inlined
def _under_kind(problem: Problem, observation: Observation, priors: Priors, kind: int, constants: int) -> Likelihood:
    """Calls the worst labels wild, and lets blocks share an error, where that is cheaper."""
    deviations = observation.costs[kind] + _standardise(problem, observation, kind, problem.lines)
    best, cutoff = no_likelihood(), np.inf
    while True:
        squares, largest, wild, fixed_cost = 0.0, 0.0, 0, deviations
        for row in range(problem.rows):
            square = observation.scratch[_RESIDUALS, row] ** 2
            if square < cutoff:
                squares += square
                largest = max(largest, square)
            else:
                wild += 1
                fixed_cost += observation.wild_costs[row] + math.log(observation.scratch[WEIGHTS, row])
        trusted = problem.rows - wild
        if wild and (cutoff == np.inf or wild > observation.most_wild or trusted < constants + _SPARE_LABELS):
            return best
        shared, shared_cost, left = 0.0, 0.0, squares
        for is_shared in range(2 if len(problem.blocks) else 1):
            if is_shared:
                shared, shared_cost, left = _share(problem, observation, kind, cutoff, squares, trusted - constants)
            cost, scale = _gaussian(observation, priors, kind, left, trusted, constants)
            cost += fixed_cost + shared_cost + priors.shared_error * is_shared
            if cost < best.cost:
                best = Likelihood(cost, Weighting(kind, cutoff, shared), scale, left)
        if largest * trusted <= _TAME * squares or wild == observation.most_wild:
            return best
        cutoff = 0.5 * largest


@helper
def best_likelihood(problem: Problem, observation: Observation, priors: Priors, constants: int) -> Likelihood:
    best = no_likelihood()
    for kind in range(len(observation.costs)):
        likelihood = _under_kind(problem, observation, priors, kind, constants)
        if likelihood.cost < best.cost:
            best = likelihood
    return best


@hot_kernel
def set_weights(problem: Problem, observation: Observation, weighting: Weighting, values: Floats) -> float:
    """Weigh the problem as if the law had these values. Return the largest relative change of a weight."""
    _standardise(problem, observation, weighting.kind, values)
    change = 0.0
    for row in range(problem.rows):
        is_trusted = observation.scratch[_RESIDUALS, row] ** 2 < weighting.cutoff
        weight = observation.scratch[WEIGHTS, row] if is_trusted else 0.0
        loading = math.sqrt(weighting.shared) * _loading(observation, values, row) if is_trusted else 0.0
        for line in range(len(problem.weights)):
            new = loading if line == LOADINGS else weight
            old = problem.weights[line, row]
            if old != new:
                change = max(change, abs(new - old) / max(abs(new), abs(old)))
                problem.weights[line, row] = new
    return change
