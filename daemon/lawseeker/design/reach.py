"""The part of the space that experiments can reach, over which a formula is judged."""

from numpy.random import Generator

from lawseeker.design.feasibility import Feasibility
from lawseeker.design.sampling import sample
from lawseeker.design.situation import Situation
from lawseeker.formula.arrays import Floats


def reachable_points(situation: Situation, count: int, rng: Generator) -> Floats:
    """Up to `count` allowed points outside infeasible regions. Observed inputs take values that they have had."""
    points = sample(situation.space, count, rng, edges=0.2)
    if len(labelled := situation.labelled):
        observed = ~situation.space.controlled
        points[:, observed] = labelled[rng.integers(len(labelled), size=len(points))][:, observed]
    return points[Feasibility(situation, rng).safe(points, at_least=len(points) // 10 + 1)]
