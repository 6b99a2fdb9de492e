"""A round of search as a pure job: labels, the last population, a budget and a seed in; the next population out."""

import dataclasses
import functools
import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.repeats import repeatability
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import apply, constant
from lawseeker.search.contest import Contest
from lawseeker.search.matching.proposer import LEAST_ROWS
from lawseeker.search.population import Population
from lawseeker.search.proposers import Search
from lawseeker.search.rivals import report
from lawseeker.search.settings import Budget, Settings

_RETAINED = 250
_IMPROVEMENT = 1.0  # nats
_SHORT = 13  # nodes: an exact formula gets one step for each node beyond this to find a shorter spelling
_IDLE_PATIENCE = 10  # times as many while nobody waits
_PATIENCE_WITH_NOISE = 80  # steps without improvement
_LEAST_STEPS_WITH_NOISE = 8
_SETTLED_WITH_NOISE = 3000
# Kept back for the last step, the report and the next point, which all take longer on more rows.
_CLOSING_ROWS, _CLOSING_SECONDS, _CLOSING_SECONDS_PER_ROW = (40, 400), (0.25, 0.5), 8e-6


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
    closing = min(reserve, budget.seconds / 2) + _CLOSING_SECONDS_PER_ROW * len(data)
    deadline = time.monotonic() + budget.seconds - closing
    previous = population or Population()
    if not len(data):
        return Population(settled=True)
    with np.errstate(all="ignore"):
        contest = _resumed(data, [previous], settings)
        is_idle = previous.digest == data.digest
        is_noisy = repeatability(contest.data, contest.leader).explains_residuals
        run = Search(contest, np.random.default_rng(seed), previous.depth if is_idle else 0, is_noisy)
        stale = previous.stale_steps
        while not _is_finished(contest, stale / (_IDLE_PATIENCE if is_idle else 1)):
            before = contest.leader.description_length
            run.step()
            stale = 0 if contest.leader.description_length < before - _IMPROVEMENT else stale + 1
            is_calm = (
                is_noisy and not is_idle and stale >= _PATIENCE_WITH_NOISE and run.steps >= _LEAST_STEPS_WITH_NOISE
            )
            if is_calm or run.steps >= (budget.steps or math.inf) or time.monotonic() > deadline or should_stop():
                break
        settled = _is_finished(contest, stale / _IDLE_PATIENCE) or (is_noisy and stale >= _SETTLED_WITH_NOISE)
        return Population(
            *report(contest, data),
            formulas=tuple(contest.formulas(_RETAINED)),
            candidates=run.candidates,
            settled=settled,
            forecasts=previous.forecasts_with(data),
            point_keys=data.point_keys.astype(np.int32).tobytes(),
            digest=data.digest,
            depth=run.whole.depth,
            stale_steps=stale,
        )


def merge(data: Data, populations: Sequence[Population], settings: Settings) -> Population:
    """One population from those of islands that searched the same data."""
    if not len(data) or len(populations) == 1:
        return populations[0]
    with np.errstate(all="ignore"):
        contest = _resumed(data, populations, settings)
        models, front = report(contest, data)
    return dataclasses.replace(
        populations[0],
        models=models,
        front=front,
        formulas=tuple(contest.formulas(_RETAINED)),
        candidates=sum(each.candidates for each in populations),
        settled=any(each.settled for each in populations),
        depth=max(each.depth for each in populations),
        stale_steps=min(each.stale_steps for each in populations),
    )


@functools.cache
def warm_up() -> None:
    """Load every kernel. The first time on a machine, that compiles them."""
    inputs, labels = np.split(np.random.default_rng(0).uniform(1, 2, (6, 3)), [2], axis=1)
    data = Data.of(inputs, labels[:, 0])
    for proposer in Settings().proposers:
        search(data, None, Settings(proposers=(proposer,)), Budget(steps=1), seed=0)


def _is_finished(contest: Contest, stale_steps: float) -> bool:
    return len(contest.data) < LEAST_ROWS or (contest.is_won and stale_steps >= contest.leader.formula.size - _SHORT)


def _resumed(data: Data, populations: Sequence[Population], settings: Settings) -> Contest:
    leaders = [model for each in populations for model in each.models]
    contest = Contest(data, settings, leaders[0].noise if leaders else None)
    contest.offer(model.formula for model in leaders)
    contest.offer(form for guess in settings.guesses for form in _starts(guess, contest))
    contest.update_leader()
    if not contest.is_won:
        contest.offer(formula for each in populations for formula in each.formulas)
        contest.update_leader()
    return contest


def _starts(guess: Formula, contest: Contest) -> list[Formula]:
    """A guess as given, with a free scale, and with its constants drawn on the scales of the data."""
    rng = np.random.default_rng(contest.data.digest)
    sizes = np.abs(np.r_[1.0, contest.data.inputs.flat, contest.data.labels])
    sizes, shape = sizes[sizes > 0], (60 * bool(guess.constants), len(guess.constants))
    draws = rng.choice(sizes, shape) ** rng.choice([-1, 0, 1], shape) * rng.lognormal(0, 1, shape)
    starts = [guess, *map(guess.with_constants, draws * rng.choice([1, 1, 1, -1], shape))]
    if guess.size + 2 <= op.MAX_LENGTH:
        starts.append(simplified(Formula.from_tree(apply(op.MULTIPLY, constant(1), guess.tree))))
    return starts
