"""What is still open before a formula can be called converged, each with its message and what would settle it.

The verdict reports the first open condition, and the default strategy asks for what they all need.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lawseeker.design import evidence, follow_ups
from lawseeker.design.feasibility import feasible_points
from lawseeker.design.regions import Features, Region, extremes, near_zeros, new_parts, smallest_feature_met
from lawseeker.design.situation import Output, Situation
from lawseeker.fitting.data import LEAST_LABELS
from lawseeker.fitting.repeats import Repeatability, open_suspects, repeatability
from lawseeker.formula.arrays import Floats
from lawseeker.search.population import Population

State = Literal["too_few_labels", "rivals_disagree", "confirming", "converged", "no_compact_law"]

_SPARE_WITH_NOISE = 5  # measurements beyond the constants: before that, the residuals say little
_HITS_WHEN_EXACT, _HITS_WITH_NOISE = 2, 5
_HITS_FOR_A_CONSTANT = 10  # a flat stretch says little about the rest of the space
_LABELS_TO_GIVE_UP, _STEPS_TO_GIVE_UP = 20, 120
_COMPACT_SIZE, _COMPACT_CONSTANTS = 45, 7
_LEAST_LEVELS = 6  # with fewer different labels, a step passes for a slope that has been rounded
_RECENT = 10  # labels, among which a suspect holds up a noisy verdict
_LABELS_BEFORE_REPLICATES, _LABELS_PER_REPLICATE = 8, 3
_FAILURES_TO_WAIVE = 3  # in a region that needs a label, on separate occasions
_POINTS_OF_A_TABLE = 1000


class Verdict(NamedTuple):
    state: State
    message: str

    @property
    def converged(self) -> bool:
        return self.state == "converged"


class Readiness:
    """Of one output, whose population has been fitted to its labels. A table has no situation, and never converges."""

    def __init__(self, output: Output, names: Sequence[str], situation: Situation | None = None) -> None:
        self._output, self._data, self._names, self._situation = output, output.data, names, situation
        self._population = output.population or Population()
        self._has_leader = bool(output.models) and len(output.data) >= LEAST_LABELS
        if self._has_leader:
            self._leader = output.models[0]

    @np.errstate(all="ignore")
    def verdict(self) -> Verdict:
        return next(self._open_conditions(), None) or self._converged()

    @np.errstate(all="ignore")
    def follow_up_points(self, *, suspects_only: bool = False) -> Floats:
        """Second looks at suspect labels, then probes for slopes or a replicate for the noise. Often none."""
        data, situation = self._data, self._situation
        if not (situation and self._has_leader and self._output.is_searched):
            return data.inputs[:0]
        points = [follow_ups.second_looks(data, self._suspects)]
        if not self._is_exact:
            probes = follow_ups.probes(data, situation.space) if np.isnan(data.sigmas).all() else ()
            if len(probes):
                points.append(np.asarray(probes))
            elif self._is_replicate_due():
                points.append(follow_ups.replicate(data, self._leader, self._repeats.rival_noise, situation.space))
        return follow_ups.askable(np.vstack(points), situation, self._output, suspects_only=suspects_only)

    @np.errstate(all="ignore")
    def regions_to_label(self, points: Floats) -> tuple[Floats, Floats]:
        """Once a verdict is in sight: the weight of each region that it waits for, and how well each point serves it.

        The hidden features together weigh as much as two other regions.
        """
        weights: list[Floats] = [np.zeros(0)]
        served: list[Floats] = [np.zeros((0, len(points)))]
        if self._has_leader and (self._is_exact or self._leader.spare >= _SPARE_WITH_NOISE - 1):
            weights += [np.ones(len(self._untried))]
            served += [(1.0 * region.contains(points) + region.prefers(points))[None] / 2 for region in self._untried]
            if not self._features.are_met:
                served.append(1.0 * self._features.contain(points))
                weights.append(np.full(len(served[-1]), 2 / len(served[-1])))
        return np.concatenate(weights), np.vstack(served)

    def _open_conditions(self) -> Iterator[Verdict]:
        """In the order in which they are reported. Each may take it that those before it hold."""
        data = self._data
        if not self._has_leader or not (self._is_exact or self._leader.spare >= _SPARE_WITH_NOISE):
            shared = self._has_leader and self._leader.noise.shared
            blocks = f", in {shared.blocks} blocks that each share an error and so count as one" if shared else ""
            yield Verdict("too_few_labels", f"Too few labels to tell formulas apart: {len(data)} so far{blocks}.")
        if len(data) >= _LABELS_TO_GIVE_UP and (flaw := self._contrivance() if self._is_exact else self._flaw):
            yield self._no_compact_law(flaw)
        if (where := evidence.disagreement(self._output.models, self._points, self._is_exact)) is not None:
            place = ", ".join(f"{name} = {value:.4g}" for name, value in zip(self._names, where, strict=True))
            yield Verdict("rivals_disagree", f"The formulas that fit still disagree, most of all near {place}.")
        for lack in self._lacks():
            yield Verdict("confirming", f"The leading formula fits {self._fit}, but {lack}.")

    def _lacks(self) -> Iterator[str]:
        if any(self._is_exact or row >= len(self._data) - _RECENT for row in self._suspects):
            yield "a suspect label contradicts it: measure that point again, or amend or retract the label"
        if not self._is_exact and self._flaw:
            yield self._flaw
        if (missing := self._hits_needed - self._hits) > 0:
            yield f"it has yet to be tested on {missing} new measurement{'s' * (missing != 1)}"
        if not (self._is_exact or self._repeats.explains_residuals):
            sigmas = "" if self._data.has_all_sigmas else ", or sigmas,"
            yield f"only repeated measurements of a point{sigmas} can show that the rest is noise"
        if self._is_exact and not self._is_borne_out:
            yield "one of its constants rests on a single point, or is not fixed by the labels"
        for region in self._untried:
            yield f"{region.description} have not been tried"
        if not self._features.are_met:
            yield "the inside of the space has gaps in which another term could hide"

    def _converged(self) -> Verdict:
        share = smallest_feature_met(self._points, self._data.inputs)
        noun = "blocks" if self._leader.noise.shared else "labels"
        message = f"Converged: the formula fits {self._fit}, and predicted the last {self._hits} new {noun}."
        message += f" A feature that fills less than {share:.0%} of the space could have been missed."
        if self._situation and len(self._situation.impossible):
            message += " Nothing is claimed where trials were infeasible or kept failing."
        return Verdict("converged", message)

    def _no_compact_law(self, flaw: str) -> Verdict:
        leader, population = self._leader, self._population
        share = "> 0.999999" if leader.r_squared > 0.999999 else f"= {max(leader.r_squared, 0):.6g}"
        error = "may be far off between them" if leader.exact else f"is off by {leader.rmse:.3g} (R² {share})"
        if population.effort < _STEPS_TO_GIVE_UP and not population.settled:
            return Verdict(
                "confirming", f"Still searching, and more time may find a law. So far {flaw}, and it {error}."
            )
        return Verdict("no_compact_law", f"No compact law found: {flaw}. The best approximation {error}.")

    def _contrivance(self) -> str | None:
        """Labels from all over the space fix the constants of a true law, and not those of a stand-in for a step."""
        if self._is_borne_out or self._untried:
            return None
        return "the labels are met only by terms that they do not fix, as at a step or a kink"

    @cached_property
    def _flaw(self) -> str | None:
        data, leader = self._data, self._leader
        if not leader.formula.columns:
            return "no formula explains more than a constant does"
        if (levels := len(np.unique(data.labels))) < _LEAST_LEVELS:
            return f"the labels take only {levels} different values"
        if self._repeats.shows_misfit:
            return "the best formula misses by more than the measurements scatter"
        if evidence.has_smooth_residuals(data, leader):
            return "the best formula misses neighbouring points in the same way"
        if leader.formula.size > _COMPACT_SIZE or len(leader.formula.constants) > _COMPACT_CONSTANTS:
            return "only a long formula comes close"
        return None

    def _is_replicate_due(self) -> bool:
        labels, repeats = len(self._data), self._repeats
        if labels < _LABELS_BEFORE_REPLICATES or self._leader.spare < _SPARE_WITH_NOISE or repeats.is_settled:
            return False
        if repeats.freedom < 2 + (labels - _LABELS_BEFORE_REPLICATES) // _LABELS_PER_REPLICATE:
            return True
        return not repeats.shows_misfit and self._hits >= self._hits_needed  # the verdict waits for nothing else

    @property
    def _fit(self) -> str:
        return "exactly" if self._leader.exact else f"to within {self._leader.noise}"

    @property
    def _hits_needed(self) -> int:
        if not self._leader.formula.columns:
            return _HITS_FOR_A_CONSTANT
        return _HITS_WHEN_EXACT if self._leader.exact else _HITS_WITH_NOISE

    @cached_property
    def _hits(self) -> int:
        return evidence.streak(self._data, self._population)

    @cached_property
    def _is_exact(self) -> bool:
        return evidence.is_noise_free(self._data, self._leader)

    @cached_property
    def _is_borne_out(self) -> bool:
        return evidence.is_borne_out(self._data, self._leader)

    @cached_property
    def _repeats(self) -> Repeatability:
        return repeatability(self._data, self._leader)

    @cached_property
    def _suspects(self) -> list[int]:
        return open_suspects(self._data, self._leader)

    @cached_property
    def _points(self) -> Floats:
        return feasible_points(self._situation) if self._situation else self._data.between(_POINTS_OF_A_TABLE)

    @cached_property
    def _features(self) -> Features:
        return Features(self._points, self._data.inputs)

    @cached_property
    def _untried(self) -> list[Region]:
        situation, points = self._situation, self._points
        if not situation:
            return []
        regions = [region for former in situation.former for region in new_parts(situation.space, former)]
        regions += [*extremes(points, self._names), *(near_zeros(points, self._names) if self._is_exact else ())]
        labelled = self._data.inputs
        untried = (each for each in regions if not each.contains(labelled).any() and each.contains(points).any())
        return [region for region in untried if not _keeps_failing(region, situation)]


def _keeps_failing(region: Region, situation: Situation) -> bool:
    """A sliver such as x = 0 may fail every time, and yet be too thin to be learnt as infeasible."""
    epochs = np.unique(np.asarray(situation.labels_after)[region.contains(situation.failed)])
    return len(epochs) + int(region.contains(situation.infeasible).sum()) >= _FAILURES_TO_WAIVE
