"""Meeting in the middle: kernels that find the few combinations of entries that reproduce a target.

Vectors are cut down to eight coordinates, rounded to a grid and hashed. The grid is as coarse as the number of
coordinates allows before chance collisions take over, so more rows tolerate more noise. No tolerance is given: each
collision is ranked by what it costs to describe plus what its residual costs.
"""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, inlined, kernel
from lawseeker.formula.lanes import WIDTH, Lanes, fma, load, nearest_integer, spread, store, total
from lawseeker.formula.randomness import Stream, gaussian, scramble, uniform

NONE = -1
_NATS_PER_BIT = math.log(2)
_SMALLEST_SQUARE = 1e-28  # residuals below this are rounding, and all equally good
_CHANCE = 0.01  # of a collision by chance, for vectors that are spread evenly
_LONGEST_CHAIN = 3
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
def _offer(matches: Matches, bits: float, square: float, freedom: int, job: int, first: int, second: int) -> None:
    score = bits * _NATS_PER_BIT + 0.5 * freedom * math.log(max(square, _SMALLEST_SQUARE))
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
def _cell(point: Lanes, grid: Floats) -> int:
    """A hash of the point's cell. The grid's lines are: cells per unit, offsets, and each coordinate's multiplier."""
    cell = total(nearest_integer(fma(point, load(grid, 0, 0), load(grid, 1, 0))) * load(grid, 2, 0))
    return int(np.int64(scramble(np.float64(cell + 1.0).view(np.uint64)) >> np.uint64(1)))


@helper
def _draw_grid(grid: Floats, first: int, stop: int, width: float, stream: Stream) -> None:
    for lane in range(WIDTH):
        grid[0, lane] = 1.0 / width if first <= lane < stop else 0.0
        grid[1, lane] = uniform(stream, -0.45, 0.45)
        grid[2, lane] = uniform(stream, 1.0, 2.0)


@helper
def _power_of_two_above(count: int) -> int:
    size = 64
    while size < count:
        size *= 2
    return size


class Keys(NamedTuple):
    """Vectors in eight coordinates, the cheapest first."""

    points: Floats
    costs: Ints


class ProductTable(NamedTuple):
    keys: Keys
    grid: Floats
    present: Ints  # a bit for each hash value, which answers most queries from the cache
    heads: Ints  # the cheapest key of each bucket
    links: Ints  # the next dearer key of the same bucket


@kernel
def product_table(keys: Keys, dimensions: int, stream: Stream) -> ProductTable:
    count = len(keys.costs)
    size = _power_of_two_above(2 * count)
    table = ProductTable(
        keys,
        np.empty((3, WIDTH)),
        np.zeros(size // 8, np.int64),
        np.full(size, NONE, np.int32),
        np.empty(count, np.int32),
    )
    _draw_grid(table.grid, 0, dimensions, (_CHANCE / count) ** (1.0 / dimensions), stream)
    for key in range(count - 1, -1, -1):
        cell = _cell(load(keys.points, key, 0), table.grid)
        table.present[(cell >> 6) & (size // 8 - 1)] |= 1 << (cell & 63)
        bucket = (cell >> 32) & (size - 1)
        table.links[key], table.heads[bucket] = table.heads[bucket], key
    return table


@kernel
def match_products(
    table: ProductTable, factors: Keys, jobs: Keys, spans: Ints, freedom: int, first_job: int, matches: Matches
) -> None:
    """Find each job = factor + key of the table, for the factors from `spans[job, 0]` up to `spans[job, 1]`."""
    for job in range(len(jobs.costs)):
        target = load(jobs.points, job, 0)
        for factor in range(spans[job, 0], spans[job, 1]):
            wanted = target - load(factors.points, factor, 0)
            cell = _cell(wanted, table.grid)
            if not table.present[(cell >> 6) & (len(table.present) - 1)] >> (cell & 63) & 1:
                continue
            key = table.heads[(cell >> 32) & (len(table.heads) - 1)]
            for _ in range(_LONGEST_CHAIN):
                if key == NONE:
                    break
                gap = wanted - load(table.keys.points, key, 0)
                bits = jobs.costs[job] + factors.costs[factor] + table.keys.costs[key]
                _offer(matches, bits, total(gap * gap), freedom, first_job + job, factor, key)
                key = table.links[key]


class SumJobs(NamedTuple):
    """Each job seeks one or two terms that, with its given terms, span its target."""

    targets: Floats  # jobs × rows
    weights: Floats  # jobs × rows: one over each target value's error, up to a scale that all jobs share
    pivots: Ints  # jobs × 2: entries that are given, or NONE
    costs: Ints
    counts: Ints  # how many of the cheapest terms to try


class Terms(NamedTuple):
    values: Floats  # of the bank
    costs: Ints
    entries: Ints  # those that may be terms
    given: Floats  # further vectors that every job is given
    coefficient_nats: float  # what a fitted coefficient is expected to cost


@helper
def _orthonormalise(basis: Floats, count: int) -> float:
    """Make line `count` orthogonal to those before it and of unit length. Return the length that was left of it."""
    before = after = 0.0
    for row in range(basis.shape[1]):
        before += basis[count, row] ** 2
    for _ in range(2):  # twice is enough
        for line in range(count):
            overlap = 0.0
            for row in range(basis.shape[1]):
                overlap += basis[line, row] * basis[count, row]
            for row in range(basis.shape[1]):
                basis[count, row] -= overlap * basis[line, row]
    for row in range(basis.shape[1]):
        after += basis[count, row] ** 2
    if not 1e-20 * before < after < np.inf:
        return 0.0
    for row in range(basis.shape[1]):
        basis[count, row] /= math.sqrt(after)
    return math.sqrt(after)


@helper
def _frame(terms: Terms, jobs: SumJobs, job: int, basis: Floats, frame: Floats, stream: Stream) -> tuple[int, float]:
    """Fill `frame` with the map to coordinates in which the given terms vanish and the target is the first axis.

    Returns the dimensions that the given terms leave, and the length of the target in them.
    """
    rows = basis.shape[1]
    given = 0
    for line in range(len(terms.given) + 2):
        pivot = NONE if line < len(terms.given) else jobs.pivots[job, line - len(terms.given)]
        if line < len(terms.given) or pivot != NONE:
            for row in range(rows):
                value = terms.given[line, row] if pivot == NONE else terms.values[pivot, row]
                basis[given, row] = value * jobs.weights[job, row]
            given += _orthonormalise(basis, given) > 0
    for row in range(rows):
        basis[given, row] = jobs.targets[job, row] * jobs.weights[job, row]
    length = _orthonormalise(basis, given)
    axes = min(WIDTH, rows - given)
    for axis in range(1, axes):
        for row in range(rows):
            basis[given + axis, row] = gaussian(stream)
        _orthonormalise(basis, given + axis)
    stretch = math.sqrt((rows - given - 1) / max(axes - 1, 1))  # makes up for the dimensions that are left out
    for row in range(rows):
        for axis in range(WIDTH):
            scale = jobs.weights[job, row] * (stretch if axis else 1.0)
            frame[row, axis] = basis[given + axis, row] * scale if axis < axes else 0.0
    return rows - given, length


@inlined
def _direction(terms: Terms, entry: int, jobs: SumJobs, job: int, frame: Floats, points: Floats, at: int) -> float:
    """Store the entry's coordinates, scaled so that all but the first make a unit vector. Return its tangent²."""
    point, extent = spread(0.0), 0.0
    for row in range(len(frame)):
        point = fma(terms.values[entry, row], load(frame, row, 0), point)
        extent += abs(terms.values[entry, row]) * jobs.weights[job, row]
    store(points, at, 0, point)
    along, second = points[at, 0], points[at, 1]
    aside = point * load(_ALL_BUT_FIRST, 0, 0)
    square = total(aside * aside)
    store(points, at, 0, point * (math.copysign(1.0, second) / math.sqrt(square)))
    return square / along**2 if along**2 + square > 1e-18 * extent**2 else np.nan


_ALL_BUT_FIRST = np.array([[0.0] + [1.0] * (WIDTH - 1)])


@kernel
def match_sums(terms: Terms, jobs: SumJobs, first_job: int, stream: Stream, matches: Matches) -> None:
    """A target lies in the span of two terms exactly when they are parallel once the target is projected out."""
    rows, most = terms.values.shape[1], jobs.counts.max()
    basis, frame = np.empty((len(terms.given) + 2 + WIDTH, rows)), np.empty((rows, WIDTH))
    points, grid = np.empty((most, WIDTH)), np.empty((3, WIDTH))
    buckets = np.empty(_power_of_two_above(2 * most), np.int64)  # the upper half of a cell's hash, and its first term
    for job in range(len(jobs.costs)):
        count = jobs.counts[job]
        dimensions, length = _frame(terms, jobs, job, basis, frame, stream)
        if dimensions < 2 or length == 0:
            continue
        axes = min(WIDTH, dimensions)
        _draw_grid(grid, 1, axes, (_CHANCE / count) ** (1.0 / max(axes - 2, 1)), stream)
        size = _power_of_two_above(2 * count)
        buckets[:size] = NONE
        coefficient_bits = terms.coefficient_nats / _NATS_PER_BIT
        job_bits = jobs.costs[job] + (rows - dimensions + 1) * coefficient_bits
        best_tangent = np.inf
        for term in range(count):
            entry = terms.entries[term]
            tangent = _direction(terms, entry, jobs, job, frame, points, term)
            bits = job_bits + terms.costs[entry]
            if tangent < 2 * best_tangent:
                best_tangent = min(tangent, best_tangent)
                square = length**2 * tangent / (1 + tangent) / rows
                _offer(matches, bits, square, dimensions - 1, first_job + job, entry, NONE)
            if dimensions < 3 or not tangent > 1e-16:
                continue
            cell = _cell(load(points, term, 0), grid)
            bucket = cell & (size - 1)
            if buckets[bucket] != NONE and buckets[bucket] >> 32 != cell >> 32:
                bucket ^= 1
            if buckets[bucket] == NONE:
                buckets[bucket] = cell >> 32 << 32 | term
            elif buckets[bucket] >> 32 == cell >> 32:
                partner = buckets[bucket] & 0xFFFFFFFF
                gap = (load(points, term, 0) - load(points, partner, 0)) * load(_ALL_BUT_FIRST, 0, 0)
                rise = points[term, 0] - points[partner, 0]
                if abs(rise) > 1e-4 * (1 + abs(points[term, 0])):  # else the two would all but cancel
                    square = length**2 * total(gap * gap) / rise**2 / rows
                    bits += terms.costs[terms.entries[partner]] + coefficient_bits
                    _offer(matches, bits, square, dimensions - 2, first_job + job, entry, terms.entries[partner])
