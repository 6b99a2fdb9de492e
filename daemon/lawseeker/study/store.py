"""Every query on the store. One thread uses it at a time."""

import contextlib
import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from lawseeker.study.database import FILE_NAME, connect
from lawseeker.study.definition import Definition
from lawseeker.study.record import Record
from lawseeker_client.results import StudyState, Told, TrialState

_ROWS_AT_ONCE = 50  # SQLite keeps a compiled statement for each number up to this
_FORMER = 8

_read_former = msgspec.json.Decoder(tuple[Definition, ...]).decode
_read_record = msgspec.json.Decoder(Record).decode
_read_definition = msgspec.json.Decoder(Definition).decode


class Header(NamedTuple):
    """A study's row in the store."""

    id: int
    name: str
    state: StudyState
    original: Definition
    definition: Definition
    stamp: int
    former: tuple[Definition, ...] = ()  # the latest earlier definitions that had other bounds or constraints

    def redefined(self, definition: Definition) -> Header:
        old = self.definition
        is_same_space = (old.variables, old.constraints) == (definition.variables, definition.constraints)
        return self._replace(
            definition=definition, former=self.former if is_same_space else (*self.former, old)[-_FORMER:]
        )


class Selection(NamedTuple):
    state: TrialState | None = None
    tag: str | None = None
    since: int = 0  # a stamp
    after: int = 0  # a trial
    limit: int = -1


class Store:
    def __init__(self, folder: Path) -> None:
        self._connection = connect(folder / FILE_NAME)
        self._run = self._connection.execute
        (latest,) = self._run(
            "SELECT max(stamp) FROM (SELECT max(stamp) AS stamp FROM trials UNION SELECT stamp FROM studies)"
        ).fetchone()
        # Starting from the clock keeps stamps that were shown and never stored from coming round again.
        self._stamps = itertools.count(max(time.time_ns() // 1000, (latest or 0) + 1))

    def close(self) -> None:
        self._connection.close()

    @property
    def writes(self) -> int:
        """How many rows have been written since it was opened."""
        return self._connection.total_changes

    def stamp(self) -> int:
        """A number greater than any before it. Any thread may ask."""
        return next(self._stamps)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. The outermost one is on disk when it ends."""
        outermost = not self._connection.in_transaction
        self._run("SAVEPOINT change")
        try:
            yield
            self._run("RELEASE change")
        except BaseException:
            if outermost:
                self._connection.rollback()
            elif self._connection.in_transaction:  # SQLite ends it by itself when the disk is full
                self._run("ROLLBACK TO change")
                self._run("RELEASE change")
            raise

    def headers(self) -> list[Header]:
        rows = self._run("SELECT id, name, state, original, definition, stamp, former FROM studies ORDER BY id")
        return [
            Header(*row)._replace(
                original=_read_definition(row[3]), definition=_read_definition(row[4]), former=_read_former(row[6])
            )
            for row in rows
        ]

    def add_study(self, name: str, definition: Definition) -> Header:
        text = _json(definition)
        cursor = self._run("INSERT INTO studies VALUES (NULL, ?, 'active', ?, ?, 0, '[]')", (name, text, text))
        assert cursor.lastrowid is not None
        return Header(cursor.lastrowid, name, "active", definition, definition, 0)

    def save_header(self, header: Header) -> None:
        self._run(
            "UPDATE studies SET state = ?, definition = ?, stamp = ?, former = ? WHERE id = ?",
            (header.state, _json(header.definition), header.stamp, _json(header.former), header.id),
        )

    def record(self, study: int, trial: int) -> Record | None:
        row = self._run("SELECT record FROM trials WHERE study = ? AND id = ?", (study, trial)).fetchone()
        return _read_record(row[0]) if row else None

    def records(self, study: int, selection: Selection) -> Iterator[Record]:
        rows = self._run(
            """SELECT record FROM trials WHERE study = :study AND id > :after AND stamp > :since
               AND (:state IS NULL OR state = :state)
               AND (:tag IS NULL OR :tag IN (SELECT value FROM json_each(record, '$.tags')))
               ORDER BY id LIMIT :limit""",
            {"study": study, **selection._asdict()},
        )
        return (_read_record(text) for (text,) in rows)

    def last_trial(self, study: int) -> int:
        return int(self._run("SELECT max(id) FROM trials WHERE study = ?", (study,)).fetchone()[0] or 0)

    def save_records(self, study: int, steps: Sequence[tuple[str, Record]]) -> None:
        """Each record comes with the action that its history shows."""
        now = time.time()
        for part in _parts(steps):
            rows = [((study, record.id, self.stamp()), action, record.state, _json(record)) for action, record in part]
            self._put("REPLACE INTO trials", [(*key, state, text) for key, _, state, text in rows])
            self._put("INSERT INTO history", [(*key, now, action, text) for key, action, _, text in rows])

    def history(self, study: int, trial: int) -> list[tuple[float, str, Record]]:
        query = "SELECT time, action, record FROM history WHERE study = ? AND trial = ? ORDER BY stamp"
        return [(moment, action, _read_record(text)) for moment, action, text in self._run(query, (study, trial))]

    def receipt(self, request: str) -> tuple[bytes, Told] | None:
        row = self._run("SELECT fingerprint, outcome FROM receipts WHERE request = ?", (request,)).fetchone()
        return (row[0], msgspec.json.decode(row[1], type=Told)) if row else None

    def save_receipt(self, request: str, fingerprint: bytes, outcome: Told) -> None:
        self._run("INSERT INTO receipts VALUES (?, ?, ?)", (request, fingerprint, _json(outcome)))

    def keyed_trial(self, study: int, key: str) -> int | None:
        row = self._run("SELECT trial FROM row_keys WHERE study = ? AND key = ?", (study, key)).fetchone()
        return int(row[0]) if row else None

    def save_keys(self, study: int, trials: Mapping[str, int]) -> None:
        self._put("INSERT INTO row_keys", [(study, *each) for each in sorted(trials.items())])

    def checkpoint(self, study: int) -> bytes | None:
        row = self._run("SELECT CAST(findings AS BLOB) FROM checkpoints WHERE study = ?", (study,)).fetchone()
        return bytes(row[0]) if row else None

    def save_checkpoint(self, study: int, findings: bytes) -> None:
        self._run("REPLACE INTO checkpoints VALUES (?, ?)", (study, findings))

    def _put(self, verb: str, rows: Sequence[tuple[object, ...]]) -> None:
        """Many rows a statement, because `executemany` would wait for the interpreter lock after each."""
        for part in _parts(rows):
            marks = f"({','.join('?' * len(part[0]))})"
            self._run(f"{verb} VALUES {','.join([marks] * len(part))}", [cell for row in part for cell in row])


def _parts[Item](items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + _ROWS_AT_ONCE] for start in range(0, len(items), _ROWS_AT_ONCE))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
