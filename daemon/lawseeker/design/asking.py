"""The three ways to ask: for new points, for rows of a pool, and whether an offered point is worth a label."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lawseeker.design.errors import DesignError, ExhaustedSpace
from lawseeker.design.sampling import sample, unseen
from lawseeker.design.situation import Situation
from lawseeker.design.strategies.registry import DEFAULT, build_strategy
from lawseeker.formula.arrays import Floats, Ints

MAX_BATCH = 1000
MAX_POOL = 1_000_000
_SHORTLIST = 1500  # rows of a pool kept for their score, and as many again for variety
_BLOCK = 20_000
_REFERENCES = 500
_WORTHWHILE = 0.75  # the share of the space that an offered point must beat
_FIRST_LABELS = 3  # until there are this many, every new point is worth a label


class Assessment(NamedTuple):
    worthwhile: bool
    rank: float  # the share of the space that is worth less than the point
    reason: str


def propose(
    situation: Situation,
    count: int,
    rng: Generator,
    strategy: str = DEFAULT,
    *,
    fixed: Mapping[str, float] | None = None,
    shared: Sequence[str] = (),
    replicates: int = 1,
) -> Floats:
    """`count` rows, best first, so that every prefix is a good batch too. Fewer only if the space has no more.

    Each point appears `replicates` times in a row. The `shared` variables take one value in the whole batch.
    """
    _check_count(count)
    if replicates < 1 or count % replicates:
        raise DesignError(f"a batch of {count} cannot be split into sets of {replicates} replicates")
    distinct, fixed, columns = count // replicates, dict(fixed or {}), [situation.space.column(n) for n in shared]
    points = build_strategy(strategy, situation.pin(fixed), rng).propose(1 if shared else distinct)
    if not len(points):
        raise ExhaustedSpace(
            "the space is exhausted: every allowed point is labelled, pending or infeasible. "
            "Widen the bounds, use a finer step, or tell or fail the pending trials"
        )
    if shared and distinct > 1:
        rest = situation.awaiting(points).pin(fixed | dict(zip(shared, points[0, columns], strict=True)))
        points = np.vstack([points, build_strategy(strategy, rest, rng).propose(distinct - 1)])
    return np.repeat(points, replicates, axis=0)


def choose(situation: Situation, pool: Floats, count: int, rng: Generator, strategy: str = DEFAULT) -> Ints:
    """The indices of the best `count` rows of the pool, best first. Fewer only if it has no more to offer.

    Rows that are taken, out of bounds or against a constraint are passed over. They need not lie on the steps.
    """
    _check_count(count)
    if len(pool) > MAX_POOL:
        raise DesignError(f"a pool has at most {MAX_POOL:,} rows, not {len(pool):,}")
    _check_points(situation, pool)
    chooser = build_strategy(strategy, situation, rng)
    rows = rng.permutation(np.flatnonzero(situation.space.allows(pool, on_grid=False)))
    rows = rows[unseen(pool[rows], situation.taken)]
    if not len(rows):
        raise ExhaustedSpace(
            "the pool is exhausted: each row is labelled, pending, infeasible, out of bounds or against a constraint"
        )
    rows = rows[chooser.feasibility.safe(pool[rows], count)]
    if len(rows) > 2 * _SHORTLIST:
        blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
        best = [block[np.argsort(-chooser.score(pool[block]))[: _SHORTLIST // len(blocks)]] for block in blocks]
        rows = rng.permutation(np.union1d(np.concatenate(best), rows[: _SHORTLIST + 2 * count]))
    return rows[list(islice(chooser.rank(pool[rows]), count))]


def assess(situation: Situation, point: Floats, rng: Generator, strategy: str = DEFAULT) -> Assessment:
    """Whether a point that comes along is worth a label: it is if it beats most of the space."""
    row, space = point[None], situation.space
    _check_points(situation, row)
    if not space.allows(row, on_grid=False)[0]:
        return Assessment(False, 0.0, "it is out of bounds or against a constraint")
    if not unseen(row, situation.taken)[0]:
        return Assessment(False, 0.0, "it is already labelled, pending or known to be infeasible")
    if len(situation.labelled) + len(situation.pending) < _FIRST_LABELS:
        return Assessment(True, 1.0, "there are too few labels to be choosy")
    judge = build_strategy(strategy, situation, rng)
    if not judge.feasibility.safe(row)[0]:
        return Assessment(False, 0.0, "it lies in a region that seems infeasible")
    references = sample(space, _REFERENCES, rng)
    scores = judge.score(np.vstack([row, references[judge.feasibility.safe(references, 1)]]))
    rank = float(np.mean(scores[1:] <= scores[0]))
    return Assessment(rank >= _WORTHWHILE, rank, f"it is worth at least as much as {rank:.0%} of the space")


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_BATCH:
        raise DesignError(f"a batch has 1 to {MAX_BATCH:,} points, not {count:,}")


def _check_points(situation: Situation, points: Floats) -> None:
    names = situation.space.names
    if points.ndim != 2 or points.shape[1] != len(names):
        raise DesignError(f"a point needs one value for each of {', '.join(names)}")
    if len(faults := np.argwhere(~np.isfinite(points))):
        raise DesignError(f"row {faults[0, 0]}: {names[faults[0, 1]]} must be a finite number")
