"""A round of search as a pure job: labels, the last population, a budget and a seed in; the next population out."""

import dataclasses
import functools
import itertools
import math
import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.complexity import new_grammar, unit_penalty
from lawseeker.fitting.data import LEAST_LABELS, Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.pieces import LEAST_LABELS_A_PIECE
from lawseeker.fitting.repeats import repeatability
from lawseeker.fitting.seeking import seek
from lawseeker.fitting.specification import Specification
from lawseeker.formula.formula import Formula
from lawseeker.formula.guesses import standard_models
from lawseeker.formula.levels import constants_of
from lawseeker.formula.rewriting import simplified
from lawseeker.search.alternatives import least_squares_rivals, likeliest_sharing
from lawseeker.search.approximation.rounds import approximated, is_called_for
from lawseeker.search.archive import formula_at, front_slots
from lawseeker.search.contest import Contest
from lawseeker.search.population import Population
from lawseeker.search.rivals import report
from lawseeker.search.sampling import Sampler, begun_again, first_rows
from lawseeker.search.settings import Budget, Settings
from lawseeker.search.turns import Search

_IMPROVEMENT = 1.0  # nats
_SHORT = 13  # nodes: an exact formula gets one step for each node beyond this to find a shorter spelling
_FEW_CONSTANTS, _STEPS_A_CONSTANT = 3, 8  # and more for each constant beyond these, which may be standing in for a step
_STEPS_FOR_A_REGIME = 40  # and these, if its suspects or a loose constant hint at one
_IDLE_PATIENCE = 10  # times as many while nobody waits
_PATIENCE_WITH_NOISE = 80  # steps without improvement
_LEAST_STEPS_WITH_NOISE = 8
_SETTLED_WITH_NOISE = 3000
_REVIEWS = (4, 16, 64, 256)  # the steps after which the observation model is chosen again, as it is after the last
_GROWING_SHARE, _LONGEST_GROWTH, _MOST_GROWING_STEPS = 0.25, 12.0, 100  # of a round that approximates, up to seconds
_ESTIMATING_SECONDS = 0.05
_LEADING_STARTS, _STARTS = 3, 16
# Kept back for the last step, the report and the next point, which all take longer on more rows.
_CLOSING_ROWS, _CLOSING_SECONDS, _CLOSING_SECONDS_PER_ROW = (40, 400), (0.25, 0.5), 1e-6


def never() -> bool:
    return False


def search(
    data: Data,
    population: Population | None,
    settings: Settings,
    budget: Budget,
    seed: int,
    should_stop: Callable[[], bool] = never,
) -> Population:
    """Search until the budget is spent, `should_stop` says so, or there is nothing to gain.

    `data` may differ in any way from what `population` last saw.
    """
    reserve = float(np.interp(len(data), _CLOSING_ROWS, _CLOSING_SECONDS))
    closing = min(reserve + _CLOSING_SECONDS_PER_ROW * len(data), budget.seconds / 2)
    deadline = time.monotonic() + budget.seconds - closing
    growing = _GROWING_SHARE * min(budget.seconds, _LONGEST_GROWTH) + _ESTIMATING_SECONDS
    previous = population or Population()
    if not len(data):
        return Population(settled=True)
    with np.errstate(all="ignore"):
        contest, rng = _resumed(data, [previous], settings), np.random.default_rng(seed)
        is_idle = previous.digest == data.digest
        is_noisy = _is_noisy(contest)
        kept_back = min(growing, budget.seconds / 2)
        run = Search(contest, rng, previous.memory if is_idle else previous.memory._replace(depth=0), is_noisy)
        stale, steps, candidates, is_over = previous.stale_steps, 0, 0, False
        sampler = Sampler()
        while not (is_over or _is_finished(contest, stale / (_IDLE_PATIENCE if is_idle else 1))):
            before = contest.leader.description_length
            run.step()
            steps, stale = steps + 1, 0 if contest.leader.description_length < before - _IMPROVEMENT else stale + 1
            is_calm = is_noisy and not is_idle and stale >= _PATIENCE_WITH_NOISE and steps >= _LEAST_STEPS_WITH_NOISE
            if kept_back and time.monotonic() > deadline - kept_back and not _may_approximate(contest):
                kept_back = 0.0
            is_late = time.monotonic() > deadline - kept_back or should_stop()
            is_over = is_calm or is_late or run.is_exhausted or steps >= (budget.steps or math.inf)
            reviewed = _reviewed(contest) if is_over or steps in _REVIEWS else None
            if not (reviewed or is_over):
                reviewed = sampler.renewed(contest, stale)
            if reviewed:
                contest, candidates = reviewed, candidates + run.candidates
                run = Search(contest, rng, run.memory, is_noisy)
        run.finish()
        settled = _is_finished(contest, stale / _IDLE_PATIENCE) or (is_noisy and stale >= _SETTLED_WITH_NOISE)
        settled = settled or run.is_exhausted
        seen = previous.effort and np.isin(data.point_keys, np.frombuffer(previous.point_keys, np.int32)).mean()
        found = Population(
            **report(contest, least_squares_rivals(contest))._asdict(),
            only_guesses=not settings.proposers,
            formulas=tuple(contest.outward(contest.retained())),
            candidates=candidates + run.candidates,
            settled=settled,
            forecasts=previous.forecasts_with(data),
            point_keys=data.point_keys.astype(np.int32).tobytes(),
            digest=data.digest,
            memory=run.memory,
            stale_steps=stale,
            effort=float(seen * previous.effort + steps),
        )
        pace = itertools.takewhile(
            lambda _: time.monotonic() < deadline - _ESTIMATING_SECONDS and not should_stop(),
            range(min(budget.steps or _MOST_GROWING_STEPS, _MOST_GROWING_STEPS)),
        )
        return _with_approximations(found, contest, [previous], rng, pace).after(previous, data)


def merge(data: Data, populations: Sequence[Population], settings: Settings) -> Population:
    """One population for the data from several, such as those of islands, with no further search."""
    if not len(data):
        return populations[0]
    with np.errstate(all="ignore"):
        contest = _resumed(data, populations, settings)
        merged = dataclasses.replace(
            populations[0],
            **report(contest, least_squares_rivals(contest))._asdict(),
            formulas=tuple(contest.outward(contest.retained())),
            settled=any(each.settled for each in populations),
            memory=max((each.memory for each in populations), key=lambda memory: memory.depth),
            stale_steps=min(each.stale_steps for each in populations),
            displaced=(),
            point_keys=data.point_keys.astype(np.int32).tobytes(),
            digest=data.digest,
        )
        merged = _with_approximations(merged, contest, populations, np.random.default_rng(0), ())
    candidates = sum(each.candidates for each in populations)
    return dataclasses.replace(merged, candidates=candidates).after(populations[0], data)


@functools.cache
def warm_up() -> None:
    """Load every kernel. The first time on a machine, that compiles them."""
    inputs, labels = np.split(np.random.default_rng(0).uniform(1, 2, (6, 3)), [2], axis=1)
    data = Data.of(inputs, labels[:, 0])
    plain = Settings(catalogue=False)
    for proposer in plain.proposers:
        search(data, None, dataclasses.replace(plain, proposers=(proposer,)), Budget(steps=1), seed=0)
    search(dataclasses.replace(data, specification=Specification(0.01)), None, plain, Budget(steps=1), seed=0)
    line = standard_models()[0]
    seek(line, Assessor(data), np.random.default_rng(0), 0).magnification(inputs)
    unit_penalty(line.to_program(), new_grammar(plain.priors, data.variables))


def _is_finished(contest: Contest, stale_steps: float) -> bool:
    return len(contest.data) < LEAST_LABELS or (contest.is_won and stale_steps >= _patience(contest.leader))


def _patience(exact: Model) -> int:
    spare_constants = max(exact.formula.free_constants - _FEW_CONSTANTS, 0)
    steps = exact.formula.size - _SHORT + _STEPS_A_CONSTANT * spare_constants
    may_hide_regime = len(exact.suspects) >= LEAST_LABELS_A_PIECE or (exact.has_loose_constant and not exact.guess)
    return max(steps, _STEPS_FOR_A_REGIME) if may_hide_regime else steps


def _is_noisy(contest: Contest) -> bool:
    leaders = contest.outward_models([contest.leader])
    return any(repeatability(contest.sample, leader).explains_residuals for leader in leaders)


def _may_approximate(contest: Contest) -> bool:
    leaders = contest.outward_models([contest.leader])
    return any(is_called_for(contest.sample, leader, contest.settings) for leader in leaders)


def _with_approximations(
    found: Population,
    contest: Contest,
    earlier: Sequence[Population],
    rng: np.random.Generator,
    pace: Iterable[object],
) -> Population:
    if not is_called_for(contest.whole, found.models[0], contest.settings):
        return found
    slots = front_slots(contest.archive, _STARTS)
    leading = (model.formula for model in found.models[:_LEADING_STARTS])
    starts = [simplified(formula.anonymous) if formula.source else formula for formula in leading]
    starts += map(simplified, contest.outward(formula_at(contest.archive, slot) for slot in slots))
    kept = tuple(descent for each in earlier for descent in each.approximations)
    found = dataclasses.replace(found, approximations=kept)
    return approximated(contest.whole, found, list(dict.fromkeys(starts)), contest.settings, rng, pace)


def _resumed(data: Data, populations: Sequence[Population], settings: Settings) -> Contest:
    leaders = [model for each in populations for model in each.laws]
    noise = leaders[0].noise if leaders else None
    is_new = not (leaders or settings.guesses or data.levels)
    sharing = noise.shared.sharing if noise and noise.shared else None
    contest = Contest(data, settings, noise, sharing, rows=first_rows(data) if is_new else None)
    retained = [formula for each in populations for formula in each.formulas]
    named = [formula for formula in retained if formula.source and _still_stands(formula, data, settings)]
    anonymous = [model.formula for model in leaders if not model.formula.source] if settings.proposers else []
    contest.offer(map(contest.origins.inward, (*anonymous, *named)))
    contest.update_leader()
    if settings.proposers and not contest.is_won:
        contest.offer(contest.origins.inward(formula) for formula in retained if not formula.source)
        contest.update_leader()
    return (_reviewed(contest) if leaders else None) or contest


def _reviewed(contest: Contest) -> Contest | None:
    """The contest begun again under another observation model, if its best formulas call for one."""
    sharing, given = likeliest_sharing(contest), ~np.isnan(contest.data.sigmas)
    if contest.is_won or (sharing == contest.sharing and given.all() == given.any()):
        return None
    return begun_again(contest, sharing, contest.rows)


def _still_stands(formula: Formula, data: Data, settings: Settings) -> bool:
    """Whether its guess or standard model is still defined as it was, and its groups have the same levels."""
    defined = [*settings.guesses]
    if settings.proposers:
        defined += [*settings.standards, *(standard_models() if settings.catalogue else ())]
    kinds = ("guess", "correction", "standard", "search") if settings.proposers else ("guess",)
    digests = {0, *(each.source.digest for each in defined if each.source)}
    has_levels = all(e.column is None or data.levels.get(e.column) == e.levels for e in constants_of(formula).values())
    return bool(formula.source and formula.source.kind in kinds and formula.source.digest in digests and has_levels)
