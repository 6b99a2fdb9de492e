"""What measuring a point again, or a point a hair's breadth away, tells about the noise and the slopes."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.scatter import rounding_errors
from lawseeker.formula.arrays import Floats, Ints

SMALLEST_STEP, LARGEST_STEP = 3e-7, 5e-3  # of a probe, relative to its variable
_STEEPEST = 1000.0  # no law changes this many times faster than its variable, so a probe that does has met noise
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

    @property
    def explains_residuals(self) -> bool:
        return self.freedom >= 2 and self.excess <= (1.5 if self.freedom < 4 else 1.9)

    @property
    def shows_misfit(self) -> bool:
        return self.freedom >= 1 and self.excess > (1000 if self.freedom < 2 else 6 if self.freedom < 4 else 2.5)


def probe_step(data: Data, base: int) -> float:
    """The relative step at which rounding and curvature spoil a slope about equally."""
    rounding = rounding_errors(data.labels)[base] / abs(data.labels[base])
    return max(2 * math.sqrt(rounding), SMALLEST_STEP)


def find_probes(data: Data) -> Probes | None:
    if data.variables < 2:
        return None
    inputs = data.inputs[:_MOST_ROWS]
    moves = inputs[None] - inputs[:, None]
    are_beside = ((moves != 0).sum(axis=2) == 1) & (np.abs(moves) <= LARGEST_STEP * np.abs(inputs[:, None])).all(axis=2)
    if not are_beside.any() or not data.labels[base := int(are_beside.sum(axis=1).argmax())]:
        return None
    rows = np.flatnonzero(are_beside[base])
    columns = (moves[base, rows] != 0).argmax(axis=1)
    steps = moves[base, rows, columns]
    slopes = np.full(data.variables, np.nan)
    with np.errstate(all="ignore"):
        ratios = data.labels[rows] / data.labels[base]
        slopes[columns] = 2 * (ratios - 1) / (ratios + 1) / steps
    are_noisy = not (np.abs(slopes[columns] * inputs[base, columns]) < _STEEPEST).all()
    return Probes(base, rows, slopes, float(np.abs(steps / inputs[base, columns]).max()), are_noisy)


def repeatability(data: Data, model: Model) -> Repeatability:
    values = model.predict(data.inputs)
    trusted = np.ones(len(data), bool)
    trusted[list(model.suspects)] = False
    if not np.isnan(data.sigmas).any():
        squares = (((data.labels - values) / data.sigmas)[trusted] ** 2).sum()
        return Repeatability(math.inf, math.sqrt(squares / max(model.freedom, 1)))
    deviations = model.noise.deviation(data.labels).clip(min=1e-300)
    residuals = (data.labels - values) / deviations
    groups = data.replicates[-_MOST_ROWS:]
    if (probes := find_probes(data)) and probes.step <= 10 * SMALLEST_STEP:
        groups = [np.r_[probes.base, probes.rows], *(rows for rows in groups if probes.base not in rows)]
    groups = [rows[trusted[rows]] for rows in groups if trusted[rows].sum() > 1]
    freedom = sum(len(rows) - 1 for rows in groups)
    if not freedom:
        return Repeatability(0, math.nan)
    scatter = sum(len(rows) * residuals[rows].var() for rows in groups) / freedom
    rounding = np.mean((rounding_errors(data.labels) / deviations) ** 2)
    return Repeatability(freedom, 1 / math.sqrt(max(scatter, rounding, 1e-30)))


def open_suspects(data: Data, model: Model) -> list[int]:
    """The model's suspect rows at whose points no other measurement has borne the model out."""
    suspects = set(model.suspects)
    groups = (rows.tolist() for rows in data.replicates) if suspects else ()
    return sorted(suspects.difference(*(rows for rows in groups if not suspects.issuperset(rows))))
