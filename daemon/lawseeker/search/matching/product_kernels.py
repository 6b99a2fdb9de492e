"""Looks up sums of two vectors in a table of a third: products of entries, in logarithms."""

from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import kernel
from lawseeker.formula.lanes import WIDTH, load, total
from lawseeker.formula.randomness import Stream
from lawseeker.search.matching.collisions import CHANCE, NONE, Matches, cell_of, draw_grid, offer, power_of_two_above

_LONGEST_CHAIN = 3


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
    size = power_of_two_above(2 * count)
    table = ProductTable(
        keys,
        np.empty((3, WIDTH)),
        np.zeros(size // 8, np.int64),
        np.full(size, NONE, np.int32),
        np.empty(count, np.int32),
    )
    draw_grid(table.grid, 0, dimensions, (CHANCE / count) ** (1.0 / dimensions), stream)
    for key in range(count - 1, -1, -1):
        cell = cell_of(load(keys.points, key, 0), table.grid)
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
            cell = cell_of(wanted, table.grid)
            if not table.present[(cell >> 6) & (len(table.present) - 1)] >> (cell & 63) & 1:
                continue
            key = table.heads[(cell >> 32) & (len(table.heads) - 1)]
            for _ in range(_LONGEST_CHAIN):
                if key == NONE:
                    break
                gap = wanted - load(table.keys.points, key, 0)
                bits = jobs.costs[job] + factors.costs[factor] + table.keys.costs[key]
                offer(matches, bits, total(gap * gap), freedom, first_job + job, factor, key)
                key = table.links[key]
