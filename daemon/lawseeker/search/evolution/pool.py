"""One generation of programs, in flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Codes, Floats, Ints
from lawseeker.formula.compiler import helper, inlined
from lawseeker.formula.formula import Formula
from lawseeker.formula.program import Program

POPULATION = 300
ELITES = POPULATION // 10
CAPACITY = POPULATION + 2 * ELITES  # a generation's offspring, after its elites or seeds
LONGEST = 64  # nodes of an evolved program
_ALIGNMENT_NODES = 4  # the `c * c +` that may follow them
ERROR, SCALE, OFFSET = range(3)


class Pool(NamedTuple):
    """Matrices have a line for each member. The line after the last member is where the next one is drafted."""

    members: Ints  # how many there are, as one element
    lengths: Ints
    codes: Codes
    genes: Floats  # the leaves' values that offspring inherit
    learned: Floats  # the leaves' values that earned the error
    fits: Floats  # ERROR, SCALE and OFFSET


def new_pool(capacity: int) -> Pool:
    shape = (capacity, LONGEST + _ALIGNMENT_NODES)
    counts, fits = (np.zeros(1, int), np.zeros(capacity, int)), np.empty((capacity, 3))
    return Pool(*counts, np.empty(shape, np.uint8), np.empty(shape), np.empty(shape), fits)


def pool_of(formulas: Sequence[Formula]) -> Pool:
    """A pool of formulas that have no scores yet."""
    pool = new_pool(len(formulas))
    pool.members[0] = len(formulas)
    for member, formula in enumerate(formulas):
        pool.lengths[member] = formula.size
        pool.codes[member, : formula.size], pool.genes[member, : formula.size] = formula.to_program()
    return pool


def phenotype(pool: Pool, member: int) -> Formula:
    length = pool.lengths[member]
    return Formula.from_program(Program(pool.codes[member, :length], pool.learned[member, :length]))


@inlined
def genotype(pool: Pool, member: int) -> Program:
    length = pool.lengths[member]
    return Program(pool.codes[member, :length], pool.genes[member, :length])


@helper
def draft_copy(source: Pool, member: int, target: Pool) -> None:
    draft = target.members[0]
    target.lengths[draft] = source.lengths[member]
    for node in range(source.lengths[member]):
        target.codes[draft, node] = source.codes[member, node]
        target.genes[draft, node] = source.genes[member, node]
        target.learned[draft, node] = source.learned[member, node]
    for column in range(source.fits.shape[1]):
        target.fits[draft, column] = source.fits[member, column]
