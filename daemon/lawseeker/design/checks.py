"""Points that settle a particular doubt, which the default strategy asks for before any other."""

import numpy as np

from lawseeker.design.space import Space
from lawseeker.fitting.data import Data
from lawseeker.fitting.repeats import LARGEST_STEP, find_probes, open_suspects, probe_step, repeatability
from lawseeker.formula.arrays import Floats
from lawseeker.search.forecasts import hits_needed, streak
from lawseeker.search.population import Population

_LABELS_BEFORE_PROBES = 7  # most exact laws are matched by then, and a probe adds nothing for matching
_LABELS_BEFORE_PAIR_PROBES = 13  # with two variables there is less to split
_LABELS_BEFORE_REPLICATES = 8
_SPARE_LABELS = 5  # beyond the constants: before that, the residuals say little
_LABELS_PER_REPLICATE = 3
_MOST_REPLICATES = 20
_BEYOND_CHANCE = ((1, 1000.0), (4, 15.0), (8, 4.0), (12, 3.0))  # replicates, and residuals over their scatter
_MOST_SUSPECTS = 3


def checks(data: Data, population: Population, space: Space) -> Floats:
    """Second measurements of suspect labels, then probes for slopes or a replicate for the noise. Often none."""
    if not population.models:
        return data.inputs[:0]
    leader = population.models[0]
    suspects = np.setdiff1d(open_suspects(data, leader), _repeated_rows(data)).astype(int)
    points = [data.inputs[suspects[-_MOST_SUSPECTS:]]]
    if not leader.exact and np.isnan(data.sigmas).all():
        probes = _probes(data, space)
        probes = probes[space.allows(probes)]
        points.append(probes if len(probes) else _replicate(data, population, space))
    return np.vstack(points)


def _repeated_rows(data: Data) -> list[int]:
    return [row for rows in data.replicates for row in rows.tolist()]


def _probes(data: Data, space: Space) -> Floats:
    """Tiny steps from one labelled point. The first doubles as a replicate: if it meets noise, there are no more."""
    earliest = _LABELS_BEFORE_PROBES if data.variables > 2 else _LABELS_BEFORE_PAIR_PROBES
    known = find_probes(data)
    is_noisy = (known and known.are_noisy) or any(np.ptp(data.labels[rows]) for rows in data.replicates)
    if data.variables < 2 or not earliest <= len(data) <= 4 * earliest + data.variables or is_noisy:
        return data.inputs[:0]
    base = known.base if known else _most_central(data)
    point = data.inputs[base]
    if not data.labels[base] or (step := probe_step(data, base)) >= LARGEST_STEP:
        return data.inputs[:0]
    moves = step * np.abs(point) * np.where(space.highs - point > point - space.lows, 1, -1)
    wanted = (moves != 0) & (np.isnan(known.slopes) if known else True)
    return (point + np.diag(moves))[wanted]


def _most_central(data: Data) -> int:
    """The row of most ordinary inputs and label, where no variable is likely to have saturated."""
    ranks = np.column_stack([data.inputs, np.abs(data.labels)]).argsort(axis=0).argsort(axis=0)
    squares = (ranks - (len(data) - 1) / 2) ** 2
    return int((squares[:, :-1].mean(axis=1) + squares[:, -1]).argmin())


def _replicate(data: Data, population: Population, space: Space) -> Floats:
    """A point to measure again while it is open whether the residuals are noise or misfit."""
    leader = population.models[0]
    if len(data) < _LABELS_BEFORE_REPLICATES or leader.freedom < _SPARE_LABELS:
        return data.inputs[:0]
    repeats = repeatability(data, leader)
    is_misfit = any(repeats.freedom >= freedom and repeats.excess > excess for freedom, excess in _BEYOND_CHANCE)
    if repeats.explains_residuals or is_misfit or repeats.freedom >= _MOST_REPLICATES:
        return data.inputs[:0]
    is_due = repeats.freedom < 2 + (len(data) - _LABELS_BEFORE_REPLICATES) // _LABELS_PER_REPLICATE
    # Once the forecasts have held, the verdict waits for nothing else, and replicates come without a pause.
    if not is_due and (repeats.shows_misfit or streak(data, population) < hits_needed(population)):
        return data.inputs[:0]
    # Where the constants are least sure, a second label also does most for the fit.
    leverage = np.nan_to_num(leader.uncertainty(data.inputs) / leader.noise.deviation(data.labels).clip(min=1e-300))
    leverage[[*leader.suspects, *_repeated_rows(data)]] = -1
    leverage[~space.allows(data.inputs)] = -2
    return data.inputs[[leverage.argmax()]]
