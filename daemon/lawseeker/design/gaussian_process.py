"""A small Gaussian process on the unit box, for what no formula describes."""

import math

import numpy as np

from lawseeker.formula.arrays import Floats

MAX_ROWS = 400  # callers choose which rows to keep
_TUNING_ROWS = 80
_TUNING_STEPS = 40
_NEIGHBOURS = 4


class GaussianProcess:
    """A quadratic trend, a Matérn 5/2 term with one length for each variable, and noise, for values of about ±1.

    The logarithms of the three amplitudes and of the lengths are set to the mode of their posterior.
    """

    def __init__(self, unit: Floats, values: Floats, *, least_noise: float = 1e-4) -> None:
        from scipy.linalg import solve_triangular
        from scipy.optimize import minimize

        variables = unit.shape[1]
        self._prior_mean = np.log([1.0, 0.7, max(0.02, least_noise), *[0.35 * math.sqrt(variables)] * variables])
        self._prior_width = np.array([1.5, 1.2, 2.5, *[0.8] * variables])
        bounds = [(-7, 4), (-7, 4), (math.log(least_noise), 1), *[(-4, 4)] * variables]
        tuning = np.linspace(0, len(unit) - 1, min(len(unit), _TUNING_ROWS)).astype(int)
        gaps = (unit[tuning, None] - unit[tuning]) ** 2
        fixed = (gaps, _trend(unit[tuning], unit[tuning]), values[tuning])
        options = {"maxfun": _TUNING_STEPS, "ftol": 1e-4}
        tuned = minimize(
            self._negative_log_posterior, self._prior_mean, fixed, "L-BFGS-B", True, bounds=bounds, options=options
        ).x
        self._trend, self._bumps, self.noise = np.exp(tuned[:3])
        self._lengths = np.exp(tuned[3:])
        self._unit = unit
        factor = np.linalg.cholesky(self._kernel(unit, unit) + self.noise**2 * np.eye(len(unit)))
        self._whitener = solve_triangular(factor, np.eye(len(unit)), lower=True)
        self._whitened = self._whitener @ values
        self.negative_log_likelihood = _negative_log_density(float(self._whitened @ self._whitened), factor)

    def predict(self, unit: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of the noise-free value at each point."""
        explained = self.explained(unit)
        prior = self._bumps**2 + self._trend**2 * _quadratic(((2 * unit - 1) ** 2).mean(axis=1))
        return explained @ self._whitened, np.maximum(prior - (explained**2).sum(axis=1), 1e-14)

    def local_error(self, point: Floats) -> float:
        """The root mean square by which the values nearest to a point are missed when each is left out in turn."""
        misses = (self._whitener.T @ self._whitened) / (self._whitener**2).sum(axis=0)
        nearest = np.argsort((((self._unit - point) / self._lengths) ** 2).sum(axis=1))[:_NEIGHBOURS]
        return float(np.sqrt(np.mean(misses[nearest] ** 2)))

    def explained(self, unit: Floats) -> Floats:
        """One row for each point. Their products are the prior covariance that the values have removed."""
        return self._kernel(unit, self._unit) @ self._whitener.T

    def covariance(self, unit: Floats, explained: Floats, index: int) -> Floats:
        """Between each point and the one at `index`."""
        return self._kernel(unit, unit[[index]])[:, 0] - explained @ explained[index]

    def _kernel(self, left: Floats, right: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        distance = math.sqrt(5) * cdist(left / self._lengths, right / self._lengths)
        return self._bumps**2 * _matern(distance) + self._trend**2 * _trend(left, right)

    def _negative_log_posterior(
        self, logs: Floats, gaps: Floats, trend: Floats, values: Floats
    ) -> tuple[float, Floats]:
        """Of the settings, with its gradient."""
        squares = np.exp(2 * logs)
        distance = np.sqrt(gaps @ (5 / squares[3:]))
        parts = np.array([trend, _matern(distance), np.eye(len(values))]) * squares[:3, None, None]
        matrix = parts.sum(axis=0)
        inverse = np.linalg.inv(matrix)
        weights = inverse @ values
        pull = inverse - np.outer(weights, weights)
        stretch = pull * (5 / 6 * squares[1]) * (1 + distance) * np.exp(-distance)
        gradient = np.concatenate([np.tensordot(parts, pull), np.tensordot(stretch, gaps) / squares[3:]])
        offsets = (logs - self._prior_mean) / self._prior_width
        cost = _negative_log_density(float(weights @ values), np.linalg.cholesky(matrix))
        return cost + offsets @ offsets / 2, gradient + offsets / self._prior_width


def _negative_log_density(squares: float, factor: Floats) -> float:
    return float(squares / 2 + np.log(factor.diagonal() * math.sqrt(2 * math.pi)).sum())


def _matern(distance: Floats) -> Floats:
    return (1 + distance + distance**2 / 3) * np.exp(-distance)


def _trend(left: Floats, right: Floats) -> Floats:
    return _quadratic((2 * left - 1) @ (2 * right - 1).T / left.shape[1])


def _quadratic(products: Floats) -> Floats:
    return (1 + products) ** 2
