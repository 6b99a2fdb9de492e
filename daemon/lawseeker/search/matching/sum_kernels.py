"""Finds the one or two entries that span a target, by hashing their directions."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, inlined, kernel
from lawseeker.formula.lanes import WIDTH, fma, load, spread, store, total
from lawseeker.formula.randomness import Stream, gaussian
from lawseeker.search.matching.collisions import (
    CHANCE,
    NATS_PER_BIT,
    NONE,
    Matches,
    cell_of,
    draw_grid,
    offer,
    power_of_two_above,
)

_ALL_BUT_FIRST = np.array([[0.0] + [1.0] * (WIDTH - 1)])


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


@kernel
def match_sums(terms: Terms, jobs: SumJobs, first_job: int, stream: Stream, matches: Matches) -> None:
    """A target lies in the span of two terms exactly when they are parallel once the target is projected out."""
    rows, most = terms.values.shape[1], int(jobs.counts.max())
    basis, frame = np.empty((len(terms.given) + 2 + WIDTH, rows)), np.empty((rows, WIDTH))
    points, grid = np.empty((most, WIDTH)), np.empty((3, WIDTH))
    buckets = np.empty(power_of_two_above(2 * most), np.int64)  # the upper half of a cell's hash, and its first term
    for job in range(len(jobs.costs)):
        count = jobs.counts[job]
        dimensions, length = _frame(terms, jobs, job, basis, frame, stream)
        if dimensions < 2 or length == 0:
            continue
        axes = min(WIDTH, dimensions)
        draw_grid(grid, 1, axes, (CHANCE / count) ** (1.0 / max(axes - 2, 1)), stream)
        size = power_of_two_above(2 * count)
        buckets[:size] = NONE
        coefficient_bits = terms.coefficient_nats / NATS_PER_BIT
        job_bits = jobs.costs[job] + (rows - dimensions + 1) * coefficient_bits
        best_tangent = np.inf
        for term in range(count):
            entry = terms.entries[term]
            tangent = _direction(terms, entry, jobs, job, frame, points, term)
            bits = job_bits + terms.costs[entry]
            if tangent < 2 * best_tangent:
                best_tangent = min(tangent, best_tangent)
                square = length**2 * tangent / (1 + tangent) / rows
                offer(matches, bits, square, dimensions - 1, first_job + job, entry, NONE)
            if dimensions < 3 or not tangent > 1e-16:
                continue
            cell = cell_of(load(points, term, 0), grid)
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
                    offer(matches, bits, square, dimensions - 2, first_job + job, entry, terms.entries[partner])
