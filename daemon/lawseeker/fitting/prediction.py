"""Values with intervals that hold the noise, the errors of the constants and the rivals' disagreement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lawseeker.fitting.data import LEAST_LABELS
from lawseeker.fitting.model import Model
from lawseeker.formula.arrays import Floats

_NEGLIGIBLE_SUPPORT = 1e-4
_TEMPER = 0.6  # a power of the supports, which overrate the leader: they leave no share for forms not yet seen
_LOOSE_FIT = 0.7  # relative noise beyond this is misfit, and a value near zero would shrink its interval to nothing


class Prediction(NamedTuple):
    value: Floats  # the leader's; NaN where it is undefined
    low: Floats  # 95% interval of a new measurement
    high: Floats
    law_low: Floats  # 95% interval of the law itself
    law_high: Floats


def predict(models: Sequence[Model], inputs: Floats) -> Prediction:
    """What the leader, `models[0]`, and its rivals say about each row of `inputs`."""
    leader = models[0]
    value = leader.predict(inputs)
    with np.errstate(all="ignore"):
        if leader.freedom < 1 or leader.freedom + len(leader.formula.constants) < LEAST_LABELS:
            return Prediction(value, value - np.inf, value + np.inf, value - np.inf, value + np.inf)
        quantile = float(stdtrit(np.inf if leader.noise.is_known else max(leader.spare, 1), 0.975))
        deviation = law_deviation(models, inputs, _TEMPER)
        if leader.noise.relative > _LOOSE_FIT:
            deviation = np.hypot(deviation, leader.rmse)
        law = quantile * deviation
        label = np.hypot(law, leader.noise.half_width(value, quantile))
        return Prediction(value, value - label, value + label, value - law, value + law)


def error_factors(model: Model, inputs: Floats, centre: Floats) -> Floats:
    """A rival's part of the predictive covariance about `centre`, as factors with one column for each point.

    The first is its departure from the centre, and the others are the errors of its constants.
    """
    with np.errstate(all="ignore"):
        return np.vstack([model.predict(inputs) - centre, model.constant_errors(inputs)])


def law_deviation(models: Sequence[Model], inputs: Floats, temper: float = 1.0) -> Floats:
    """How far the law may lie from the leader: the root mean square over the rivals, weighted by their support."""
    value = models[0].predict(inputs)
    variance, belief = np.zeros((2, len(inputs)))
    with np.errstate(all="ignore"):
        for model in models:
            if (weight := model.support**temper) >= _NEGLIGIBLE_SUPPORT:
                square = (error_factors(model, inputs, value) ** 2).sum(axis=0)
                defined = np.isfinite(square)
                variance += weight * np.where(defined, square, 0.0)
                belief += weight * defined
        return np.sqrt(variance / belief)
