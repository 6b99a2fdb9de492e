"""Where a study stands, in plain words. Only labels that were predicted before they were seen confirm a formula."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model, Noise
from lawseeker.fitting.prediction import law_deviation
from lawseeker.fitting.repeats import Repeatability, open_suspects, repeatability
from lawseeker.formula.arrays import Floats
from lawseeker.search.population import Population
from lawseeker.study.evidence import is_borne_out, unexplored

State = Literal["too_few_labels", "rivals_disagree", "confirming", "converged", "no_compact_law"]

_FORECASTS_WHEN_EXACT = 2
_FORECASTS_WITH_NOISE = 5
_FORECASTS_FOR_A_CONSTANT = 10  # a flat stretch says little about the rest of the space
_SPARE_LABELS_WITH_NOISE = 5
_LABELS_TO_GIVE_UP = 20
_COMPACT_SIZE, _COMPACT_CONSTANTS = 45, 7
_SOLVER_TOLERANCE = 1e-5
_LEAST_LEVELS = 6  # with fewer different labels, a step passes for a slope that has been rounded
_RECENT = 10
_NEAR = 0.05  # of the spacing of the labels: nearer to an earlier point than this, any formula predicts well
_NEIGHBOUR_ROWS = 600


@dataclass(frozen=True)
class Verdict:
    state: State
    message: str

    @property
    def converged(self) -> bool:
        return self.state == "converged"


def judge(data: Data, population: Population, names: Sequence[str], points: Floats) -> Verdict:
    """`population` has been fitted to `data`, and `points` are spread over the whole feasible space."""
    if not population.models or len(data) < 3:
        return _too_few(data)
    with np.errstate(all="ignore"):
        leader = population.models[0]
        repeats = repeatability(data, leader)
        if leader.exact or _is_exact_to_a_tolerance(data, leader):
            return _judge_further(data, population, names, points, repeats, is_exact=True)
        if leader.freedom < _SPARE_LABELS_WITH_NOISE:
            return _too_few(data)
        if len(data) >= _LABELS_TO_GIVE_UP and (flaw := _flaw(data, leader, repeats)):
            share = "> 0.999999" if leader.r_squared > 0.999999 else f"= {max(leader.r_squared, 0):.6g}"
            error = f"{leader.rmse:.3g} (R² {share})"
            return Verdict("no_compact_law", f"No compact law found: {flaw}. The best approximation is off by {error}.")
        return _judge_further(data, population, names, points, repeats, is_exact=False)


def describe_noise(noise: Noise) -> str:
    parts = [f"±{noise.additive:.2g}"] * bool(noise.additive) + [f"{100 * noise.relative:.2g}%"] * bool(noise.relative)
    return " and ".join(parts)


def _judge_further(
    data: Data, population: Population, names: Sequence[str], points: Floats, repeats: Repeatability, is_exact: bool
) -> Verdict:
    leader = population.models[0]
    fit = "exactly" if leader.exact else f"to within {describe_noise(leader.noise)}"
    if (where := _disagreement(population.models, points, is_exact)) is not None:
        place = ", ".join(f"{name} = {value:.4g}" for name, value in zip(names, where, strict=True))
        return Verdict("rivals_disagree", f"The formulas that fit still disagree, most of all near {place}.")
    needed = _FORECASTS_WHEN_EXACT if leader.exact else _FORECASTS_WITH_NOISE
    needed = needed if leader.formula.columns else _FORECASTS_FOR_A_CONSTANT
    hits = _streak(data, population)
    if any(is_exact or row >= len(data) - _RECENT for row in open_suspects(data, leader)):
        wanted = "a suspect label contradicts it: measure that point again, or amend or retract the label"
    elif repeats.shows_misfit and not is_exact:
        wanted = "the labels repeat more closely than that, so it is only an approximation"
    elif not is_exact and (flaw := _flaw(data, leader, repeats)):
        wanted = flaw
    elif hits < needed:
        wanted = f"it has yet to be tested on {_count(needed - hits, 'new measurement')}"
    elif not (is_exact or repeats.explains_residuals):
        wanted = "only repeated measurements of a point, or sigmas, can show that the rest is noise"
    elif is_exact and not is_borne_out(data, leader):
        wanted = "one of its constants rests on a single point, or is not fixed by the labels"
    elif columns := unexplored(data, points):
        wanted = f"the extremes of {' and '.join(names[column] for column in columns)} have not been tried"
    else:
        return Verdict("converged", f"Converged: the formula fits {fit}, and predicted the last {hits} new labels.")
    return Verdict("confirming", f"The leading formula fits {fit}, but {wanted}.")


def _too_few(data: Data) -> Verdict:
    return Verdict("too_few_labels", f"Too few labels to tell formulas apart: {len(data)} so far.")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _is_exact_to_a_tolerance(data: Data, leader: Model) -> bool:
    """A simulator repeats its own error, so only a short formula with a tiny residual can tell it from misfit."""
    is_short = leader.freedom >= 3 * len(leader.formula.constants) + 3 and len(leader.formula.constants) <= 4
    typical = np.median(np.abs(data.labels))  # R² alone is decided by the largest labels
    is_fine = leader.noise.deviation(typical) <= 100 * _SOLVER_TOLERANCE * typical
    return bool(is_short and is_fine and 1 - leader.r_squared < _SOLVER_TOLERANCE**2)


def _flaw(data: Data, leader: Model, repeats: Repeatability) -> str | None:
    if not leader.formula.columns:
        return "no formula explains more than a constant does"
    if (levels := len(np.unique(data.labels))) < _LEAST_LEVELS:
        return f"the labels take only {levels} different values"
    if repeats.shows_misfit:
        return "the best formula misses by more than the measurements scatter"
    if _has_smooth_residuals(data, leader):
        return "the best formula misses neighbouring points in the same way"
    if leader.formula.size > _COMPACT_SIZE or len(leader.formula.constants) > _COMPACT_CONSTANTS:
        return "only a long formula comes close"
    return None


def _has_smooth_residuals(data: Data, leader: Model) -> bool:
    """Noise is independent from one point to its nearest neighbour, and misfit is not."""
    rows = np.setdiff1d(np.arange(len(data)), leader.suspects)[-_NEIGHBOUR_ROWS:]
    inputs, labels = data.inputs[rows], data.labels[rows]
    residuals = (labels - leader.predict(inputs)) / leader.noise.deviation(labels)
    distances = np.zeros((len(rows), len(rows)))
    for column in leader.formula.columns:
        ranks = np.sort(inputs[:, column]).searchsorted(inputs[:, column])
        distances += np.subtract.outer(ranks, ranks) ** 2
    np.fill_diagonal(distances, np.inf)
    return bool(np.corrcoef(residuals, residuals[distances.argmin(axis=1)])[0, 1] > 0.15 + 4 / np.sqrt(len(rows)))


def _disagreement(models: Sequence[Model], points: Floats, is_exact: bool) -> Floats | None:
    """The point of greatest doubt, unless the rivals agree to within the noise over the whole space."""
    values = models[0].predict(points)
    defined = np.isfinite(values)
    if defined.mean() < (0.5 if is_exact else 0.98):
        return points[defined.argmin()]
    doubt, noise = law_deviation(models, points)[defined], models[0].noise.deviation(values[defined])
    if is_exact:
        noise = 10 * noise + 1e-8 * np.abs(values[defined]).mean()
    ratios = np.nan_to_num(doubt / noise)
    return points[defined][ratios.argmax()] if np.sqrt(np.mean(ratios**2)) > 0.8 else None


def _streak(data: Data, population: Population) -> int:
    """How many of the latest new labels in a row were predicted to within the noise as it is now known."""
    leader = population.models[0]
    keys = [forecast.point_key for forecast in population.forecasts]
    rows = {data.point_keys[row]: row for row in np.flatnonzero(np.isin(data.point_keys, keys)).tolist()}
    hits = 0
    for key, value in reversed(population.forecasts):
        if (row := rows.get(key)) is not None and row not in leader.suspects:
            label = data.labels[row]
            deviation = leader.noise.deviation(label) if np.isnan(data.sigmas[row]) else data.sigmas[row]
            allowed = 30 * deviation + 1e-9 * abs(label) if leader.exact else 4 * deviation
            if not abs(label - value) <= allowed:
                break
            hits += _is_new_ground(data, row)
    return hits


def _is_new_ground(data: Data, row: int) -> bool:
    """Whether the row's point lies apart from all earlier ones, replicates of itself aside."""
    point, earlier = data.inputs[row], data.inputs[:row][-_NEIGHBOUR_ROWS:]
    gaps = np.abs(earlier - point)
    reach = _NEAR / len(data) * np.minimum(np.ptp(earlier, axis=0), np.abs(point)) if row else 0.0
    return not ((gaps <= reach).all(axis=1) & gaps.any(axis=1)).any()
