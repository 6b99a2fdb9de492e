"""Values with intervals that hold the noise, the errors of the constants and the rivals' disagreement."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import LEAST_LABELS
from lawseeker.fitting.model import Model
from lawseeker.fitting.specification import CLAIMED_SHARE, Specification
from lawseeker.formula.arrays import Floats

_NEGLIGIBLE_SUPPORT = 1e-4
_TEMPER = 0.6  # description lengths overrate the leader
_MISFIT_FREEDOM, _MISFIT_QUANTILE = 5, 2.57  # the error of an approximation has long tails, like Student's t
_SAFE_SHARE = 0.7  # of a tolerance: a study stops at the first estimate that is low enough, which tends to be too low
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
        centre, deviation = truth(models, inputs)
        if misfit := leader.misfit:
            quantile, noise = _MISFIT_QUANTILE, 0.0 if misfit.places else misfit.scatter.half_width(centre, 2.0)
        else:
            quantile = leader.quantile
            noise = leader.noise.half_width(value, quantile)
        law = quantile * deviation
        label, (low, high) = np.hypot(law, noise), leader.specification.bounds
        # Noise can carry a measurement past what the output can be.
        return Prediction(
            value,
            np.minimum(value, np.maximum(centre - label, low - noise)),
            np.maximum(value, np.minimum(centre + label, high + noise)),
            np.minimum(value, np.maximum(centre - law, low)),
            np.maximum(value, np.minimum(centre + law, high)),
        )


def truth(models: Sequence[Model], inputs: Floats) -> tuple[Floats, Floats]:
    """The likeliest noise-free value at each point, and its standard deviation."""
    leader = models[0]
    if leader.misfit:
        return leader.misfit.predict(inputs)
    if leader.freedom < 1 or leader.freedom + leader.formula.free_constants < LEAST_LABELS:
        return leader.predict(inputs), np.full(len(inputs), np.inf)
    looseness = leader.rmse * (leader.noise.relative > _LOOSE_FIT)
    return leader.predict(inputs), np.hypot(law_deviation(models, inputs, _TEMPER), looseness)


def likely_errors(offsets: Floats, deviations: Floats) -> Floats:
    """A draw of a formula's error at each point, given its offset from the likeliest truth. Always the same draw."""
    draws = np.random.default_rng(0).standard_t(_MISFIT_FREEDOM, len(offsets))
    return np.nan_to_num(np.abs(offsets + deviations * draws), nan=np.inf)


def overshoot(errors: Floats, values: Floats, specification: Specification) -> float:
    """The factor by which the errors exceed what is safe, in the share of the points that is claimed."""
    ratios = np.nan_to_num(errors / specification.allowed(values).clip(min=1e-300), nan=1e300)
    return float(np.quantile(ratios, CLAIMED_SHARE)) / _SAFE_SHARE


def error_factors(model: Model, inputs: Floats, centre: Floats) -> Floats:
    """A rival's part of the predictive covariance about `centre`, as factors with one column for each point.

    The first is its departure from the centre, and the others are the errors of its constants.
    """
    with np.errstate(all="ignore"):
        return np.vstack([model.predict(inputs) - centre, model.constant_errors(inputs)])


def weights_of(models: Sequence[Model], temper: float) -> Floats:
    """Of the rivals that have support, by their description lengths times `temper`. The leader's is one."""
    gaps = np.array([model.description_length - models[0].description_length for model in models]).clip(min=0)
    return np.where([model.support > 0 for model in models], np.exp(-temper * gaps), 0.0)


def law_deviation(models: Sequence[Model], inputs: Floats, temper: float = 1.0) -> Floats:
    """How far the law may lie from the leader: the root mean square over the rivals, each with its weight."""
    value = models[0].predict(inputs)
    variance, belief = np.zeros((2, len(inputs)))
    with np.errstate(all="ignore"):
        for model, weight in zip(models, weights_of(models, temper), strict=True):
            if weight >= _NEGLIGIBLE_SUPPORT:
                square = (error_factors(model, inputs, value) ** 2).sum(axis=0)
                defined = np.isfinite(square)
                variance += weight * np.where(defined, square, 0.0)
                belief += weight * defined
        return np.sqrt(variance / belief)
