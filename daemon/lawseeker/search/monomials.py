"""Products of powers of the variables, the cheapest to describe first."""

import functools
import itertools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.tree import Node, apply, number, variable

_EXPONENT_BITS = {1: 1, 2: 3, 3: 5, 0.5: 5, 4: 6, 1.5: 8, 5: 8, 6: 10}
_MOST_BITS = 40


class Lattice(NamedTuple):
    exponents: NDArray[Any]  # single precision; one row for each monomial; the first is the empty product
    costs: Ints  # in bits, ascending


@functools.lru_cache(maxsize=12)
def lattice(variables: int, count: int, bits_per_factor: float = 0) -> Lattice:
    """At most `count` monomials. Each pays for its choice of variables, its exponents and each further factor."""
    blocks, costs, room = [np.zeros((1, variables), np.float32)], [0], count - 1
    for cost, factors in itertools.product(range(1, _MOST_BITS), range(1, variables + 1)):
        choice = round(math.log2(math.comb(variables, factors)) + bits_per_factor * (factors - 1))
        if room > 0 and len(exponents := _exponents(factors, cost - choice)):
            choices = itertools.combinations(range(variables), factors)
            columns = np.array(list(itertools.islice(choices, room // len(exponents) + 1)))
            block = np.zeros((len(columns), len(exponents[:room]), variables), np.float32)
            np.put_along_axis(block, columns[:, None, :], exponents[None, :room], axis=2)
            blocks.append(block.reshape(-1, variables)[:room])
            costs.append(cost)
            room -= len(blocks[-1])
    return Lattice(np.concatenate(blocks), np.repeat(costs, [len(block) for block in blocks]))


@functools.cache
def _exponents(factors: int, bits: int) -> Floats:
    """Every row of `factors` exponents that costs exactly `bits`."""
    if bits < factors or factors == 0:
        return np.zeros((int(bits == factors), factors))
    rests = [
        (sign * size, _exponents(factors - 1, bits - cost)) for size, cost in _EXPONENT_BITS.items() for sign in (1, -1)
    ]
    return np.concatenate([np.insert(rest, 0, exponent, axis=1) for exponent, rest in rests])


def monomial_values(exponents: Floats, inputs: Floats) -> Floats:
    """Monomials × rows."""
    values = np.ones((len(exponents), len(inputs)))
    for powers, column in zip(exponents.T, inputs.T, strict=True):
        distinct, which = np.unique(powers, return_inverse=True)
        values *= (column ** distinct[:, None])[which]
    return values


def monomial_tree(exponents: Iterable[float]) -> Node:
    return product((variable(column), exponent) for column, exponent in enumerate(exponents))


def product(powers: Iterable[tuple[Node, float]]) -> Node:
    """The product of trees raised to fixed powers."""
    tree = None
    for base, exponent in sorted((pair for pair in powers if pair[1]), key=lambda pair: pair[1] < 0):
        size = abs(exponent)
        factor = base if size == 1 else apply(op.SQRT, base) if size == 0.5 else apply(op.POWER, base, number(size))
        if exponent < 0:
            tree = apply(op.DIVIDE, tree or number(1), factor)
        else:
            tree = apply(op.MULTIPLY, tree, factor) if tree else factor
    return tree or number(1)
