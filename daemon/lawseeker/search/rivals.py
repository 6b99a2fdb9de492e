"""What a contest reports: its leader with really different rivals, and the trade-off between error and size."""

import dataclasses
import math
from collections.abc import Iterable

import numpy as np

from lawseeker.fitting.assessment import assess
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.scatter import ADDITIVE
from lawseeker.fitting.score import new_scorer
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.search.archive import formula_at, ranked_slots
from lawseeker.search.contest import Contest
from lawseeker.search.edits.proposer import Edits

MOST_RIVALS = 12
_DISSENTERS = {1: 1, 2: 4, 3: 2}  # for each number of constants
_CANDIDATES = 12
_FRONT_SIZE = 12
_SHORT = 14  # nodes
_LEAST_ROWS_FOR_DISSENT = 6
_PROBES = 200
_INDISTINCT = 0.2  # of the noise: formulas that are nowhere further apart are one rival
_REFIT_STEPS = 4
_REFITTED_VALUES = 600_000  # models times rows, so that a huge table gets fewer rivals and not a longer wait


def report(contest: Contest, data: Data) -> tuple[tuple[Model, ...], tuple[Model, ...]]:
    """The rivals and the front, fitted to all of `data` even if the contest ran on a sample."""
    slots = ranked_slots(contest.archive)
    front = [assess(formula_at(contest.archive, slot), contest.scorer, 0) for slot in _front_slots(contest)]
    tidied = [contest.model_at(slot) for slot in slots[: _CANDIDATES // (1 + contest.is_won)]]
    rivals = _seated(_distinct([contest.leader, *filter(None, tidied)], data), _dissenters(contest), data)
    if len(contest.data) < len(data):
        scorer, count = new_scorer(data, contest.leader.noise), max(2, _REFITTED_VALUES // len(data))
        front = front[:: math.ceil(len(front) / count)]
        formulas = [model.formula for model in (*rivals[:count], *front) if model]
        front = [assess(formula, scorer, min(_REFIT_STEPS, contest.fit_steps)) for formula in formulas]
        if not any(front):  # each is undefined on some row outside the sample
            front = [assess(contest.mean.formula, scorer)]
        rivals = _distinct(filter(None, front), data)
    return _with_support(rivals), _undominated([*rivals, *filter(None, front)])


def _seated(closest: list[Model], dissenters: list[Model], data: Data) -> list[Model]:
    """The dissenters are sure of their seats. Any that they leave, being duplicates, go to the next closest."""
    seated = _distinct([*closest[: MOST_RIVALS - len(dissenters)], *dissenters], data)
    waiting = [model for model in closest if model not in seated]
    return _distinct([*seated, *waiting[: MOST_RIVALS - len(seated)]], data)


def _distinct(models: Iterable[Model], data: Data) -> list[Model]:
    points = np.vstack([data.inputs[:_PROBES], data.between(_PROBES)])
    kept: list[tuple[Model, np.ndarray, np.ndarray]] = []
    with np.errstate(all="ignore"):
        for model in sorted(models, key=lambda model: model.description_length):
            values = model.predict(points)
            is_refit = any(_form(model) == _form(other) for other, _, _ in kept)
            if not is_refit and all((np.abs(values - other) > gap).any() for _, other, gap in kept):
                kept.append((model, values, _INDISTINCT * model.noise.deviation(values) + 1e-9 * np.abs(values)))
    return [model for model, _, _ in kept[:MOST_RIVALS]]


def _form(model: Model) -> Formula:
    return model.formula.with_constants([1.0] * len(model.formula.constants))


def _with_support(rivals: list[Model]) -> tuple[Model, ...]:
    beliefs = [math.exp(rivals[0].description_length - model.description_length) for model in rivals]
    return tuple(
        dataclasses.replace(model, support=belief / sum(beliefs)) for model, belief in zip(rivals, beliefs, strict=True)
    )


def _dissenters(contest: Contest) -> list[Model]:
    """The best short formulas of one, two and three constants under plain least squares.

    The kind of noise is a guess too, and the formulas just behind the leader are mostly its own variations.
    """
    if contest.is_won or len(contest.data) < _LEAST_ROWS_FOR_DISSENT:
        return []
    plain = contest
    if contest.leader.noise.relative and "edits" in contest.settings.proposers:
        plain = Contest(contest.data, contest.settings)
        plain.scorer.scatter.costs[ADDITIVE + 1 :] = np.inf
        plain.offer(_short_formulas(contest))
        Edits(plain.archive, plain.scorer, plain.settings, np.random.default_rng(plain.data.digest)).step()
    short = _short_formulas(plain)
    chosen = [
        [each for each in short if len(each.constants) == count][:places] for count, places in _DISSENTERS.items()
    ]
    models = (assess(simplified(formula), plain.scorer, plain.fit_steps) for formulas in chosen for formula in formulas)
    return [model for model in models if model and model.formula.columns and plain.settings.permits(model.formula)]


def _short_formulas(contest: Contest) -> list[Formula]:
    archive = contest.archive
    return [formula_at(archive, slot) for slot in ranked_slots(archive) if archive.sizes[slot] <= _SHORT]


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
