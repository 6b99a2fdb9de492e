"""Whether labels that a formula fits are also enough to vouch for it over the whole space."""

import numpy as np

from lawseeker.design.frontier import Frontier
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.formula.arrays import Floats

_MOST_UNEXPLORED = 0.25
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
    frontier = Frontier(points, data.inputs)
    directions = frontier.directions[frontier.unexplored(_MOST_UNEXPLORED)]
    return tuple(np.flatnonzero(directions[0]).tolist()) if len(directions) else ()
