"""The part of a round that approximates, where the search for a law leaves more than noise."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lawseeker.fitting.assessment import Assessor, agreement
from lawseeker.fitting.data import Data
from lawseeker.fitting.digits import with_digits
from lawseeker.fitting.misfit import Accuracy
from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.fitting.observation import spread_of
from lawseeker.fitting.repeats import find_probes, has_smooth_residuals, is_noise_free, repeatability
from lawseeker.fitting.specification import CLAIMED_SHARE, sign_of
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags
from lawseeker.formula.formula import Formula
from lawseeker.search.approximation.approximator import Approximator
from lawseeker.search.approximation.estimates import calibrated, front_of, misfit_of
from lawseeker.search.approximation.fitter import Descent, Fitter
from lawseeker.search.approximation.growth import MOST_ROWS
from lawseeker.search.contest import sample_rows
from lawseeker.search.population import Population
from lawseeker.search.settings import Settings

_LABELS_WITH_A_TOLERANCE, _LABELS_IF_REPEATABLE, _LABELS_OTHERWISE = 4, 10, 20  # before approximating begins
_DECISIVE = 2.5  # times closer than the best law: no formula can come so close to what is noise
_GROSS, _LEAST_GROSS = 100.0, 0.01  # times the usual miss, and as a share of the label
_DENSE, _DENSE_VARIABLES = 50, 3  # labels, and twice as many for each variable, up to so many
_MOST_SLIPS = 2
_SLIP = 8.0  # times the noise
_REFITTED_ROWS = 3000


def is_called_for(data: Data, law: Model, settings: Settings) -> bool:
    """Whether what the best law leaves may be misfit. Growth is a local edit, and so is off without those."""
    if op.EQUALS in law.formula.codes or not settings.proposers:
        return False
    if data.specification.has_tolerance:
        least = _LABELS_WITH_A_TOLERANCE
    elif "edits" in settings.proposers:
        least = _LABELS_IF_REPEATABLE
    else:
        return False
    if len(data) < least or is_noise_free(data, law) or law.noise.shared:
        return False
    repeats = repeatability(data, law)
    is_sure = data.specification.has_tolerance or repeats.is_exact
    if repeats.explains_residuals or is_sure:
        return not repeats.explains_residuals
    # Among so many labels a point's neighbour is close enough to repeat any misfit.
    is_dense = len(data) >= _DENSE * 2 ** len(law.formula.columns) and 0 < len(law.formula.columns) <= _DENSE_VARIABLES
    return has_smooth_residuals(data, law) if is_dense else len(data) >= _LABELS_OTHERWISE


def approximated(
    data: Data,
    population: Population,
    starts: list[Formula],
    settings: Settings,
    rng: np.random.Generator,
    steps: Iterable[object],
) -> Population:
    """The population with approximations in place of its laws, if they do better. `steps` paces their growth."""
    law = population.models[0]
    is_repeatable = repeatability(data, law).is_exact
    is_sure = data.specification.has_tolerance or is_repeatable
    trusted = _not_wild(data, law, is_sure)
    trusted |= (~trusted).sum() > max(_MOST_SLIPS, (1 - CLAIMED_SHARE) * len(data))  # so many are no slips
    fitted, unit = data.take(trusted & ~_are_repeats(data, is_repeatable)), _unit_of(data, law, is_repeatable)
    fitter = Fitter(fitted.take(sample_rows(fitted, MOST_ROWS - 2 * data.variables)[:MOST_ROWS]), unit)
    approximator = Approximator(fitter, population.approximations, starts, settings, rng)
    for _ in steps:
        approximator.step()
    pool = approximator.pool
    population = replace(
        population,
        approximations=tuple(each.descent for each in pool),
        candidates=population.candidates + approximator.candidates,
    )
    if len(fitter.data) < len(fitted):
        fitter = Fitter(fitted.take(sample_rows(fitted, _REFITTED_ROWS)), unit)
        pool = sorted(filter(None, (fitter.fit(each.descent) for each in pool)), key=lambda each: each.score)
    law_fit = fitter.fit(Descent(law.formula.anonymous, 0.0, 0))
    bar = np.inf if is_sure else law_fit.score - np.log(_DECISIVE) if law_fit else -np.inf
    while pool and pool[0].score < bar and not (fitter.is_sound(e := pool[0].descent.formula) and _is_defined(e, data)):
        del pool[0]
    if not (pool and pool[0].score < bar):
        return population
    misfit = calibrated(misfit_of(pool, fitter, is_repeatable), data, population.forecasts)
    front, leader = front_of([each.descent.formula for each in pool], misfit, fitter)
    assessor = Assessor(fitter.data, priors=settings.priors, steps=0)
    models = {formula: _model(formula, front[formula], data, trusted, assessor, unit) for formula in front}
    if not (first := models[leader]):
        return population
    shown = [replace(first, misfit=misfit, support=1.0) if each == leader else models[each] for each in front]
    others = [model for model in reversed(shown) if model and not model.misfit]
    return replace(
        population,
        displaced=population.models,
        models=(replace(first, misfit=misfit, support=1.0), *others),
        front=tuple(replace(model, misfit=None) for model in shown if model),
    )


def _unit_of(data: Data, law: Model, is_repeatable: bool) -> Noise:
    """What an error is measured against: the tolerance, or else the noise, or else the value if it keeps its sign."""
    wanted = data.specification
    if wanted.can_be_met(data.labels):
        return Noise(wanted.absolute_tolerance or 0.0, wanted.tolerance or 0.0)
    if not is_repeatable and not law.noise.is_only_rounding:
        return law.noise
    return Noise(0.0, 1.0) if sign_of(data.labels) else Noise(spread_of(data.labels), 0.0)


def _is_defined(formula: Formula, data: Data) -> bool:
    return bool(np.isfinite(formula.evaluate(data.inputs)).all())


def _not_wild(data: Data, law: Model, is_sure: bool) -> Flags:
    """A poor law calls labels wild that are only hard to follow, so a label must be grossly off to be left out.

    Less so while the rest may be noise: bending to one slip would make an approximation look far better than the law.
    """
    if not is_sure:
        flags, rows = law.trusted(len(data)), list(law.suspects)
        values = law.predict(data.inputs[rows])
        flags[rows] = np.abs(data.labels[rows] - values) < _SLIP * law.noise.deviation(values)
        return flags
    sizes = np.abs(data.labels) if sign_of(data.labels) else spread_of(data.labels)
    misses = np.nan_to_num(np.abs(data.labels - law.predict(data.inputs)) / sizes)
    return law.trusted(len(data)) | (misses < max(_GROSS * np.median(misses), _LEAST_GROSS))


def _are_repeats(data: Data, is_repeatable: bool) -> Flags:
    """The probes and replicates of a source that repeats itself say nothing new of its value."""
    flags = np.zeros(len(data), bool)
    if is_repeatable:
        probes = find_probes(data)
        flags[[row for rows in data.replicates for row in rows[:-1]]] = True
        flags[probes.rows if probes else []] = True
    return flags


def _model(
    formula: Formula, accuracy: Accuracy, data: Data, trusted: Flags, assessor: Assessor, unit: Noise
) -> Model | None:
    if not (model := assessor.assess(formula)):
        return None
    known, values = data.take(trusted), formula.evaluate(data.inputs[trusted])
    rmse, r_squared = agreement(known.labels, values)
    scatter = np.sqrt(
        np.mean(np.nan_to_num((known.labels - values) / unit.deviation(known.labels), posinf=0, neginf=0) ** 2)
    )
    is_met = np.abs(data.labels - formula.evaluate(data.inputs)) < _SLIP * scatter * unit.deviation(data.labels)
    model = replace(
        model,
        noise=unit.scaled(float(scatter)),
        freedom=len(known) - len(formula.constants),
        exact=False,
        suspects=tuple(np.flatnonzero(~(trusted | is_met)).tolist()),
        rmse=rmse,
        r_squared=r_squared,
        support=0.0,
        accuracy=accuracy,
        specification=data.specification,
    )
    return with_digits(model, known)
