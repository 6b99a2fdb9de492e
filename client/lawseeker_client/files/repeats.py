"""Compares the rows of a file with the labels that a study holds, so that no measurement counts twice."""

import bisect
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lawseeker_client.results import Trial

type Numbers = Mapping[str, Any]  # or names of levels
type Rows = dict[int, dict[str, Any]]  # for `Study.tell_many`, by their number in the file

_DIGITS = range(6, 18)  # a spreadsheet that saves a CSV file keeps as few as six
_ROUNDING = 10.0 ** (1 - _DIGITS[0])  # relative


class Doubts(NamedTuple):
    """What an import left unsettled. Each maps rows of the file to trials."""

    retracted: dict[int, int]  # the row was skipped, and its label is withdrawn
    differing: dict[int, int]  # the row was skipped, and its trial has other numbers
    replacing: dict[int, int]  # the row was added, and may be a correction of a trial that the file no longer has


def alike(written: Numbers, held: Numbers) -> dict[str, float]:
    """Those of the daemon's numbers that the file repeats, perhaps with fewer digits."""
    return {name: value for name, value in held.items() if name in written and _repeats(written[name], value)}


def recognised(rows: Rows, trials: Iterable[Trial]) -> Rows:
    """`rows`, in which one that names no trial but repeats a label now answers that label's trial."""
    named = {row["trial"] for row in rows.values()}
    labels = _Labels(trial for trial in trials if trial.id not in named)
    answers = {}
    for number, row in rows.items():
        if not row["trial"] and row["value"] and (trial := labels.take(row["point"], row["value"])):
            answer = {"trial": trial.id, "point": None, "value": row["value"] | trial.values, "key": row["key"]}
            has_news = row["value"].keys() - trial.values.keys()
            answers[number] = row | answer if has_news else answer
    return rows | answers


def doubts(rows: Rows, ids: list[int], before: Mapping[int, Trial], after: Mapping[int, Trial]) -> Doubts:
    """`ids` has the trial of each row, and `before` and `after` the study's trials on either side of the import."""
    found, listed = Doubts({}, {}, {}), set(ids)
    was_imported = not listed.isdisjoint(before)
    unlisted = {_place(trial.point): trial.id for trial in before.values() if trial.values and trial.id not in listed}
    for (number, row), trial in zip(rows.items(), map(after.__getitem__, ids), strict=True):
        if trial.id not in before:
            if was_imported and _place(trial.point) in unlisted:
                found.replacing[number] = unlisted[_place(trial.point)]
        elif row["value"] and not trial.values:
            found.retracted[number] = trial.id
        elif not all(
            _agree(row[part] or {}, held)
            for part, held in (("point", trial.point), ("value", trial.values), ("sigma", trial.sigmas))
        ):
            found.differing[number] = trial.id
    return found


class _Labels:
    """Sorted by a sum of logarithms, which rounding barely moves, so that a row is compared with few of them."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self._entries = [(_rank(trial.point, value), trial) for trial in trials for value in trial.values.values()]
        self._entries.sort(key=lambda entry: entry[0])
        self._ranks = [rank for rank, _ in self._entries]
        self._taken: set[int] = set()

    def take(self, point: Numbers, values: Numbers) -> Trial | None:
        """A trial at `point` that agrees on the outputs that both have. None is given twice: replicates all count."""
        slack = _ROUNDING * (len(point) + 1)
        for value in values.values():
            rank = _rank(point, value)
            for at in range(bisect.bisect(self._ranks, rank - slack), bisect.bisect(self._ranks, rank + slack)):
                trial = self._entries[at][1]
                shared = {name: values[name] for name in trial.values if name in values}
                if shared and trial.id not in self._taken and _agree({**point, **shared}, trial.point | trial.values):
                    self._taken.add(trial.id)
                    del self._entries[at], self._ranks[at]  # or each of many replicates would pass all before it
                    return trial
        return None


def _rank(point: Numbers, value: float) -> float:
    """The weights differ so that the points of a grid do not tie."""
    numbers = [value, *(point[name] for name in sorted(point) if not isinstance(point[name], str))]
    return sum(math.log(abs(number) or 1e-300) / math.sqrt(place) for place, number in enumerate(numbers, 1))


def _place(point: Numbers) -> frozenset[tuple[str, float]]:
    return frozenset(point.items())


def _agree(written: Numbers, held: Numbers) -> bool:
    return all(name in held and _repeats(value, held[name]) for name, value in written.items())


def _repeats(written: float | str, held: float | str) -> bool:
    if isinstance(written, str) or isinstance(held, str):
        return written == held
    if not math.isclose(written, held, rel_tol=_ROUNDING):
        return False
    return math.isclose(written, held) or any(written == float(f"{held:.{digits}g}") for digits in _DIGITS)
