"""What the user says of an output before measuring it: how close is close enough, what it can be, and its noise."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from lawseeker.fitting.options import NoiseKind
from lawseeker.formula.arrays import Floats

CLAIMED_SHARE = 0.95  # of the space, in which a tolerance must hold
_TREND_POINTS, _TREND_STEP = 200, 1e-3


@dataclass(frozen=True)
class Specification:
    tolerance: float | None = None  # a share of the value
    absolute_tolerance: float | None = None  # with both, an error may be as large as the larger
    low: float | None = None
    high: float | None = None
    noise: NoiseKind = "auto"  # if it is named, labels are independent and none is wild
    trends: tuple[tuple[int, int], ...] = ()  # columns, each with 1 if the output rises with it and -1 if it falls

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 < self.tolerance < 1:
            raise ValueError(
                f"a tolerance is a share above 0 and below 1, such as 0.01 for 1%, not {self.tolerance:g}. "
                "To seek an exact law, give none"
            )
        if self.absolute_tolerance is not None and not 0 < self.absolute_tolerance < math.inf:
            raise ValueError(f"an absolute tolerance is a number above 0, not {self.absolute_tolerance:g}")
        if self.noise not in get_args(NoiseKind):
            raise ValueError(f"noise is one of {', '.join(get_args(NoiseKind))}, not {self.noise!r}")
        if not (bounds := self.bounds)[0] < bounds[1]:
            raise ValueError(f"an output's low must be below its high, and they are {bounds[0]:g} and {bounds[1]:g}")

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    @property
    def has_tolerance(self) -> bool:
        return bool(self.tolerance or self.absolute_tolerance)

    def can_be_met(self, labels: Floats) -> bool:
        """Whether there is a tolerance, and it does not shrink to nothing where the output passes through zero."""
        return bool(self.absolute_tolerance or (self.tolerance and sign_of(labels)))

    def allowed(self, values: Floats) -> Floats:
        """The error that is good enough at each value."""
        return np.maximum((self.tolerance or 0.0) * np.abs(values), self.absolute_tolerance or 0.0)

    def broken_trends(self, predict: Callable[[Floats], Floats], points: Floats) -> list[int]:
        """The columns along which a function goes the wrong way, somewhere among the points."""
        points, broken = points[:_TREND_POINTS], []
        for column, sign in self.trends:
            moved = points.copy()
            moved[:, column] += (steps := _TREND_STEP * (points[::-1, column] - points[:, column]))
            before, after = predict(points), predict(moved)
            if (sign * np.sign(steps) * (after - before) < -1e-12 * np.abs(before)).any():
                broken.append(column)
        return broken

    def __str__(self) -> str:
        parts = [f"{100 * self.tolerance:g}%"] if self.tolerance else []
        return " or ".join(parts + ([f"±{self.absolute_tolerance:g}"] if self.absolute_tolerance else []))


def sign_of(labels: Floats) -> int:
    """1 or -1 if the labels keep to one side of zero, and otherwise 0."""
    return int((labels > 0).any()) - int((labels < 0).any())


def trends_of(
    names: Sequence[str], groups: Iterable[int], rises_with: Iterable[str], falls_with: Iterable[str]
) -> tuple[tuple[int, int], ...]:
    numeric = {name: column for column, name in enumerate(names) if column not in groups}
    trends: dict[int, int] = {}
    for name, sign in [*((name, 1) for name in rises_with), *((name, -1) for name in falls_with)]:
        if name not in numeric:
            raise ValueError(f"an output can rise or fall with {', '.join(numeric)}, and not with {name!r}")
        if trends.setdefault(numeric[name], sign) != sign:
            raise ValueError(f"an output cannot both rise and fall with {name}")
    return tuple(trends.items())
