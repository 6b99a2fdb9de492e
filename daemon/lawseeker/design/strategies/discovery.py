"""The default way to find a law: measure where the rivals are in doubt, and away from what is measured."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from lawseeker.design.diversity import Coverage, leverages
from lawseeker.design.doubt import Doubt
from lawseeker.design.errands import errands
from lawseeker.design.frontier import Frontier
from lawseeker.design.strategies.strategy import Strategy, greedily
from lawseeker.formula.arrays import Floats

_CURIOSITY = 0.1  # doubt, as a variance in units of the noise, that no agreement among the rivals removes
_ROOM_POWERS = (0.15, 0.6)
_EARLY_POINTS, _EARLY_ROOM_POWER = 5, 0.1  # and no more than two points for each variable
_INTERIOR = 0.02  # what a point is worth that pushes no frontier
_UNEXPLORED = 0.2  # a little less than a verdict tolerates, since that is judged on other points
_LEAST_LABELS = 3  # before that there is no search, and the only model is a constant
_SPARE_LABELS = 4  # beyond the leader's constants, from which a verdict is in sight


class Discovery(Strategy):
    """Without models, or with an exact leader, there is no doubt to follow, and the points fill the space."""

    draws = 1500
    edges = 0.6

    def score(self, points: Floats) -> Floats:
        return _Survey(self, points).worth()

    def rank(self, points: Floats) -> Iterator[int]:
        survey = _Survey(self, points)
        for index in greedily(survey.worth, len(points)):
            yield index
            survey.take(index)

    def propose(self, count: int) -> Floats:
        return filled(errands(self.situation), count, self)


def filled(first: Floats, count: int, chooser: Strategy) -> Floats:
    """The points `first`, then those best for discovery given them, up to `count` in all."""
    if len(first) >= count:
        return first[:count]
    rest, lacking = Discovery(chooser.situation.awaiting(first), chooser.rng), count - len(first)
    rest.feasibility = chooser.feasibility
    return np.vstack([first, rest.best(rest.candidates(lacking), lacking)])


class _Survey:
    """What a label at each of the candidates is worth, given the labels that are in and those that are awaited."""

    def __init__(self, strategy: Strategy, points: Floats) -> None:
        situation, unit = strategy.situation, strategy.space.to_unit(points)
        rivals = [output.models for output in situation.outputs if output.models and len(output.data) >= _LEAST_LABELS]
        self._doubts = [Doubt(models, points, situation.pending) for models in rivals if not models[0].exact]
        self._unit, self._landmarks = unit, strategy.landmarks
        self._coverage = Coverage(unit, strategy.landmarks)
        self._nears_verdict = any(leader.exact or leader.freedom >= _SPARE_LABELS for leader, *_ in rivals)
        self._awaited = len(situation.pending)
        self._is_early = len(situation.taken) < min(_EARLY_POINTS, 2 * len(strategy.space.free))

    @cached_property
    def _frontier(self) -> Frontier:
        return Frontier(self._unit, self._landmarks)

    def worth(self) -> Floats:
        worth = room = self._coverage.distance * (self._coverage.gap + 1e-3)
        if self._doubts:
            # Room counts for more with each label that is awaited, since other rivals may lead once they are in.
            worth = room ** np.interp(self._awaited, [0, 8], _ROOM_POWERS)
            worth *= sum(np.sqrt(doubt.stakes * (_CURIOSITY + doubt.variance)) for doubt in self._doubts)
        elif not self._awaited and self._is_early:
            # An exact law converges on a few lone points, so these go where it is most likely to fail.
            worth = leverages(self._unit, self._landmarks) * room**_EARLY_ROOM_POWER
            worth *= _INTERIOR + self._frontier.advance()
        # Doubt alone would keep to the end of the space where the labels are large.
        if self._nears_verdict and (unexplored := self._frontier.unexplored(_UNEXPLORED)).any():
            worth *= _INTERIOR + self._frontier.advance(unexplored)
        return worth

    def take(self, index: int) -> None:
        self._awaited += 1
        self._coverage.take(index)
        for doubt in self._doubts:
            doubt.take(index)
        if self._nears_verdict and self._frontier.unexplored(_UNEXPLORED).any():
            self._frontier.take(index)
