"""From the search's sample to all the labels: formulas are refitted on ever more rows, and fewer go on each time."""

from collections.abc import Iterable

from lawseeker.fitting.assessment import ROWS_OF_A_KNOWN_KIND, Assessor
from lawseeker.fitting.model import Model
from lawseeker.search.contest import Contest, sample_rows

_GROWTH = 6
_REFIT_STEPS = 4
_LEAST_STEPS_ROWS = 20_000  # beyond so many rows a fit begins all but at its end
_VALUES_A_SAMPLE, _VALUES_AT_LAST = 100_000, 600_000  # formulas times rows, so that a huge table is no longer a wait
_ROWS_THAT_SHOW_THE_NOISE = 2000
_BEATEN = 20.0  # nats behind the best


def raced(contest: Contest, rivals: list[Model], front: list[Model]) -> tuple[Assessor, list[Model]]:
    """The assessor of all the labels, and the formulas that got there, best first."""
    total, rows = len(contest.whole), len(contest.data)
    models = _ranked({model.formula.form: model for model in (contest.mean, *front, *rivals)}.values())
    places = max(_VALUES_AT_LAST // total, 1)
    while True:
        close = sum(model.description_length < models[0].description_length + _BEATEN for model in models)
        is_decided = close <= places and (rows >= _ROWS_THAT_SHOW_THE_NOISE or total <= ROWS_OF_A_KNOWN_KIND)
        rows *= _GROWTH
        rows = total if is_decided or rows > min(total / 2, _VALUES_A_SAMPLE) else rows
        count = places if rows == total else max(min(close, _VALUES_A_SAMPLE // rows), places, 2)
        steps = min(_REFIT_STEPS if rows < _LEAST_STEPS_ROWS else 1, contest.fit_steps)
        some = slice(None) if rows == total else sample_rows(contest.whole, rows)
        assessor = contest.assessor_of(some, models[0].noise, steps)
        fitted = _ranked(filter(None, (assessor.assess(model.formula) for model in models[:count])))
        # Where the best are undefined at some row, the others have their turn.
        spare = (assessor.assess(model.formula) for model in (*models[count:], *front, contest.mean))
        models = fitted or [next(filter(None, spare), contest.mean)]
        if rows == total:
            return assessor, models


def _ranked(models: Iterable[Model]) -> list[Model]:
    return sorted(models, key=lambda model: model.description_length)
