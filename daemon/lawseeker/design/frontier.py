"""How much of the space lies beyond all the taken points, where a formula that holds in one regime only may fail.

A regime mostly begins where one variable passes a threshold, or a product or ratio of two does. So the directions that
count are each variable's own and the diagonals of each pair, measured on ranks to be free of scales.
"""

import itertools

import numpy as np

from lawseeker.formula.arrays import Flags, Floats

_MOST_PAIRED = 12  # variables; the diagonals grow with their square
_MOST_PAIRED_FOR_A_VERDICT = 3  # with more, visiting the corners would cost more labels than finding the law
_SMALL_REGIME = 0.03  # of the space: regimes are taken to be of any size down to this, evenly on a log scale


class Frontier:
    """`points` stand for the whole space. Each line of `directions` is followed by its opposite."""

    def __init__(self, points: Floats, taken: Floats) -> None:
        axes = np.eye(points.shape[1])
        pairs = itertools.combinations(axes if len(axes) <= _MOST_PAIRED else [], 2)
        lines = [*axes, *(first + sign * second for first, second in pairs for sign in (1, -1))]
        self.directions = np.array([sign * line for line in lines for sign in (1, -1)])
        marks = np.sort(points, axis=0).T
        self._heights, reached = (
            self.directions @ np.array([line.searchsorted(column) for line, column in zip(marks, table.T, strict=True)])
            for table in (points, taken)
        )
        self._beyond = self._share_above(reached.max(axis=1, initial=-np.inf))

    def unexplored(self, tolerated: float) -> Flags:
        """The directions that a verdict must vouch for, where over a share `tolerated` lies beyond the two ends."""
        variables = self.directions.shape[1]
        matters = (np.count_nonzero(self.directions, axis=1) == 1) | (variables <= _MOST_PAIRED_FOR_A_VERDICT)
        return matters & (self._beyond.reshape(-1, 2).sum(axis=1) > tolerated).repeat(2)

    def advance(self, along: Flags | slice = slice(None)) -> Floats:
        """For each point, from 0 to 1: the share of such regimes that a label there would be the first to fall in."""
        heights = self._heights[along]
        above = np.argsort(-heights, axis=1).argsort(axis=1) / heights.shape[1]
        gains = np.log((self._beyond[along, None] + _SMALL_REGIME) / (above + _SMALL_REGIME)).clip(min=0)
        return gains.mean(axis=0) / np.log1p(1 / _SMALL_REGIME)

    def take(self, index: int) -> None:
        np.minimum(self._beyond, self._share_above(self._heights[:, index]), out=self._beyond)

    def _share_above(self, heights: Floats) -> Floats:
        return np.mean(self._heights > heights[:, None], axis=1)
