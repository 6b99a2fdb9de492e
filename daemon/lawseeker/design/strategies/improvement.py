"""The default way to reach a goal: measure where the expected improvement on the best label is greatest."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from lawseeker.design.climbing import climb
from lawseeker.design.situation import Situation
from lawseeker.design.strategies.discovery import Discovery
from lawseeker.design.strategies.strategy import Strategy
from lawseeker.design.surrogate import surrogates
from lawseeker.formula.arrays import Floats

_NEGLIGIBLE = 1e-5  # an improvement, as a share of the labels' range, that is not worth a label
_MOST_AWAITED = 48  # further points of a batch serve discovery


def expected_improvement(gain: Floats, variance: Floats) -> Floats:
    """The mean positive part of a normal variable whose own mean is `gain`."""
    from scipy.special import ndtr

    deviation = np.sqrt(variance.clip(1e-300))
    with np.errstate(over="ignore"):
        z = np.maximum(gain / deviation, -30)
        return deviation * (z * ndtr(z) + np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi))


class Improvement(Strategy):
    """Needs labels. Where nothing is left to gain, it goes on with discovery, which may show that it was wrong."""

    draws = 1000
    edges = 0.3

    def __init__(self, situation: Situation, rng: Generator) -> None:
        super().__init__(situation, rng)
        self._surrogate = surrogates(self.space, situation.outputs[0], situation.sign)[0]
        measured = self._surrogate.inputs
        eligible = self.space.allows(measured, on_grid=False)
        self._best = self._surrogate.predict(measured[eligible] if eligible.any() else measured)[0].min()

    def score(self, points: Floats) -> Floats:
        mean, variance = self._surrogate.predict(points)
        return expected_improvement(self._best - mean, variance)

    def rank(self, points: Floats) -> Iterator[int]:
        promising = list(self._promising(points))
        yield from promising
        rest = np.delete(np.arange(len(points)), promising)
        for index in self._discovery(points[promising]).rank(points[rest]):
            yield int(rest[index])

    def propose(self, count: int) -> Floats:
        candidates = self.candidates(count)
        if not len(candidates):
            return candidates

        def height(points: Floats) -> Floats:
            return self.score(points) * self.feasibility.safe(points)

        near_best = self.space.complete(self._surrogate.inputs[:3].copy())
        starts = np.vstack([candidates, near_best[self.space.allows(near_best)]])
        points = self.open(climb(self.space, height, starts, self.rng, rounds=10)[0])
        chosen = points[list(islice(self._promising(points), count))]
        if len(chosen) == count:
            return chosen
        return np.vstack([chosen, self._discovery(chosen).propose(count - len(chosen))])

    def _promising(self, points: Floats) -> Iterator[int]:
        """Pending and chosen points are believed to turn out as predicted."""
        pending = self.situation.pending
        if len(pending) >= _MOST_AWAITED or not len(points):
            return
        belief, best = self._surrogate.belief(np.vstack([points, pending])), self._best
        waiting = np.ones(len(belief.mean), bool)
        for turn in range(_MOST_AWAITED):
            index = len(points) + turn
            if turn >= len(pending):
                gains = expected_improvement(best - belief.mean, belief.variance) * waiting
                index = int(gains.argmax())
                if not gains[index] > _NEGLIGIBLE * self._surrogate.spread:
                    return
                yield index
            waiting[index], best = False, min(best, belief.mean[index])
            belief.take(index)

    def _discovery(self, chosen: Floats) -> Discovery:
        return Discovery(self.situation.awaiting(chosen), self.rng)
