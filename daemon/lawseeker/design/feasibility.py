"""Learns where the experiment cannot be done from the points where it could and could not."""

import numpy as np
from numpy.random import Generator

from lawseeker.design.gaussian_process import MAX_ROWS, GaussianProcess
from lawseeker.design.sampling import sample, thin
from lawseeker.design.situation import Situation
from lawseeker.fitting.data import Scope
from lawseeker.formula.arrays import Flags, Floats

_SAFE = 1.0  # how many standard deviations a point must lie on the feasible side
_CAUTION = 6.0  # and how many more, for each failure per trial
_BLUR = 0.2  # the noise that lets a smooth process pass for a step
_POINTS, _EDGES, _CORNERS = 1000, 0.05, 32


class Feasibility:
    """Regresses +1 for a label and -1 for an infeasible point, and reads the sign with its certainty."""

    def __init__(self, situation: Situation, rng: Generator, impossible: Floats | None = None) -> None:
        """By default it learns from all the points that asks are to avoid."""
        self._space = situation.space
        self._process = None
        impossible = situation.avoided if impossible is None else impossible
        self._margin = _SAFE + _CAUTION * len(impossible) / max(len(impossible) + len(situation.labelled), 1)
        if len(impossible) and len(situation.labelled):
            good, bad = (thin(rows, MAX_ROWS // 2, rng) for rows in (situation.labelled, impossible))
            signs = np.repeat([1.0, -1.0], [len(good), len(bad)])
            self._process = GaussianProcess(self._space.to_unit(np.vstack([good, bad])), signs, least_noise=_BLUR)

    def safe(self, points: Floats, at_least: int = 0) -> Flags:
        """Which points are likely to be feasible. If too few are, the `at_least` likeliest pass."""
        if self._process is None:
            return np.ones(len(points), bool)
        blocks = np.array_split(self._space.to_unit(points), len(points) // 4096 + 1)
        mean, variance = np.hstack([self._process.predict(block) for block in blocks])
        margin = mean / np.sqrt(variance + _BLUR**2)
        safe = margin >= self._margin
        safe[np.argsort(-margin)[:at_least]] = True
        return safe


def scope_of(situation: Situation) -> Scope:
    """Corners need a margin from the infeasible points as others do, and count only for the inputs that are set."""
    rng, space = np.random.default_rng(0), situation.space.whole
    points = feasible_points(situation)
    corners = np.where(
        space.controlled, space.from_unit(space.to_unit(points[: 4 * _CORNERS]).round()), points[: 4 * _CORNERS]
    )
    corners = corners[space.allows(corners) & Feasibility(situation, rng, situation.impossible).safe(corners)]
    return Scope(points, rng.permutation(np.unique(corners, axis=0))[:_CORNERS])


def feasible_points(situation: Situation) -> Floats:
    """The same points each time, standing for all that can be measured. Observed inputs take their past values."""
    rng, space = np.random.default_rng(0), situation.space.whole
    points = sample(space, _POINTS, rng, edges=_EDGES)
    if len(labelled := situation.labelled):
        points[:, ~space.controlled] = labelled[rng.integers(len(labelled), size=len(points))][:, ~space.controlled]
    return points[Feasibility(situation, rng, situation.impossible).safe(points, at_least=len(points) // 10 + 1)]
