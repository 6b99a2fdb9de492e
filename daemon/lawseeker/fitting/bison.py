"""The Bison Seeker Algorithm (Merta 2019, sections 2.6 and 2.7), with the cost function left to the caller.

A kernel that took a function could not be cached, so the herd proposes and the caller scores:

    herd.lows[:n], herd.highs[:n], herd.trials[0, :n] = the box, and a point to start from
    for stage in range(OPENING_STAGES + iterations):
        for member in range(*propose(herd, n, stage, stream)):
            herd.trial_costs[member] = cost(herd.trials[member, :n])
        best = accept(herd, n, stage)

`herd.positions[best]` is then the best point seen, and `herd.costs[best]` its cost.
"""

from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import hot_kernel, inlined
from lawseeker.formula.randomness import Stream, chance, uniform

_PLACING_SWARMERS, _PLACING_RUNNERS, OPENING_STAGES = range(3)
_SEEKER_OVERSTEP = 2.0
_TARGETS, _SOUGHT = range(2)


class Shape(NamedTuple):
    """A herd's settings. The defaults are those of the algorithm's authors."""

    size: int = 50
    swarmers: int = 40  # the other members are runners
    elite: int = 20
    overstep: float = 3.5
    neighbourhood: float = 1 / 15  # as a share of the box's width


SMALL_HERD = Shape(5, 4, 2, 2.0)  # Merta's two herds
LARGE_HERD = Shape(15, 12, 6, 2.0)


class Herd(NamedTuple):
    """Matrices have a line for each member, swarmers first."""

    shape: Shape
    lows: Floats
    highs: Floats
    trials: Floats
    trial_costs: Floats
    positions: Floats
    costs: Floats
    ranking: Ints  # the swarmers from best to worst, then the runners likewise
    direction: Floats  # the step that all runners share
    formation: Floats  # where the runners stood when they began to seek
    targets: Floats  # the promoted positions that the seekers visit, best first
    seeking: Ints  # how many targets there are, and how many have been sought


def new_herd(dimensions: int, shape: Shape = LARGE_HERD) -> Herd:
    """A herd for any number of searches, one at a time, in at most `dimensions` dimensions."""
    size, swarmers, elite, overstep, neighbourhood = shape
    if not 1 <= elite <= swarmers <= size:
        raise ValueError(f"a herd needs 1 <= elite <= swarmers <= size, not {elite}, {swarmers} and {size}")
    lows, highs, direction = np.zeros((3, dimensions))
    trials, positions, formation, targets = np.zeros((4, size, dimensions))
    trial_costs, costs = np.zeros((2, size))
    shape = Shape(size, swarmers, elite, float(overstep), float(neighbourhood))
    ranking, seeking = np.arange(size), np.zeros(2, int)
    return Herd(
        shape, lows, highs, trials, trial_costs, positions, costs, ranking, direction, formation, targets, seeking
    )


@hot_kernel
def propose(herd: Herd, dimensions: int, stage: int, stream: Stream) -> tuple[int, int]:
    """Fill in the next trials, and return the range of members whose trials need a cost."""
    size, swarmers, elite, overstep, neighbourhood = herd.shape
    if stage == _PLACING_SWARMERS:
        for member in range(1, swarmers):
            for axis in range(dimensions):
                herd.trials[member, axis] = uniform(stream, herd.lows[axis], herd.highs[axis])
        return 0, swarmers
    if stage == _PLACING_RUNNERS:
        for axis in range(dimensions):
            radius = neighbourhood * (herd.highs[axis] - herd.lows[axis])
            herd.direction[axis] = uniform(stream, radius / 3, radius) * (1.0 if chance(stream, 0.5) else -1.0)
            for member in range(swarmers, size):
                _try(herd, member, axis, herd.positions[herd.ranking[0], axis] + uniform(stream, -radius, radius))
        return swarmers, size

    for axis in range(dimensions):
        centre = 0.0
        for rank in range(elite):
            centre += herd.positions[herd.ranking[rank], axis] * (elite - rank)
        _swarm(herd, 0, swarmers, axis, centre * 2 / (elite * (elite + 1)), overstep, stream)
        if herd.seeking[_TARGETS]:
            _swarm(herd, swarmers, size, axis, herd.targets[herd.seeking[_SOUGHT], axis], _SEEKER_OVERSTEP, stream)
        else:
            herd.direction[axis] *= uniform(stream, 0.9, 1.1)
            for member in range(swarmers, size):
                _try(herd, member, axis, herd.positions[member, axis] + herd.direction[axis])
    return 0, size


@hot_kernel
def accept(herd: Herd, dimensions: int, stage: int) -> int:
    """Move the members whose trials count, promote runners, and return the best member."""
    size, swarmers = herd.shape.size, herd.shape.swarmers
    if stage == _PLACING_SWARMERS:
        herd.seeking[_TARGETS] = 0
        for member in range(size):
            herd.ranking[member] = member
    seeking = herd.seeking[_TARGETS] > 0
    for member in range(swarmers if stage == _PLACING_RUNNERS else 0, swarmers if stage == _PLACING_SWARMERS else size):
        cost = herd.trial_costs[member]
        cost = cost if abs(cost) < np.inf else np.inf
        if cost < herd.costs[member] or stage < OPENING_STAGES or (member >= swarmers and not seeking):
            herd.costs[member] = cost
            _copy(herd.trials, member, herd.positions, member, dimensions)
        else:
            cost = np.inf  # a seeker that stayed where it was cannot be promoted
        herd.trial_costs[member] = cost
    _rank(herd.ranking, herd.costs, 0, swarmers)
    if stage != _PLACING_SWARMERS:
        promoted = _promote(herd, dimensions)
        if seeking:
            _go_on_seeking(herd, dimensions)
        elif promoted and size - swarmers >= 2:
            _start_seeking(herd, dimensions, promoted)
    return int(herd.ranking[0])


@inlined
def _try(herd: Herd, member: int, axis: int, value: float) -> None:
    """Set one coordinate of a trial, wrapped into the box."""
    low, high = herd.lows[axis], herd.highs[axis]
    if not low <= value <= high:
        turns = (value - low) / (high - low)
        value = low + (high - low) * (turns - np.floor(turns)) if low < high else low
    herd.trials[member, axis] = value


@inlined
def _swarm(herd: Herd, first: int, end: int, axis: int, goal: float, overstep: float, stream: Stream) -> None:
    for member in range(first, end):
        here = herd.positions[member, axis]
        _try(herd, member, axis, here + (goal - here) * uniform(stream, 0.0, overstep))


@inlined
def _copy(source: Floats, source_line: int, target: Floats, target_line: int, dimensions: int) -> None:
    for axis in range(dimensions):
        target[target_line, axis] = source[source_line, axis]


@inlined
def _rank(ranking: Ints, costs: Floats, first: int, end: int) -> None:
    """An insertion sort, because the order changes little from one iteration to the next."""
    for place in range(first + 1, end):
        member = ranking[place]
        while place > first and costs[member] < costs[ranking[place - 1]]:
            ranking[place] = ranking[place - 1]
            place -= 1
        ranking[place] = member


@inlined
def _promote(herd: Herd, dimensions: int) -> int:
    """Copy the runners that beat a swarmer over the worst swarmers, and return their number."""
    size, swarmers = herd.shape.size, herd.shape.swarmers
    _rank(herd.ranking, herd.trial_costs, swarmers, size)
    promoted = 0
    while promoted < min(swarmers, size - swarmers):
        runner, worst = herd.ranking[swarmers + promoted], herd.ranking[swarmers - 1 - promoted]
        if herd.trial_costs[runner] >= herd.costs[worst]:
            break
        herd.costs[worst] = herd.costs[runner]
        _copy(herd.positions, runner, herd.positions, worst, dimensions)
        promoted += 1
    if promoted:
        _rank(herd.ranking, herd.costs, 0, swarmers)
    return promoted


@inlined
def _start_seeking(herd: Herd, dimensions: int, promoted: int) -> None:
    herd.seeking[_TARGETS], herd.seeking[_SOUGHT] = promoted, 0
    for target in range(promoted):
        _copy(herd.positions, herd.ranking[herd.shape.swarmers + target], herd.targets, target, dimensions)
    for runner in range(herd.shape.swarmers, herd.shape.size):
        _copy(herd.positions, runner, herd.formation, runner, dimensions)


@inlined
def _go_on_seeking(herd: Herd, dimensions: int) -> None:
    herd.seeking[_SOUGHT] += 1
    if herd.seeking[_SOUGHT] == herd.seeking[_TARGETS]:
        herd.seeking[_TARGETS] = 0
        for runner in range(herd.shape.swarmers, herd.shape.size):
            _copy(herd.formation, runner, herd.positions, runner, dimensions)
