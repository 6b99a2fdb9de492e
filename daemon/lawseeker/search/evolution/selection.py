"""Pareto selection on error and size, and the removal of duplicates."""

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.program import Program
from lawseeker.formula.randomness import Stream, below, scramble
from lawseeker.search.evolution.pool import ELITES, ERROR, LONGEST, Pool, draft_copy, genotype

TOURNAMENT = 5
EXACT = 1e-28  # the least error, below which fits differ only by rounding
SEEN_SLOTS = 2048  # a power of two, well above two for each member of a pool


@helper
def hold_tournaments(pool: Pool, winners: Ints, stream: Stream) -> None:
    """Fill `winners`, but for its last `TOURNAMENT` places, with the Pareto fronts of random groups."""
    wanted = len(winners) - TOURNAMENT
    entrants = winners[wanted:]
    count = 0
    while count < wanted:
        for place in range(TOURNAMENT):
            entrants[place] = below(stream, pool.members[0])
        for entrant in entrants:
            error, length, beaten = pool.fits[entrant, ERROR], pool.lengths[entrant], False
            for rival in entrants:
                its_error, its_length = pool.fits[rival, ERROR], pool.lengths[rival]
                beaten |= (its_error <= error) & (its_length <= length) & ((its_error < error) | (its_length < length))
            if count < wanted:
                winners[count] = entrant
                count += not beaten


@hot_kernel
def take_layers(source: Pool, target: Pool, seen: Ints, least: Floats) -> None:
    """Move whole Pareto layers, without duplicates, into an emptied `target` until it has `ELITES` members.

    A layer of ties is cut short at twice that number. The members that were moved are left with infinite errors.
    """
    target.members[0] = 0
    for slot in range(len(seen)):
        seen[slot] = 0
    moved = True
    while moved and target.members[0] < ELITES:
        for length in range(LONGEST + 1):
            least[length] = np.inf
        for member in range(source.members[0]):
            least[source.lengths[member]] = min(least[source.lengths[member]], source.fits[member, ERROR])
        record = np.inf
        for length in range(LONGEST + 1):
            least[length], record = least[length] if least[length] < record else np.nan, min(record, least[length])
        moved = False
        for member in range(source.members[0]):
            length, error = source.lengths[member], source.fits[member, ERROR]
            if error == least[length] and target.members[0] < 2 * ELITES:
                if is_new_program(genotype(source, member), seen) and is_new_fit(error, length, seen):
                    draft_copy(source, member, target)
                    target.members[0] += 1
                source.fits[member, ERROR] = np.inf
                moved = True


@helper
def is_new_program(program: Program, seen: Ints) -> bool:
    key = np.uint64(0)
    for node in range(len(program.codes)):
        key = scramble(key + np.uint64(program.codes[node]) + np.float64(program.values[node]).view(np.uint64))
    return _is_new(key, seen)


@helper
def is_new_fit(error: float, length: int, seen: Ints) -> bool:
    """Programs of one size and one error are one formula written two ways, unless both fit exactly."""
    return error <= EXACT or _is_new(scramble(np.float64(error).view(np.uint64) + np.uint64(length)), seen)


@inlined
def _is_new(key: np.uint64, seen: Ints) -> bool:
    """Add a key to an open-addressed set, in which zero marks a free slot."""
    mark, slot = np.int64(key) | 1, np.int64(key >> np.uint64(32))
    while seen[slot % SEEN_SLOTS]:
        if seen[slot % SEEN_SLOTS] == mark:
            return False
        slot += 1
    seen[slot % SEEN_SLOTS] = mark
    return True
