"""Which rows of a large table a round searches on: few at first, and more as they are needed."""

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.noise import Sharing
from lawseeker.fitting.pieces import LEAST_LABELS_A_PIECE
from lawseeker.formula.arrays import Ints
from lawseeker.search.archive import formula_at, front_slots
from lawseeker.search.contest import MOST_ROWS, Contest, sample_rows

_MANY_ROWS, _FIRST_SAMPLE = 2000, 100  # a first search on so many begins on so few, which show most laws
_PATIENCE = 24  # steps on the first sample, and without improvement on a later one
_GROWTH, _LAST_TO_GROW = 4, 3000  # a factor, and rows
_MISS = 1e3  # times an exact formula's noise
_ROWS_A_MISS = 10  # with more misses in the sample, they could not all be wild
_FRONT = 16


def first_rows(data: Data) -> Ints:
    return sample_rows(data, _FIRST_SAMPLE if len(data) > _MANY_ROWS else MOST_ROWS)


class Sampler:
    def __init__(self) -> None:
        self._steps, self._has_sought_misses = 0, False

    def renewed(self, contest: Contest, stale_steps: int) -> Contest | None:
        """After each step: the contest on more rows, if it is time for that."""
        self._steps += 1
        count = len(contest.rows)
        if count == len(contest.whole) or (contest.is_won and self._has_sought_misses):
            return None
        if contest.is_won:
            self._has_sought_misses, added = True, _misses(contest)
            return begun_again(contest, contest.sharing, np.r_[contest.rows, added]) if len(added) else None
        if count > _LAST_TO_GROW or self._steps < _PATIENCE or (count >= MOST_ROWS and stale_steps < _PATIENCE):
            return None
        self._steps = 0
        return begun_again(contest, contest.sharing, sample_rows(contest.whole, _GROWTH * count))


def _misses(contest: Contest) -> Ints:
    """Some of the rows that an exact leader misses, which may be a regime that the sample hardly shows."""
    whole, room = contest.whole, len(contest.rows) // _ROWS_A_MISS - len(contest.leader.suspects)
    for leader in contest.outward_models([contest.leader]):
        values = leader.predict(whole.inputs)
        missed = np.flatnonzero(~(np.abs(whole.labels - values) <= _MISS * leader.noise.deviation(values)))
        if len(missed) >= LEAST_LABELS_A_PIECE:
            return np.setdiff1d(missed, contest.rows)[: max(room, 0)]
    return contest.rows[:0]


def begun_again(contest: Contest, sharing: Sharing | None, rows: Ints) -> Contest:
    """The more rows, the fewer formulas come along."""
    fresh = Contest(contest.whole, contest.settings, contest.leader.noise, sharing, rows=rows)
    front = (formula_at(contest.archive, slot) for slot in front_slots(contest.archive, _FRONT))
    fresh.offer([contest.leader.formula, *contest.retained(MOST_ROWS / len(rows)), *front])
    fresh.update_leader()
    return fresh
