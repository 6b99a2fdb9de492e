"""What a contest reports: its leader with really different rivals, and the trade-off between error and size."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.assessment import agreement
from lawseeker.fitting.boundaries import kinks
from lawseeker.fitting.data import Data
from lawseeker.fitting.digits import with_digits
from lawseeker.fitting.estimates import profiled
from lawseeker.fitting.model import Model
from lawseeker.fitting.observation import arithmetic_error
from lawseeker.formula.arrays import Flags
from lawseeker.search.archive import formula_at, front_slots, ranked_slots
from lawseeker.search.contest import MOST_ROWS, Contest
from lawseeker.search.named.comparison import judged, undefined
from lawseeker.search.named.templates import blank
from lawseeker.search.racing import raced
from lawseeker.search.support import supporting

MOST_RIVALS = 12
_CANDIDATES = 12
_FRONT_SIZE = 12
_PROBES = 200
_INDISTINCT = 0.2  # of the noise: formulas that are nowhere further apart are one rival
_SAME = 0.01  # unless the second is about as likely, with no more constants: then it must be this close
_ABOUT_AS_LIKELY = 4.0  # nats
_MOST_PROFILED = 3e6  # labels times the cube of the constants: beyond this their errors give the intervals


class Report(NamedTuple):
    models: tuple[Model, ...]
    front: tuple[Model, ...]
    guesses: tuple[Model, ...]


def report(contest: Contest, assured: list[Model]) -> Report:
    """In the real variables, and fitted to all labels even if the contest ran on a sample.

    The `assured` models are listed wherever they rank.
    """
    data, assessor = contest.whole, contest.assessor
    rivals, front = _contenders(contest, assured)
    guesses = [contest.best_of(guess.source) for guess in contest.settings.guesses]
    if len(contest.data) < len(data):
        assessor, refitted = raced(contest, *([e for e in each if e and not e.guess] for each in (rivals, front)))
        guesses = [each and assessor.assess(each.formula, contest.fit_steps) for each in guesses]
        front = [*(refitted if contest.settings.proposers or not any(guesses) else ()), *guesses]
        rivals = _distinct(filter(None, front), assessor.data)
    rivals = contest.outward_models(rivals) or [contest.mean]
    if not rivals[0].exact:
        rivals = [each for each in rivals if _can_be(each, data)] or rivals
    leader, trusted = rivals[0], rivals[0].trusted(len(data))
    support_of = supporting(contest, rivals)

    @functools.cache
    def finished(model: Model) -> Model:
        is_believed = model in rivals or (model.guess and _can_be(model, data))
        is_profiled = model.formula.source and (model.guess or model == leader)
        if is_profiled and len(data) * model.formula.free_constants**3 <= _MOST_PROFILED:
            model = dataclasses.replace(model, intervals=profiled(model, assessor))
        model = judged(model, leader, data) if model.guess else model
        return dataclasses.replace(_finished(model, data, trusted), support=support_of(model) if is_believed else 0.0)

    pairs = zip(contest.settings.guesses, guesses, strict=True)
    listed = [finished(fit) if fit else undefined(blank(guess, contest), leader, data) for guess, fit in pairs]
    others = contest.outward_models(filter(None, front))
    return Report(
        tuple(map(finished, rivals)),
        _undominated(list(map(finished, (*rivals, *others)))),
        tuple(sorted(listed, key=lambda model: model.description_length)),
    )


def _contenders(contest: Contest, assured: list[Model]) -> tuple[list[Model], list[Model | None]]:
    """The rivals and the front."""
    archive, named = contest.archive, contest.ranked_named()
    if not contest.settings.proposers:
        return _distinct(named, contest.data), []
    front = [contest.assessor.assess(formula_at(archive, slot), 0) for slot in front_slots(archive, _FRONT_SIZE)]
    tidied = [contest.model_at(slot) for slot in ranked_slots(archive)[: _CANDIDATES // (1 + contest.is_won)]]
    closest = _distinct([contest.leader, *named, *filter(None, tidied)], contest.data)
    rivals = _distinct([*closest[: MOST_RIVALS - len(assured)], *assured], contest.data)
    spare = [model for model in closest if model not in rivals][: MOST_RIVALS - len(rivals)]
    return _distinct([*rivals, *spare], contest.data), front


def _can_be(model: Model, data: Data) -> bool:
    """Whether it keeps to what the user said of the output."""
    wanted = data.specification
    if wanted.bounds != (-np.inf, np.inf) and model.leaves(wanted, data.scope.points).any():
        return False
    return not (wanted.trends and wanted.broken_trends(model.predict, data.scope.points))


def _finished(model: Model, data: Data, trusted: Flags) -> Model:
    """With its digits, and its error on the labels that the leader trusts: leaving labels out must not flatter it."""
    model = with_digits(model, data.take(trusted & model.trusted(len(data))))
    rmse, r_squared = model.rmse, model.r_squared
    if (trusted != model.trusted(len(data))).any() or len(data) <= MOST_ROWS:
        rmse, r_squared = agreement(data.labels[trusted], model.predict(data.inputs[trusted]))
    if model.formula.is_piecewise:
        found = kinks(
            model.formula, np.reshape(model.covariance, (len(model.errors),) * 2), model.quantile, data.scope.points
        )
        model = dataclasses.replace(model, boundaries=(*model.boundaries, *found))
    return dataclasses.replace(model, rmse=rmse, r_squared=r_squared, specification=data.specification)


def _distinct(models: Iterable[Model], data: Data) -> list[Model]:
    points = np.vstack([data.inputs[:_PROBES], data.between(_PROBES)])
    slack = 1000 * arithmetic_error(data.labels)
    kept: list[tuple[Model, np.ndarray, np.ndarray]] = []
    with np.errstate(all="ignore"):
        for model in sorted(models, key=lambda model: model.description_length):
            values = model.predict(points)
            is_refit = any(model.formula.form == other.formula.form for other, _, _ in kept)
            gaps = (np.abs(values - theirs) - slack * np.abs(theirs) for _, theirs, _ in kept)
            bars = (_least_gap(model, other) * noise for other, _, noise in kept)
            is_apart = all((gap > bar).any() for gap, bar in zip(gaps, bars, strict=True))
            if not is_refit and (is_apart or model.guess):
                kept.append((model, values, model.noise.deviation(values)))
    return [model for model, _, _ in kept[:MOST_RIVALS]]


def _least_gap(model: Model, better: Model) -> float:
    is_likely = model.description_length < better.description_length + _ABOUT_AS_LIKELY
    is_rival = is_likely and model.formula.free_constants <= better.formula.free_constants and not better.exact
    return _SAME if is_rival else _INDISTINCT


def _undominated(models: list[Model]) -> tuple[Model, ...]:
    front: list[Model] = []
    for model in sorted(models, key=lambda model: (model.size, model.rmse)):
        if not front or model.rmse < front[-1].rmse:
            front.append(model)
    return tuple(front)
