"""Chooses the inputs and the target of a table that belongs to no study."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lawseeker_client.files.groups import is_group, levels_in
from lawseeker_client.files.headers import looks_like_unit, loosely
from lawseeker_client.files.numerals import Cell, is_missing, is_number
from lawseeker_client.files.problems import FileError, name_rows, refuse_if_any
from lawseeker_client.files.table import Column, Table
from lawseeker_client.protocol import MAX_LEVELS

_COUNTERS = {"", "id", "index", "row", "run", "trial", "sample", "no", "nr", "replicate", "rep"}
_SPREADS = ("sigma", "sd", "std", "stdev", "sem", "err", "error", "uncertainty")
_DATES = {"date", "datetime", "timestamp"}
_NO_GROUPS = {*_DATES, "", "note", "notes", "comment", "comments", "remark", "remarks"}
_AMOUNT = re.compile(r"[-+<>~$€£]?\s*[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?\s*(?P<unit>.*)")


class Samples(NamedTuple):
    inputs: list[Column]
    target: Column
    points: list[list[float | str]]
    labels: list[float]
    sigmas: list[float | None]
    row_numbers: list[int]
    notes: list[str]


class _Export(NamedTuple):
    variables: list[Column]
    sigmas: dict[Column, Column]  # of each output


def choose_samples(
    table: Table, target: str | None, inputs: Sequence[str], sigma: str | None, groups: Sequence[str] = ()
) -> Samples:
    """By default the target is the last column of numbers, and the inputs are the others and the groups.

    The columns that `groups` names are groups even if they hold numbers.
    """
    grouping = [table.require(name) for name in dict.fromkeys(groups)]
    errors = table.require(sigma) if sigma else None
    spreads = _spread_names(table)
    usable = [column for column in table.columns if column is not errors and _holds_measurements(column)]
    usable = [column for column in usable if loosely(column.name) not in spreads and column not in grouping]
    outcome = table.require(target) if target else None
    if exported := _as_export(table):
        outcome = outcome or _only_output(table, list(exported.sigmas))
        errors = errors or exported.sigmas.get(outcome)
        usable = exported.variables
    outcome = outcome or (usable[-1] if usable else None)
    causes = [table.require(name) for name in dict.fromkeys(inputs)] or [c for c in usable if c is not outcome]
    texts = [column for column in (causes if inputs or exported else table.columns) if _holds_text(column)]
    if not (inputs or exported):
        texts = [each for each in texts if each not in (outcome, errors) and is_group(each, causes)]
    grouping += [column for column in texts if column not in grouping]
    causes = [*(column for column in grouping if column not in causes), *causes]
    if not outcome or not causes or outcome in causes:
        raise FileError(
            f"{table.source} needs a column of numbers to explain (--target) and another to explain it with "
            f"(--input). It has numbers in: {', '.join(column.name for column in usable) or 'no column'}."
        )
    for column in (*causes, outcome):
        if sum(other.name == column.name for other in (*causes, outcome)) > 1:
            raise FileError(f"{table.source} has several columns that read as {column.name!r}. Rename all but one.")
    unused = [column.header or column.name for column in table.without([*causes, outcome]).columns if column != errors]
    notes = [f"Left out the columns {', '.join(unused)}."] if unused and not (inputs or exported) else []
    return _filled(table, Samples(causes, outcome, [], [], [], [], notes), errors, grouping)


def _filled(table: Table, samples: Samples, errors: Column | None, groups: list[Column]) -> Samples:
    problems, incomplete, levels = [], [], {column: levels_in(column) for column in groups}
    for column, known in levels.items():
        names = [name for name in dict.fromkeys(known) if name]
        if not 2 <= len(names) <= MAX_LEVELS:
            raise FileError(f"{table.source}: a group has 2 to {MAX_LEVELS} levels, and {column.name} has {len(names)}")
        samples.notes.append(f"{column.name} is a group, with the levels {', '.join(names)}.")
    for index, row in enumerate(table.row_numbers):
        try:
            point = [(levels[e][index] or None) if e in levels else table.number(e, index) for e in samples.inputs]
            label = table.number(samples.target, index)
            sigma = table.number(errors, index) if errors else None
        except ValueError as error:
            problems.append(str(error))
            continue
        if sigma is not None and sigma <= 0:
            problems.append(f"row {row}: a standard deviation is above zero, and {sigma:g} is not")
        elif label is None or None in point:
            incomplete.append(row)
        else:
            samples.points.append([value for value in point if value is not None])
            samples.labels.append(label)
            samples.sigmas.append(sigma)
            samples.row_numbers.append(row)
    refuse_if_any(table.source, problems)
    if not samples.labels:
        raise FileError(f"{table.source} has no row with a number for {samples.target.name} and for every input")
    if incomplete:
        samples.notes.append(f"Left out {name_rows(incomplete)}: a value is missing.")
    return samples


def _as_export(table: Table) -> _Export | None:
    """An export has the study and the trial, the variables, the outputs, a sigma for each output, and the tags."""
    names = [column.name.rstrip("_") for column in table.columns]
    end = max((at for at, name in enumerate(names) if name == "tags"), default=0)
    if names[:2] != ["study", "trial"]:
        return None
    for count in range(1, (end - 1) // 2):
        first = end - 2 * count
        expected = [f"{name}sigma" for name in names[first : end - count]] if count > 1 else ["sigma"]
        if list(map(loosely, names[end - count : end])) == list(map(loosely, expected)):
            outputs, sigmas = table.columns[first : end - count], table.columns[end - count : end]
            return _Export(table.columns[2:first], dict(zip(outputs, sigmas, strict=True)))
    return None


def _only_output(table: Table, outputs: list[Column]) -> Column:
    if len(outputs) > 1:
        names = ", ".join(column.name for column in outputs)
        raise FileError(f"{table.source} has several outputs. Choose one with --target: {names}.")
    return outputs[0]


def _spread_names(table: Table) -> set[str]:
    """Such as y_err: the uncertainty of another column is neither what to explain nor an explanation."""
    return {loosely(f"{column.name}{word}") for column in table.columns for word in _SPREADS}


def _holds_measurements(column: Column) -> bool:
    """A column with a few faulty cells counts, so that they are reported rather than the column dropped."""
    cells = [cell for cell in column.cells if not is_missing(cell)]
    name = loosely(column.header)
    if name in _DATES or (name in _COUNTERS and all(column.text(at).isdecimal() for at in range(len(column.cells)))):
        return False
    return bool(cells) and 2 * sum(map(_is_amount, cells)) >= len(cells)


def _holds_text(column: Column) -> bool:
    cells = [cell for cell in column.cells if not is_missing(cell)]
    return loosely(column.header) not in _NO_GROUPS and 2 * sum(map(_is_amount, cells)) < len(cells)


def _is_amount(cell: Cell) -> bool:
    if is_number(cell):
        return True
    match = _AMOUNT.fullmatch(str(cell)[:64])
    return bool(match and (not match["unit"] or looks_like_unit(match["unit"])))
