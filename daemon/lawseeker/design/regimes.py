"""The labels that a law with regimes needs: some in each piece, and some that narrow down and test each boundary."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np

from lawseeker.design.regions import Region
from lawseeker.design.sampling import unseen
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
_ROUND = 6.0  # times the interval: a threshold whose last digit is worth so much is likely to be the typed one
_CLEAR = 3.0  # times the noise
_BESIDE_EXACT, _BESIDE_NOISY = 0.005, 0.04  # of the space, on either side of a kink


class Narrowing(NamedTuple):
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


def untried_regimes(model: Model, data: Data, points: Floats) -> Iterator[Region]:
    """The pieces that have few labels, and the sides of each kink, where a small jump would hide."""
    formula = model.formula
    for node in (node for node, code in enumerate(formula.codes) if code in op.PIECEWISE):
        ends = [formula.subtree(formula.operands(node)[end]) for end in (0, -1)]
        first, last = (Formula.from_tree(formula.grafted(node, end.tree)) for end in ends)
        for end, other in zip(ends, (last, first), strict=True):
            gaps = partial(_gaps, model, other)
            inside, own = partial(_are_within, gaps, 0.0, np.inf), gaps(points)
            if len(set(data.point_keys[inside(data.inputs)])) < _SPARE_POINTS + len(end.columns):
                yield Region("enough points in each of its regimes", inside, inside)
            if formula.codes[node] != op.IF and len(clear := np.sort(own[own > _CLEAR])):
                count = int(len(points) * (_BESIDE_EXACT if model.exact else _BESIDE_NOISY))
                beside = partial(_are_within, gaps, _CLEAR / 2, clear[min(count, len(clear) - 1)])
                if not beside(data.inputs).any():
                    yield Region("the points beside a kink", beside, beside)


def _gaps(model: Model, other: Formula, points: Floats) -> Floats:
    """In units of the noise. They are large where the other formula is undefined."""
    values = model.predict(points)
    gaps = np.abs(values - other.evaluate(points)) / model.noise.deviation(values).clip(min=1e-300)
    return np.where(np.isnan(values), 0.0, np.nan_to_num(gaps, nan=1e300))


def _are_within(gaps: Callable[[Floats], Floats], low: float, high: float, points: Floats) -> Flags:
    return (low < (own := gaps(points))) & (own <= high)


def narrowings(model: Model, data: Data, points: Floats, space: Space) -> Iterator[Narrowing]:
    """Of the boundaries that are still open, and that labels can settle. `points` stand for the space.

    Halving an interval agrees with any quantity, so the last step is a test: two labels astride the boundary.
    """
    for condition, boundary in zip(conditions(model.formula), model.boundaries, strict=False):
        quantity, value, low, high, _ = boundary
        line = quantity.evaluate(points)
        if not (np.isfinite(high - low) and (line < value).any() and (line > value).any()):
            continue
        fixed = np.random.default_rng(zlib.crc32(quantity.codes))
        lines = fixed.choice(points[line < value], _LINES), fixed.choice(points[line > value], _LINES)
        jumps = _jumps(model, condition, crossings(quantity, value, *lines))
        share = max(_NEGLIGIBLE_ERROR / max(float(np.mean(jumps**2)), 1.0), _NEGLIGIBLE_SHARE)
        nearest = np.sort(np.abs(line - value))[len(line) // 20]
        margin = 4 ** np.rint(np.log(nearest * share * 10 + 1e-300) / np.log(4))  # the same from label to label
        is_narrow = value - 1.01 * margin <= low and high <= value + 1.01 * margin
        is_round = condition.leaf is None or 10.0 ** int(
            Decimal(repr(value)).normalize().as_tuple().exponent
        ) > _ROUND * (high - low)
        wanted = points[:0]
        if (is_round and not is_narrow) or (is_narrow and len(space) > 1 and np.median(jumps) > _CLEAR):
            pairs = np.stack([_settable(crossings(quantity, value + e, *lines), space) for e in (-margin, margin)], 1)
            usable = (space.allows(pair).all() and _are_astride(boundary, pair) for pair in pairs)
            wanted = np.vstack([wanted, *pairs[np.fromiter(usable, bool) & (jumps >= np.median(jumps))][:1]])
            wanted = wanted[unseen(wanted, data.inputs)]
        if not (is_narrow or len(wanted)):
            wanted = _halving(boundary, points, space, np.random.default_rng(len(data)))
        if len(wanted):
            yield Narrowing(boundary, wanted)


def _halving(boundary: Boundary, points: Floats, space: Space, rng: np.random.Generator) -> Floats:
    """Each point comes from another stretch of the boundary, which tells rival quantities apart."""
    quantity, _, low, high, _ = boundary
    line, found = quantity.evaluate(points), [points[:0]]
    for value in (low + cut * (high - low) for cut in _CUTS):
        if (line < value).any() and (line > value).any():
            starts, ends = rng.choice(points[line < value], _LINES), rng.choice(points[line > value], _LINES)
            own = quantity.evaluate(places := _settable(crossings(quantity, value, starts, ends), space))
            found.append(places[space.allows(places) & (low < own) & (own < high)][:1])
    return np.vstack(found)


def _settable(points: Floats, space: Space) -> Floats:
    return space.complete(np.column_stack([each.snap(points[:, at]) for at, each in enumerate(space.variables)]))


def _are_astride(boundary: Boundary, pair: Floats) -> bool:
    below, above = boundary.quantity.evaluate(pair)
    return bool(below < boundary.value < above)


def _jumps(model: Model, condition: Condition, points: Floats) -> Floats:
    """In units of the noise. Where a piece is undefined, the jump counts as large."""
    below, above = (piece.evaluate(points) for piece in condition.pieces)
    noise = np.fmin(model.noise.deviation(below), model.noise.deviation(above)).clip(min=1e-300)
    return np.nan_to_num(np.abs(above - below) / noise, nan=1e3).clip(max=1e3) + 1e3 * model.exact
