"""Where the regimes of a formula meet. A threshold has no slope, so the labels on either side of it place it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply

_PLAUSIBLE = 1.92  # nats behind the best place: a 95% interval
_TAILS = 4.0  # Student's degrees of freedom, so that no wild label drags a threshold along
_HALVINGS = 50
_PAIRS = 12
_INVERSES = {op.ADD: op.SUBTRACT, op.SUBTRACT: op.ADD, op.MULTIPLY: op.DIVIDE, op.DIVIDE: op.MULTIPLY}


class Boundary(NamedTuple):
    """The regimes meet where the quantity has the value, which lies between `low` and `high`."""

    quantity: Formula
    value: float
    low: float
    high: float
    leaf: int | None = None  # which of the formula's constants the value is


class Condition:
    """One `a if g < c else b` of a formula, solved for its threshold: a constant if it has one, and else zero."""

    def __init__(self, formula: Formula, node: int) -> None:
        first, left, right, last = formula.operands(node)
        self.pieces = [Formula.from_tree(formula.grafted(node, formula.subtree(each).tree)) for each in (first, last)]
        self._sides = formula.subtree(left), formula.subtree(right)
        free = {leaf for leaf, owner in enumerate(formula.owners) if owner in formula.free_leaves}
        choices = [
            (formula.codes[at] == op.CONSTANT and formula.codes[:at].count(op.CONSTANT) in free, at == side, at, tree)
            for side, other in ((left, right), (right, left))
            for at, tree in _solutions(formula, side, formula.subtree(other).tree)
            if any(each.code >= op.VARIABLE for each in tree.postfix())
        ]
        difference = apply(op.SUBTRACT, *(side.tree for side in self._sides))
        is_free, _, at, tree = max(choices, default=(False, False, None, difference))
        self._quantity = Formula.from_tree(tree) if tree.size == 1 else simplified(Formula.from_tree(tree))
        self.value = 0.0 if at is None else formula.values[at]
        self.leaf = formula.codes[:at].count(op.CONSTANT) if is_free else None
        # One that is tied to a constant of a piece has a slope too, and is moved only if it is in the wrong gap.
        self._is_alone = self.leaf is not None and formula.owners.count(formula.owners[self.leaf]) == 1

    def boundary(self, inputs: Floats, labels: Floats, weights: Floats, scale: float | None = None) -> Boundary:
        """By the likelihood of each cut. Without the `scale` of the weighted residuals, their median gives it."""
        order = np.argsort(line := self._quantity.evaluate(inputs), kind="stable")
        holds = self._sides[0].evaluate(inputs) < self._sides[1].evaluate(inputs)
        pieces = self.pieces[:: 1 if np.mean(holds == (line < self.value)) >= 0.5 else -1]
        misses = np.abs([(piece.evaluate(inputs) - labels) * weights for piece in pieces])
        if scale is None:
            scale = 1.5 * float(np.median(np.fmin(*misses))) + 1e-12 * float(np.median(np.abs(labels * weights)))
        ratios = np.nan_to_num(misses[:, order] / max(scale, 1e-300), nan=1e30).clip(max=1e30)
        below, above = (_TAILS + 1) / 2 * np.log1p(ratios**2 / _TAILS)
        edges, losses = np.r_[-np.inf, line[order], np.inf], np.r_[0, np.cumsum(below - above)]
        losses[~(edges[:-1] < edges[1:])] = np.inf
        plausible, best = np.flatnonzero(losses <= losses.min() + _PLAUSIBLE), np.flatnonzero(losses == losses.min())
        value = self.value
        if self._is_alone or (self.leaf is not None and not edges[best[0]] <= value <= edges[best[-1] + 1]):
            cut = best[len(best) // 2]
            is_one_gap = len(best) == best[-1] - best[0] + 1
            gap = (edges[best[0]], edges[best[-1] + 1]) if is_one_gap else (edges[cut], edges[cut + 1])
            value = _shortest_between(*gap) if np.isfinite(gap).all() else value
        low, high = float(edges[plausible[0]]), float(edges[plausible[-1] + 1])
        return Boundary(self._quantity, float(value), low, high, self.leaf if self._is_alone else None)


def _solutions(formula: Formula, node: int, equal: Node) -> Iterator[tuple[int, Node]]:
    """Each number that sums and products alone lead to in the subtree, and what it is if the subtree is `equal`."""
    code = formula.codes[node]
    if code <= op.NUMBER:
        yield node, equal
    elif code in _INVERSES:
        first, last = formula.operands(node)
        before, after = formula.subtree(first).tree, formula.subtree(last).tree
        yield from _solutions(formula, first, apply(_INVERSES[code], equal, after))
        is_symmetric = code in (op.ADD, op.MULTIPLY)
        yield from _solutions(
            formula, last, apply(_INVERSES[code], equal, before) if is_symmetric else apply(code, before, equal)
        )


def conditions(formula: Formula) -> list[Condition]:
    return [Condition(formula, node) for node, code in enumerate(formula.codes) if code == op.IF]


def placed(formula: Formula, inputs: Floats, labels: Floats, weights: Floats) -> Formula:
    """With each free threshold where it best divides the labels between the pieces as they are."""
    for index in range(formula.codes.count(op.IF)):
        if (leaf := (condition := conditions(formula)[index]).leaf) is not None:
            value = condition.boundary(inputs, labels, weights).value
            if formula.parameters:
                value = min(max(value, formula.parameters[leaf].low), formula.parameters[leaf].high)
            formula = formula.with_constants(
                np.where(np.equal(formula.owners, formula.owners[leaf]), value, formula.constants)
            )
    return formula


def _shortest_between(low: float, high: float) -> float:
    """The number of fewest digits, which a law's threshold is likely to be."""
    middle = low / 2 + high / 2
    roundings = (0.0, *(float(f"{middle:.{digits}e}") for digits in range(16)))
    return next((each for each in roundings if low < each < high), middle)


def crossings(quantity: Formula, value: float, starts: Floats, ends: Floats) -> Floats:
    """Where the quantity reaches the value, on each line from a point where it is less to one where it is more."""
    for _ in range(_HALVINGS):
        middles = starts / 2 + ends / 2
        is_less = (quantity.evaluate(middles) < value)[:, None]
        starts, ends = np.where(is_less, middles, starts), np.where(is_less, ends, middles)
    return starts


def kinks(formula: Formula, covariance: Floats, quantile: float, points: Floats) -> Iterator[Boundary]:
    """Those of `min` and `max` that lie at one value of one variable, with intervals from the constants' errors."""
    for node in (node for node, code in enumerate(formula.codes) if code in (op.MIN, op.MAX)):
        gap = replace(own := formula.subtree(node), codes=own.codes[:-1] + bytes([op.SUBTRACT]))
        values = gap.evaluate(points)
        if not (count := min((values < 0).sum(), (values > 0).sum(), _PAIRS)):
            continue
        places = crossings(gap, 0.0, points[values < 0][:count], points[values > 0][:count])
        spans = np.ptp(points, axis=0)
        level = [column for column in gap.columns if np.ptp(places[:, column]) < 1e-7 * spans[column]]
        if len(level) == 1:
            place, step = places[:1], 1e-6 * spans * (np.arange(len(spans)) == level[0])
            slope = (gap.evaluate(place + step) - gap.evaluate(place - step))[0] / (2 * step.sum())
            leaves = formula.codes[: formula.starts[node]].count(op.CONSTANT) + np.arange(len(gap.constants))
            shifts = gap.gradient(place)[0] / slope
            margin = quantile * math.sqrt(abs(shifts @ covariance[np.ix_(leaves, leaves)] @ shifts))
            value = float(f"{place[0, level[0]]:.12g}")
            yield Boundary(Formula(bytes([op.VARIABLE + level[0]]), (0.0,)), value, value - margin, value + margin)
