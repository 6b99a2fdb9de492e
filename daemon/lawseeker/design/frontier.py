"""How much of the space lies beyond all the taken points, where a formula that holds in one regime only may fail."""

import numpy as np

from lawseeker.design.regions import Ranks, directions
from lawseeker.formula.arrays import Floats

_MOST_PAIRED = 12  # variables; the diagonals grow with their square
_SMALL_REGIME = 0.03  # of the space: regimes are taken to be of any size down to this, evenly on a log scale


def advance(points: Floats, taken: Floats) -> Floats:
    """For each of `points`, which stand for the space: the share of regimes that a label there would first fall in."""
    ranks, lines = Ranks(points), directions(points.shape[1], _MOST_PAIRED)
    heights = lines @ ranks(points)
    beyond = np.mean(heights > (lines @ ranks(taken)).max(axis=1, initial=-np.inf)[:, None], axis=1)
    above = np.argsort(-heights, axis=1).argsort(axis=1) / len(points)
    gains = np.log((beyond[:, None] + _SMALL_REGIME) / (above + _SMALL_REGIME)).clip(min=0)
    return gains.mean(axis=0) / np.log1p(1 / _SMALL_REGIME)
