"""Haut's Algorithm 1: a few formulas that are each the best in one part of the space."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from lawseeker.design.sampling import thin
from lawseeker.design.situation import Situation
from lawseeker.design.space import Space
from lawseeker.design.uncertainty import Measure
from lawseeker.formula.arrays import Floats

if TYPE_CHECKING:
    from lawseeker.fitting.data import Data
    from lawseeker.formula.formula import Formula

_FEWEST, _MOST = 3, 10
_MAX_ROWS = 1000


def select_ensemble(formulas: Sequence[Formula], data: Data, space: Space, rng: Generator) -> list[Formula]:
    """For each cluster of the labels, the best formula not yet chosen. Empty if that makes fewer than three."""
    data = data.take(thin(np.arange(len(data)), _MAX_ROWS, rng))
    unit = space.to_unit(data.inputs).round(4)  # k-means cannot tell closer points apart
    count = min(len(np.unique(unit, axis=0)), len(formulas), _MOST)
    if count < _FEWEST:
        return []
    from sklearn.cluster import KMeans

    clusters = KMeans(count, random_state=rng.integers(2**31)).fit_predict(unit)
    with np.errstate(all="ignore"):
        squares = (np.array([formula.evaluate(data.inputs) for formula in formulas]) - data.labels) ** 2
    chosen: list[int] = []
    for cluster in range(count):
        ranking = np.argsort(squares[:, clusters == cluster].sum(axis=1), kind="stable")
        chosen.append(next(index for index in ranking if index not in chosen))
    return [formulas[index] for index in chosen]


def next_ensemble(situation: Situation, rng: Generator) -> list[Formula]:
    """The ensemble of one output. Those that have a population take turns."""
    searched = [(output.population.formulas, output.data) for output in situation.outputs if output.population]
    if not searched:
        return []
    turn = max(len(data) for _, data in searched) + len(situation.pending)
    return select_ensemble(*searched[turn % len(searched)], situation.space, rng)


def disagreement(ensemble: Sequence[Formula], measure: Measure, points: Floats) -> Floats:
    """The measure at each point. It is -inf where it or a member is not finite, and everywhere without members."""
    if not ensemble:
        return np.full(len(points), -np.inf)
    responses = np.array([formula.evaluate(points) for formula in ensemble])
    with np.errstate(all="ignore"):
        values = measure(responses)
    return np.where(np.isfinite(values) & np.isfinite(responses).all(axis=0), values, -np.inf)
