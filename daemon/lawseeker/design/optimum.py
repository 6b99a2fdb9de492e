"""The best conditions, as far as the labels tell."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import stdtrit

from lawseeker.design.climbing import climb
from lawseeker.design.errors import DesignError
from lawseeker.design.feasibility import Feasibility
from lawseeker.design.outlook import Outlook
from lawseeker.design.sampling import sample
from lawseeker.design.situation import Situation
from lawseeker.formula.arrays import Floats

_LEAST_LABELS = 2
_SURE = 0.95  # the chance that the limits must have, where they have that anywhere
_NEARBY_MISS = 0.7  # of the error at a label that is left out, which widens the gap between the others


class Optimum(NamedTuple):
    point: Floats
    value: float
    low: float  # low and high bound the noise-free value at the point, with 95% belief
    high: float
    from_formula: bool  # false if no formula describes the labels better than a smooth surface does
    chance: float  # that the limits hold there


def optimum(situation: Situation, rng: Generator) -> Optimum:
    """The allowed and feasible point where the first output is predicted to be best."""
    if situation.goal == "discover":
        raise DesignError("an optimum needs a goal: set the study's goal to 'minimize', 'maximize' or a set point")
    output = situation.outputs[0]
    if len(output.data) < _LEAST_LABELS:
        raise DesignError(f"an optimum needs at least {_LEAST_LABELS} labels, and there are {len(output.data)}")
    situation = situation.pin({})
    space = situation.space
    if any(len(situation.outputs[limit.output].data) < _LEAST_LABELS for limit in situation.limits):
        raise DesignError(f"an optimum needs at least {_LEAST_LABELS} labels of each output that has a limit")
    outlook, feasibility = Outlook(situation), Feasibility(situation, rng)
    surrogate = outlook.surrogate
    measured = space.complete(surrogate.inputs.copy())
    starts = np.vstack([measured[space.allows(measured)], sample(space, 2000, rng, edges=0.5)])

    def height(points: Floats) -> Floats:
        """One deviation on the cautious side, so that a guess far from the labels, or at a pole, does not win."""
        belief, lacking = surrogate.belief(points), (_SURE - outlook.chances(points)).clip(min=0)
        heights = np.where(lacking > 0, -1e100 * (1 + lacking), -outlook.losses(belief) - np.sqrt(belief.variance))
        return np.where(feasibility.safe(points) & ~np.isnan(belief.mean), heights, -np.inf)

    points, _ = climb(space, height, starts, rng, rounds=30)
    # With few labels, noise and detail look alike, so the interval spans every plausible split between them.
    beliefs = [version.belief(points[:1]) for version in (surrogate, *surrogate.noisier())]
    means, variances = np.hstack([(belief.mean, belief.variance) for belief in beliefs])
    if not surrogate.models:  # a smooth surface blunts a peak, and takes what it cuts off for noise
        nearby = _NEARBY_MISS * surrogate.process.local_error(space.to_unit(points)[0])
        variances += (surrogate.scale * max(surrogate.process.noise, nearby)) ** 2
    freedom = surrogate.models[0].freedom if surrogate.models else len(output.data) - len(space.free) - 1
    margins = stdtrit(max(freedom, 2), 0.975) * np.sqrt(variances)
    value, low, high = surrogate.unscaled(
        np.array([means[0], (means - margins).min(), (means + margins).max()])
    ).tolist()
    return Optimum(points[0], value, low, high, bool(surrogate.models), float(outlook.chances(points[:1])[0]))
