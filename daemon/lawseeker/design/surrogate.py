"""The best available picture of an output: a Gaussian process, alone or on what the leading formula leaves."""

import copy
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from lawseeker.design.gaussian_process import MAX_ROWS, GaussianProcess
from lawseeker.design.situation import Output
from lawseeker.design.space import Space
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import error_factors
from lawseeker.fitting.priors import Priors
from lawseeker.formula.arrays import Flags, Floats

_PLAUSIBLE = 3.0  # nats
_HUGE = 1e50  # its square times another's is still finite
_NOISE_LEVELS = (0.03, 0.1, 0.3)  # as shares of the residuals' size
_WIDE = 3.0  # positive labels that span this factor are also tried by their logarithms


@dataclass
class Belief:
    """A joint normal belief about the values at a fixed set of points."""

    mean: Floats
    variance: Floats
    covariance: Callable[[int], Floats]  # between each point and one of them, before any is taken
    noise: float
    _learned: list[Floats] = field(default_factory=list)

    def take(self, index: int) -> None:
        """Count on a label at one point."""
        shared = self.covariance(index) - sum(line * line[index] for line in self._learned)
        self._learned.append(shared / math.sqrt(max(shared[index], self.variance[index]) + self.noise**2))
        self.variance = np.maximum(self.variance - self._learned[-1] ** 2, 0)


class Surrogate:
    """Predicts an output that has labels, on a scale of its own that keeps their order."""

    def __init__(self, space: Space, data: Data, models: tuple[Model, ...], wild: Flags, *, is_log: bool) -> None:
        self.space, self.models, self._is_log = space, models, is_log
        self._unit = float(np.abs(data.labels).max() or 1.0)
        self.inputs, values = data.inputs[~wild], self.scaled(data.labels[~wild])
        self.spread = float(np.ptp(values) or np.abs(values[0]) or 1.0)
        residuals = np.nan_to_num(values - self._law(self.inputs), nan=self.spread).clip(-_HUGE, _HUGE)
        self._offset = 0.0 if models else residuals.mean()
        self.scale = max(np.sqrt(np.mean((residuals - self._offset) ** 2)), 1e-14 * self.spread)
        self._table = space.to_unit(self.inputs), (residuals - self._offset) / self.scale
        self.process = GaussianProcess(*self._table)
        # The length in nats of the labels when they are described this way.
        self.length = self.process.negative_log_likelihood + len(values) * math.log(self.scale) + is_log * values.sum()
        self.length += (models[0].complexity if models else 0) + wild.sum() * (
            Priors().wild_label + math.log(self.spread)
        )

    def scaled(self, values: ArrayLike) -> Floats:
        with np.errstate(all="ignore"):
            shares = np.asarray(values, float) / self._unit
            return np.log(shares.clip(min=1e-300)) if self._is_log else shares

    def unscaled(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self._unit * (np.exp(values) if self._is_log else values)

    def noisier(self) -> list[Surrogate]:
        """The versions of it that put more of the scatter down to noise, and that the labels cannot rule out."""
        versions = []
        for least_noise in _NOISE_LEVELS:
            versions.append(copy.copy(self))
            versions[-1].process = GaussianProcess(*self._table, least_noise=least_noise)
        return [
            version
            for version in versions
            if version.process.negative_log_likelihood < self.process.negative_log_likelihood + _PLAUSIBLE
        ]

    def belief(self, points: Floats) -> Belief:
        """About the noise-free values. The mean is NaN where the formula is undefined."""
        places, law = self.space.to_unit(points), self._law(points)
        mean, variance = self.process.predict(places)
        mean = law + self._offset + self.scale * mean
        with np.errstate(all="ignore"):
            errors, limit = [np.zeros((0, len(points)))], np.fmin(self.spread + 2 * np.abs(law), _HUGE)
            for model in self.models:
                centre = self.unscaled(law)
                lines = error_factors(model, points, centre) / (centre if self._is_log else self._unit)
                errors.append(math.sqrt(model.support) * np.nan_to_num(lines).clip(-limit, limit))
        factors = np.vstack(errors)
        explained = functools.cache(lambda: self.process.explained(places))

        def covariance(index: int) -> Floats:
            return self.scale**2 * self.process.covariance(places, explained(), index) + factors[:, index] @ factors

        variance = self.scale**2 * variance + (factors**2).sum(axis=0)
        return Belief(np.where(np.isfinite(mean), mean, np.nan), variance, covariance, self.scale * self.process.noise)

    def _law(self, points: Floats) -> Floats:
        if not self.models:
            return np.zeros(len(points))
        values = self.models[0].predict(points)
        return self.scaled(np.where(values > 0, values, np.nan) if self._is_log else values)


def best_surrogate(space: Space, output: Output, losses: Floats) -> Surrogate:
    """With the leading law or without, on the plain scale or the logarithmic: whichever describes the labels briefest.

    Its inputs are in the order of the labels' `losses`.
    """
    rows = np.argsort(losses)
    if len(rows) > MAX_ROWS:  # the best, and an even spread of the rest
        half = MAX_ROWS // 2
        rows = rows[np.r_[:half, np.linspace(half, len(rows) - 1, half).astype(int)]]
    data, wild = output.data.take(rows), np.isin(rows, output.suspects)
    laws = output.population.laws if output.population else ()
    scales = [False, True] if 0 < _WIDE * data.labels.min() < data.labels.max() else [False]
    choices = [Surrogate(space, data, (), np.zeros_like(wild), is_log=is_log) for is_log in scales]
    if laws:
        choices.append(Surrogate(space, data, laws, wild, is_log=scales[-1] and bool(laws[0].noise.relative)))
    return min(choices, key=lambda surrogate: surrogate.length)
