"""The Bison Seeker Algorithm as a plain optimiser of any Python function."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lawseeker.fitting.bison import OPENING_STAGES, Shape, accept, new_herd, propose
from lawseeker.formula.arrays import Floats
from lawseeker.formula.randomness import new_stream

_AUTHORS_HERD = Shape()


class Minimum(NamedTuple):
    point: Floats
    value: float
    evaluations: int


def minimise(
    function: Callable[[Floats], float],
    bounds: ArrayLike,
    *,
    iterations: int = 500,
    shape: Shape = _AUTHORS_HERD,
    start: ArrayLike | None = None,
    discrete: bool = False,
    seed: int | np.random.Generator | None = None,
) -> Minimum:
    """The least value of `function` found within `bounds`, which has a (low, high) for each coordinate.

    A value that is not finite counts as infinity. `start` is one of the first swarmers. With `discrete`, the herd
    searches in real numbers and its best point is then rounded to the nearest whole numbers within the bounds.
    """
    lows, highs = _checked_box(bounds, discrete)
    if iterations < 0:
        raise ValueError(f"iterations cannot be negative, and is {iterations}")
    rng = np.random.default_rng(seed)
    first = rng.uniform(lows, highs) if start is None else np.array(start, float)
    if first.shape != lows.shape or not ((lows <= first) & (first <= highs)).all():
        raise ValueError(f"the start {start!r} is not a point within the bounds")

    herd, stream = new_herd(len(lows), shape), new_stream(rng)
    herd.lows[:], herd.highs[:], herd.trials[0] = lows, highs, first
    evaluations = 0
    for stage in range(OPENING_STAGES + iterations):
        for member in range(*propose(herd, len(lows), stage, stream)):
            herd.trial_costs[member] = function(herd.trials[member].copy())
            evaluations += 1
        best = accept(herd, len(lows), stage)
    if not discrete:
        return Minimum(herd.positions[best], float(herd.costs[best]), evaluations)
    point = np.clip(np.rint(herd.positions[best]), np.ceil(lows), np.floor(highs))
    value = float(function(point.copy()))
    return Minimum(point, value if math.isfinite(value) else math.inf, evaluations + 1)


def _checked_box(bounds: ArrayLike, discrete: bool) -> tuple[Floats, Floats]:
    box = np.array(bounds, float)
    if box.shape[1:] != (2,) or not np.isfinite(box).all() or (box[:, 0] > box[:, 1]).any():
        raise ValueError(f"expected a finite (low, high) with low <= high for each coordinate, not {bounds!r}")
    if discrete and (np.ceil(box[:, 0]) > box[:, 1]).any():
        raise ValueError(f"a discrete search needs a whole number within each of the bounds {bounds!r}")
    return box[:, 0], box[:, 1]
