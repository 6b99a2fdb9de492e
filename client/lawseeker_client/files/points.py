"""Matches a table's columns to a study's variables and outputs."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from lawseeker_client.files.problems import FileError, refuse_if_any
from lawseeker_client.files.schema import Schema
from lawseeker_client.files.table import Column, Table
from lawseeker_client.results import Point


def match_columns(table: Table, schema: Schema, names: Iterable[str]) -> dict[str, Column]:
    """The columns that the table has for `names`. Nothing is converted, so a different unit is refused."""
    found = {name: column for name in names if (column := table.find(name, list(schema.units)))}
    for name, column in found.items():
        if column.unit and (unit := schema.units[name]) and _spelling(column.unit) != _spelling(unit):
            raise FileError(
                f"{table.source}: column {name} is in {column.unit}, and the study has it in {unit}. "
                f"Convert the column, or if these are one unit, head it '{schema.header(name)}'."
            )
    return found


def require_columns(table: Table, found: Mapping[str, Column], names: Iterable[str]) -> None:
    if missing := [name for name in names if name not in found]:
        raise FileError(
            f"{table.source} has no column for {', '.join(missing)}. Its columns are: {table.headers}. "
            f"Rename one, or add --column {missing[0]}=HEADER."
        )


def numbers_in(table: Table, columns: Mapping[str, Column], index: int) -> dict[str, float]:
    """The cells of one row that are filled in."""
    return {name: value for name, column in columns.items() if (value := table.number(column, index)) is not None}


def inputs_in(table: Table, schema: Schema, columns: Mapping[str, Column], index: int) -> Point:
    """Likewise, with the names of levels."""
    point: Point = numbers_in(table, {name: each for name, each in columns.items() if name not in schema.levels}, index)
    for name in columns.keys() & schema.levels.keys():
        try:
            point |= {name: schema.level(name, text)} if (text := columns[name].text(index)) else {}
        except ValueError as error:
            raise ValueError(f"row {table.row_numbers[index]}: {error}") from None
    return point


def read_points(table: Table, schema: Schema) -> list[Point]:
    """A whole point from every row."""
    columns = match_columns(table, schema, schema.variables)
    require_columns(table, columns, schema.variables)
    points, problems = [], []
    for index, row in enumerate(table.row_numbers):
        try:
            points.append(inputs_in(table, schema, columns, index))
            if missing := [name for name in columns if name not in points[-1]]:
                problems.append(f"row {row}: no value for {', '.join(missing)}")
        except ValueError as error:
            problems.append(str(error))
    refuse_if_any(table.source, problems)
    return points


def _spelling(unit: str) -> str:
    """One form for m², m^2 and m**2, for °C and degC, and for µl and uL. Only M keeps its case: it is not milli."""
    text = unicodedata.normalize("NFKC", unit).replace("°", "deg").replace("μ", "u").replace("−", "-")
    text = re.sub(r"[ ·*]+", "*", re.sub(r"\^|\*\*| *(/) *", r"\1", text))
    return "M".join(part.lower() for part in text.split("M"))
