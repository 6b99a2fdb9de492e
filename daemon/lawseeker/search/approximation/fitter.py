"""Fits an approximation to the labels, checks it on the whole space, and guesses how far off it is there."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtrs

from lawseeker.fitting.data import Data
from lawseeker.fitting.levenberg import linearise, new_normal, polish
from lawseeker.fitting.noise import Noise
from lawseeker.fitting.poles import has_pole
from lawseeker.fitting.problem import new_problem
from lawseeker.fitting.specification import sign_of
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.evaluator import CHUNK, aligned_zeros, differentiate, new_tape, padded
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import MAX_CONSTANTS

_FIT_STEPS = 25
_FIRST_DAMPING = 1e-11
_CONSTANTS_A_LABEL = 0.7
_OPTIMISM = 0.15  # the share of a form's cost that shows as too small a residual
_COST_A_NODE = 0.05  # nats: of two that fit alike, the shorter is better
_LOOSENESS = 0.4  # the weight of how freely the constants let a formula move between the labels
_READABLE = 0.5  # of the longest formula: only a tolerance is worth more
_FINEST = 1e-15  # of the labels' size


class Descent(NamedTuple):
    """An approximation as it lasts from round to round."""

    formula: Formula
    cost: float  # in nats, of all the choices that led to its form
    family: int  # equal for those that grew from one start


class Candidate(NamedTuple):
    descent: Descent
    constants: int
    scatter: float  # of the labels about it, in the fitter's unit
    score: float  # the logarithm of its likely error, up to a constant


class Fitter:
    def __init__(self, data: Data, unit: Noise) -> None:
        """Errors count in multiples of the deviation that `unit` has at each value."""
        self.data, self.unit = data, unit
        sizes = unit.deviation(data.labels)
        self._least_size = sizes[sizes > 0].min()
        self.weights = 1 / sizes.clip(min=self._least_size)
        self.problem, self.normal = new_problem(data.inputs, data.labels, self.weights), new_normal(_FIRST_DAMPING)
        share = 1 if data.specification.has_tolerance else _READABLE
        self.most_nodes = int(share * op.MAX_LENGTH)
        self.most_constants = int(min(share * MAX_CONSTANTS, _CONSTANTS_A_LABEL * len(data)))
        self._corners = len(corners := data.scope.corners[: CHUNK // 4])
        self._points = padded(np.vstack([corners, np.resize(data.scope.points, (CHUNK, data.variables))])[:CHUNK].T)
        self._tape, self._lines = new_tape(), aligned_zeros(1 + MAX_CONSTANTS, CHUNK)
        self._finest = _FINEST * float(np.median(np.abs(data.labels) * self.weights)) or _FINEST
        (low, high), sign = data.specification.bounds, sign_of(data.labels)
        self._low = min(max(low, 0.0 if sign > 0 else -np.inf), data.labels.min())
        self._high = max(min(high, 0.0 if sign < 0 else np.inf), data.labels.max())

    def fit(self, descent: Descent) -> Candidate | None:
        """None if the formula has too many constants, or a pole, or takes values that the output cannot."""
        program, count, rows = descent.formula.to_program(), descent.formula.codes.count(op.CONSTANT), len(self.data)
        if count > self.most_constants or not polish(program, self.problem, self.normal, _FIT_STEPS) < np.inf:
            return None
        differentiate(program, self._points, self._tape, self._lines)
        if not self._can_be(self._lines[0]) or has_pole(program, self._points, self._tape):
            return None
        scatter = max(math.sqrt(linearise(program, self.problem, self.normal) / (rows - count)), self._finest)
        score = math.log(scatter) + (_OPTIMISM * descent.cost + _COST_A_NODE * len(program.codes)) / (rows - count)
        score += _LOOSENESS * math.log1p(self._leverage(count))
        fitted = descent._replace(formula=Formula.from_program(program))
        return Candidate(fitted, count, scatter, score) if score < np.inf else None

    def is_sound(self, formula: Formula) -> bool:
        """The checks of `fit` on all points of the space, and not on a few."""
        points, program = np.vstack(self.data.scope), formula.to_program()
        chunks = np.array_split(points, len(points) // CHUNK + 1)
        has_poles = any(has_pole(program, padded(chunk.T), self._tape) for chunk in chunks)
        is_contrary = self.data.specification.broken_trends(formula.evaluate, self.data.scope.points)
        return not (has_poles or is_contrary) and self._can_be(formula.evaluate(points))

    def _can_be(self, values: Floats) -> bool:
        return bool(self._low <= values.min() <= values.max() <= self._high and np.isfinite(values).all())

    def _leverage(self, count: int) -> float:
        """The variance that the constants give a prediction, over that of a label, where it is among the largest."""
        if not count:
            return 0.0
        triangle = np.linalg.qr(self.problem.lines[1 : 1 + count, : len(self.data)].T, "r")
        lines = self._lines[: 1 + count, self._corners :]
        whitened, is_singular = dtrtrs(triangle, lines[1:], trans=1)
        sizes = self.unit.deviation(lines[0]).clip(min=self._least_size)
        leverages = np.sort(((whitened / sizes) ** 2).sum(axis=0))
        return np.inf if is_singular else float(leverages[9 * len(leverages) // 10])
