"""Excel workbooks, through openpyxl, which an install of the client alone may lack."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from lawseeker_client.files.numerals import Cell
from lawseeker_client.files.problems import FileError
from lawseeker_client.files.sheets import Sheet, check_size, tidy_rows

SUFFIXES = (".xlsx", ".xlsm")
UNCALCULATED = "a formula with no saved result"
_PERCENTAGE = re.compile(r"[0#] ?%")  # a number format; a % in quotes or after a backslash scales nothing


def read_workbook(path: Path) -> list[Sheet]:
    """The visible sheets."""
    openpyxl = require_openpyxl()
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which are not read here
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as results,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            visible = [sheet for sheet in results.worksheets if sheet.sheet_state == "visible"]
            return [Sheet(sheet.title, tidy_rows(path, _lines(sheet, formulas[sheet.title]))) for sheet in visible]
    except FileError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, IndexError, SyntaxError) as error:
        raise FileError(f"{path.name} is not a readable xlsx workbook ({error}). Save it again.") from error


def write_workbook(stream: IO[bytes], rows: Iterable[Sequence[Cell | None]]) -> None:
    book = require_openpyxl().Workbook(write_only=True)
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    sheet = book.create_sheet("Trials")
    sheet.freeze_panes = "A2"

    def typed(value: Cell) -> Any:
        # Left to itself openpyxl takes '=...' for a formula, and drops a number's 17th digit.
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", str(value)))
        cell.data_type = "s" if isinstance(value, str) else "n"
        return cell

    for row in rows:
        sheet.append([None if value in (None, "") else typed(value or 0) for value in row])
    book.save(stream)


def require_openpyxl() -> Any:
    try:
        import openpyxl
    except ImportError as error:
        raise FileError("xlsx files need openpyxl: run `pip install openpyxl`, or use a CSV file") from error
    return openpyxl


def _lines(results: Any, formulas: Any) -> Iterator[list[Cell]]:
    # Some programs save a wrong size, which would cut the table short.
    results.reset_dimensions()
    formulas.reset_dimensions()
    for line, sources in zip(results.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        yield [_cell(cell, source) for cell, source in zip(line, sources, strict=True)]


def _cell(cell: Any, source: object) -> Cell:
    if cell.value is None:
        return "" if source is None or cell.data_type == "str" else UNCALCULATED
    if type(cell.value) not in (int, float):
        return str(cell.value)
    # As it is shown, because under the header 'yield (%)' the stored 0.12 would be wrong by a factor of 100.
    return f"{100 * cell.value:.15g}%" if _PERCENTAGE.search(cell.number_format) else float(cell.value)
