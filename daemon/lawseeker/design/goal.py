"""What a study is after: a law, the least or greatest value of an output, or a set point, within limits on others."""

import math
from typing import Literal, NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats

Goal = Literal["discover", "minimize", "maximize"] | float


class Limit(NamedTuple):
    output: int  # among the situation's
    low: float = -math.inf
    high: float = math.inf


def losses(goal: Goal, values: Floats) -> Floats:
    """Lower is better."""
    if isinstance(goal, str):
        return -values if goal == "maximize" else values
    return np.abs(values - goal)
