"""Puts pieces together. Each piece has a loss at each row, so the best cut along any quantity is a running sum."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import Node, apply, constant, variable
from lawseeker.search.monomials import lattice, monomial_tree, monomial_values

_MONOMIALS, _MOST_SUMMED = 400, 4  # that a threshold may be on; variables whose sums and differences it may be on too
_NATS_A_BIT, _SUM_BITS = 0.7, 6
_CUT_COST = 10.0  # nats
_QUANTITIES_KEPT = 3
_PEELING_GAIN = 1.5  # nats a row: a piece takes the longest stretch on which it is about as good as the best
_AGREEING = 0.85  # of the rows, for a cut to be tried as `min` or `max` too


class Quantities(NamedTuple):
    """What a threshold may be on, each of which puts the rows in another order."""

    trees: list[Node]
    values: Floats
    costs: Floats


def quantities_of(inputs: Floats) -> Quantities:
    exponents, bits = lattice(inputs.shape[1], _MONOMIALS)
    is_upright = exponents.sum(axis=1) + 1e-3 * exponents @ np.linspace(1, 0.1, inputs.shape[1]) ** 2 > 0
    exponents, costs = exponents[is_upright], bits[is_upright].tolist()
    trees, values = list(map(monomial_tree, exponents)), list(monomial_values(exponents, inputs))
    columns = range(inputs.shape[1] if inputs.shape[1] <= _MOST_SUMMED else 0)
    for pair, code in itertools.product(itertools.combinations(columns, 2), (op.ADD, op.SUBTRACT)):
        trees.append(apply(code, *map(variable, pair)))
        values.append(Formula.from_tree(trees[-1]).evaluate(inputs))
        costs.append(_SUM_BITS)
    orders = {
        line.argsort(kind="stable").tobytes(): at
        for at, line in reversed(list(enumerate(values)))
        if np.isfinite(line).all()
    }
    kept = sorted(orders.values())
    return Quantities([trees[at] for at in kept], np.array(values)[kept], _NATS_A_BIT * np.array(costs)[kept])


class Assembly(NamedTuple):
    length: float
    spellings: list[Node]
    regimes: list[Ints]  # the rows of each piece
    pieces: list[int]


class Assembler(NamedTuple):
    """Matrices have a line for each piece."""

    trees: Sequence[Node]
    values: Floats
    losses: Floats
    costs: Floats
    quantities: Quantities

    def assemblies(self) -> list[Assembly]:
        """Of two pieces and of three, the best first."""
        rows = np.arange(self.losses.shape[1])
        found = [*self._pairs(rows), *self._peeled(rows)]
        return sorted(found, key=lambda each: each.length)

    def alone(self, rows: Ints) -> Assembly:
        piece = int((lengths := self.losses[:, rows].sum(axis=1) + self.costs).argmin())
        return Assembly(float(lengths[piece]), [self.trees[piece]], [rows], [piece])

    def _pairs(self, rows: Ints) -> Iterator[Assembly]:
        if len(rows) < 2:
            return
        lines, below = self._running(self.losses, rows)
        low, high = ((side + self.costs[:, None, None]).min(axis=0) for side in (below, below[..., -1:] - below))
        lengths = np.where(np.diff(lines) > 0, (low + high)[:, :-1], np.inf) + self.quantities.costs[:, None]
        for quantity in lengths.min(axis=1).argsort()[:_QUANTITIES_KEPT]:
            if lengths[quantity, cut := lengths[quantity].argmin()] < np.inf:
                threshold = lines[quantity, cut : cut + 2].mean()
                is_below = self.quantities.values[quantity, rows] < threshold
                yield from self._joined(self.alone(rows[is_below]), self.alone(rows[~is_below]), quantity, threshold)
        values, losses = self.values[:, rows], self.losses[:, rows]
        for code, is_first in ((op.MIN, values[:, None] < values), (op.MAX, values[:, None] > values)):
            lengths = np.where(is_first, losses[:, None], losses).sum(axis=2) + self.costs[:, None] + self.costs
            lengths[is_first.all(axis=2) | ~is_first.any(axis=2)] = np.inf
            first, last = divmod(int(lengths.argmin()), len(values))
            if lengths[first, last] < np.inf:
                regimes = [rows[is_first[first, last]], rows[~is_first[first, last]]]
                tree = apply(code, self.trees[first], self.trees[last])
                yield Assembly(lengths[first, last] + _CUT_COST / 2, [tree], regimes, [first, last])

    def _peeled(self, rows: Ints) -> Iterator[Assembly]:
        """One piece at an end of some quantity, and the best pair on the rest."""
        lines, below = self._running(self.losses - self.losses.min(axis=0) - _PEELING_GAIN, rows)
        for is_low, side in ((True, below), (False, below[..., -1:] - below)):
            regrets = np.where(np.diff(lines) > 0, side.min(axis=0)[:, :-1], np.inf) + self.quantities.costs[:, None]
            quantity, cut = divmod(int(regrets.argmin()), len(rows) - 1)
            threshold = lines[quantity, cut : cut + 2].mean()
            is_peeled = (self.quantities.values[quantity, rows] < threshold) == is_low
            if is_peeled.any() and (rest := min(self._pairs(rows[~is_peeled]), key=lambda e: e.length, default=None)):
                low, high = (self.alone(rows[is_peeled]), rest)[:: 1 if is_low else -1]
                yield from self._joined(low, high, quantity, threshold)

    def _running(self, losses: Floats, rows: Ints) -> tuple[Floats, Floats]:
        """Each quantity in ascending order, and the sums of the losses up to each row: pieces × quantities × rows."""
        lines = self.quantities.values[:, rows]
        return np.sort(lines), losses[:, rows[lines.argsort()]].cumsum(axis=2)

    def _joined(self, low: Assembly, high: Assembly, quantity: int, threshold: float) -> Iterator[Assembly]:
        if set(low.pieces) & set(high.pieces) and len(low.pieces + high.pieces) == 2:
            return
        spellings, condition = [], (self.quantities.trees[quantity], constant(threshold))
        for first, last in itertools.product(low.spellings, high.spellings):
            spellings.append(apply(op.IF, first, *condition, last))
            spellings += [apply(code, first, last) for code in self._extremes(low, high)]
        length = low.length + high.length + _CUT_COST + self.quantities.costs[quantity]
        yield Assembly(length, spellings, low.regimes + high.regimes, low.pieces + high.pieces)

    def _extremes(self, low: Assembly, high: Assembly) -> Iterator[int]:
        """`min` if each side's piece is mostly the least on its rows, and likewise `max`."""
        gaps: list[Floats] = []
        for own, other in itertools.permutations((low, high)):
            for (piece, rows), rival in itertools.product(zip(own.pieces, own.regimes, strict=True), other.pieces):
                gaps.append(self.values[piece, rows] - self.values[rival, rows])
        are_less: Flags = np.concatenate(gaps) < 0
        least = _AGREEING if len(gaps) == 2 else 0.5
        yield from [op.MIN] * bool(are_less.mean() >= least) + [op.MAX] * bool(1 - are_less.mean() >= least)
