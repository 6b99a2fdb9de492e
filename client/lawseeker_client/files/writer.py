"""Writes tables that a spreadsheet opens as they are, and in which text never becomes a formula."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

from lawseeker_client.files import workbooks
from lawseeker_client.files.numerals import Cell
from lawseeker_client.files.problems import FileError

type Rows = Iterable[Sequence[Cell | None]]

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# An apostrophe goes wherever a formula could begin, also if a spreadsheet splits cells at another separator than ours.
_CELL_START = r"(?<![^,;\t\n])"
_RUNNABLE = r"""(?=[ "]*[-=+@＝＋－＠'])"""
_FORMULA_START = re.compile(_CELL_START + _RUNNABLE)
_GUARD = re.compile(f"{_CELL_START}'{_RUNNABLE}")


def check_writable(path: Path, overwrite: bool) -> None:
    """Lets a command fail before it asks for trials that would then have no worklist."""
    if path.suffix.lower() == ".xlsx":
        workbooks.require_openpyxl()
    elif path.suffix.lower() not in _SEPARATORS:
        raise FileError(f"cannot tell the format of {path.name}: end its name in .csv, .tsv or .xlsx")
    if not os.access(path.parent, os.W_OK):
        raise FileError(f"cannot write {path}: its folder is missing or read-only")
    if path.exists() and not overwrite:
        raise FileError(f"{path} exists and may hold measurements. Choose another name, or add --force.")


def write_table(path: Path, rows: Rows) -> None:
    """The file appears whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as stream:
            if path.suffix.lower() == ".xlsx":
                workbooks.write_workbook(stream, rows)
            else:
                # Without the byte-order mark Excel takes UTF-8 for the local code page.
                with io.TextIOWrapper(stream, "utf-8-sig", newline="") as text:
                    write_separated(text, rows, _SEPARATORS[path.suffix.lower()])
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_separated(stream: IO[str], rows: Rows, separator: str = ",") -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows([_guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _guarded(text: str) -> str:
    return _FORMULA_START.sub("'", re.sub("\r\n?", "\n", text))


def unguarded(text: str) -> str:
    return _GUARD.sub("", text) if "'" in text else text
