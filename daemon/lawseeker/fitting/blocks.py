"""The ways in which labels may fall into blocks that share an error, although nobody has declared any."""

from collections.abc import Iterator

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.noise import Sharing
from lawseeker.formula.arrays import Floats, Ints

_LEAST_SIZE = 3  # of the blocks that must hold most labels


def blocks_of(data: Data, sharing: Sharing) -> Ints:
    """The block of each row, numbered from zero."""
    if sharing.by == "batch":
        return np.unique(data.batches, return_inverse=True, equal_nan=False)[1]
    settings = _numbered(np.delete(data.inputs, sharing.swept, axis=1))
    if sharing.by == "run":  # the swept variable rises, from one row to the next, at the same settings
        goes_on = (np.diff(settings) == 0) & (np.diff(data.inputs[:, sharing.swept]) > 0)
        return np.r_[0, np.cumsum(~goes_on)]
    visits = np.zeros(len(data))  # a point that comes again belongs to another well at these settings
    for rows in data.replicates:
        visits[rows] = np.arange(len(rows))
    return _numbered(np.column_stack([settings, visits]))


def possible_sharings(data: Data) -> Iterator[Sharing]:
    """Each distinct division of the labels into two or more blocks of some size, as a gain and as an offset."""
    sweeps = range(data.variables)
    ways = [Sharing("batch", 0, True), *(Sharing(by, swept, True) for by in ("settings", "run") for swept in sweeps)]
    # What the labels of one level have in common is a constant of that level, and no error.
    seen = {_division(data.inputs[:, column])[1] for column in data.levels}
    for sharing in ways if len(data) >= 2 * _LEAST_SIZE and data.specification.noise == "auto" else []:
        sizes, division = _division(blocks_of(data, sharing))
        large = sizes[sizes >= _LEAST_SIZE]
        if len(large) >= 2 and 3 * large.sum() >= 2 * len(data) and division not in seen:
            seen.add(division)
            yield from (sharing, sharing._replace(is_gain=False))


def _division(keys: Floats | Ints) -> tuple[Ints, bytes]:
    """The sizes of the blocks, and something that is equal for equal divisions."""
    _, firsts, blocks, sizes = np.unique(keys, True, True, True)
    return sizes, firsts[blocks].tobytes()


def _numbered(table: Floats) -> Ints:
    """Equal rows get equal numbers."""
    rows = np.column_stack([np.zeros(len(table)), table + 0.0])
    return np.unique(np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)[1]
