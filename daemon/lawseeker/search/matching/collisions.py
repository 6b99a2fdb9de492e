"""Meeting in the middle: how the matchers find the few combinations of entries that reproduce a target.

Vectors are cut down to eight coordinates, rounded to a grid and hashed. The grid is as coarse as the number of
coordinates allows before chance collisions take over, so more rows tolerate more noise. No tolerance is given: each
collision is ranked by what it costs to describe plus what its residual costs.
"""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, inlined
from lawseeker.formula.lanes import WIDTH, Lanes, fma, load, nearest_integer, total
from lawseeker.formula.randomness import Stream, scramble, uniform

NONE = -1
NATS_PER_BIT = math.log(2)
_SMALLEST_SQUARE = 1e-28  # residuals below this are rounding, and all equally good
CHANCE = 0.01  # of a collision by chance, for vectors that are spread evenly
_FAR_BEHIND = 15.0  # nats


class Matches(NamedTuple):
    """The best combinations so far, in no order."""

    scores: Floats  # in nats; infinite in an empty place
    members: Ints  # job, first entry, second entry or NONE
    residuals: Floats
    worst: Ints  # one element: the place to fill next


def new_matches(count: int) -> Matches:
    return Matches(np.full(count, np.inf), np.zeros((count, 3), int), np.zeros(count), np.zeros(1, int))


def leading(matches: Matches) -> list[tuple[list[int], float]]:
    """The members and the residual of each match that is not far behind the best, best first."""
    order = np.argsort(matches.scores)
    order = order[matches.scores[order] < matches.scores[order[0]] + _FAR_BEHIND]
    return list(zip(matches.members[order].tolist(), matches.residuals[order].tolist(), strict=True))


@inlined
def offer(matches: Matches, bits: float, square: float, freedom: int, job: int, first: int, second: int) -> None:
    score = bits * NATS_PER_BIT + 0.5 * freedom * math.log(max(square, _SMALLEST_SQUARE))
    if score < matches.scores[matches.worst[0]]:
        _keep(matches, score, math.sqrt(square), job, first, second)


@helper
def _keep(matches: Matches, score: float, residual: float, job: int, first: int, second: int) -> None:
    place = matches.worst[0]
    for other in range(len(matches.scores)):  # one residual means one formula, spelt in another way
        if abs(matches.residuals[other] - residual) < 1e-6 * residual:
            if matches.scores[other] <= score:
                return
            place = other
    matches.scores[place], matches.residuals[place] = score, residual
    matches.members[place, 0], matches.members[place, 1], matches.members[place, 2] = job, first, second
    for other in range(len(matches.scores)):
        if matches.scores[other] > matches.scores[matches.worst[0]]:
            matches.worst[0] = other


@inlined
def cell_of(point: Lanes, grid: Floats) -> int:
    """A hash of the point's cell. The grid's lines are: cells per unit, offsets, and each coordinate's multiplier."""
    cell = total(nearest_integer(fma(point, load(grid, 0, 0), load(grid, 1, 0))) * load(grid, 2, 0))
    return int(np.int64(scramble(np.float64(cell + 1.0).view(np.uint64)) >> np.uint64(1)))


@helper
def draw_grid(grid: Floats, first: int, stop: int, width: float, stream: Stream) -> None:
    for lane in range(WIDTH):
        grid[0, lane] = 1.0 / width if first <= lane < stop else 0.0
        grid[1, lane] = uniform(stream, -0.45, 0.45)
        grid[2, lane] = uniform(stream, 1.0, 2.0)


@helper
def power_of_two_above(count: int) -> int:
    size = 64
    while size < count:
        size *= 2
    return size
