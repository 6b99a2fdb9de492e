"""The labels that a law with regimes needs: some in each piece, and a few more each time that halve a boundary."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from lawseeker.design.regions import Region
from lawseeker.design.space import Space
from lawseeker.fitting.boundaries import Boundary, Condition, conditions, crossings
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.printer import shortest, to_python

_SPARE_POINTS = 3  # in a piece, beyond one for each of its variables
_NEGLIGIBLE_SHARE = 1e-4  # of the space
_NEGLIGIBLE_ERROR = 0.1  # the share of the space that may lie in the wrong piece, times its squared jump over the noise
_CUTS = (0.5, 0.25, 0.75)  # of the interval: a batch can quarter it
_LINES = 24


class Halving(NamedTuple):
    boundary: Boundary
    points: Floats


def described(boundary: Boundary, names: Sequence[str]) -> str:
    """With as many digits as tell the ends of the interval apart."""
    quantity, (low, high) = boundary.quantity, boundary[2:4]
    size = max(abs(low), abs(high))
    digits = int(np.clip(np.nan_to_num(np.log10(size / (high - low or 1e-300))), 0, 15)) + 2
    value, low_text, high_text = (shortest(float(f"{each:.{digits}g}")) for each in boundary[1:4])
    name = to_python(quantity.rounded([4] * quantity.size), names)
    is_sharp = high - low <= 1e-9 * size < np.inf
    return f"{name} = {boundary.value:.9g}" if is_sharp else f"{name} = {value} ({low_text} to {high_text})"


def thin_regimes(model: Model, data: Data) -> Iterator[Region]:
    formula = model.formula
    for node in (node for node, code in enumerate(formula.codes) if code in op.PIECEWISE):
        ends = [formula.subtree(formula.operands(node)[end]) for end in (0, -1)]
        first, last = (Formula.from_tree(formula.grafted(node, end.tree)) for end in ends)
        for end, other in zip(ends, (last, first), strict=True):
            inside = partial(_differ, formula, other)
            if len(set(data.point_keys[inside(data.inputs)])) < _SPARE_POINTS + len(end.columns):
                yield Region("enough points in each of its regimes", inside, inside)


def _differ(formula: Formula, other: Formula, points: Floats) -> Flags:
    values = formula.evaluate(points)
    return np.isfinite(values) & (values != other.evaluate(points))


def halvings(model: Model, points: Floats, space: Space, rng: np.random.Generator) -> Iterator[Halving]:
    """Of the boundaries whose place still matters, and can be narrowed. `points` stand for the space."""
    for condition, boundary in zip(conditions(model.formula), model.boundaries, strict=False):
        line = boundary.quantity.evaluate(points)
        marks = np.sort(line[np.isfinite(line)])
        if not (len(marks) and np.isfinite(boundary.high - boundary.low)):
            continue
        share = np.ptp(np.interp(boundary[2:4], marks, np.linspace(0, 1, len(marks))))
        cuts = (boundary.low + cut * (boundary.high - boundary.low) for cut in _CUTS)
        places = [_on_boundary(boundary, cut, points, space, rng) for cut in cuts] if share > _NEGLIGIBLE_SHARE else []
        jumps = [_jumps(model, condition, each) for each in places]
        if places and len(places[0]) and share * np.mean(jumps[0] ** 2) > _NEGLIGIBLE_ERROR:
            # Each comes from another stretch of the boundary, which tests the quantity too.
            chosen = (each[jump >= np.median(jump)][:1] for each, jump in zip(places, jumps, strict=True) if len(each))
            yield Halving(boundary, np.vstack(list(chosen)))


def _on_boundary(boundary: Boundary, value: float, points: Floats, space: Space, rng: np.random.Generator) -> Floats:
    quantity = boundary.quantity
    line = quantity.evaluate(points)
    sides = points[line < value], points[line > value]
    if not all(map(len, sides)):
        return points[:0]
    starts, ends = (rng.choice(side, _LINES) for side in sides)
    found = crossings(quantity, value, starts, ends)
    found = space.complete(np.column_stack([each.snap(found[:, at]) for at, each in enumerate(space.variables)]))
    line = quantity.evaluate(found)
    return found[space.allows(found) & (boundary.low < line) & (line < boundary.high)]


def _jumps(model: Model, condition: Condition, points: Floats) -> Floats:
    """In units of the noise. Where a piece is undefined, the jump counts as large."""
    below, above = condition.below.evaluate(points), condition.above.evaluate(points)
    noise = np.fmin(model.noise.deviation(below), model.noise.deviation(above)).clip(min=1e-300)
    return np.nan_to_num(np.abs(above - below) / noise, nan=1e3).clip(max=1e6)
