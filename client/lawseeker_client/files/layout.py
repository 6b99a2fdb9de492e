"""Finds the table in a sheet: below titles and export details, above totals."""

import re
from typing import NamedTuple

from lawseeker_client.files.headers import looks_like_unit
from lawseeker_client.files.numerals import Cell, is_missing, is_number
from lawseeker_client.files.problems import name_rows
from lawseeker_client.files.sheets import Row

_TOP_ROWS = 500
_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|mean|average|avg|median|st\.? ?dev|std(?:\.? ?dev)?|(?P<name>sd|min|max))[.:]?",
    re.IGNORECASE,
)


class Layout(NamedTuple):
    header: Row
    units: Row | None
    body: list[Row]
    notes: list[str]  # what was left out


def find_layout(rows: list[Row]) -> Layout | None:
    """None if no row of text stands above rows of numbers."""
    at = _find_header(rows[:_TOP_ROWS])
    if at is None:
        return None
    header = rows[at]
    units = rows[at + 1] if _holds_units(rows[at + 1], header) else None
    body = rows[at + (2 if units else 1) :]
    left_out = {
        "above the header": rows[:at],
        "a comment": [row for row in body if _is_comment(row)],
        "a summary": _summaries(body),
        "the header again": [row for row in body if row.cells in (header.cells, units and units.cells)],
    }
    skipped = {row.number for group in left_out.values() for row in group}
    notes = [f"Left out {name_rows([row.number for row in group])}: {why}." for why, group in left_out.items() if group]
    return Layout(header, units, [row for row in body if row.number not in skipped], notes)


def _find_header(rows: list[Row]) -> int | None:
    """The row of text that names the most numbers in the next row with numbers, and is nearest to it.

    Export details ('Temperature, 25') have numbers too, but beside a word rather than below one.
    """
    best, most = None, 0
    text_rows: list[int] = []
    passed: set[tuple[int, ...]] = set()  # text below rows of the same shape is a stray row, and not their header
    for index, row in enumerate(rows):
        numeric = tuple(column for column, cell in enumerate(row.cells) if is_number(cell))
        if not numeric:
            if not (index - 1 in text_rows[-1:] and _holds_units(row, rows[index - 1])):
                text_rows.append(index)
            continue
        for candidate in reversed(text_rows if numeric not in passed else []):
            named = len({cell for cell in map(rows[candidate].cell, numeric) if not is_missing(cell)})
            if named > most:
                best, most = candidate, named
        text_rows = []
        if len(numeric) > 1:
            passed.add(numeric)
    return best


def _holds_units(row: Row, above: Row) -> bool:
    filled = {column: cell for column, cell in enumerate(row.cells) if cell != ""}
    return above.number == row.number - 1 and all(
        not is_number(cell) and looks_like_unit(str(cell)) and above.cell(column) != ""
        for column, cell in filled.items()
    )


def _is_comment(row: Row) -> bool:
    return str(row.cells[0]).startswith("# ")


def _summaries(body: list[Row]) -> list[Row]:
    """Max or SD may be who measured. Such a row is a summary only below another, or if it has no number of its own."""
    matches = [_SUMMARY.fullmatch(str(next(cell for cell in row.cells if cell != ""))) for row in body]
    if not any(matches):
        return []
    summaries = []
    above: set[tuple[int, Cell]] = set()
    for row, match, previous in zip(body, matches, [None, *matches], strict=False):
        numbers = {(column, cell) for column, cell in enumerate(row.cells) if is_number(cell)}
        if not match:
            above |= numbers
        elif not match["name"] or (previous and previous[0] != match[0]) or numbers <= above:
            summaries.append(row)
    return summaries
