"""The smooth error of an approximation: small beside the labels, and large where good approximations disagree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from lawseeker.fitting.noise import Noise, percent
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula

_WIDEST_GAP = 1.5  # in usual gaps. Further from the labels, the disagreement grows by itself


class Accuracy(NamedTuple):
    """How far an approximation is estimated to be off, at points that it was not fitted to."""

    typical: float  # in half of the space it is less
    high: float  # and less than this in 95%
    worst: float
    is_relative: bool  # or else they are in the output's units
    ranges: tuple[tuple[float, float], ...]  # of the variables

    @property
    def written(self) -> list[str]:
        return [percent(size) if self.is_relative else f"±{size:.2g}" for size in (self.typical, self.high, self.worst)]

    def __str__(self) -> str:
        typical, high, worst = self.written
        return f"typically {typical}, under {high} in 95% of the space, and at worst {worst}"

    def note(self, names: Sequence[str]) -> list[str]:
        """The lines with which an export says where it holds, and how well."""
        ranges = (f"{name} from {low:.4g} to {high:.4g}" for name, (low, high) in zip(names, self.ranges, strict=True))
        return [f"An approximation. Its estimated error is {self}.".replace("±", "+/-"), "It holds only for:", *ranges]


class Ruler(NamedTuple):
    """Puts each variable on a scale of about one, by its logarithm if the space is spread that way."""

    is_log: tuple[bool, ...]
    spans: tuple[float, ...]

    @classmethod
    def of(cls, points: Floats) -> Ruler:
        lows, middles, highs = np.quantile(points, [0, 0.5, 1], axis=0)
        is_log = tuple(((lows > 0) & (middles < lows / 4 + highs / 4 + np.sqrt(np.abs(lows * highs)) / 2)).tolist())
        spans = np.ptp(cls(is_log, (1.0,) * len(is_log))(points), axis=0)
        return cls(is_log, tuple(np.where(spans > 0, spans, np.inf).clip(max=1e300).tolist()))

    def __call__(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return (np.where(self.is_log, np.log(points.clip(min=1e-300)), points) / self.spans).clip(-1e100, 1e100)


@dataclass(frozen=True)
class Misfit:
    """What is known of the truth, against which any approximation can be held."""

    committee: tuple[Formula, ...]  # the most accurate approximation, then others of different descent
    weights: tuple[float, ...]  # of each one's departure from the first
    scatter: Noise  # of the labels about the first
    ruler: Ruler
    places: tuple[tuple[float, ...], ...]  # of labels that the source would repeat, on the ruler
    residuals: tuple[float, ...]  # of the first at those places
    usual_gap: float  # from a point of the space to the nearest label
    factor: float = 1.0  # by which forecasts have shown the deviations to be too small

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The likeliest truth at each point, and its standard deviation."""
        with np.errstate(all="ignore"):
            values = np.array([formula.evaluate(inputs) for formula in self.committee])
            departures = np.nan_to_num(values - values[0], posinf=0, neginf=0) * np.array(self.weights)[:, None]
            deviation = self.factor * np.hypot(self.scatter.deviation(values[0]), np.hypot.reduce(departures, axis=0))
            if not self.places:
                return values[0], deviation
            distances, nearest = self._labels.query(self.ruler(inputs))
            gaps = (distances / self.usual_gap).clip(max=_WIDEST_GAP)
            return values[0] + np.array(self.residuals)[nearest] * (1 - gaps).clip(min=0), deviation * gaps

    @cached_property
    def _labels(self) -> KDTree:
        return KDTree(self.places)
