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
from lawseeker.search.forecasts import hits_needed, streak
from lawseeker.search.population import Population
from lawseeker.study.evidence import is_borne_out, unexplored

State = Literal["too_few_labels", "rivals_disagree", "confirming", "converged", "no_compact_law"]

_SPARE_LABELS_WITH_NOISE = 5
_LABELS_TO_GIVE_UP = 20
_COMPACT_SIZE, _COMPACT_CONSTANTS = 45, 7
_SOLVER_TOLERANCE = 1e-5
_LEAST_LEVELS = 6  # with fewer different labels, a step passes for a slope that has been rounded
_RECENT = 10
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
        is_exact = leader.exact or _is_exact_to_a_tolerance(data, leader)
        if not is_exact and leader.freedom < _SPARE_LABELS_WITH_NOISE:
            return _too_few(data)
        if len(data) >= _LABELS_TO_GIVE_UP:
            flaw = _contrivance(data, leader, points) if is_exact else _flaw(data, leader, repeats)
            if flaw:
                return _no_compact_law(leader, flaw)
        return _judge_further(data, population, names, points, repeats, is_exact)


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
    hits, needed = streak(data, population), hits_needed(population)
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


def _no_compact_law(leader: Model, flaw: str) -> Verdict:
    share = "> 0.999999" if leader.r_squared > 0.999999 else f"= {max(leader.r_squared, 0):.6g}"
    error = "may be far off between them" if leader.exact else f"is off by {leader.rmse:.3g} (R² {share})"
    return Verdict("no_compact_law", f"No compact law found: {flaw}. The best approximation {error}.")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _is_exact_to_a_tolerance(data: Data, leader: Model) -> bool:
    """A simulator repeats its own error, so only a short formula with a tiny residual can tell it from misfit."""
    is_short = leader.freedom >= 3 * len(leader.formula.constants) + 3 and len(leader.formula.constants) <= 4
    typical = np.median(np.abs(data.labels))  # R² alone is decided by the largest labels
    is_fine = leader.noise.deviation(typical) <= 100 * _SOLVER_TOLERANCE * typical
    return bool(is_short and is_fine and 1 - leader.r_squared < _SOLVER_TOLERANCE**2)


def _contrivance(data: Data, exact: Model, points: Floats) -> str | None:
    """Labels from all over the space fix the constants of a true law, and not those of a stand-in for a step."""
    if is_borne_out(data, exact) or unexplored(data, points):
        return None
    return "the labels are met only by terms that they do not fix, as at a step or a kink"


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
