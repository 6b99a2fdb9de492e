"""The classic tree-based genetic programming that Merta ran (his section 3), with our Bison Seeker as its learner.

A tree is a postfix array of floats, in which constants are themselves and other nodes have codes far beyond them.
"""

from typing import NamedTuple

import numba
import numpy as np

from lawseeker.fitting.bison import OPENING_STAGES, Herd, accept, propose
from lawseeker.formula.arrays import Floats
from lawseeker.formula.lanes import WIDTH, fma, if_less, load, magnitude, spread, store, total
from lawseeker.formula.randomness import Stream, below, chance, uniform

POPULATION = 100
MUTATION_RATE = 0.01
FIRST_DEPTH = 3
BOX, NEIGHBOURHOOD = 5.0, 2.0  # each side of a constant

_X, _ADD, _SUBTRACT, _MULTIPLY, _DIVIDE = 1e15 + np.arange(5)
compiled = numba.njit(error_model="numpy")


class Learning(NamedTuple):
    herd: Herd
    iterations: int  # none is his basic version


@compiled
def _terminal(stream: Stream) -> float:
    kind = below(stream, 5)
    return _X if kind == 0 else float(kind if kind <= 3 else 1 + below(stream, 10))


@compiled
def _grow(depth: int, stream: Stream) -> Floats:
    """Koza's grow method: above the last level a node is any of the four functions and five terminals."""
    prefix, open_depths = [], [depth]
    while open_depths:
        left = open_depths.pop()
        if left > 0 and chance(stream, 4 / 9):
            prefix.append(_ADD + below(stream, 4))
            open_depths += [left - 1, left - 1]
        else:
            prefix.append(_terminal(stream))
    return np.array(prefix[::-1])


@compiled
def _random_subtree(tree: Floats, stream: Stream) -> tuple[int, int]:
    start = end = 1 + below(stream, len(tree))
    missing = 1
    while missing:
        start -= 1
        missing += 1 if tree[start] > _X else -1
    return start, end


@compiled
def _graft(tree: Floats, branch: Floats, stream: Stream) -> Floats:
    start, end = _random_subtree(tree, stream)
    return np.concatenate((tree[:start], branch, tree[end:]))


@compiled
def _error(tree: Floats, data: Floats, guard: float, stack: Floats) -> float:
    """`data` has lines of x, y and the weight of each squared residual. A divisor within `guard` of zero gives one."""
    top = -1
    for node in tree:
        top += -1 if node > _X else 1
        for at in range(0, data.shape[1], WIDTH):
            a, b = load(stack, top, at), load(stack, top + 1, at)
            if node <= _X:
                store(stack, top, at, load(data, 0, at) if node == _X else spread(node))
            elif node == _DIVIDE:
                store(stack, top, at, if_less(guard, magnitude(b), a / b, 1.0))
            else:
                store(stack, top, at, a + b if node == _ADD else a - b if node == _SUBTRACT else a * b)
    squares = spread(0.0)
    for at in range(0, data.shape[1], WIDTH):
        residual = load(stack, 0, at) - load(data, 1, at)
        squares = fma(residual * residual, load(data, 2, at), squares)
    return total(squares) if total(squares) < np.inf else np.inf


@compiled
def _learn(tree: Floats, data: Floats, guard: float, stack: Floats, learning: Learning, stream: Stream) -> float:
    """Lamarckian tuning: the herd's result replaces the tree's constants if it is better. Returns the error."""
    herd, iterations = learning
    error = _error(tree, data, guard, stack)
    leaves = np.flatnonzero(tree < _X)
    if iterations == 0 or len(leaves) == 0:
        return error
    for axis, leaf in enumerate(leaves):
        herd.lows[axis], herd.highs[axis], herd.trials[0, axis] = tree[leaf] - BOX, tree[leaf] + BOX, tree[leaf]
    trial, best = tree.copy(), 0
    for stage in range(OPENING_STAGES + iterations):
        for member in range(*propose(herd, len(leaves), stage, stream)):
            for axis, leaf in enumerate(leaves):
                if stage == 0 and member > 0:  # he starts the swarm near the genotype, not all over the box
                    herd.trials[member, axis] = tree[leaf] + uniform(stream, -NEIGHBOURHOOD, NEIGHBOURHOOD)
                trial[leaf] = np.rint(herd.trials[member, axis])
            herd.trial_costs[member] = _error(trial, data, guard, stack)
        best = accept(herd, len(leaves), stage)
    for axis, leaf in enumerate(leaves):
        trial[leaf] = np.rint(herd.positions[best, axis])
    learned = _error(trial, data, guard, stack)
    if learned < error:
        for leaf in leaves:
            tree[leaf] = trial[leaf]
    return min(learned, error)


@compiled
def _tournament(errors: Floats, stream: Stream) -> int:
    one, other = below(stream, POPULATION), below(stream, POPULATION)
    return one if errors[one] <= errors[other] else other


@compiled
def evolve(
    data: Floats, guard: float, target: float, generations: int, longest: int, learning: Learning, stream: Stream
) -> tuple[int, float, int]:
    """The generation in which the error met the target, or else the last, and its best tree's error and size."""
    stack, errors = np.zeros((longest + 1, data.shape[1])), np.zeros(POPULATION)
    trees = [_grow(FIRST_DEPTH, stream) for _ in range(POPULATION)]
    for generation in range(1, generations + 1):
        for member, tree in enumerate(trees):
            errors[member] = _learn(tree, data, guard, stack, learning, stream)
        children = [trees[errors.argmin()]]
        if errors.min() <= target:
            return generation, errors.min(), len(children[0])
        while len(children) < POPULATION:
            donor = trees[_tournament(errors, stream)]
            start, end = _random_subtree(donor, stream)
            child = _graft(trees[_tournament(errors, stream)], donor[start:end], stream)
            if chance(stream, MUTATION_RATE):
                child = _graft(child, _grow(FIRST_DEPTH, stream), stream)
            while len(child) > longest:  # pruning
                child = _graft(child, np.full(1, _terminal(stream)), stream)
            children.append(child)
        trees = children
    return generations, errors.min(), len(trees[0])
