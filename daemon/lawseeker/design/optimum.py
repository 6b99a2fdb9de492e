"""The best conditions, as far as the labels tell."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lawseeker.design.climbing import climb
from lawseeker.design.errors import DesignError
from lawseeker.design.feasibility import Feasibility
from lawseeker.design.sampling import sample
from lawseeker.design.situation import Situation
from lawseeker.design.surrogate import best_surrogate
from lawseeker.formula.arrays import Floats

_LEAST_LABELS = 2
_NEARBY_MISS = 0.7  # of the error at a label that is left out, which widens the gap between the others


class Optimum(NamedTuple):
    point: Floats
    value: float
    low: float  # low and high bound the noise-free value at the point, with 95% belief
    high: float
    from_formula: bool  # false if no formula describes the labels better than a smooth surface does


def optimum(situation: Situation, rng: Generator) -> Optimum:
    """The allowed and feasible point where the first output is predicted to be best."""
    from scipy.special import stdtrit

    if situation.goal == "discover":
        raise DesignError("an optimum needs a goal: set the study's goal to 'minimize' or 'maximize'")
    output = situation.outputs[0]
    if len(output.data) < _LEAST_LABELS:
        raise DesignError(f"an optimum needs at least {_LEAST_LABELS} labels, and there are {len(output.data)}")
    situation = situation.pin({})
    space = situation.space
    surrogate = best_surrogate(space, output, situation.sign)
    feasibility = Feasibility(situation, rng)
    measured = space.complete(surrogate.inputs.copy())
    starts = np.vstack([measured[space.allows(measured)], sample(space, 2000, rng, edges=0.5)])

    def height(points: Floats) -> Floats:
        """One deviation on the cautious side, so that a guess far from the labels, or at a pole, does not win."""
        mean, variance = surrogate.predict(points)
        return np.where(feasibility.safe(points), -mean - np.sqrt(variance), -np.inf)

    points, _ = climb(space, height, starts, rng, rounds=30)
    # With few labels, noise and detail look alike, so the interval spans every plausible split between them.
    means, variances = np.hstack([version.predict(points[:1]) for version in (surrogate, *surrogate.noisier())])
    if not surrogate.models:  # a smooth surface blunts a peak, and takes what it cuts off for noise
        nearby = _NEARBY_MISS * surrogate.process.local_error(space.to_unit(points)[0])
        variances += (surrogate.scale * max(surrogate.process.noise, nearby)) ** 2
    freedom = surrogate.models[0].freedom if surrogate.models else len(output.data) - len(space.free) - 1
    values, margins = surrogate.unit * means, abs(surrogate.unit) * stdtrit(max(freedom, 2), 0.975) * np.sqrt(variances)
    low, high = (values - margins).min(), (values + margins).max()
    return Optimum(points[0], float(values[0]), float(low), float(high), bool(surrogate.models))
