"""The observation model: the kinds of noise that a set of labels may have, laid out for `likelihood.py` to weigh.

Each formula is scored under the kind that suits it best. A kind is a `Noise` up to one scale, which is inferred.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.noise import Noise, Sharing
from lawseeker.fitting.priors import Priors
from lawseeker.formula.arrays import Floats
from lawseeker.formula.evaluator import aligned_zeros

_ARITHMETIC_ERROR = 1e-12  # a relative error that floating point alone can explain
_FINEST_ERROR = 4e-16  # what is left of that where labels vary by under a millionth
_NARROW = 1.5  # labels within this factor of each other cannot tell relative noise from additive
_MIXED_KNEES = (0.2, 0.6)  # quantiles of |label| at which a mixed kind turns from additive to relative
_SIZES = (1e-290, 1e300)  # labels count as lying between these, so that a weight neither overflows nor vanishes
WIDEST_RANGE = 1e-100  # of the deviations, so that their squares are finite
_NEAR_ZERO = 0.1  # of the smallest label: relative noise shrinks no further
_ROWS_READ = 20_000  # for a median or a quantile
_ROWS_PER_WILD_LABEL = 8
_REPEAT_SHARE, _REPEAT_DEVIATIONS = 0.1, 30


class Kind(NamedTuple):
    noise: Noise  # at scale one
    cost: float
    least: float = 0.0  # scale
    most: float = np.inf
    level: float = 1.0  # the share of the labels' size that the noise is at scale one


class Observation(NamedTuple):
    """Matrices have a line for each kind. At scale one, a label's variance is fixed + (relative * value / unit)²."""

    unit: float
    fixed: Floats
    relative: Floats
    present: Floats  # one line: zero for the padding
    costs: Floats  # with the logarithm of the unit for each label
    least_scales: Floats
    most_scales: Floats
    exact_scales: Floats  # labels that are met this closely were not rounded, however few their digits
    levels: Floats
    wild_costs: Floats  # of calling each label wild
    most_wild: int
    offset_unit: float  # the size of a block's offset at scale one, or zero if blocks share a gain
    scratch: Floats  # two lines: weights, and weighted residuals


def kinds_of(data: Data, priors: Priors) -> list[Kind]:
    """The first is plain least squares, or the user's own weights."""
    data = data.take(slice(None, None, len(data) // _ROWS_READ + 1)) if np.isnan(data.sigmas).all() else data
    sizes, spread = _sizes(data.labels), spread_of(data.labels)

    def level(deviations: Floats) -> float:
        return float(np.median(deviations / np.minimum(sizes, spread)))

    if data.has_all_sigmas:
        noise = _described(data.sigmas, sizes)
        return [
            Kind(noise, 0.0, 1.0, 1.0, level(data.sigmas)),
            Kind(noise, priors.noise_size, 1.0, level=level(data.sigmas)),
        ]
    kinds = [Kind(Noise(spread, 0.0), priors.noise_size)]
    if (declared := data.specification.noise) == "relative":
        kinds = [Kind(Noise(0.0, 1.0), priors.noise_size)]
    elif declared == "auto" and (np.ptp(np.sign(data.labels)) or sizes.max() > _NARROW * sizes.min()):
        knees = np.quantile(sizes, _MIXED_KNEES).tolist()
        kinds.append(Kind(Noise(0.0, 1.0), priors.noise_size))
        kinds += [Kind(Noise(knee, 1.0), priors.noise_size + priors.mixed_noise) for knee in knees]
    rounding = data.rounding.deviation(data.labels)
    kinds = [kind._replace(least=_root_mean_square(rounding / kind.noise.independent(sizes))) for kind in kinds]
    if level(rounding) > _ARITHMETIC_ERROR and np.isnan(data.sigmas).all() and declared == "auto":
        kinds.append(Kind(Noise(0.0, 0.0, rounding=data.rounding), 0.0, 1.0, 1.0, level(rounding)))
    return kinds


def new_observation(
    data: Data, kinds: list[Kind], priors: Priors, known: Noise | None, sharing: Sharing | None
) -> Observation:
    """`known` is the noise found so far, against which the sigmas that only some labels have are weighed."""
    sizes, rows, given = _sizes(data.labels), len(data), ~np.isnan(data.sigmas)
    unit, least_size = float(sizes.max()), np.where(data.labels == 0, 1.0, _NEAR_ZERO) * sizes.min()
    fixed, relative, present = aligned_zeros(len(kinds), rows), aligned_zeros(len(kinds), rows), aligned_zeros(1, rows)
    fixed[:], present[0, :rows] = 1.0, 1.0
    for line, kind in enumerate(kinds):
        deviations = np.maximum(
            replace(kind.noise, relative=0.0).independent(data.labels), kind.noise.relative * least_size
        )
        if given.any():
            scale = 1.0 if given.all() else _expected_scale(kind.noise, sizes, data.sigmas, known)
            deviations[given] = data.sigmas[given] / scale
        fixed[line, :rows] = (deviations.clip(min=_SIZES[0]) / unit).clip(WIDEST_RANGE, 1 / WIDEST_RANGE) ** 2
        relative[line, :rows] = kind.noise.relative * ~given
    if data.weights is not None:
        fixed[:, :rows] /= data.weights
        relative[:, :rows] /= np.sqrt(data.weights)
    costs, least, most, levels = np.array([kind[1:] for kind in kinds], float).T.copy()
    costs += rows * np.log(unit)
    errors = [1.0 if kind.noise.relative else unit / (kind.noise.additive or unit) for kind in kinds]
    exact = arithmetic_error(data.labels) * np.array(errors) * (least < most) * (not given.all())
    wild_costs = priors.wild_label + np.log(_distances(data.labels))
    wild_costs[_confirmed(data, known)] = np.inf
    return Observation(
        unit, fixed, relative, present, costs, np.maximum(least, exact), most, exact, levels, wild_costs,
        most_wild=rows // _ROWS_PER_WILD_LABEL * (data.specification.noise == "auto"),
        offset_unit=spread_of(data.labels) if sharing and not sharing.is_gain else 0.0,
        scratch=aligned_zeros(2, rows),
    )  # fmt: skip


def spread_of(labels: Floats) -> float:
    """How much the labels vary, whatever their offset. Equal labels have only their size."""
    unit = float(_sizes(labels).max())
    return max(unit * float(np.std(labels / unit)), _SIZES[0]) if np.ptp(labels / unit) else unit


def arithmetic_error(labels: Floats) -> float:
    """The relative error to put down to floating point. A large offset must not make room for noise."""
    return min(_ARITHMETIC_ERROR, max(1e-6 * spread_of(labels) / float(_sizes(labels).max()), _FINEST_ERROR))


def _sizes(labels: Floats) -> Floats:
    """Magnitudes, of which a zero takes the smallest other."""
    sizes = np.abs(labels).clip(*_SIZES) * (labels != 0)
    nonzero = sizes[sizes > 0] if sizes.any() else np.ones(1)
    return np.maximum(sizes, max(nonzero.min(), WIDEST_RANGE * nonzero.max()))


def _distances(labels: Floats) -> Floats:
    """The scale on which each label lies anywhere if it is wild: its distance from the others, or theirs."""
    some = slice(None, None, len(labels) // _ROWS_READ + 1)
    distances = _sizes(labels / 2 - np.median(labels[some] / 2))
    return 2 * np.maximum(distances, np.median(distances[some]))


def _root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def _described(sigmas: Floats, sizes: Floats) -> Noise:
    """The noise that follows the given sigmas best, which stands for them at points that have none."""
    knees = np.quantile(sizes, np.linspace(0, 1, 9)).tolist()
    shapes = [Noise(1.0, 0.0), Noise(0.0, 1.0), Noise(0.0, 0.0, 1.0), *(Noise(knee, 1.0) for knee in knees)]
    logs = [np.log(sigmas) - np.log(shape.independent(sizes)) for shape in shapes]
    best = int(np.argmin([each.std() * (1 + 0.2 * bool(place)) + 1e-6 * place for place, each in enumerate(logs)]))
    return shapes[best].scaled(
        float(np.exp(logs[best].max())) * _root_mean_square(np.exp(logs[best] - logs[best].max()))
    )


def _expected_scale(noise: Noise, sizes: Floats, sigmas: Floats, known: Noise | None) -> float:
    """The scale that a kind will have on the rows without a sigma. At first they are taken to be like the others."""
    alike = np.nanmedian(sigmas / noise.independent(sizes)).clip(1e-16, 1e30)
    if not known:
        return float(alike)
    return float(np.median(known.independent(sizes) / noise.independent(sizes)).clip(1e-4 * alike, 1e4 * alike))


def _confirmed(data: Data, known: Noise | None) -> list[int]:
    """Rows that a second measurement has repeated, which are surely no slip of the hand.

    It must agree to within a tenth, and more closely where the noise is known to be far smaller than that.
    """
    if not data.replicates:
        return []
    gaps = _REPEAT_SHARE * np.minimum(np.abs(data.labels), _distances(data.labels))
    gaps = np.minimum(gaps, _REPEAT_DEVIATIONS * known.deviation(data.labels) if known else np.inf)
    confirmed = []
    for rows in data.replicates:
        rows = rows[np.argsort(data.labels[rows])]
        agree = np.diff(data.labels[rows]) <= gaps[rows[1:]]
        confirmed += [*rows[1:][agree], *rows[:-1][agree]]
    return confirmed
