"""What a contest reports: its leader with really different rivals, and the trade-off between error and size."""

import dataclasses
import math
from collections.abc import Iterable

import numpy as np

from lawseeker.fitting.assessment import agreement
from lawseeker.fitting.data import Data
from lawseeker.fitting.digits import with_digits
from lawseeker.fitting.model import Model
from lawseeker.fitting.observation import arithmetic_error
from lawseeker.formula.arrays import Flags
from lawseeker.search.archive import formula_at, front_slots, ranked_slots
from lawseeker.search.contest import Contest

MOST_RIVALS = 12
_CANDIDATES = 12
_FRONT_SIZE = 12
_PROBES = 200
_INDISTINCT = 0.2  # of the noise: formulas that are nowhere further apart are one rival
_REFIT_STEPS = 4
_REFITTED_VALUES = 600_000  # models times rows, so that a huge table gets fewer rivals and not a longer wait


def report(contest: Contest, assured: list[Model]) -> tuple[tuple[Model, ...], tuple[Model, ...]]:
    """The rivals and the front, in the real variables, and fitted to all labels even if the contest ran on a sample.

    The `assured` models are listed wherever they rank.
    """
    archive, data = contest.archive, contest.whole
    front = [contest.assessor.assess(formula_at(archive, slot), 0) for slot in front_slots(archive, _FRONT_SIZE)]
    tidied = [contest.model_at(slot) for slot in ranked_slots(archive)[: _CANDIDATES // (1 + contest.is_won)]]
    closest = _distinct([contest.leader, *contest.parametrised.values(), *filter(None, tidied)], contest.data)
    rivals = _distinct([*closest[: MOST_RIVALS - len(assured)], *assured], contest.data)
    spare = [model for model in closest if model not in rivals][: MOST_RIVALS - len(rivals)]
    rivals = _distinct([*rivals, *spare], contest.data)
    if len(contest.data) < len(data):
        assessor = contest.assessor_of(slice(None), contest.leader.noise, min(_REFIT_STEPS, contest.fit_steps))
        count = max(2, _REFITTED_VALUES // len(data))
        chosen = (*rivals[:count], *front[:: math.ceil(len(front) / count) or 1])
        front = [assessor.assess(model.formula) for model in chosen if model]
        if not any(front):  # each is undefined on some row outside the sample
            front = [assessor.assess(contest.mean.formula)]
        rivals = _distinct(filter(None, front), assessor.data)
    rivals = contest.outward_models(rivals) or [contest.mean]
    if data.specification.bounds != (-np.inf, np.inf) and not rivals[0].exact:
        points = data.scope.points
        rivals = [each for each in rivals if not each.leaves(data.specification, points).any()] or rivals
    rivals = _with_support(rivals)
    trusted = rivals[0].trusted(len(data))
    rivals, others = (
        [_finished(model, data, trusted) for model in models]
        for models in (rivals, contest.outward_models(filter(None, front)))
    )
    return tuple(rivals), _undominated([*rivals, *others])


def _finished(model: Model, data: Data, trusted: Flags) -> Model:
    """With its digits, and its error on the labels that the leader trusts: leaving labels out must not flatter it."""
    model = with_digits(model, data.take(trusted & model.trusted(len(data))))
    rmse, r_squared = agreement(data.labels[trusted], model.predict(data.inputs[trusted]))
    return dataclasses.replace(model, rmse=rmse, r_squared=r_squared, specification=data.specification)


def _distinct(models: Iterable[Model], data: Data) -> list[Model]:
    points = np.vstack([data.inputs[:_PROBES], data.between(_PROBES)])
    slack = 1000 * arithmetic_error(data.labels)
    kept: list[tuple[Model, np.ndarray, np.ndarray]] = []
    with np.errstate(all="ignore"):
        for model in sorted(models, key=lambda model: model.description_length):
            values = model.predict(points)
            is_refit = any(model.formula.form == other.formula.form for other, _, _ in kept)
            if not is_refit and all((np.abs(values - other) > gap).any() for _, other, gap in kept):
                kept.append((model, values, _INDISTINCT * model.noise.deviation(values) + slack * np.abs(values)))
    return [model for model, _, _ in kept[:MOST_RIVALS]]


def _with_support(rivals: list[Model]) -> list[Model]:
    beliefs = [math.exp(rivals[0].description_length - model.description_length) for model in rivals]
    return [
        dataclasses.replace(model, support=belief / sum(beliefs)) for model, belief in zip(rivals, beliefs, strict=True)
    ]


def _undominated(models: list[Model]) -> tuple[Model, ...]:
    front: list[Model] = []
    for model in sorted(models, key=lambda model: (model.formula.size, model.rmse)):
        if not front or model.rmse < front[-1].rmse:
            front.append(model)
    return tuple(front)
