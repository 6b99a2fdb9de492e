"""What is still open before a formula is called converged or within tolerance, and what would settle it.

The verdict reports the first open condition, and the default strategy asks for what they all need.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lawseeker.design import choosing, evidence, follow_ups, regimes
from lawseeker.design.coverage import Coverage
from lawseeker.design.identification import Identity, identity
from lawseeker.design.remarks import remarks, statement
from lawseeker.design.situation import Output, Situation
from lawseeker.design.stalling import unhelpful_labels
from lawseeker.fitting.data import LEAST_LABELS
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import likely_errors, overshoot, truth
from lawseeker.fitting.repeats import Repeatability, has_smooth_residuals, is_noise_free, open_suspects, repeatability
from lawseeker.fitting.specification import CLAIMED_SHARE
from lawseeker.formula.arrays import Floats
from lawseeker.formula.levels import pooled
from lawseeker.search.population import Population

State = Literal["too_few_labels", "rivals_disagree", "confirming", "converged", "within_tolerance", "no_compact_law"]

_SPARE_WITH_NOISE = 5  # measurements beyond the constants: before that, the residuals say little
_HITS_WHEN_EXACT, _HITS_WITH_NOISE = 2, 5
_HITS_FOR_A_CONSTANT = 10  # a flat stretch says little about the rest of the space
_LABELS_TO_GIVE_UP, _STEPS_TO_GIVE_UP = 20, 120
_COMPACT_SIZE, _COMPACT_CONSTANTS = 45, 7
_LEAST_LEVELS = 6  # with fewer different labels, a step passes for a slope that has been rounded
_RECENT = 10  # labels, among which a suspect holds up a noisy verdict
_LABELS_BEFORE_REPLICATES, _LABELS_PER_REPLICATE = 8, 3
_STEPS_TO_REJECT = 8  # by then a guess has had several herds
_SPARE_TO_COMPARE = 2
_MOST_NOTES = 3
_IN_SIGHT = 3.0  # times the tolerance: so near to it, a replicate would only delay the verdict
_HITS_WITHIN_TOLERANCE = 4
HELD_OUT_ROWS = 5  # the fewest on which a table is within tolerance
_SUSPECT = "a suspect label contradicts it: measure that point again, or amend or retract the label"


class Verdict(NamedTuple):
    state: State
    message: str
    identified: bool = False  # the labels single out the form

    @property
    def converged(self) -> bool:
        return self.state == "converged"

    @property
    def is_final(self) -> bool:
        return self.state in ("converged", "within_tolerance")


class Readiness:
    """Of one output, whose population has been fitted to its labels. A table has no situation, and never converges."""

    def __init__(self, output: Output, names: Sequence[str], situation: Situation | None = None) -> None:
        self._output, self._data, self._names, self._situation = output, output.data, names, situation
        self._population = output.population or Population()
        self._has_leader = bool(output.models) and len(output.data) >= LEAST_LABELS
        if self._has_leader:
            self._leader = self._population.laws[0]
        self._accuracy = output.models[0].accuracy if self._has_leader else None
        self._has_tolerance = self._has_leader and self._data.specification.can_be_met(self._data.labels)

    @np.errstate(all="ignore")
    def verdict(self) -> Verdict:
        verdict = self._approximation() if self._accuracy else next(self._open_conditions(), None) or self._converged()
        if self._has_tolerance and not verdict.converged and not next(self._lacks_for_tolerance(), None):
            verdict = self._within_tolerance()
        found = self._identity(verdict)
        noise = self._leader.noise if self._has_leader and self._repeats.explains_residuals else None
        unfitted = [each for each in self._population.guesses if each.description_length == np.inf]
        notes = [f"The guess {each.guess}: {statement(each, self._names)}" for each in unfitted[:_MOST_NOTES]]
        boundaries = self._output.models[0].boundaries if self._has_leader else ()
        if places := [regimes.described(e, self._names) for e in boundaries if np.isfinite(e.high - e.low)]:
            notes.insert(0, f"Its regimes meet at {' and '.join(places)}.")
        notes = [found.message, *remarks(self._data, self._names, self._output.models, noise), *notes]
        return Verdict(verdict.state, " ".join(filter(None, [verdict.message, *notes])), found.is_identified)

    def _identity(self, verdict: Verdict) -> Identity:
        """A table cannot be tested on new labels, so its formula need only leave nothing but noise."""
        is_due = verdict.converged
        if not self._situation and verdict.state == "confirming" and not self._accuracy:
            is_rejected = self._leader.judgement and self._leader.judgement.is_rejected
            is_due = not is_rejected and (self._is_borne_out if self._is_exact else not self._flaw)
        if not (is_due and self._leader.formula.columns):
            return Identity(False, "")
        return identity(self._population, len(self._data), self._names, self._coverage.points)

    @property
    def rejects_all_guesses(self) -> bool:
        """In a study that has nothing else."""
        judgements = (each.judgement for each in self._population.guesses)
        is_due = self._population.only_guesses and len(self._data) >= _LABELS_TO_GIVE_UP
        is_due = is_due and (self._population.settled or self._population.effort >= _STEPS_TO_REJECT)
        return is_due and all(each and each.is_rejected for each in judgements)

    @property
    @np.errstate(all="ignore")
    def is_closed(self) -> bool:
        """Whether labels are for the guesses alone: there is no other form to look out for, and no test is due."""
        if not (self._has_leader and self._population.only_guesses and self._leader.freedom >= _SPARE_TO_COMPARE):
            return False
        return self._is_choosing or self._hits >= self._hits_needed

    @cached_property
    def unhelpful_labels(self) -> int:
        """How many of the latest labels have not helped, once that shows that more would not. Otherwise zero."""
        is_lawless = self._has_leader and (self._accuracy or self._flaw) and self._has_searched_enough
        return unhelpful_labels(self._population.progress, self._data, is_lawless=bool(is_lawless))

    @np.errstate(all="ignore")
    def follow_up_points(self, *, suspects_only: bool = False) -> Floats:
        """Second looks at suspect labels, then probes for slopes or a replicate for the noise. Often none."""
        data, situation = self._data, self._situation
        if not (situation and self._has_leader and self._output.is_searched):
            return data.inputs[:0]
        points = [follow_ups.second_looks(data, self._suspects), *(each.points for each in self._narrowings)]
        if not (self._is_exact or (self._has_tolerance and self._overshoot <= _IN_SIGHT)):
            is_plain = not (self._has_tolerance or self._population.only_guesses or data.levels)
            seeks_law = np.isnan(data.sigmas).all() and is_plain
            probes = follow_ups.probes(data, situation.space) if seeks_law else ()
            if len(probes):
                points.append(np.asarray(probes))
            elif self._is_replicate_due() and not self._is_choosing:
                points.append(follow_ups.replicate(data, self._leader, self._repeats.rival_noise, situation.space))
        return follow_ups.askable(np.vstack(points), situation, self._output, suspects_only=suspects_only)

    @np.errstate(all="ignore")
    def regions_to_label(self, points: Floats) -> tuple[Floats, Floats]:
        """Those of the coverage, once a verdict is in sight."""
        has_law = self._has_leader and (self._is_exact or self._leader.spare >= _SPARE_WITH_NOISE - 1)
        if (has_law and not self._is_choosing) or self._has_tolerance:
            return self._coverage.regions_to_label(points)
        return np.zeros(0), np.zeros((0, len(points)))

    def _open_conditions(self) -> Iterator[Verdict]:
        """In the order in which they are reported. Each may take it that those before it hold."""
        data = self._data
        if not self._has_leader or not (self._is_exact or self._leader.spare >= _SPARE_WITH_NOISE):
            shared = self._has_leader and self._leader.noise.shared
            blocks = f", in {shared.blocks} blocks that each share an error and so count as one" if shared else ""
            yield Verdict("too_few_labels", f"Too few labels to tell formulas apart: {len(data)} so far{blocks}.")
        if self.rejects_all_guesses:
            best = self._population.guesses[0]
            yield Verdict("no_compact_law", f"No guess fits. Of the best, {best.guess}: {statement(best, self._names)}")
        if rival := self._contender:
            yield Verdict("rivals_disagree", f"The labels do not yet tell {self._leader.guess} from {rival.guess}.")
        if (
            len(data) >= _LABELS_TO_GIVE_UP
            and not self._population.only_guesses
            and (flaw := self._contrivance() if self._is_exact else self._flaw)
        ):
            yield self._no_compact_law(flaw)
        if (where := evidence.disagreement(self._output.models, self._coverage.points, self._is_exact)) is not None:
            values = (data.levels[at][int(x)] if at in data.levels else f"{x:.4g}" for at, x in enumerate(where))
            place = ", ".join(f"{name} = {value}" for name, value in zip(self._names, values, strict=True))
            yield Verdict("rivals_disagree", f"The formulas that fit still disagree, most of all near {place}.")
        for lack in self._lacks():
            yield Verdict("confirming", f"The leading formula fits {self._fit}, but {lack}.")

    def _lacks(self) -> Iterator[str]:
        if any(self._is_exact or row >= len(self._data) - _RECENT for row in self._suspects):
            yield _SUSPECT
        if not self._is_exact and self._flaw:
            yield self._flaw
        if (judgement := self._leader.judgement) and judgement.is_rejected:
            yield "the labels reject it"
        if self._population.only_guesses and self._situation:
            yield from self._loose_constants
        for narrowing in self._narrowings:
            yield f"the boundary at {regimes.described(narrowing.boundary, self._names)} has yet to be narrowed down"
        if (missing := self._hits_needed - self._hits) > 0:
            yield _untested(missing)
        if not (self._is_exact or self._repeats.explains_residuals):
            sigmas = "" if self._data.has_all_sigmas else ", or sigmas,"
            yield f"only repeated measurements of a point{sigmas} can show that the rest is noise"
        if self._is_exact and not self._is_borne_out:
            yield "one of its constants rests on a single point, or is not fixed by the labels"
        yield from self._coverage.lacks()

    def _lacks_for_tolerance(self) -> Iterator[str]:
        if self._overshoot > 1:
            yield f"it may miss the tolerance of {self._data.specification} in too much of the space"
        if self._situation:
            if any(row >= len(self._data) - _RECENT for row in self._suspects):
                yield _SUSPECT
            if (missing := _HITS_WITHIN_TOLERANCE - self._hits_within_tolerance) > 0:
                yield _untested(missing)
            yield from self._coverage.lacks()
        elif len(self._forecasts) < HELD_OUT_ROWS:
            yield "the table has too few rows to hold some out and test it on those"
        elif np.mean(self._forecasts) < CLAIMED_SHARE:
            yield f"it missed the tolerance on {self._forecasts.count(False)} of {len(self._forecasts)} held-out rows"

    def _converged(self) -> Verdict:
        noun = "blocks" if self._leader.noise.shared else "labels"
        subject = f"the guess {self._leader.guess}" if self._leader.guess else "the formula"
        message = f"Converged: {subject} fits {self._fit}, and predicted the last {self._hits} new {noun}."
        return Verdict("converged", message + self._coverage.caveats)

    def _within_tolerance(self) -> Verdict:
        claim = f"is within {self._data.specification} in {CLAIMED_SHARE:.0%} of the space"
        if self._accuracy:
            claim += f". Its approximation error is {self._accuracy}"
        if self._situation:
            test = f"The last {self._hits_within_tolerance} new labels were predicted within the tolerance."
        else:
            test = (
                f"{sum(self._forecasts)} of {len(self._forecasts)} held-out rows were predicted within the tolerance."
            )
        caveats = self._coverage.caveats if self._situation else ""
        return Verdict("within_tolerance", f"Within tolerance: the formula {claim}. {test}{caveats}")

    def _approximation(self) -> Verdict:
        error = f"approximation error is {self._accuracy}"
        if self._has_tolerance and not self.unhelpful_labels:
            lack = next(self._lacks_for_tolerance(), "")
            return Verdict("confirming", f"The leading formula's {error}. So far {lack}.")
        if self._has_tolerance:
            wanted = self._data.specification
            return Verdict("no_compact_law", f"No compact law found, nor a formula within {wanted}: the {error}.")
        if len(self._data) < _LABELS_TO_GIVE_UP or not self._has_searched_enough:
            return Verdict("confirming", f"Still searching for a law. So far the {error}.")
        return Verdict("no_compact_law", f"No compact law found: the {error}.")

    def _no_compact_law(self, flaw: str) -> Verdict:
        leader = self._leader
        share = "> 0.999999" if leader.r_squared > 0.999999 else f"= {max(leader.r_squared, 0):.6g}"
        error = "may be far off between them" if leader.exact else f"is off by {leader.rmse:.3g} (R² {share})"
        if not self._has_searched_enough:
            return Verdict(
                "confirming", f"Still searching, and more time may find a law. So far {flaw}, and it {error}."
            )
        return Verdict("no_compact_law", f"No compact law found: {flaw}. The best approximation {error}.")

    def _contrivance(self) -> str | None:
        """Labels from all over the space fix the constants of a true law, and not those of a stand-in for a step."""
        if self._is_borne_out or self._coverage.untried:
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
        if has_smooth_residuals(data, leader):
            return "the best formula misses neighbouring points in the same way"
        form, source = pooled(leader.formula), leader.formula.source
        is_known = source and source.kind != "search"
        if not is_known and (form.size > _COMPACT_SIZE or len(form.constants) > _COMPACT_CONSTANTS):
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
    def _has_searched_enough(self) -> bool:
        return self._population.effort >= _STEPS_TO_GIVE_UP or self._population.settled

    @property
    def _is_choosing(self) -> bool:
        """While labels go to the guesses and their constants, the checks of the winner wait."""
        only_guesses = self._has_leader and self._population.only_guesses
        if not only_guesses or (self._leader.judgement and self._leader.judgement.is_rejected):
            return False
        return bool(self._contender or self._loose_constants)

    @cached_property
    def _narrowings(self) -> list[regimes.Narrowing]:
        """They wait until the pieces can be trusted. An input that is only observed cannot be set to a boundary."""
        leader, space = self._leader, self._situation and self._situation.space
        if self._accuracy or not (space and leader.boundaries and space.controlled.all()):
            return []
        if not self._is_exact and (leader.spare < _SPARE_WITH_NOISE or self._repeats.shows_misfit):
            return []
        return list(regimes.narrowings(leader, self._data, self._coverage.points, space))

    @cached_property
    def _loose_constants(self) -> list[str]:
        return list(choosing.loose_constants(self._leader, self._names, self._coverage.points))

    @cached_property
    def _contender(self) -> Model | None:
        if not (self._has_leader and self._population.only_guesses):
            return None
        return choosing.contender(self._output.models, self._coverage.points)

    @cached_property
    def _overshoot(self) -> float:
        """How many times the tolerance the leader is likely to be off, in the share of the space that is claimed."""
        models = self._output.models
        values, deviations = truth(models, self._coverage.points)
        errors = likely_errors(models[0].predict(self._coverage.points) - values, deviations)
        return overshoot(errors, values, self._data.specification)

    @cached_property
    def _forecasts(self) -> list[bool]:
        return evidence.within_tolerance(self._data, self._population)

    @property
    def _hits_within_tolerance(self) -> int:
        return [*self._forecasts, False].index(False)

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
        return is_noise_free(self._data, self._leader)

    @cached_property
    def _is_borne_out(self) -> bool:
        return evidence.is_borne_out(self._data, self._leader)

    @cached_property
    def _repeats(self) -> Repeatability:
        return repeatability(self._data, self._leader)

    @cached_property
    def _suspects(self) -> list[int]:
        return open_suspects(self._data, self._output.models[0])

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self._output, self._names, self._situation, is_exact=self._is_exact)


def _untested(missing: int) -> str:
    return f"it has yet to be tested on {missing} new measurement{'s' * (missing != 1)}"
