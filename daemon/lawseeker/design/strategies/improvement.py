"""The default way to reach a goal: measure where the expected improvement on the best label is greatest."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from lawseeker.design.climbing import climb
from lawseeker.design.outlook import Outlook
from lawseeker.design.sampling import sample
from lawseeker.design.situation import Situation
from lawseeker.design.space import Space
from lawseeker.design.strategies.discovery import Discovery, filled
from lawseeker.design.strategies.strategy import Strategy
from lawseeker.formula.arrays import Floats

_NEGLIGIBLE = 1e-5  # an improvement, as a share of the labels' range, that is not worth a label
_INNER = 0.6  # of each range
_SHYNESS = 2.5  # the power of the preference for the middle, just after the opening
_APART = 0.01  # of a range: under noise, a batch would otherwise repeat its best point in all but name
_MOST_AWAITED = 48  # further points of a batch serve discovery


def opening_size(space: Space) -> int:
    """The fewest labels that show a slope along every variable."""
    return len(space.free) + 1


class Opening(Discovery):
    """The first few points keep to the middle of the space, since bounds are mostly set about a suspected optimum."""

    def propose(self, count: int) -> Floats:
        unit = self.space.to_unit(sample(self.space, self.draws, self.rng))
        inner = self.open(self.space.from_unit(_INNER * unit + (1 - _INNER) * unit.mean(axis=0)))
        return filled(self.best(inner, max(opening_size(self.space) - len(self.situation.taken), 0)), count, self)


class Improvement(Strategy):
    """Needs labels. Where nothing is left to gain, it goes on with discovery, which may show that it was wrong."""

    draws = 1000
    edges = 0.3

    def __init__(self, situation: Situation, rng: Generator) -> None:
        super().__init__(situation, rng)
        self.outlook = Outlook(situation)
        self._surrogate = self.outlook.surrogate

    def score(self, points: Floats) -> Floats:
        gains = self.outlook.gains(self._surrogate.belief(points), self.outlook.best)
        return gains * self.outlook.chances(points) * self._preference(points)

    def rank(self, points: Floats) -> Iterator[int]:
        promising = list(self._promising(points))
        yield from promising
        rest = np.delete(np.arange(len(points)), promising)
        for index in Discovery(self.situation.awaiting(points[promising]), self.rng).rank(points[rest]):
            yield int(rest[index])

    def propose(self, count: int) -> Floats:
        points = self.peaks(count)
        if not len(points):
            return points
        chosen = points[list(islice(self._promising(points), count))]
        first = np.vstack([self.situation.follow_up_points(suspects_only=len(chosen) > 0), chosen])
        return filled(first, count, self)

    def peaks(self, count: int) -> Floats:
        """Open points to choose `count` from, of highest score first."""
        if not len(candidates := self.candidates(count)):
            return candidates

        def height(points: Floats) -> Floats:
            return self.score(points) * self.feasibility.safe(points)

        near_best = self.space.complete(self.outlook.promising[:3].copy())
        starts = np.vstack([candidates, near_best[self.space.allows(near_best)]])
        return self.open(climb(self.space, height, starts, self.rng, rounds=10)[0])

    def _preference(self, points: Floats) -> Floats:
        """A smooth surface is least sure at the walls, and would spend its early labels there. This holds it back.

        It fades as labels come, and spares a wall toward which the best label is already the outermost.
        """
        if self._surrogate.models:
            return np.ones(len(points))
        unit, measured = self.space.to_unit(points).clip(0, 1), self.space.to_unit(self.outlook.promising)
        youth = opening_size(self.space) / len(measured)
        if youth <= 0.5:
            floors = np.where(measured[0] <= measured.min(axis=0), 0.5, 0)
            unit = unit.clip(floors, np.where(measured[0] >= measured.max(axis=0), 0.5, 1))
        return (0.02 + 4 * unit * (1 - unit))[:, self.space.free].prod(axis=1) ** (_SHYNESS * youth)

    def _promising(self, points: Floats) -> Iterator[int]:
        """Pending and chosen points are believed to turn out as predicted."""
        pending = self.situation.pending
        if len(pending) >= _MOST_AWAITED or not len(points):
            return
        both = np.vstack([points, pending])
        belief, best, unit = self._surrogate.belief(both), self.outlook.best, self.space.to_unit(both)
        losses, chances = self.outlook.losses(belief), self.outlook.chances(both)
        weights = np.concatenate([self._preference(points), np.zeros(len(pending))])
        for turn in range(_MOST_AWAITED):
            index = len(points) + turn
            if turn >= len(pending):
                gains = self.outlook.gains(belief, best) * chances
                worths = np.where(gains > _NEGLIGIBLE * self._surrogate.spread, gains * weights, 0)
                index = int(worths.argmax())
                if not worths[index]:
                    return
                yield index
            weights[np.abs(unit - unit[index]).max(axis=1) < _APART] = 0
            best = min(best, losses[index]) if chances[index] > 0.5 else best
            belief.take(index)
