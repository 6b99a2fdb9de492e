"""What the labels say of each guess: whether they reject it, and where it misses."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, fdtrc

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Judgement, Miss, Model
from lawseeker.fitting.repeats import has_smooth_residuals, repeatability
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.search.contest import MOST_ROWS, sample_rows

_DECISIVE = 5.0  # nats, or odds of 150 to 1
_CHANCE = 0.002  # that a right model shows so clear a pattern
_DEGREE = 3
_LEAST_FREEDOM = 2


def judged(guess: Model, leader: Model, data: Data) -> Model:
    """Both have been fitted to `data`."""
    gap = guess.description_length - leader.description_length
    if guess.exact:
        return replace(guess, judgement=Judgement("fits"))
    if data.specification.broken_trends(guess.predict, data.scope.points):
        return replace(guess, judgement=Judgement("trend"))
    if min(gap, gap - guess.complexity + leader.complexity) > _DECISIVE:
        judgement = Judgement("outdone")
    elif guess.spare < _LEAST_FREEDOM:
        judgement = Judgement("untested")
    elif _exceeds_scatter(guess, data):
        judgement = Judgement("scatter")
    elif _chance_of_pattern(guess, data) < _CHANCE or (guess.formula.columns and has_smooth_residuals(data, guess)):
        judgement = Judgement("pattern")
    else:
        judgement = Judgement("fits")
    if judgement.is_rejected:
        judgement = judgement._replace(miss=_miss(guess, leader, data))
    return replace(guess, judgement=judgement)


def undefined(guess: Formula, leader: Model, data: Data) -> Model:
    """A stand-in for a guess that no constants were found to define at every label."""
    gaps = np.isnan(guess.evaluate(data.inputs))
    rows = np.union1d(sample_rows(data, MOST_ROWS), np.flatnonzero(gaps)[:1])
    miss = _stretch(data.take(rows), np.where(gaps[rows], 1.0, -1.0 * len(rows)), guess, is_signed=True)[0]
    unknown = ((np.nan,) * len(guess.constants),) * len(guess.constants)
    judgement = Judgement("undefined", miss if gaps.any() else None)
    return Model(guess, np.inf, leader.noise, unknown, 0, False, (), np.nan, np.nan, support=0.0, judgement=judgement)


def _exceeds_scatter(model: Model, data: Data) -> bool:
    """That of the replicates, or that which the sigmas state unless replicates show them to be too small."""
    repeats, ratio = repeatability(data, model), model.noise.sigma_ratio or 0.0
    is_beyond_sigmas = chdtrc(model.freedom, model.freedom * ratio**2) < _CHANCE and not repeats.explains_residuals
    return bool(repeats.shows_misfit or is_beyond_sigmas)


def _chance_of_pattern(model: Model, data: Data) -> float:
    """An F test of the residuals against low powers of each variable's rank, and against the levels of each group."""
    data = data.take(model.trusted(len(data)))
    data = data.take(sample_rows(data, 5 * MOST_ROWS))
    values = model.predict(data.inputs)
    weights = 1 / (data.sigmas if data.has_all_sigmas else model.noise.deviation(values))
    weights *= 1 if data.weights is None else np.sqrt(data.weights)
    residuals, slopes = (data.labels - values) * weights, model.formula.free_gradient(data.inputs) * weights[:, None]
    if model.noise.shared or not np.isfinite(slopes).all() or not np.isfinite(residuals).all():
        return 1.0
    pairs = ((model.formula.constants[leaf], model.formula.parameters[leaf]) for leaf in model.formula.free_leaves)
    slopes = slopes[:, [each.low < value < each.high for value, each in pairs]]  # one at its bound absorbs nothing
    squares, rank = _least_squares(slopes, residuals)
    chances = []
    for column, line in enumerate(data.inputs.T):
        ranks = 2 * np.sort(line).searchsorted(line) / len(line) - 1
        shapes = line[:, None] == np.unique(line) if column in data.levels else np.vander(ranks, _DEGREE + 1)
        left, fuller = _least_squares(np.hstack([slopes, shapes]), residuals)
        if (added := fuller - rank) > 0 and (spare := len(line) - fuller) >= _LEAST_FREEDOM:
            chances.append(float(fdtrc(added, spare, max(squares - left, 0) / added / (left / spare + 1e-300))))
    return min(chances, default=1.0) * max(len(chances), 1)


def _least_squares(matrix: Floats, values: Floats) -> tuple[float, int]:
    matrix = matrix / np.linalg.norm(matrix, axis=0).clip(min=1e-300)
    solution, _, rank, _ = np.linalg.lstsq(matrix, values, 1e-7)
    return float(np.sum((values - matrix @ solution) ** 2)), int(rank)


def _miss(guess: Model, leader: Model, data: Data) -> Miss:
    data = data.take(leader.trusted(len(data)))
    data = data.take(sample_rows(data, MOST_ROWS))
    offsets = guess.predict(data.inputs) - data.labels
    scores = np.nan_to_num(offsets / leader.noise.deviation(leader.predict(data.inputs))).clip(-1e100, 1e100)
    miss, rows = _stretch(data, scores, guess.formula)
    offset, size = float(offsets[rows].mean()), float(data.labels[rows].mean())
    is_relative = bool(leader.noise.relative) and abs(offset) < size
    return miss._replace(offset=offset / size if is_relative else offset, is_relative=is_relative)


def _stretch(data: Data, scores: Floats, formula: Formula, *, is_signed: bool = False) -> tuple[Miss, np.ndarray]:
    """The level, or the stretch of one variable, whose scores have the sum that is least likely by chance."""
    found = []
    for column, line in enumerate(data.inputs.T):
        marks, places = np.unique(line, return_inverse=True)
        sums, counts = (np.r_[0, np.cumsum(np.bincount(places, each))] for each in (scores, None))
        firsts, ends = (
            (np.arange(len(marks)), np.arange(len(marks)) + 1)
            if column in data.levels
            else np.triu_indices(len(sums), 1)
        )
        clarity = (sums[ends] - sums[firsts]) / np.sqrt(counts[ends] - counts[firsts])
        best = int((clarity := clarity if is_signed else np.abs(clarity)).argmax())
        found.append((clarity[best], column in formula.columns, column, marks[firsts[best]], marks[ends[best] - 1]))
    *_, column, low, high = max(found)
    level, line = data.levels[column][int(low)] if column in data.levels else None, data.inputs[:, column]
    return Miss(column, float(low), float(high), level, np.nan, is_relative=False), (low <= line) & (line <= high)
