"""The baselines of Haut's section 3.3, which look at neither labels nor formulas."""

import numpy as np

from lawseeker.design.strategies.strategy import Strategy
from lawseeker.formula.arrays import Floats

_DEVIATION = 1 / 6  # of each range


class Uniform(Strategy):
    draws = 200

    def score(self, points: Floats) -> Floats:
        return self.rng.random(len(points))


class Normal(Strategy):
    """About the middle of each range. A draw beyond a bound moves onto it."""

    draws = 2000

    def score(self, points: Floats) -> Floats:
        """With Gumbel noise on the log-density, the best of evenly spread points is a draw from that density."""
        offsets = (self.space.to_unit(points) - 0.5) / _DEVIATION
        return self.rng.gumbel(size=len(points)) - (offsets**2).sum(axis=1) / 2

    def propose(self, count: int) -> Floats:
        unit = self.rng.normal(0.5, _DEVIATION, (self.draws + count, len(self.space)))
        points = self.open(self.space.from_unit(np.clip(unit, 0, 1)))
        return points[:count] if len(points) >= count else super().propose(count)
