"""How unlike a point is to the points already taken. Everything here is on the unit scale."""

import numpy as np

from lawseeker.formula.arrays import Floats

_BLOCK = 1 << 20  # pairs at a time


def nearest_distance(points: Floats, taken: Floats) -> Floats:
    """The Euclidean distance from each point to the nearest taken one, or the box's diagonal if there is none."""
    if not len(taken):
        return np.full(len(points), np.sqrt(points.shape[1]))
    halves = (taken**2).sum(axis=1) / 2
    blocks = np.array_split(points, len(points) * len(taken) // _BLOCK + 1)
    closeness = np.concatenate([(block @ taken.T - halves).max(axis=1) for block in blocks])
    return np.sqrt(np.maximum((points**2).sum(axis=1) - 2 * closeness, 0))


def correlations(points: Floats, taken: Floats) -> Floats:
    """The sum over the taken points of Pearson's R² between their coordinates and each point's."""
    own, others = _directions(points), _directions(taken)
    total = ((own @ (others.T @ others)) * own).sum(axis=1)
    return np.where(own.any(axis=1), total, len(taken))  # R is undefined for equal coordinates, which must not win


def leverages(points: Floats, taken: Floats) -> Floats:
    """How much a label at each point would add to a linear fit. The best points in turn make an orthogonal design."""
    own, others = (np.column_stack([np.ones(len(table)), 2 * table - 1]) for table in (points, taken))
    return (own @ np.linalg.inv(others.T @ others + np.eye(own.shape[1])) * own).sum(axis=1)


class Coverage:
    """How far each candidate is from the taken points, in the whole box and along each single variable."""

    def __init__(self, points: Floats, taken: Floats) -> None:
        self._lines = np.ascontiguousarray(points.T)
        self.distance = nearest_distance(points, taken)
        self._gaps = np.array([_gaps(line, marks) for line, marks in zip(self._lines, taken.T, strict=True)])

    @property
    def gap(self) -> Floats:
        """The mean over the variables of the distance to the nearest value taken."""
        return self._gaps.mean(axis=0)

    def take(self, index: int) -> None:
        offsets = np.abs(self._lines - self._lines[:, [index]])
        np.minimum(self._gaps, offsets, out=self._gaps)
        np.minimum(self.distance, np.sqrt(np.einsum("ij,ij->j", offsets, offsets)), out=self.distance)


def _gaps(line: Floats, marks: Floats) -> Floats:
    fenced = np.concatenate([[-np.inf], np.sort(marks), [np.inf]])
    above = np.searchsorted(fenced, line)
    return np.minimum(fenced[above] - line, line - fenced[above - 1]).clip(max=1)


def _directions(points: Floats) -> Floats:
    centred = points - points.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 1e-12, lengths, np.inf)
