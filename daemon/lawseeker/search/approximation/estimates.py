"""From a pool of approximations to what is reported: the error of each size, and the one that leads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from lawseeker.fitting.data import Data
from lawseeker.fitting.misfit import Accuracy, Misfit, Ruler
from lawseeker.fitting.prediction import likely_errors, overshoot
from lawseeker.fitting.specification import CLAIMED_SHARE
from lawseeker.formula.formula import Formula
from lawseeker.search.approximation.fitter import Candidate, Fitter
from lawseeker.search.population import Forecast

_COMMITTEE = 5
_MOST_PLACES = 200
_EVEN_AT = 20  # labels. Before any forecast, the factor is expected to be this over their number
_PRIOR_WEIGHT = 3.0  # of that expectation, in forecasts
_FACTORS = (0.8, 4.0)  # a worse miss says little of the formulas that have since learnt from it
_MEMORY = 0.85  # the weight of a forecast, over that of the next
_STEP = 1.8  # by which each formula of the front is more accurate than the one before
_FRONT_SIZE = 12


def misfit_of(pool: Sequence[Candidate], fitter: Fitter, is_repeatable: bool) -> Misfit:
    """`pool` is best first."""
    data, first = fitter.data, pool[0]
    families = {each.descent.family: each for each in reversed(pool)}
    committee = sorted(families.values(), key=lambda each: each.score)[:_COMMITTEE]
    weights = np.exp(first.score - np.array([each.score for each in committee])) / max(len(committee) - 1, 1) ** 0.5
    ruler, known = Ruler.of(np.vstack(data.scope)), data.take(slice(-_MOST_PLACES, None))
    places = ruler(known.inputs)
    gaps = KDTree(places).query(ruler(data.scope.points))[0]
    residuals = known.labels - first.descent.formula.evaluate(known.inputs)
    count = len(known) * (is_repeatable and len(known) == len(data))
    return Misfit(
        tuple(each.descent.formula for each in committee),
        tuple(weights.tolist()),
        fitter.unit.scaled(first.scatter),
        ruler,
        tuple(map(tuple, places[:count].tolist())),
        tuple(residuals[:count].tolist()),
        float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0,
    )


def calibrated(misfit: Misfit, data: Data, forecasts: Sequence[Forecast]) -> Misfit:
    """Choosing the best of many formulas flatters it, by a factor that only labels that came later can show."""
    labels = dict(zip(data.point_keys.tolist(), data.labels.tolist(), strict=True))
    tested = [each for each in reversed(forecasts) if each.deviation > 0 and each.point_key in labels]
    ratios = np.nan_to_num([abs(labels[each.point_key] - each.approximation) / each.deviation for each in tested])
    factors = (np.sqrt(np.pi / 2) * ratios).clip(max=_FACTORS[1])  # a normal miss is that much below its deviation
    weights = np.r_[_PRIOR_WEIGHT, _MEMORY ** np.arange(len(ratios))]
    factor = np.average(np.r_[_EVEN_AT / len(data), factors], weights=weights)
    return replace(misfit, factor=max(float(factor), _FACTORS[0]))


def front_of(formulas: Sequence[Formula], misfit: Misfit, fitter: Fitter) -> tuple[dict[Formula, Accuracy], Formula]:
    """The trade-off between size and error, smallest first, and its leader.

    That is the shortest formula that meets the tolerance, or else the most accurate.
    """
    data, best = fitter.data, misfit.committee[0]
    points, is_relative = np.vstack(data.scope), bool(fitter.unit.relative)
    truth, deviation = misfit.predict(points)
    inside, sizes = slice(len(data.scope.points)), np.abs(truth) if is_relative else 1.0
    ranges = tuple(zip(points.min(axis=0).tolist(), points.max(axis=0).tolist(), strict=True))
    front: dict[Formula, Accuracy] = {}
    leader, least = None, np.inf
    for formula in (*sorted((each for each in formulas if each.size < best.size), key=lambda each: each.size), best):
        offsets = formula.evaluate(points) - truth
        errors = likely_errors(offsets, deviation)
        typical, high = np.quantile(np.nan_to_num(errors / sizes)[inside], [0.5, CLAIMED_SHARE]).tolist()
        is_first_to_meet = not leader and data.specification.can_be_met(data.labels)
        is_first_to_meet = is_first_to_meet and overshoot(errors[inside], truth[inside], data.specification) <= 1
        if formula == best or ((is_first_to_meet or _STEP * high < least) and fitter.is_sound(formula)):
            worst = float(np.nan_to_num((np.abs(offsets) + 2 * deviation) / sizes, posinf=0).max())
            front[formula], least = Accuracy(typical, high, max(worst, high), is_relative, ranges), min(least, high)
            leader = formula if is_first_to_meet else leader
    shown = [*front][:: -(-len(front) // (_FRONT_SIZE - 2))]
    return {each: front[each] for each in front if each in (*shown, leader, best)}, leader or best
