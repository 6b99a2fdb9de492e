"""The formulas that a round holds: the few of shortest description for each size and number of constants."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.likelihood import Weighting
from lawseeker.fitting.score import Score
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats, Ints
from lawseeker.formula.compiler import hot_kernel
from lawseeker.formula.formula import Formula
from lawseeker.formula.program import Program, count_constants

_SIZES, _CONSTANT_COUNTS, _PER_CELL = 48, 9, 3  # anything larger shares the last cell
_SLOTS = _SIZES * _CONSTANT_COUNTS * _PER_CELL
_SAME_FIT = 3e-4  # formulas whose misfits are this close are taken for spellings of one


class Archive(NamedTuple):
    codes: Codes  # slots × nodes
    values: Floats
    sizes: Ints
    lengths: Floats  # description lengths; infinite in an empty slot
    kinds: Ints  # the rest of each slot's score
    cutoffs: Floats
    shared: Floats
    squares: Floats


def new_archive() -> Archive:
    shape = (_SLOTS, op.MAX_LENGTH)
    sizes, kinds = np.zeros((2, _SLOTS), int)
    lengths, cutoffs, shared, squares = np.full((4, _SLOTS), np.inf)
    return Archive(np.zeros(shape, np.uint8), np.zeros(shape), sizes, lengths, kinds, cutoffs, shared, squares)


def ranked_slots(archive: Archive) -> Ints:
    order = np.argsort(archive.lengths, kind="stable")
    return order[np.isfinite(archive.lengths[order])]


def front_slots(archive: Archive, most: int) -> list[int]:
    """An even choice of the formulas that are better than every smaller one, best first."""
    slots: list[int] = []
    for slot in ranked_slots(archive):
        if not slots or archive.sizes[slot] < archive.sizes[slots[-1]]:
            slots.append(slot)
    return slots[:: -(-len(slots) // most) or 1]


def formula_at(archive: Archive, slot: int) -> Formula:
    size = archive.sizes[slot]
    return Formula.from_program(Program(archive.codes[slot, :size], archive.values[slot, :size]))


def evict(archive: Archive, slots: list[int]) -> None:
    archive.lengths[slots] = archive.squares[slots] = np.inf


@hot_kernel
def weighting_at(archive: Archive, slot: int) -> Weighting:
    return Weighting(archive.kinds[slot], archive.cutoffs[slot], archive.shared[slot])


@hot_kernel
def weakest_slot(archive: Archive, codes: Codes) -> int:
    """The slot that a program must win."""
    cell = (min(len(codes), _SIZES) - 1) * _CONSTANT_COUNTS + min(count_constants(codes), _CONSTANT_COUNTS - 1)
    weakest = cell * _PER_CELL
    for slot in range(weakest, weakest + _PER_CELL):
        if archive.lengths[slot] > archive.lengths[weakest]:
            weakest = slot
    return weakest


@hot_kernel
def admit(archive: Archive, program: Program, score: Score) -> bool:
    """Keep the program if it beats the weakest of its cell and every other spelling of itself."""
    if not score.length < archive.lengths[weakest_slot(archive, program.codes)]:
        return False
    weighting, squares = score.likelihood.weighting, score.likelihood.squares
    for slot in range(_SLOTS):
        if abs(archive.squares[slot] - squares) <= _SAME_FIT * squares and archive.kinds[slot] == weighting.kind:
            if archive.lengths[slot] <= score.length + 1e-6:
                return False
            archive.lengths[slot] = archive.squares[slot] = np.inf
    slot = weakest_slot(archive, program.codes)
    for node in range(len(program.codes)):
        archive.codes[slot, node] = program.codes[node]
        archive.values[slot, node] = program.values[node]
    archive.sizes[slot] = len(program.codes)
    archive.lengths[slot], archive.squares[slot] = score.length, squares
    archive.kinds[slot], archive.cutoffs[slot], archive.shared[slot] = weighting
    return True
