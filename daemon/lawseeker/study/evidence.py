"""Whether labels that a formula fits are also enough to vouch for it over the whole space."""

import itertools

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.formula.arrays import Floats

_LEAST_COVERAGE = 0.75
_MOST_VARIABLES_FOR_CORNERS = 3  # with more, visiting the corners would cost more labels than finding the law
_SOLE_WITNESS = 1 - 1e-10  # the leverage of a point that alone decides something about the fit
_LARGEST_ERROR = 0.01  # relative, of a constant in an exact formula
_MOST_ROWS = 2000


def is_borne_out(data: Data, exact: Model) -> bool:
    """Whether the labels fix each constant, and still would without any one point.

    A law with a step or a kink can be met exactly by a term that vanishes at every labelled point but one.
    """
    constants = np.abs(exact.formula.constants)
    if not len(constants):
        return True
    trusted = data.take(np.setdiff1d(np.arange(len(data)), exact.suspects)[-_MOST_ROWS:])
    rows = trusted.take(np.unique(trusted.point_keys, return_index=True)[1])
    deviations = exact.noise.deviation(rows.labels)
    gradient = exact.formula.gradient(rows.inputs) * constants / np.where(deviations > 0, deviations, np.inf)[:, None]
    leverages = (np.linalg.qr(np.nan_to_num(gradient))[0] ** 2).sum(axis=1)
    return bool(leverages.max() < _SOLE_WITNESS and (np.array(exact.errors) < _LARGEST_ERROR * constants).all())


def unexplored(data: Data, points: Floats) -> tuple[int, ...]:
    """A variable, or two, along which or along whose diagonal too many of `points` lie beyond all labels."""
    marks = np.sort(points, axis=0).T
    labelled, wanted = (
        np.array([line.searchsorted(column) for line, column in zip(marks, table.T, strict=True)])
        for table in (data.inputs, points)
    )
    directions: list[dict[int, int]] = [{column: 1} for column in range(data.variables)]
    if data.variables <= _MOST_VARIABLES_FOR_CORNERS:
        pairs = itertools.combinations(range(data.variables), 2)
        directions += [{first: 1, second: sign} for first, second in pairs for sign in (1, -1)]
    for direction in directions:
        reached, needed = (sum(sign * ranks[j] for j, sign in direction.items()) for ranks in (labelled, wanted))
        if np.mean((needed >= np.min(reached)) & (needed <= np.max(reached))) < _LEAST_COVERAGE:
            return tuple(direction)
    return ()
