"""Which failed trials say something about their place, and not just about their moment."""

import numpy as np

from lawseeker.design.diversity import nearest_distance
from lawseeker.formula.arrays import Flags, Floats

_SLACK = 1.5  # a label may be this much nearer than the other failures, as it is along the border of a region
_NEAR, _SAME_PLACE = 0.25, 0.03  # as root mean squares over the variables
_CLUSTER = 3  # failures; one more where some have proved to be passing
_MOST_FAILURES, _MOST_LABELS = 400, 2000


def recurring(failed: Floats, epochs: Floats, labelled: Floats) -> Flags:
    """The failures that lie in a cluster with no label among them, or beside one. Points are on the unit scale.

    `epochs` differ where a label came between two failures. Without one they may all be a single outage.
    """
    flags, latest, diagonal = np.zeros(len(failed), bool), slice(-_MOST_FAILURES, None), failed.shape[1] ** 0.5
    failed, epochs = failed[latest], epochs[latest]
    room, gaps = nearest_distance(failed, labelled[-_MOST_LABELS:]), np.linalg.norm(failed - failed[:, None], axis=2)
    is_passing = room < _SAME_PLACE * diagonal
    beside = (gaps < _SLACK * room[:, None]) & ~is_passing
    near = beside & (gaps < _NEAR * diagonal)
    is_core = (near.sum(axis=1) >= _CLUSTER + is_passing.any()) & (near & (epochs != epochs[:, None])).any(axis=1)
    flags[latest] = (beside & is_core).any(axis=1)
    return flags
