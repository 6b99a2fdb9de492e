"""What a contest reports: its leader with really different rivals, and the trade-off between error and size."""

import dataclasses
import math
from collections.abc import Iterable

import numpy as np

from lawseeker.fitting.assessment import assess
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.score import new_scorer
from lawseeker.search.archive import formula_at, ranked_slots
from lawseeker.search.contest import Contest

MOST_RIVALS = 8
_CANDIDATES = 14
_FRONT_SIZE = 12
_PROBES = 200
_INDISTINCT = 0.2  # of the noise: formulas that are nowhere further apart are one rival
_REFIT_STEPS = 4
_REFITTED_VALUES = 600_000  # models times rows, so that a huge table gets fewer rivals and not a longer wait


def report(contest: Contest, data: Data) -> tuple[tuple[Model, ...], tuple[Model, ...]]:
    """The rivals and the front, fitted to all of `data` even if the contest ran on a sample."""
    slots = ranked_slots(contest.archive)
    front = [assess(formula_at(contest.archive, slot), contest.scorer, 0) for slot in _front_slots(contest)]
    tidied = [contest.model_at(slot) for slot in slots[: MOST_RIVALS if contest.is_won else _CANDIDATES]]
    rivals = _distinct([contest.leader, *filter(None, tidied)], data)
    if len(contest.data) < len(data):
        scorer, count = new_scorer(data, contest.leader.noise), max(2, _REFITTED_VALUES // len(data))
        front = front[:: math.ceil(len(front) / count)]
        formulas = [model.formula for model in (*rivals[:count], *front) if model]
        front = [assess(formula, scorer, min(_REFIT_STEPS, contest.fit_steps)) for formula in formulas]
        rivals = _distinct(filter(None, front), data)
    return _with_support(rivals), _undominated([*rivals, *filter(None, front)])


def _distinct(models: Iterable[Model], data: Data) -> list[Model]:
    points = np.vstack([data.inputs[:_PROBES], data.between(_PROBES)])
    kept: list[tuple[Model, np.ndarray, np.ndarray]] = []
    with np.errstate(all="ignore"):
        for model in sorted(models, key=lambda model: model.description_length):
            values = model.predict(points)
            if all((np.abs(values - other) > gap).any() for _, other, gap in kept):
                kept.append((model, values, _INDISTINCT * model.noise.deviation(values) + 1e-9 * np.abs(values)))
    return [model for model, _, _ in kept[:MOST_RIVALS]]


def _with_support(rivals: list[Model]) -> tuple[Model, ...]:
    beliefs = [math.exp(rivals[0].description_length - model.description_length) for model in rivals]
    return tuple(
        dataclasses.replace(model, support=belief / sum(beliefs)) for model, belief in zip(rivals, beliefs, strict=True)
    )


def _front_slots(contest: Contest) -> list[int]:
    """The formulas that are better than every smaller one."""
    slots: list[int] = []
    for slot in ranked_slots(contest.archive):
        if not slots or contest.archive.sizes[slot] < contest.archive.sizes[slots[-1]]:
            slots.append(slot)
    return slots[:: math.ceil(len(slots) / _FRONT_SIZE)]


def _undominated(models: list[Model]) -> tuple[Model, ...]:
    front: list[Model] = []
    for model in sorted(models, key=lambda model: (model.formula.size, model.rmse)):
        if not front or model.rmse < front[-1].rmse:
            front.append(model)
    return tuple(front)
