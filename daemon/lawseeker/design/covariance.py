"""The predictive covariance of the law, at a fixed set of points and in units of the noise."""

from collections.abc import Sequence

import numpy as np

from lawseeker.design.choosing import contender, sizes
from lawseeker.fitting.misfit import Misfit
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import error_factors, weights_of
from lawseeker.formula.arrays import Floats

_CURIOSITY = 0.1  # a variance, in units of the noise, that no agreement among the rivals removes
_OWN_ERRORS = 0.5  # how much those of their constants count, while guesses are being told apart
_CAP = 5.0  # a rival that is this many deviations off is refuted, and one further off no more so
_ABSOLUTE = 0.9  # the most that the stakes lean toward the error in the labels' own units
_TEMPER = 0.3  # gaps in description length count only so much, because a search that goes on may overturn them


class PredictiveCovariance:
    """Held as factors: one line for each source of error, one column for each point.

    The sources are each rival's departure from the consensus, and each direction in which its constants may err.
    """

    def __init__(self, factors: Floats, pending: int, stakes: Floats | float = 1.0) -> None:
        """The first columns are those of the `pending` points."""
        awaited, self._factors = np.hsplit(factors, [pending])
        self.stakes = stakes
        if pending:
            information = np.eye(len(awaited)) + awaited @ awaited.T
            self._factors = np.linalg.inv(np.linalg.cholesky(information)) @ self._factors
        self.variance = np.einsum("ij,ij->j", self._factors, self._factors)

    def take(self, index: int) -> None:
        """Count on a label at one point: a rank-one update, in Potter's square-root form."""
        own = self._factors[:, index].copy()
        total = 1 + own @ own
        shared = own @ self._factors
        self._factors -= np.outer(own / (total + np.sqrt(total)), shared)
        self.variance = np.maximum(self.variance - shared**2 / total, 0)

    def worth(self) -> Floats:
        return np.sqrt(self.stakes * (_CURIOSITY + self.variance))


class ConstantsCovariance(PredictiveCovariance):
    """Of one model, with a further column for each constant's relative error, which the labels are to shrink."""

    def __init__(self, model: Model, points: Floats, pending: Floats) -> None:
        both, free = np.vstack([pending, points]), model.formula.free_leaves
        with np.errstate(all="ignore"):
            slopes = model.constant_errors(both) / model.noise.deviation(model.predict(both))
            own = model.independent_errors[:, free] / np.hypot(sizes(model, points), np.take(model.errors, free))
        super().__init__(np.nan_to_num(np.hstack([slopes, own])).clip(-1e6, 1e6), len(pending))
        self._count = len(points)

    def worth(self) -> Floats:
        """The variance that a label removes from the constants, of which the least certain count most."""
        at_points, own = np.hsplit(self._factors, [self._count])
        gains = self.variance[self._count :] ** 2 @ (own.T @ at_points) ** 2 / (1 + self.variance[: self._count])
        return gains / (gains.max(initial=0) or 1.0) + 1e-9


class MisfitVariance:
    """The same for an approximation, in units of its usual variance. A label removes that around it."""

    def __init__(self, misfit: Misfit, points: Floats, pending: Floats) -> None:
        values, deviations = misfit.predict(points)
        with np.errstate(all="ignore"):
            widths = np.nan_to_num(deviations / misfit.scatter.deviation(values))
        self.variance = (widths / (np.median(widths) or 1.0)).clip(max=_CAP) ** 2
        self._places, self._gap = misfit.ruler(points), misfit.usual_gap
        for place in misfit.ruler(pending):
            self._remove_around(place)

    def take(self, index: int) -> None:
        self._remove_around(self._places[index])

    def worth(self) -> Floats:
        return np.sqrt(_CURIOSITY + self.variance)

    def _remove_around(self, place: Floats) -> None:
        self.variance *= (np.linalg.norm(self._places - place, axis=1) / self._gap).clip(max=1) ** 2


def covariance_of(models: Sequence[Model], points: Floats, pending: Floats) -> PredictiveCovariance | MisfitVariance:
    if misfit := models[0].misfit:
        return MisfitVariance(misfit, points, pending)
    factors, deviation = _factors(models, np.vstack([pending, points]))
    return PredictiveCovariance(factors, len(pending), _stakes(deviation[len(pending) :], models[0].support))


def covariance_among_guesses(models: Sequence[Model], points: Floats, pending: Floats) -> PredictiveCovariance:
    """Until one is chosen, a label is worth most where the others depart from the leader. Then its constants count."""
    leader, both = models[0], np.vstack([pending, points])
    if not contender(models, points):
        return ConstantsCovariance(leader, points, pending)
    with np.errstate(all="ignore"):
        values = leader.predict(both)
        factors = [_capped(error_factors(model, both, values) / leader.noise.deviation(values)) for model in models]
    for each in factors:
        each[1:] *= _OWN_ERRORS
    weights = np.sqrt([model.support for model in models])
    return PredictiveCovariance(_mixed(factors, weights), len(pending))


def _factors(models: Sequence[Model], points: Floats) -> tuple[Floats, Floats]:
    """The factors, and the noise at each point."""
    weights = weights_of(models, _TEMPER) + 1e-3
    weights /= weights.sum()
    with np.errstate(all="ignore"):
        values = np.array([model.predict(points) for model in models])
        consensus = _weighted_median(values, weights)
        deviation = models[0].noise.deviation(consensus)
        factors = [_capped(error_factors(model, points, consensus) / deviation) for model in models]
    return _mixed(factors, weights), deviation


def _mixed(factors: Sequence[Floats], weights: Floats) -> Floats:
    """The factors of the weighted sum of the models' covariances."""
    return np.vstack(list(map(np.multiply, np.sqrt(weights), factors, strict=True)))


def _stakes(deviation: Floats, support: float) -> Floats:
    """How much each point's variance counts. As the form settles, that shifts to the error in the labels' own units."""
    widths = np.nan_to_num(deviation, posinf=0)
    if not len(widths) or not (ceiling := np.quantile(widths, 0.98)):  # which keeps poles out
        return np.ones(len(widths))
    squares = (widths.clip(max=ceiling) / ceiling) ** 2
    return 1 + _ABSOLUTE * support * (squares / squares.mean() - 1)


def _capped(factors: Floats) -> Floats:
    departure = np.nan_to_num(factors[:1], nan=_CAP).clip(-_CAP, _CAP)
    errors = np.nan_to_num(factors[1:]).clip(-1e100, 1e100)
    return np.vstack([departure, errors * np.minimum(1, _CAP / np.linalg.norm(errors, axis=0))])


def _weighted_median(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values, axis=0)
    mass = np.cumsum(weights[order] * np.isfinite(np.take_along_axis(values, order, axis=0)), axis=0)
    columns = np.arange(values.shape[1])
    return values[order[(mass >= mass[-1] / 2).argmax(axis=0), columns], columns]
