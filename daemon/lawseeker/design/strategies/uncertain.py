"""Haut's Algorithm 2: the point where an ensemble disagrees most."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from lawseeker.design.diversity import nearest_distance
from lawseeker.design.ensemble import disagreement, next_ensemble
from lawseeker.design.situation import Situation
from lawseeker.design.strategies.strategy import Strategy
from lawseeker.design.uncertainty import Measure
from lawseeker.formula.arrays import Floats

Cost = Callable[[Floats], Floats]  # of rows on the unit scale
Optimiser = Callable[[Cost, Floats, Floats, Generator], Floats]  # (cost, starts, region, rng) to the cheapest row

_RETRIES = 5
_SAME = 1e-3  # an optimiser that ends this near a taken point has found that point again
_STARTS = 30
_FORBIDDEN = 1e3  # above the asinh of any float


def local_search(cost: Cost, starts: Floats, region: Floats, rng: Generator) -> Floats:
    from scipy.optimize import minimize

    found = minimize(lambda row: cost(row[None])[0], starts[0], bounds=region.T, options={"maxfun": 300})
    return found.x


def differential_search(cost: Cost, starts: Floats, region: Floats, rng: Generator) -> Floats:
    from scipy.optimize import differential_evolution

    herd = np.resize(starts, (_STARTS, starts.shape[1]))
    options = {"maxiter": 60, "tol": 1e-4, "polish": False, "vectorized": True, "updating": "deferred"}
    return differential_evolution(lambda lines: cost(lines.T), region.T, init=herd, seed=rng, **options).x


def sub_region(variables: int, rng: Generator) -> Floats:
    """A line of lows and a line of highs: two sorted uniform draws for each variable."""
    return np.sort(rng.random((2, variables)), axis=0)


class Uncertainty(Strategy):
    """A point that is taken sends the search into a random sub-region, and so does each further point of a batch."""

    draws = 2000

    def __init__(self, situation: Situation, rng: Generator, measure: Measure, optimiser: Optimiser) -> None:
        super().__init__(situation, rng)
        self._ensemble, self._measure, self._optimiser = next_ensemble(situation, rng), measure, optimiser

    def score(self, points: Floats) -> Floats:
        return disagreement(self._ensemble, self._measure, points) if self._ensemble else self.rng.random(len(points))

    def rank(self, points: Floats) -> Iterator[int]:
        scores, lines = self.score(points), self.space.to_unit(points).T.copy()
        waiting = np.ones(len(points), bool)
        for done in range(len(points)):
            rows = np.flatnonzero(waiting)
            if (done or len(self.situation.pending)) and len(rows) > _STARTS:
                lows, highs = sub_region(len(lines), self.rng)[:, :, None]
                outside = np.abs(lines - lines.clip(lows, highs)).sum(axis=0)[rows]
                rows = rows[outside <= np.partition(outside, _STARTS)[_STARTS]]
            index = int(rows[scores[rows].argmax()])
            waiting[index] = False
            yield index

    def propose(self, count: int) -> Floats:
        candidates = self.candidates(count)
        if not self._ensemble or not len(candidates):
            return candidates[:count]
        found, drawn = self._optimise(candidates), self.best(candidates, count + 1)
        points = np.vstack([found, np.roll(drawn, -len(found), axis=0)])  # the best drawn lies beside the one found
        return points[self.untaken(points)][:count]

    def _optimise(self, candidates: Floats) -> Floats:
        """A table of one open point, or of none if every retry fails."""
        sizes = np.abs(self.score(candidates))
        usual = np.median(sizes) if 0 < np.median(sizes) < np.inf else 1.0

        def cost(unit: Floats) -> Floats:
            points = self.space.from_unit(unit)
            allowed = self.space.meets_constraints(points) & self.feasibility.safe(points)
            with np.errstate(over="ignore"):
                return np.where(allowed, -np.arcsinh(self.score(points) / usual), np.inf).clip(-_FORBIDDEN, _FORBIDDEN)

        region = np.outer([0.0, 1.0], np.ones(len(self.space)))
        for _ in range(1 + _RETRIES):
            starts = region[0] + np.ptp(region, axis=0) * self.space.to_unit(self.rng.choice(candidates, _STARTS))
            found = self.open(self.space.from_unit(self._optimiser(cost, starts, region, self.rng)[None]))
            if len(found) and nearest_distance(self.space.to_unit(found), self.landmarks)[0] > _SAME:
                return found
            region = sub_region(len(self.space), self.rng)
        return candidates[:0]
