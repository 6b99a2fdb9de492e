"""Description length: the nats that it takes to write down a formula, its constants, and the labels given both.

After Bartlett, Desmond and Ferreira (arXiv 2304.06333), with the kind of noise and the wild labels inferred too.
"""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.complexity import Grammar, decimal_cost, form_cost, unit_penalty
from lawseeker.fitting.levenberg import Normal, is_free, linearise, polish
from lawseeker.fitting.likelihood import Likelihood, Weighting, best_likelihood, no_likelihood, set_weights
from lawseeker.fitting.observation import Observation
from lawseeker.fitting.pieces import missing_labels
from lawseeker.fitting.poles import has_pole
from lawseeker.fitting.priors import Priors
from lawseeker.fitting.problem import Problem, misfit
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.program import Program, count_constants, read_constants

SOLVER_TOLERANCE = 1e-5  # noise below this share of the labels is taken for a computation's, and not a measurement's
_SETTLED = 0.4  # over the steps of a fit: weights that move by a smaller share leave it as it is
_STEPS_A_PASS = 8  # a thorough fit is weighed again more often


class Scorer(NamedTuple):
    problem: Problem
    normal: Normal
    observation: Observation
    grammar: Grammar
    outline: Floats  # the columns of the points between which a pole is charged for


class Score(NamedTuple):
    length: float
    likelihood: Likelihood


@helper
def _constants_cost(normal: Normal, count: int, scale: float, is_exact: bool, priors: Priors) -> float:
    """Half the logarithm of I·θ²/3 for each constant θ, where I is its Fisher information.

    The information is taken halfway between that of the constant alone and what is left of it given the constants
    before it. The first overcharges constants that are merely correlated, and the second lets terms cancel for free.
    """
    cost, factor, least = 0.0, normal.factor, math.exp(2 * priors.least_constant)
    for i in range(count):
        for j in range(i + 1):
            alone = normal.curvature[i, j] * (normal.constants[i] / scale) * (normal.constants[j] / scale) / 3.0
            rest = alone
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if i > j:
                factor[i, j] = rest / factor[j, j]
                continue
            factor[i, i] = math.sqrt(max(rest, 1e-12 * alone) + least)
            own = 0.5 * math.log(factor[i, i]) + 0.25 * math.log(alone + least)
            if is_exact:
                own = min(own, decimal_cost(normal.constants[i], scale / math.sqrt(normal.curvature[i, i]), priors))
            cost += own * (is_free(normal.table, i) and not normal.table.are_further[i])
    return cost


@hot_kernel
def weigh(program: Program, scorer: Scorer, weighting: Weighting) -> None:
    """Set the problem's weights to those that the program has under the weighting."""
    misfit(program, scorer.problem)
    set_weights(scorer.problem, scorer.observation, weighting, scorer.problem.lines)


@hot_kernel
def appraise(program: Program, scorer: Scorer, steps: int, bar: float) -> Score:
    """Fit the constants by reweighted least squares, from the problem's present weights, and score the result.

    A program that is sure to be longer than `bar` gets an infinite length at once. For any other, the weights and the
    normal equations are left as the score has them.
    """
    problem, normal, observation, priors = scorer.problem, scorer.normal, scorer.observation, scorer.grammar.priors
    leaves, free, likelihood = count_constants(program.codes), 0, no_likelihood()
    failure = Score(np.inf, likelihood)
    if leaves > len(normal.step):
        return failure
    for leaf in range(leaves):
        free += is_free(normal.table, leaf)
    length = form_cost(program, scorer.grammar)
    for _ in range(2 + steps // _STEPS_A_PASS):
        if polish(program, problem, normal, steps) == np.inf:
            return failure
        misfit(program, problem)
        likelihood = best_likelihood(problem, observation, priors, free)
        if not likelihood.cost + length + free * priors.least_constant < bar:
            return failure
        if set_weights(problem, observation, likelihood.weighting, problem.lines) * steps < _SETTLED:
            break
    linearise(program, problem, normal)
    read_constants(program, normal.constants)
    kind, scale = likelihood.weighting.kind, likelihood.scale
    length += likelihood.cost + _constants_cost(normal, leaves, scale, scale <= observation.exact_scales[kind], priors)
    if scale * observation.levels[kind] > SOLVER_TOLERANCE:
        length += unit_penalty(program, scorer.grammar)
    length += priors.pole * has_pole(program, scorer.outline, problem.tape)
    if priors.thin_piece and length < bar:
        length += priors.thin_piece * missing_labels(program, problem)
    return Score(length, likelihood) if length < np.inf else failure
