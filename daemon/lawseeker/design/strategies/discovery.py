"""The default way to find a law: measure where the rivals are in doubt, and away from what is measured."""

import itertools
from collections.abc import Iterator

import numpy as np

from lawseeker.design.diversity import Coverage
from lawseeker.design.doubt import Doubt
from lawseeker.design.errands import errands
from lawseeker.design.strategies.strategy import Strategy, greedily
from lawseeker.formula.arrays import Floats

_CURIOSITY = 0.1  # doubt, as a variance in units of the noise, that no agreement among the rivals removes
_ROOM_POWERS = (0.15, 0.6)


class Discovery(Strategy):
    """Without models, or with an exact leader, there is no doubt to follow, and the points fill the space."""

    draws = 1500
    edges = 0.6

    def score(self, points: Floats) -> Floats:
        return _worth(*self._survey(points), len(self.situation.pending))

    def rank(self, points: Floats) -> Iterator[int]:
        coverage, doubts = self._survey(points)
        awaited = itertools.count(len(self.situation.pending))
        for index in greedily(lambda: _worth(coverage, doubts, next(awaited)), len(points)):
            yield index
            coverage.take(index)
            for doubt in doubts:
                doubt.take(index)

    def propose(self, count: int) -> Floats:
        return filled(errands(self.situation), count, self)

    def _survey(self, points: Floats) -> tuple[Coverage, list[Doubt]]:
        pending = self.situation.pending
        rivals = [output.models for output in self.situation.outputs]
        doubts = [Doubt(models, points, pending) for models in rivals if models and not models[0].exact]
        return Coverage(self.space.to_unit(points), self.landmarks), doubts


def filled(first: Floats, count: int, chooser: Strategy) -> Floats:
    """The points `first`, then those best for discovery given them, up to `count` in all."""
    if len(first) >= count:
        return first[:count]
    rest, lacking = Discovery(chooser.situation.awaiting(first), chooser.rng), count - len(first)
    rest.feasibility = chooser.feasibility
    return np.vstack([first, rest.best(rest.candidates(lacking), lacking)])


def _worth(coverage: Coverage, doubts: list[Doubt], awaited: int) -> Floats:
    """Room counts for more with each label that is awaited, since other rivals may lead once they are in."""
    room = coverage.distance * (coverage.gap + 1e-3)
    if not doubts:  # a lone point favours the corners, where a formula that holds in one regime only tends to fail
        return room if awaited else coverage.distance**3 * (coverage.gap + 0.1)
    power = np.interp(awaited, [0, 8], _ROOM_POWERS)
    return sum(np.sqrt(doubt.stakes * (_CURIOSITY + doubt.variance)) for doubt in doubts) * room**power
