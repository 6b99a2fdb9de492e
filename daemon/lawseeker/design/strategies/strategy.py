"""The interface of every way of choosing a point."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.random import Generator

from lawseeker.design.diversity import nearest_distance
from lawseeker.design.feasibility import Feasibility
from lawseeker.design.sampling import MAX_GRID, grid, sample, thin, unseen
from lawseeker.design.situation import Situation
from lawseeker.formula.arrays import Flags, Floats

_CHOICE = 0.05  # the least share of the candidates that the fear of infeasibility leaves to choose from
_NEGLECT = 8.0  # a hole this many times wider than any in the safe region is tried: feasible ground may lie there
_LANDMARKS = 2000  # the most taken points that distances are measured to


def greedily(scores: Callable[[], Floats], count: int) -> Iterator[int]:
    """Each of `count` indices once: every time the best of the rest, by finite scores that may change in between."""
    waiting = np.ones(count, bool)
    for _ in range(count):
        index = int(np.where(waiting, scores(), -np.inf).argmax())
        waiting[index] = False
        yield index


class Strategy(ABC):
    """A strategy must define `score`, which serves streams and pools, and may refine `rank` and `propose`.

    All its randomness comes from `rng`, and it works with no labels and no models.
    """

    draws = 10_000  # random candidates, as in Haut's section 4.3
    edges = 0.0  # the share of them that favours the ends of each range

    def __init__(self, situation: Situation, rng: Generator) -> None:
        self.situation = situation
        self.space = situation.space
        self.rng = rng

    @abstractmethod
    def score(self, points: Floats) -> Floats:
        """The worth of measuring each point next: higher is better, never NaN, and comparable within one call."""

    def rank(self, points: Floats) -> Iterator[int]:
        """Each point's index once, best first, on the understanding that those before it will be measured."""
        return iter(np.argsort(-self.score(points), kind="stable").tolist())

    def propose(self, count: int) -> Floats:
        """Distinct points that are open, best first: fewer than `count` only if the space has no more."""
        return self.best(self.candidates(count), count)

    def best(self, points: Floats, count: int) -> Floats:
        return points[list(islice(self.rank(points), count))] if len(points) else points

    def candidates(self, count: int) -> Floats:
        """Random open points to choose `count` from."""
        points = sample(self.space, self.draws + 4 * count, self.rng, edges=self.edges)
        points = points[self.untaken(points)]
        if len(points) < count and self.space.size <= MAX_GRID:
            points = self.rng.permutation(grid(self.space))
            points = points[self.untaken(points)][: self.draws + 4 * count]
        safe = self.feasibility.safe(points, max(count, int(_CHOICE * len(points))))
        if not safe.all():
            room = nearest_distance(self.space.to_unit(points), self.landmarks)
            safe |= room > _NEGLECT * room[safe].max()
        return points[safe]

    def open(self, points: Floats) -> Floats:
        """Those of the rounded points that meet the constraints, are new, and are likely to be feasible."""
        points = points[self.space.meets_constraints(points) & self.untaken(points)]
        return points[self.feasibility.safe(points)]

    def untaken(self, points: Floats) -> Flags:
        """A pending point takes its settings whatever the observed inputs turn out to be."""
        settings = self.space.controlled
        return unseen(points, self.situation.taken) & unseen(points[:, settings], self.situation.pending[:, settings])

    @cached_property
    def feasibility(self) -> Feasibility:
        return Feasibility(self.situation, self.rng)

    @cached_property
    def landmarks(self) -> Floats:
        """The points to keep away from, on the unit scale."""
        points = np.vstack([self.situation.labelled, self.situation.avoided, self.situation.pending])
        return self.space.to_unit(thin(points, _LANDMARKS, self.rng))
