"""What measuring a point again, or a point close by, tells about the noise and the slopes."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.fitting.observation import spread_of
from lawseeker.fitting.score import SOLVER_TOLERANCE
from lawseeker.formula.arrays import Floats, Ints

SMALLEST_STEP, LARGEST_STEP = 3e-7, 5e-3  # of a probe, relative to its variable
_STEEPEST = 1000.0  # no law changes this many times faster than its variable, so a probe that does has met noise
_MOST_REPLICATES = 20
_EQUAL_BY_CHANCE = 30.0  # noise of this many times the rounding repeats a label about one time in thirty
_BEYOND_CHANCE = ((1, 1000.0), (4, 15.0), (8, 4.0), (12, 3.0))  # replicates, and residuals over their scatter
_WIDEST_SCALE = 8.0  # times the range of a variable
_NEIGHBOUR_ROWS, _ROWS_READ = 600, 10_000
_MOST_ROWS = 200  # probes are asked for early in a study, if at all


class Probes(NamedTuple):
    """Rows that each differ from the base row by a tiny step in one variable."""

    base: int
    rows: Ints
    slopes: Floats  # of log|label| by each variable; NaN where it has no probe
    step: float
    are_noisy: bool


class Repeatability(NamedTuple):
    """How a model's noise compares with the scatter between repeated measurements, which no misfit can inflate."""

    freedom: float  # infinite where the user gave the sigmas
    excess: float  # the model's noise over that scatter
    # Misfit can pass for noise of another kind, which the replicates bear out only where they happen to lie.
    rival_noise: Noise | None = None  # a kind under which the residuals would be too large, if there is one
    are_equal: bool = False  # every repeated label

    @property
    def is_exact(self) -> bool:
        """Whether the source repeats itself, as a simulator does, so that residuals are misfit and not noise."""
        by_replicates = self.are_equal and self.freedom * math.log(max(self.excess, 1)) > math.log(_EQUAL_BY_CHANCE)
        return by_replicates or (1 <= self.freedom < math.inf and self.excess > 1000)

    @property
    def explains_residuals(self) -> bool:
        return self.freedom >= 2 and self.excess <= _most_excess(self.freedom) and not self.rival_noise

    @property
    def is_settled(self) -> bool:
        """Whether more replicates would add nothing: the residuals are noise, or beyond all chance are not."""
        is_misfit = any(self.freedom >= freedom and self.excess > excess for freedom, excess in _BEYOND_CHANCE)
        return self.explains_residuals or self.is_exact or is_misfit or self.freedom >= _MOST_REPLICATES

    @property
    def shows_misfit(self) -> bool:
        return self.freedom >= 1 and self.excess > (1000 if self.freedom < 2 else 6 if self.freedom < 4 else 2.5)


def _most_excess(freedom: float) -> float:
    """A formula that misses by twice the noise shows a smaller excess than this only about once in twenty times."""
    return float(np.interp(freedom, (2, 4, 8, 16), (1.3, 1.45, 1.6, 1.75)))


def probe_step(data: Data, base: int) -> float:
    """The relative step at which rounding and curvature spoil a slope about equally."""
    rounding = data.rounding.deviation(data.labels[base]) / abs(data.labels[base])
    return max(2 * math.sqrt(rounding), SMALLEST_STEP)


def probe_scales(data: Data, points: Floats) -> Floats:
    """What a probe's step is a share of: the variable's value, unless that is mostly an offset."""
    return np.minimum(
        np.abs(points), _WIDEST_SCALE * np.ptp(np.vstack([data.inputs[:_MOST_ROWS], data.extent]), axis=0)
    )


def find_probes(data: Data) -> Probes | None:
    if data.variables < 2:
        return None
    inputs = data.inputs[:_MOST_ROWS]
    moves, scales = inputs[None] - inputs[:, None], probe_scales(data, inputs)
    are_beside = ((moves != 0).sum(axis=2) == 1) & (np.abs(moves) <= LARGEST_STEP * scales[:, None]).all(axis=2)
    if not are_beside.any() or not data.labels[base := int(are_beside.sum(axis=1).argmax())]:
        return None
    rows = np.flatnonzero(are_beside[base])
    columns = (moves[base, rows] != 0).argmax(axis=1)
    steps = moves[base, rows, columns]
    slopes = np.full(data.variables, np.nan)
    with np.errstate(all="ignore"):
        ratios = data.labels[rows] / data.labels[base]
        slopes[columns] = 2 * (ratios - 1) / (ratios + 1) / steps
    are_noisy = not (np.abs(slopes[columns] * scales[base, columns]) < _STEEPEST * _variation(data, base)).all()
    return Probes(base, rows, slopes, float(np.abs(steps / scales[base, columns]).max()), are_noisy)


def _variation(data: Data, row: int) -> float:
    """The share of a label that is not an offset common to all."""
    return min(1.0, _WIDEST_SCALE * float(np.ptp(data.labels / 2)) / abs(data.labels[row] / 2))


def repeatability(data: Data, model: Model) -> Repeatability:
    if len(data) > 2 * _ROWS_READ and not model.noise.shared:  # a sample would break blocks up
        rows = np.unique(np.r_[: len(data) : len(data) // _ROWS_READ, *data.replicates[-_MOST_ROWS:]])
        suspects = np.flatnonzero(np.isin(rows, model.suspects)).tolist()
        freedom = len(rows) - len(suspects) - model.formula.free_constants
        data, model = data.take(rows), replace(model, suspects=tuple(suspects), freedom=freedom)
    values, trusted, noise = model.predict(data.inputs), model.trusted(len(data)), model.noise
    deviations = noise.deviation(values).clip(min=1e-300)
    if noise.sigma_ratio and not noise.shared:
        if (as_given := Repeatability(math.inf, noise.sigma_ratio)).explains_residuals:
            return as_given
        deviations = noise.sigma_ratio * data.sigmas  # either they are too small, or the formula misses
    groups = data.replicates[-_MOST_ROWS:]
    are_equal = bool(groups) and not any(np.ptp(data.labels[rows]) for rows in groups)
    if not are_equal and (probes := find_probes(data)) and probes.step <= 10 * SMALLEST_STEP:
        groups = [np.r_[probes.base, probes.rows], *(rows for rows in groups if probes.base not in rows)]
    # Labels of one block repeat its error, and so say nothing of whether that is the formula's.
    blocks = model.blocks(data)
    groups = [rows[np.unique(blocks[rows], return_index=True)[1]] for rows in (each[trusted[each]] for each in groups)]
    groups = [rows for rows in groups if len(rows) > 1]
    freedom = len({block for rows in groups for block in blocks[rows[1:]].tolist()})

    def excess(deviations: Floats) -> float:
        residuals = (data.labels - values) / deviations
        scatter = sum(len(rows) * residuals[rows].var() for rows in groups) / sum(len(rows) - 1 for rows in groups)
        rounding = np.mean((data.rounding.deviation(data.labels) / deviations) ** 2)
        return math.sqrt((residuals[trusted] ** 2).sum() / max(model.freedom, 1) / max(scatter, rounding, 1e-30))

    size = float(np.abs(values).max()) or 1.0
    others = [Noise(size, 0.0)] * bool(noise.relative) + [Noise(1e-100 * size, 1.0)] * bool(noise.additive)
    if not groups:
        return Repeatability(0, math.nan, next(iter(others), None))
    rivals = (other for other in others if excess(other.deviation(values)) > _most_excess(freedom))
    return Repeatability(freedom, excess(deviations), next(rivals, None), are_equal)


def is_noise_free(data: Data, leader: Model) -> bool:
    """Whether the leader is exact, or as good as the solver behind the labels.

    A simulator repeats its own error, so only a short formula with a tiny residual can tell that from misfit. Each
    label must be met on its own scale, since R² is decided by the largest.
    """
    count = leader.formula.free_constants
    if leader.exact or leader.spare < 3 * count + 3 or count > 4 or not 1 - leader.r_squared < SOLVER_TOLERANCE**2:
        return leader.exact
    sizes = np.minimum(np.abs(data.labels), spread_of(data.labels))
    return bool(np.quantile(np.abs(data.labels - leader.predict(data.inputs)) / sizes, 0.9) <= 100 * SOLVER_TOLERANCE)


def open_suspects(data: Data, model: Model) -> list[int]:
    """The model's suspect rows at whose points no other measurement has borne the model out."""
    suspects = set(model.suspects)
    groups = (rows.tolist() for rows in data.replicates) if suspects else ()
    return sorted(suspects.difference(*(rows for rows in groups if not suspects.issuperset(rows))))


def has_smooth_residuals(data: Data, leader: Model) -> bool:
    """Noise is independent from one point to its nearest neighbour in another block, and misfit is not."""
    rows = np.flatnonzero(leader.trusted(len(data)))[-_NEIGHBOUR_ROWS:]
    inputs, values, blocks = data.inputs[rows], leader.predict(data.inputs[rows]), leader.blocks(data)[rows]
    residuals = (data.labels[rows] - values) / (
        data.sigmas[rows] if data.has_all_sigmas else leader.noise.deviation(values)
    )
    distances = np.zeros((len(rows), len(rows)))
    for column in leader.formula.columns:
        ranks = np.sort(inputs[:, column]).searchsorted(inputs[:, column])
        distances += np.subtract.outer(ranks, ranks) ** 2
    distances[blocks == blocks[:, None]] = np.inf
    correlation = np.corrcoef(residuals, residuals[distances.argmin(axis=1)])[0, 1]
    return bool(correlation > 0.15 + 4 / np.sqrt(len(np.unique(blocks))))
