"""The statistical checks on which readiness rests: forecasts, residuals, and the agreement of the rivals."""

from collections.abc import Sequence

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import law_deviation
from lawseeker.formula.arrays import Floats
from lawseeker.search.population import Forecast, Population

_NEAR = 0.05  # of the spacing of the labels: nearer to an earlier point than this, any formula predicts well
_NEIGHBOUR_ROWS = 600
_SOLE_WITNESS = 1 - 1e-10  # the leverage of a point that alone decides something about the fit
_MOST_ROWS = 2000
_MOST_DISAGREEMENT = 0.8  # of the noise


def streak(data: Data, population: Population) -> int:
    """How many of the latest new measurements in a row were predicted to within the noise as it is now known."""
    leader = population.laws[0]
    hits, blocks = set(), leader.blocks(data)
    for row, forecast in _latest_forecasts(data, population):
        if row not in leader.suspects:
            label, sigma = data.labels[row], data.sigmas[row] * (leader.noise.sigma_ratio or 1.0)
            deviation = leader.noise.deviation(leader.predict(data.inputs[[row]])[0])
            deviation = deviation if np.isnan(sigma) or leader.noise.shared else sigma
            allowed = 30 * deviation + 1e-9 * abs(label) if leader.exact else 4 * deviation
            if not abs(label - forecast.value) <= allowed:
                break
            if _is_new_ground(data, row):
                hits.add(blocks[row])
    return len(hits)


def within_tolerance(data: Data, population: Population) -> list[bool]:
    """Whether each label on new ground was predicted to within the tolerance before it was seen, latest first."""
    tested = [(row, each) for row, each in _latest_forecasts(data, population) if _is_new_ground(data, row)]
    labels = data.labels[[row for row, _ in tested]]
    said = np.array([each.value if np.isnan(each.approximation) else each.approximation for _, each in tested])
    return list((np.abs(said - labels) <= data.specification.allowed(labels)).tolist())


def _latest_forecasts(data: Data, population: Population) -> list[tuple[int, Forecast]]:
    keys = [forecast.point_key for forecast in population.forecasts]
    rows = {data.point_keys[row]: row for row in np.flatnonzero(np.isin(data.point_keys, keys)).tolist()}
    return [(rows[each.point_key], each) for each in reversed(population.forecasts) if each.point_key in rows]


def is_borne_out(data: Data, exact: Model) -> bool:
    """Whether the labels fix each constant, and still would without any one point.

    A law with a step or a kink can be met exactly by a term that vanishes at every labelled point but one.
    """
    formula = exact.formula
    has_slope = np.isin(formula.free_leaves, list(exact.thresholds), invert=True)
    constants = np.abs(formula.constants)[formula.free_leaves][has_slope]
    if not len(constants) or exact.guess:  # a guess was not bent to the labels, and may have idle constants
        return True
    trusted = data.take(np.flatnonzero(exact.trusted(len(data)))[-_MOST_ROWS:])
    rows = trusted.take(np.unique(trusted.point_keys, return_index=True)[1])
    deviations = exact.noise.deviation(rows.labels)
    gradient = formula.free_gradient(rows.inputs)[:, has_slope] * constants
    gradient /= np.where(deviations > 0, deviations, np.inf)[:, None]
    leverages = (np.linalg.qr(np.nan_to_num(gradient))[0] ** 2).sum(axis=1)
    return bool(leverages.max() < _SOLE_WITNESS and not exact.has_loose_constant)


def disagreement(models: Sequence[Model], points: Floats, is_exact: bool) -> Floats | None:
    """The point where the law is least certain, unless the rivals agree to within the noise over the whole space."""
    values = models[0].predict(points)
    defined = np.isfinite(values)
    if defined.mean() < (0.5 if is_exact else 0.98):
        return points[defined.argmin()]
    deviation, noise = law_deviation(models, points)[defined], models[0].noise.deviation(values[defined])
    if is_exact:
        noise = 10 * noise + 1e-8 * np.abs(values[defined])
    ratios = np.nan_to_num(deviation / noise)
    return points[defined][ratios.argmax()] if np.sqrt(np.mean(ratios**2)) > _MOST_DISAGREEMENT else None


def _is_new_ground(data: Data, row: int) -> bool:
    """Whether the row's point lies apart from all earlier ones, replicates of itself aside."""
    point, earlier = data.inputs[row], data.inputs[:row][-_NEIGHBOUR_ROWS:]
    gaps = np.abs(earlier - point)
    radius = _NEAR / len(data) * np.minimum(np.ptp(earlier, axis=0), np.abs(point)) if row else 0.0
    return not ((gaps <= radius).all(axis=1) & gaps.any(axis=1)).any()
