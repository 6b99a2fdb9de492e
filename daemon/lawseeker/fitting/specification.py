"""What the user says of an output before measuring it: how close is close enough, and what it can be."""

import math
from dataclasses import dataclass

import numpy as np

from lawseeker.formula.arrays import Floats

CLAIMED_SHARE = 0.95  # of the space, in which a tolerance must hold


@dataclass(frozen=True)
class Specification:
    tolerance: float | None = None  # a share of the value
    absolute_tolerance: float | None = None  # with both, an error may be as large as the larger
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 < self.tolerance < 1:
            raise ValueError(
                f"a tolerance is a share above 0 and below 1, such as 0.01 for 1%, not {self.tolerance:g}. "
                "To seek an exact law, give none"
            )
        if self.absolute_tolerance is not None and not 0 < self.absolute_tolerance < math.inf:
            raise ValueError(f"an absolute tolerance is a number above 0, not {self.absolute_tolerance:g}")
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

    def __str__(self) -> str:
        parts = [f"{100 * self.tolerance:g}%"] if self.tolerance else []
        return " or ".join(parts + ([f"±{self.absolute_tolerance:g}"] if self.absolute_tolerance else []))


def sign_of(labels: Floats) -> int:
    """1 or -1 if the labels keep to one side of zero, and otherwise 0."""
    return int((labels > 0).any()) - int((labels < 0).any())
