"""The one table reader: named columns from a CSV, TSV or xlsx file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from lawseeker_client.files import workbooks
from lawseeker_client.files.headers import bare_unit, loosely, split_header, to_name
from lawseeker_client.files.layout import Layout, find_layout
from lawseeker_client.files.numerals import AmbiguousNumber, Cell, Mark, is_missing, marks_shown, to_number
from lawseeker_client.files.problems import FileError, refuse_if_any
from lawseeker_client.files.sheets import Row, Sheet, read_separated
from lawseeker_client.files.writer import unguarded

MOST_COLUMNS = 2000
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


class Reading(NamedTuple):
    """What a user can say about a file that does not speak for itself."""

    sheet: str | None = None
    decimal: Mark | None = None
    encoding: str = "utf-8"


@dataclass(frozen=True, eq=False)
class Column:
    header: str  # as written, and '' if there is none
    name: str  # an identifier
    unit: str | None
    cells: list[Cell]

    @cached_property
    def marks(self) -> set[Mark]:
        return marks_shown(self.cells)

    def text(self, index: int) -> str:
        cell = self.cells[index]
        return repr(cell).removesuffix(".0") if isinstance(cell, float) else cell


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: list[Column]
    row_numbers: list[int]
    notes: list[str]  # what the user should know about how it was read
    decimal: Mark | None
    usual_mark: Mark | None  # the one that goes with its separator

    def find(self, name: str, others: Sequence[str] = ()) -> Column | None:
        """The column called `name`. Case and spaces count only where they tell it from one of `others`."""
        exact = [column for column in self.columns if name in (column.name, column.header)]
        similar = [
            column
            for column in self.columns
            if loosely(name) in (loosely(column.name), loosely(column.header)) and column.name not in others
        ]
        rivals = any(other != name and loosely(other) == loosely(name) for other in others)
        matches = exact or ([] if rivals else similar)
        if len(matches) > 1:
            raise FileError(f"{self.source} has {len(matches)} columns that could be {name!r}. Rename all but one.")
        return matches[0] if matches else None

    def require(self, name: str, others: Sequence[str] = ()) -> Column:
        if column := self.find(name, others):
            return column
        raise FileError(f"{self.source} has no column {name!r}. Its columns are: {self.headers}.")

    def without(self, columns: Sequence[Column]) -> Self:
        return replace(self, columns=[column for column in self.columns if column not in columns])

    def renamed(self, headers: Mapping[str, str]) -> Self:
        """The table in which each name stands for the column with the header given for it, and for no other."""
        names = {self.require(header): name for name, header in headers.items()}
        kept = [column for column in self.columns if column in names or column.name not in headers]
        return replace(self, columns=[replace(c, header=names[c], name=names[c]) if c in names else c for c in kept])

    @property
    def headers(self) -> str:
        return ", ".join(column.header for column in self.columns if column.header)

    def number(self, column: Column, index: int) -> float | None:
        """The number in a cell, or None if it is left empty. A ValueError names the row and the cause."""
        cell = column.cells[index]
        if is_missing(cell):
            return None
        marks = column.marks or self._marks
        likely = next(iter(marks)) if len(marks) == 1 else None if marks else self.usual_mark
        try:
            return to_number(cell, decimal=self.decimal, likely=likely)
        except ValueError as error:
            advice = ". Name the decimal mark: --decimal point, or --decimal comma" * isinstance(error, AmbiguousNumber)
            raise ValueError(f"row {self.row_numbers[index]}, column {column.name}: {error}{advice}") from None

    @cached_property
    def _marks(self) -> set[Mark]:
        return {mark for column in self.columns for mark in column.marks}


def read_table(path: Path, reading: Reading) -> Table:
    suffix = path.suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise FileError(f"{path.name} cannot be read as it is. Save it as xlsx or CSV.")
    if suffix in workbooks.SUFFIXES:
        sheets = _chosen(path, workbooks.read_workbook(path), reading.sheet)
    else:
        sheets = [read_separated(path, reading.encoding)]
    found = [(sheet, layout) for sheet in sheets if (layout := find_layout(sheet.rows))]
    if not any(sheet.rows for sheet in sheets):
        raise FileError(f"{path.name} is empty")
    if not found:
        raise FileError(
            f"{path.name} has no row of column names with rows of numbers below it. "
            "Cells are separated by commas, semicolons or tabs, and units belong in the header, as in 'T (K)'."
        )
    if len(found) > 1:
        names = ", ".join(repr(sheet.name) for sheet, _ in found)
        raise FileError(f"{path.name} has tables on several sheets. Choose one with --sheet: {names}.")
    sheet, layout = found[0]
    usual_mark: Mark | None = None if sheet.separator == ";" else "."
    columns = _columns(path, layout, separated=sheet.separator is not None)
    return Table(path.name, columns, [row.number for row in layout.body], layout.notes, reading.decimal, usual_mark)


def _chosen(path: Path, sheets: list[Sheet], name: str | None) -> list[Sheet]:
    chosen = [sheet for sheet in sheets if name is None or sheet.name.casefold() == name.casefold()]
    if not chosen:
        raise FileError(f"{path.name} has no sheet {name!r}. It has: {', '.join(sheet.name for sheet in sheets)}.")
    return chosen


def _columns(path: Path, layout: Layout, separated: bool) -> list[Column]:
    width = len(layout.header.cells)
    if width > MOST_COLUMNS:
        raise FileError(f"{path.name} has {width} columns, and at most {MOST_COLUMNS} can be read")
    if separated:  # in a workbook no cell can slip sideways, so those beside the table are only scribbles
        refuse_if_any(path.name, [_overflow(row, width) for row in layout.body if _has_slipped(row, layout.header)])
    columns = []
    for index, cell in enumerate(layout.header.cells):
        words, unit = split_header(str(cell))
        if layout.units:
            unit = unit or bare_unit(str(layout.units.cell(index)))
        name = to_name(words) or f"column_{index + 1}"
        cells = [row.cell(index) for row in layout.body]
        columns.append(Column(str(cell), name, unit, [unguarded(str(cell)) for cell in cells] if separated else cells))
    return columns


def _has_slipped(row: Row, header: Row) -> bool:
    """Whether a separator inside a cell has pushed the rest along. One spare separator after a full row is harmless."""
    return len(row.cells) > len(header.cells) or (row.width > header.width and len(row.cells) < len(header.cells))


def _overflow(row: Row, width: int) -> str:
    return (
        f"row {row.number}: {row.width} cells under {width} column names. "
        "Name every column, and quote any cell that holds the separator, such as a number with a decimal comma."
    )
