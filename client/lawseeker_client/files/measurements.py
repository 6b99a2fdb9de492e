"""Turns a table into labels for a study: old data, a filled-in worklist or an export."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from lawseeker_client.files.numerals import is_missing
from lawseeker_client.files.points import inputs_in, match_columns, numbers_in, require_columns
from lawseeker_client.files.problems import FileError, quoted, refuse_if_any
from lawseeker_client.files.repeats import Rows, alike
from lawseeker_client.files.schema import Schema
from lawseeker_client.files.table import Column, Table
from lawseeker_client.files.worklist import TAG_SEPARATOR
from lawseeker_client.results import Point, Trial

_FAILURES = ("failed", "infeasible")
_NOT_OURS = "If these trials are not this study's, add --ignore-trials."


@dataclass
class Measurements:
    rows: Rows = field(default_factory=dict)
    unmeasured: list[int] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)


def read_measurements(table: Table, schema: Schema, trials: Mapping[int, Trial] | None) -> Measurements:
    """With `trials` a row may answer one of them. With None, every row is a label that nobody asked for."""
    reader = _Reader(table, schema, trials)
    problems = []
    for index in range(len(table.row_numbers)):
        try:
            reader.read_row(index)
        except ValueError as error:
            problems.append(str(error))
    refuse_if_any(table.source, problems)
    return reader.found


class _Reader:
    def __init__(self, table: Table, schema: Schema, trials: Mapping[int, Trial] | None) -> None:
        self._table, self._schema, self._trials = table, schema, trials
        self._inputs = match_columns(table, schema, schema.variables)
        self._outputs = match_columns(table, schema, schema.outputs)
        self._used = [*self._inputs.values(), *self._outputs.values()]
        self._sigmas = self._claim({output: schema.sigma(output) for output in schema.outputs})
        self._extras = self._claim({name: schema.extra(name) for name in ("study", "trial", "tags", "note", "state")})
        self._claim({name: schema.extra(name) for name in ("suspect", "told_at")})
        self._seen: Counter[str] = Counter()
        if not self._outputs:
            require_columns(table, self._outputs, schema.outputs)
        if trials is None or "trial" not in self._extras:
            require_columns(table, self._inputs, schema.variables)
        elif "study" in self._extras:
            self._check_study()
        unused = [column for column in table.columns if column not in self._used and any(column.cells)]
        self.found = Measurements(unused_columns=[column.header or column.name for column in unused])

    def read_row(self, index: int) -> None:
        row, state = self._table.row_numbers[index], self._text("state", index).lower()
        trial = self._trial(index)
        cells = {output: column.cells[index] for output, column in self._outputs.items()}
        words = {output: str(cell).lower() for output, cell in cells.items() if not is_missing(cell)}
        failure = next((kind for kind in _FAILURES if (set(words.values()) or {state}) == {kind}), None)
        measured = {output: self._outputs[output] for output, word in words.items() if word != "failed"}
        values = {} if failure else numbers_in(self._table, measured, index)
        if not values and not (failure and (trial or failure == "infeasible")):
            self.found.unmeasured.append(row)
            return
        if trial and (trial.state, state) == ("retracted", "labelled"):
            raise ValueError(
                f"row {row}: trial {trial.id} was retracted after this export. Delete the row or its state."
            )
        point = self._point(index, trial)
        sigmas = numbers_in(self._table, self._sigmas, index)
        self.found.rows[row] = {
            "trial": trial and trial.id,
            "point": point or None,
            "value": (values | alike(values, trial.values) if trial else values) or None,
            "failure": failure,
            "sigma": {output: sigmas[output] for output in values if output in sigmas} or None,
            "tags": [tag.strip() for tag in self._text("tags", index).split(TAG_SEPARATOR) if tag.strip()],
            "note": self._text("note", index) or None,
            "key": self._key(f"{trial and trial.id} {failure}", values if trial else point | values),
        }

    def _point(self, index: int, trial: Trial | None) -> Point:
        """The row's inputs, but for those that its trial already has."""
        point, row = inputs_in(self._table, self._schema, self._inputs, index), self._table.row_numbers[index]
        if trial is None:
            if missing := [name for name in self._schema.variables if name not in point]:
                raise ValueError(f"row {row}: no value for {', '.join(missing)}")
            return point
        moved = point.keys() - alike(point, trial.point).keys()
        if moved & set(self._schema.controlled) and "study" not in self._extras:
            raise ValueError(f"row {row}: trial {trial.id} has other inputs than this row. {_NOT_OURS}")
        if not trial.values:  # whoever measured it went by the file, rounded or not
            numbers = point.keys() - moved - self._schema.levels.keys()
            moved |= {name for name in numbers if not math.isclose(point[name], trial.point[name])}
        return {name: point[name] for name in moved}

    def _key(self, subject: str, numbers: Point) -> str:
        """The same for a row however its file is named, sorted or saved, and different for each replicate in it."""
        cells = {name: cell if isinstance(cell, str) else f"{cell + 0:.12g}" for name, cell in numbers.items()}
        content = " ".join([subject, *(f"{name}={cells[name]}" for name in sorted(cells))])
        self._seen[content] += 1
        return f"import:{hashlib.blake2b(content.encode(), digest_size=12).hexdigest()}:{self._seen[content]}"

    def _trial(self, index: int) -> Trial | None:
        text = self._text("trial", index)
        if self._trials is None or not text:
            return None
        digits = text.removesuffix(".0")
        if not digits.isdecimal() or int(digits) not in self._trials:
            raise ValueError(f"row {self._table.row_numbers[index]}: there is no trial {quoted(text)}. {_NOT_OURS}")
        return self._trials[int(digits)]

    def _check_study(self) -> None:
        for index, row in enumerate(self._table.row_numbers):
            name = self._text("study", index)
            if name and name.casefold() != self._schema.study.casefold() and self._text("trial", index):
                raise FileError(
                    f"{self._table.source}, row {row}: this trial belongs to the study {quoted(name)}. "
                    f"To copy its label into {self._schema.study!r}, add --ignore-trials."
                )

    def _claim(self, headers: dict[str, str]) -> dict[str, Column]:
        free = self._table.without(self._used)
        columns = {role: column for role, header in headers.items() if (column := free.find(header))}
        self._used += columns.values()
        return columns

    def _text(self, role: str, index: int) -> str:
        return self._extras[role].text(index) if role in self._extras else ""
