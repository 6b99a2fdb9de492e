"""The ways in which labels may scatter about a law. Each formula is scored under the one that suits it best."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Noise
from lawseeker.formula.arrays import Floats
from lawseeker.formula.evaluator import aligned_zeros

EXACT = 1e-12  # a relative error that floating-point arithmetic alone can explain
ADDITIVE, RELATIVE = 0, 1  # the first two kinds; the others mix them

_MIXED_KNEES = (0.2, 0.6)  # quantiles of |label| at which a mixed kind turns from additive to relative
_MIXED_COST = 2.0
_SIZES = (1e-290, 1e300)  # labels count as lying between these, so that a weight neither overflows nor vanishes
_SIGMAS = (1e-16, 1e30)  # relative to the label, likewise
_WILD_COST = math.log(100 * 20)  # one label in 100 is wild, of either sign and anywhere in four decades
_ROWS_PER_WILD_LABEL = 8
_REPEAT_DEVIATIONS = 30


class Scatter(NamedTuple):
    """Each kind fixes the labels' standard deviations up to one scale, which is inferred."""

    shapes: Floats  # kinds × 2: the additive and the relative noise at scale one
    weights: Floats  # kinds × padded rows: one over each label's deviation at scale one
    costs: Floats  # of each kind, in nats, with the logarithms of those deviations
    floors: Floats  # the least scale of each kind that rounding or the user's sigmas allow
    exact_scales: Floats  # the scale at which a formula counts as exact, whatever the floor
    wild_costs: Floats  # of calling each label wild
    most_wild: int


def new_scatter(data: Data, known: Noise | None = None) -> Scatter:
    """`known` is the noise found so far, against which the sigmas that only some labels have are weighed."""
    sizes = np.abs(data.labels).clip(*_SIZES) * (data.labels != 0)
    nonzero = sizes[sizes > 0] if sizes.any() else np.ones(1)
    sizes = np.maximum(sizes, max(nonzero.min(), 1e-100 * nonzero.max()))
    shapes = np.array([(nonzero.max(), 0), (0, 1), *((knee, 1) for knee in np.quantile(nonzero, _MIXED_KNEES))])
    deviations = np.hypot(shapes[:, :1], shapes[:, 1:] * sizes)
    floors = np.sqrt(np.mean((rounding_errors(data.labels) / deviations) ** 2, axis=1)).clip(min=EXACT)
    exact_scales = np.full(len(shapes), EXACT)
    if (given := ~np.isnan(data.sigmas)).any():
        sigmas = (data.sigmas / sizes).clip(*_SIGMAS)[given] * sizes[given]
        scales = np.median(sigmas / deviations[:, given], axis=1)
        if given.all():
            floors = exact_scales = scales
        elif known:
            scales = np.median(known.deviation(sizes) / deviations, axis=1).clip(1e-4 * scales, 1e4 * scales)
        deviations[:, given] = (sigmas / scales[:, None]).clip(min=1e-305)
    weights = aligned_zeros(len(shapes), len(data))
    weights[:, : len(data)] = 1 / deviations
    costs = np.log(deviations).sum(axis=1) + _MIXED_COST * shapes.all(axis=1)
    wild_costs = _WILD_COST + np.log(np.maximum(sizes, np.median(nonzero)))
    wild_costs[_confirmed(data, known)] = np.inf
    return Scatter(shapes, weights, costs, floors, exact_scales, wild_costs, len(data) // _ROWS_PER_WILD_LABEL)


def rounding_errors(labels: Floats) -> Floats:
    """The standard deviation that each label has from being written to few digits or few decimals."""
    written = [Decimal(repr(label)).normalize() for label in labels[labels != 0][-200:].tolist()]
    if not written:
        return np.zeros(len(labels))
    digits = max(len(number.as_tuple().digits) for number in written)
    last_place = min(int(number.as_tuple().exponent) for number in written)
    with np.errstate(divide="ignore"):
        places = np.maximum(np.floor(np.log10(np.abs(labels))) - digits + 1, last_place)
    return 10.0**places / math.sqrt(12)


def _confirmed(data: Data, known: Noise | None) -> list[int]:
    """Rows that a second measurement has repeated, which are surely no slip of the hand.

    It must agree to within a tenth, and more closely where the noise is known to be far smaller than that.
    """
    gaps = np.minimum(0.1 * np.abs(data.labels), _REPEAT_DEVIATIONS * known.deviation(data.labels) if known else np.inf)
    confirmed = []
    for rows in data.replicates:
        rows = rows[np.argsort(data.labels[rows])]
        agree = np.diff(data.labels[rows]) <= gaps[rows[1:]]
        confirmed += [*rows[1:][agree], *rows[:-1][agree]]
    return confirmed
