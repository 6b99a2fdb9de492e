"""The strategies of Haut's section 3.1.2, which look only at where the points are."""

from collections.abc import Iterator

from lawseeker.design.diversity import Coverage, correlations, nearest_distance
from lawseeker.design.strategies.strategy import Strategy, greedily
from lawseeker.formula.arrays import Floats


class Distance(Strategy):
    """As far as possible from the nearest point taken."""

    def score(self, points: Floats) -> Floats:
        return nearest_distance(self.space.to_unit(points), self.landmarks)

    def rank(self, points: Floats) -> Iterator[int]:
        coverage = Coverage(self.space.to_unit(points), self.landmarks)
        for index in greedily(lambda: coverage.distance, len(points)):
            yield index
            coverage.take(index)


class Correlation(Strategy):
    """As little correlated as possible with the points taken: Algorithm 3."""

    def score(self, points: Floats) -> Floats:
        return -correlations(self.space.to_unit(points), self.landmarks) / max(len(self.landmarks), 1)

    def rank(self, points: Floats) -> Iterator[int]:
        unit = self.space.to_unit(points)
        scores = -correlations(unit, self.landmarks)
        for index in greedily(scores.view, len(points)):
            yield index
            scores -= correlations(unit, unit[[index]])
