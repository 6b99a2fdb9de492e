"""The options of every command that reads a table."""

import functools
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lawseeker_client.cli.entries import pairs
from lawseeker_client.cli.options import Function
from lawseeker_client.cli.terminal import remark
from lawseeker_client.files.numerals import Mark
from lawseeker_client.files.table import Reading, Table, read_table

Read = Callable[[Path], Table]

_MARKS: dict[str | None, Mark] = {"point": ".", "comma": ","}


def reads_tables(command: Function) -> Function:
    """Hands the command `read`, which reads a file as the options say and tells the user what it left out."""

    @click.option("--column", "columns", multiple=True, metavar="NAME=HEADER", help="Rename a column. Repeatable.")
    @click.option("--sheet", metavar="NAME", help="The sheet, where several hold a table.")
    @click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, where it is unclear.")
    @click.option("--encoding", default="utf-8", metavar="NAME", callback=_known, help="Of a text file.")
    @functools.wraps(command)
    def wrapper(columns: tuple[str, ...], sheet: str | None, decimal: str | None, encoding: str, **rest: Any) -> Any:
        def read(path: Path) -> Table:
            table = read_table(path, Reading(sheet, _MARKS.get(decimal), encoding))
            for note in table.notes:
                remark(note)
            return table.renamed(pairs(columns))

        return command(read=read, **rest)

    return wrapper


def _known(context: click.Context, option: click.Parameter, encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise click.BadParameter(f"{encoding!r} is not a text encoding, as cp1252 and utf-16 are") from None
    return encoding
