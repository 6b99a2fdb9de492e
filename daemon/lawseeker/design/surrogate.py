"""The best available picture of an output: a Gaussian process, alone or on what the leading formula leaves."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from lawseeker.design.gaussian_process import MAX_ROWS, GaussianProcess
from lawseeker.design.situation import Output
from lawseeker.design.space import Space
from lawseeker.formula.arrays import Floats

if TYPE_CHECKING:
    from lawseeker.fitting.model import Model

_NODE_COST = 2.0  # nats


class Surrogate:
    """Predicts `sign` times an output that has labels, so that lower is always better."""

    def __init__(self, space: Space, output: Output, sign: float, models: tuple[Model, ...]) -> None:
        self.space, self.models, self._sign = space, models, sign
        inputs, labels = _informative(output, sign)
        self.inputs = inputs[np.argsort(sign * labels)]  # best first
        self.spread = float(np.ptp(labels)) or 1.0
        residuals = np.nan_to_num(sign * labels - self._law(inputs), nan=self.spread).clip(-1e100, 1e100)
        self._offset = 0.0 if models else residuals.mean()
        self.scale = max(np.sqrt(np.mean((residuals - self._offset) ** 2)), 1e-14 * self.spread)
        self.process = GaussianProcess(space.to_unit(inputs), (residuals - self._offset) / self.scale)
        # The length in nats of the labels when described this way.
        self.length = self.process.surprise + len(labels) * math.log(self.scale) + (_cost(models[0]) if models else 0)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the noise-free value. The mean is infinite where the formula is undefined."""
        mean, variance = self.process.predict(self.space.to_unit(points))
        law = self._law(points)
        mean, variance = law + self._offset + self.scale * mean, self.scale**2 * variance
        with np.errstate(all="ignore"):
            for model in self.models:
                squares = (self._sign * model.predict(points) - law) ** 2 + model.uncertainty(points) ** 2
                variance += model.support * np.fmin(squares, self.spread**2)
        return np.where(np.isfinite(mean), mean, np.inf), variance

    def _law(self, points: Floats) -> Floats:
        return self._sign * self.models[0].predict(points) if self.models else np.zeros(len(points))


def surrogates(space: Space, output: Output, sign: float) -> list[Surrogate]:
    """With the formula, if there is one, and without: the one that describes the labels more briefly comes first."""
    choices = [(), output.models] if output.models else [()]
    return sorted((Surrogate(space, output, sign, models) for models in choices), key=lambda each: each.length)


def _informative(output: Output, sign: float) -> tuple[Floats, Floats]:
    """The trusted rows. Of too many, the best and an even spread of the rest."""
    data = output.data
    rows = np.argsort(sign * data.labels)
    if len(rows) > MAX_ROWS:
        half = MAX_ROWS // 2
        rows = rows[np.r_[:half, np.linspace(half, len(rows) - 1, half).astype(int)]]
    return data.inputs[rows], data.labels[rows]


def _cost(model: Model) -> float:
    constants = zip(model.formula.constants, model.errors, strict=True)
    digits = sum(math.log1p(abs(value) / max(error, 1e-15 * abs(value), 1e-300)) for value, error in constants)
    return _NODE_COST * model.formula.size + digits
