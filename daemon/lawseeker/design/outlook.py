"""What the surrogates say of the goal: how good a point is, how much it may gain, and whether the limits hold there."""

import math

import numpy as np
from scipy.special import ndtr

from lawseeker.design.goal import losses
from lawseeker.design.situation import Situation
from lawseeker.design.surrogate import Belief, best_surrogate
from lawseeker.formula.arrays import Floats


def expected_improvement(gain: Floats, variance: Floats) -> Floats:
    """The mean positive part of a normal variable whose own mean is `gain`."""
    deviation = np.sqrt(variance.clip(1e-300))
    with np.errstate(over="ignore"):
        z = np.maximum(gain / deviation, -30)
        return deviation * (z * ndtr(z) + np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi))


class Outlook:
    """Needs labels of the first output. Losses are on the scale of its surrogate."""

    def __init__(self, situation: Situation) -> None:
        space, target, goal = situation.space, situation.outputs[0], situation.goal
        self.surrogate = best_surrogate(space, target, losses(goal, target.data.labels))
        self._goal = goal if isinstance(goal, str) else float(self.surrogate.scaled(goal))
        self._limits = []
        for index, low, high in situation.limits:
            if len(labels := (output := situation.outputs[index]).data.labels):
                surrogate = best_surrogate(space, output, np.fmin(np.abs(labels - low), np.abs(labels - high)))
                self._limits.append((surrogate, surrogate.scaled([low, high])))
        measured = self.surrogate.inputs
        own = self.losses(self.surrogate.belief(measured))
        meets_limits, is_allowed = self.chances(measured) > 0.5, space.allows(measured, on_grid=False)
        eligible = meets_limits & (is_allowed | ~is_allowed.any())
        self.promising = measured[np.argsort(~eligible, kind="stable")]
        # Until a label meets the limits, any point that may do so is a gain.
        worst = own[np.isfinite(own)].max(initial=0.0) + self.surrogate.spread
        self.best = float(own[eligible].min(initial=worst))

    def losses(self, belief: Belief) -> Floats:
        """Of the means. They are infinite where the formula is undefined."""
        return np.where(np.isnan(belief.mean), np.inf, losses(self._goal, belief.mean))

    def gains(self, belief: Belief, best: float) -> Floats:
        """By how much a label is expected to beat the loss `best`, limits aside."""
        own, variance = self.losses(belief), belief.variance
        gains = expected_improvement(best - own, variance)
        if isinstance(self._goal, str):
            return gains
        gains += expected_improvement(-best - own, variance) - 2 * expected_improvement(-own, variance)
        return gains.clip(min=0)

    def chances(self, points: Floats) -> Floats:
        """That the noise-free outputs keep within all limits."""
        chances = np.ones(len(points))
        for surrogate, (low, high) in self._limits:
            belief = surrogate.belief(points)
            deviation = np.sqrt(belief.variance.clip(1e-300))
            chances *= np.nan_to_num(ndtr((high - belief.mean) / deviation) - ndtr((low - belief.mean) / deviation))
        return chances
