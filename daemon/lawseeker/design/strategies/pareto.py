"""The middle of the front that trades uncertainty against diversity: Haut's section 4.3, and his proposed NSGA-II."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from lawseeker.design.diversity import Coverage, nearest_distance
from lawseeker.design.ensemble import disagreement, next_ensemble
from lawseeker.design.situation import Situation
from lawseeker.design.strategies.strategy import Strategy
from lawseeker.design.uncertainty import entropy
from lawseeker.formula.arrays import Floats

_HERD = 60
_GENERATIONS = 20
_LEAST_ENTROPY = -1e3  # below the logarithm of any float


def front_median(uncertainty: Floats, diversity: Floats) -> int:
    """The middle of the points that no other beats on both counts. Of two middles, the more uncertain."""
    order = np.lexsort([-diversity, -uncertainty])
    record = np.maximum.accumulate(diversity[order])
    front = order[np.diff(record, prepend=-np.inf) > 0]
    return int(front[(len(front) - 1) // 2])


class Pareto(Strategy):
    """Differential entropy against minimum distance, over random points."""

    def __init__(self, situation: Situation, rng: Generator) -> None:
        super().__init__(situation, rng)
        self._ensemble = next_ensemble(situation, rng)

    def objectives(self, points: Floats) -> Floats:
        uncertainty = disagreement(self._ensemble, entropy, points).clip(_LEAST_ENTROPY)
        return np.array([uncertainty, nearest_distance(self.space.to_unit(points), self.landmarks)])

    def score(self, points: Floats) -> Floats:
        """The worse of a point's two ranks, which peaks about the middle of the front."""
        ranks = [np.searchsorted(np.sort(line), line, side="right") for line in self.objectives(points)]
        return np.min(ranks, axis=0) / len(points)

    def rank(self, points: Floats) -> Iterator[int]:
        uncertainty = self.objectives(points)[0]
        coverage = Coverage(self.space.to_unit(points), self.landmarks)
        waiting = np.argsort(-uncertainty, kind="stable")
        while len(waiting):
            place = front_median(uncertainty[waiting], coverage.distance[waiting])
            yield int(waiting[place])
            coverage.take(waiting[place])
            waiting = np.delete(waiting, place)


class Nsga2(Pareto):
    """The same choice, from a front that NSGA-II has pushed outward."""

    draws = 1000

    def propose(self, count: int) -> Floats:
        candidates = self.candidates(count)
        if self._ensemble and len(candidates) > _HERD:
            herd = self._evolve(self.space.to_unit(candidates[np.argsort(-self.score(candidates))[:_HERD]]))
            candidates = np.vstack([self.open(self.space.from_unit(herd)), candidates])
        return self.best(candidates[self.untaken(candidates)], count)

    def _evolve(self, herd: Floats) -> Floats:
        from pymoo.algorithms.moo.nsga2 import NSGA2
        from pymoo.core.problem import Problem
        from pymoo.optimize import minimize

        strategy, space = self, self.space

        class Front(Problem):
            def _evaluate(self, unit: Floats, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
                points = space.from_unit(unit)
                out["F"] = -strategy.objectives(points).T
                out["G"] = space.breaches(points).sum(axis=0) + ~strategy.feasibility.safe(points)

        problem = Front(n_var=len(space), n_obj=2, n_ieq_constr=1, xl=0.0, xu=1.0)
        algorithm = NSGA2(pop_size=_HERD, sampling=herd.clip(0, 1), eliminate_duplicates=False)
        return minimize(problem, algorithm, ("n_gen", _GENERATIONS), seed=int(self.rng.integers(2**31))).pop.get("X")
