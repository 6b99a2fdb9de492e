"""Reads the cells of a CSV, TSV or xlsx file, without asking yet what they mean."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lawseeker_client.files.numerals import Cell, is_number
from lawseeker_client.files.problems import FileError

MOST_BYTES = 200_000_000
MOST_CELLS = 20_000_000
SEPARATORS = "\t;,"
_SAMPLE_ROWS = 200


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[Cell]  # stripped, and with no empty ones at the end
    width: int  # with those

    def cell(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""


class Sheet(NamedTuple):
    name: str
    rows: list[Row]  # those that are not empty
    separator: str | None = None


def read_text(path: Path, encoding: str = "utf-8") -> str:
    check_size(path, path.stat().st_size)
    try:
        return path.read_text(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise FileError(
            f"{path.name} is not {encoding} text. Save it as UTF-8, or for a table name its --encoding."
        ) from error


def read_separated(path: Path, encoding: str) -> Sheet:
    text = read_text(path, encoding)
    hint = re.match(r'"?sep=(.)"?\n', text)
    separator = hint[1] if hint else max(SEPARATORS, key=lambda separator: _fitness(text, separator))
    # Emptied rather than cut, so that rows keep their numbers.
    reader = _reader(text[hint.end() - 1 :] if hint else text, separator, strict=True)
    complete = 0

    def rows() -> Iterator[list[str]]:
        nonlocal complete
        for cells in reader:
            complete += 1
            yield cells

    try:
        return Sheet("", tidy_rows(path, rows()), separator)
    except csv.Error as error:
        raise FileError(f"{path.name}, row {complete + 1}: a quotation mark is out of place ({error})") from error


def tidy_rows(path: Path, lines: Iterable[Iterable[Cell]]) -> list[Row]:
    rows, count = [], 0
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in line]
        width = len(cells)
        count += width + 1
        if count > MOST_CELLS:
            raise FileError(f"{path.name} has more than {MOST_CELLS:,} cells, which is the most that can be read")
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            rows.append(Row(number, cells, width))
    return rows


def check_size(path: Path, size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise FileError(f"{path.name} holds more than {most // 10**6} MB, which is the most that can be read")


def _reader(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    # A strict reader reports a quote that never closes, which would swallow the rows below it, but it also
    # refuses a space after a closing quote.
    text = re.sub(rf'" +(?={re.escape(separator)}|\n|\Z)', '"', text)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _fitness(text: str, separator: str) -> tuple[int, int]:
    """The right separator leaves the most text in cells that are numbers, even where commas are decimal marks."""
    sample = islice(_reader(text[: csv.field_size_limit()], separator, strict=False), _SAMPLE_ROWS)
    cells = [cell for row in sample if len(row) > 1 for cell in row]
    return sum(len(cell) for cell in cells if is_number(cell)), len(cells)
