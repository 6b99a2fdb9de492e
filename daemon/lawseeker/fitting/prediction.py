"""Values with intervals that hold the noise, the errors of the constants and the rivals' disagreement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from lawseeker.fitting.model import Model
from lawseeker.formula.arrays import Floats

_NEGLIGIBLE_SUPPORT = 1e-4
_LOOSE_FIT = 0.4  # relative noise beyond this is misfit, and a value near zero would shrink its interval to nothing
_LEAST_LABELS = 3  # with fewer there has been no search, and nothing bounds the error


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
        if leader.freedom < 1 or leader.freedom + len(leader.formula.constants) < _LEAST_LABELS:
            return Prediction(value, value - np.inf, value + np.inf, value - np.inf, value + np.inf)
        quantile = stdtrit(leader.freedom, 0.975)
        doubt = law_deviation(models, inputs)
        if leader.noise.relative > _LOOSE_FIT:
            doubt = np.hypot(doubt, leader.rmse)
        law, label = quantile * doubt, quantile * np.hypot(doubt, leader.noise.deviation(value))
        return Prediction(value, value - label, value + label, value - law, value + law)


def law_deviation(models: Sequence[Model], inputs: Floats) -> Floats:
    """How far the law may lie from the leader: the root mean square over the rivals, weighted by their support."""
    value = models[0].predict(inputs)
    variance, belief = np.zeros((2, len(inputs)))
    with np.errstate(all="ignore"):
        for model in models:
            if model.support >= _NEGLIGIBLE_SUPPORT:
                square = (model.predict(inputs) - value) ** 2 + model.uncertainty(inputs) ** 2
                defined = np.isfinite(square)
                variance += model.support * np.where(defined, square, 0.0)
                belief += model.support * defined
        return np.sqrt(variance / belief)
