"""The default way to find a law: measure where the law is uncertain, and away from what is measured."""

from collections.abc import Iterator

import numpy as np

from lawseeker.design.covariance import covariance_among_guesses, covariance_of
from lawseeker.design.diversity import Coverage, leverages
from lawseeker.design.frontier import advance
from lawseeker.design.strategies.strategy import Strategy, greedily
from lawseeker.fitting.data import LEAST_LABELS
from lawseeker.formula.arrays import Floats

_ROOM_POWERS, _CLOSED_ROOM_POWERS = (0.15, 0.6), (0.0, 0.1)
_EARLY_POINTS = 5  # and no more than two points for each variable
_AIMED_ROOM_POWER = 0.1  # while points have an aim beyond filling the space
_AIMLESS = 0.02  # what a point is worth that pushes no frontier, or lies in no region that needs a label


class Discovery(Strategy):
    """Without models, or with an exact leader, there is no uncertainty to follow, and the points fill the space."""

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
        return filled(self.situation.follow_up_points(), count, self)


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
        searched = [output for output in situation.outputs if output.models and len(output.data) >= LEAST_LABELS]
        uncertain = [output for output in searched if not output.models[0].exact]
        self._is_closed = all(readiness.is_closed for readiness in situation.readiness)  # points may then cluster
        of = covariance_among_guesses if self._is_closed else covariance_of
        self._covariances = [of(output.models, points, situation.pending) for output in uncertain]
        self._unit, self._landmarks = unit, strategy.landmarks
        self._coverage = Coverage(unit, strategy.landmarks)
        self._awaited = len(situation.pending)
        self._is_early = len(situation.taken) < min(_EARLY_POINTS, 2 * len(strategy.space.free))
        self._weights, self._served = np.zeros(0), np.zeros((0, len(points)))  # of the regions that verdicts wait for
        for readiness in situation.readiness:
            weights, served = readiness.regions_to_label(np.vstack([situation.pending, points]))
            is_open = served[:, : self._awaited].sum(axis=1) == 0
            self._weights = np.r_[self._weights, weights[is_open]]
            self._served = np.vstack([self._served, served[is_open, self._awaited :]])

    def worth(self) -> Floats:
        worth = room = self._coverage.distance * (self._coverage.gap + 1e-3)
        settling = self._weights @ self._served
        if self._covariances:
            # Room counts for more with each label that is awaited, since other rivals may lead once they are in.
            worth = room ** np.interp(self._awaited, [0, 8], _CLOSED_ROOM_POWERS if self._is_closed else _ROOM_POWERS)
            worth *= sum(each.worth() for each in self._covariances)
        elif settling.any():
            worth = room**_AIMED_ROOM_POWER
        elif not self._awaited and self._is_early:
            # An exact law is found from a few lone points, so these go where it is most likely to fail.
            worth = leverages(self._unit, self._landmarks) * room**_AIMED_ROOM_POWER
            worth *= _AIMLESS + advance(self._unit, self._landmarks)
        return worth * (_AIMLESS + settling / settling.max()) if settling.any() else worth

    def take(self, index: int) -> None:
        self._awaited += 1
        self._coverage.take(index)
        for covariance in self._covariances:
            covariance.take(index)
        is_open = self._served[:, index] == 0
        self._weights, self._served = self._weights[is_open], self._served[is_open]
