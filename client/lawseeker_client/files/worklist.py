"""Trials as the rows of a table. A worklist and an export have one layout, and either can be imported."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from lawseeker_client.files.numerals import Cell
from lawseeker_client.files.schema import Schema
from lawseeker_client.results import Trial

TAG_SEPARATOR = "|"


def trial_rows(schema: Schema, trials: Iterable[Trial], *, record: bool) -> Iterator[list[Cell | None]]:
    """The header, then a row for each trial. A `record` adds what the daemon knows beyond the measurement."""
    yield [
        *map(schema.extra, ("study", "trial")),
        *map(schema.header, schema.units),
        *map(schema.sigma, schema.outputs),
        *map(schema.extra, ("tags", "note", "state", "suspect", "told_at") if record else ("tags", "note")),
    ]
    for trial in trials:
        told_at = trial.told_at and datetime.fromtimestamp(trial.told_at, UTC).isoformat(timespec="seconds")
        yield [
            schema.study,
            trial.id,
            *map((trial.point | trial.values).get, schema.units),
            *map(trial.sigmas.get, schema.outputs),
            TAG_SEPARATOR.join(trial.tags),
            trial.note,
            *((trial.state, "yes" * trial.suspect, told_at) if record else ()),
        ]
