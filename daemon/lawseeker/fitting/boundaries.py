"""Where the regimes of a formula meet. A threshold has no slope, so the labels on either side of it place it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import apply

_PLAUSIBLE = 1.92  # nats behind the best place: a 95% interval
_TAILS = 4.0  # Student's degrees of freedom, so that no wild label drags a threshold along
_HALVINGS = 50
_PAIRS = 12


class Boundary(NamedTuple):
    """The regimes meet where the quantity has the value, which lies between `low` and `high`."""

    quantity: Formula
    value: float
    low: float
    high: float
    leaf: int | None = None  # which of the formula's constants the value is


class Condition:
    """One `a if g < c else b` of a formula."""

    def __init__(self, formula: Formula, node: int) -> None:
        self._formula, (first, left, right, last) = formula, formula.operands(node)
        self._is_turned = not formula.subtree(left).columns
        compared, self._threshold = (right, left) if self._is_turned else (left, right)
        self._quantity, other = formula.subtree(compared), formula.subtree(self._threshold)
        self.leaf = formula.codes[: self._threshold].count(op.CONSTANT) if other.codes == bytes([op.CONSTANT]) else None
        if other.columns:
            self._quantity = Formula.from_tree(apply(op.SUBTRACT, self._quantity.tree, other.tree))
        self.value = 0.0 if other.columns else float(other.evaluate(np.zeros((1, 1)))[0])
        pieces = (formula.subtree(root).tree for root in ((last, first) if self._is_turned else (first, last)))
        self.below, self.above = (Formula.from_tree(formula.grafted(node, piece)) for piece in pieces)

    @property
    def is_movable(self) -> bool:
        """A threshold that is tied to a constant of a piece has a slope, and is fitted like any other."""
        formula = self._formula
        return self.leaf in formula.free_leaves and formula.owners.count(self.leaf) == 1

    def boundary(self, inputs: Floats, labels: Floats, weights: Floats, scale: float | None = None) -> Boundary:
        """By the likelihood of each cut. Without the `scale` of the weighted residuals, their median gives it."""
        order = np.argsort(line := self._quantity.evaluate(inputs), kind="stable")
        misses = np.abs([(piece.evaluate(inputs) - labels) * weights for piece in (self.below, self.above)])
        if scale is None:
            scale = 1.5 * float(np.median(np.fmin(*misses))) + 1e-12 * float(np.median(np.abs(labels * weights)))
        ratios = np.nan_to_num(misses[:, order] / max(scale, 1e-300), nan=1e30).clip(max=1e30)
        below, above = (_TAILS + 1) / 2 * np.log1p(ratios**2 / _TAILS)
        edges, losses = np.r_[-np.inf, line[order], np.inf], np.r_[0, np.cumsum(below - above)]
        losses[~(edges[:-1] < edges[1:])] = np.inf
        plausible, best = np.flatnonzero(losses <= losses.min() + _PLAUSIBLE), np.flatnonzero(losses == losses.min())
        value = self.value
        if self.is_movable:
            cut = best[len(best) // 2]
            is_one_gap = len(best) == best[-1] - best[0] + 1
            gap = (edges[best[0]], edges[best[-1] + 1]) if is_one_gap else (edges[cut], edges[cut + 1])
            value = _shortest_between(*gap) if np.isfinite(gap).all() else value
        low, high = float(edges[plausible[0]]), float(edges[plausible[-1] + 1])
        return Boundary(self._quantity, value, low, high, self.leaf if self.is_movable else None)


def conditions(formula: Formula) -> list[Condition]:
    return [Condition(formula, node) for node, code in enumerate(formula.codes) if code == op.IF]


def placed(formula: Formula, inputs: Floats, labels: Floats, weights: Floats) -> Formula:
    """With each free threshold where it best divides the labels between the pieces as they are."""
    for index in range(formula.codes.count(op.IF)):
        if (condition := conditions(formula)[index]).is_movable and condition.leaf is not None:
            constants, value = list(formula.constants), condition.boundary(inputs, labels, weights).value
            own = formula.parameters[condition.leaf] if formula.parameters else None
            constants[condition.leaf] = min(max(value, own.low), own.high) if own else value
            formula = formula.with_constants(constants)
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
