"""What the commands print. Results go to standard output and remarks to standard error, plain when piped."""

import json
import math
import shlex
import sys
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import click

DIGITS = 6


def show_json(result: object) -> None:
    """One line of strict JSON, in which a number that is not finite becomes null."""
    click.echo(json.dumps(json.loads(json.dumps(result, default=vars), parse_constant=lambda _: None)))


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, right: Collection[int] = ()) -> None:
    """Aligned columns: numbers, and the columns in `right`, to the right."""
    table = [headers, *rows]
    numeric = {index for row in table for index, cell in enumerate(row) if isinstance(cell, int | float)} | {*right}
    texts = [[_cell(cell) for cell in row] for row in table]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    for position, row in enumerate(texts):
        gaps = [" " * (width - _width(text)) for text, width in zip(row, widths, strict=True)]
        cells = [gaps[index] + text if index in numeric else text + gaps[index] for index, text in enumerate(row)]
        say("  ".join(cells).rstrip(), bold=position == 0)


def show_fields(fields: Mapping[str, object]) -> None:
    """A line for each field that has a value, or for each item of a list, with the values aligned."""
    shown = {name: value for name, value in fields.items() if value not in (None, "", [])}
    width = max(map(_width, shown))
    for name, value in shown.items():
        for position, item in enumerate(value if isinstance(value, list) else [value]):
            title = "" if position else name
            click.echo(f"{click.style(title, bold=True)}{' ' * (width - _width(title))}  {_cell(item)}")


def say(text: str, *, bold: bool = False) -> None:
    click.secho(printable(text), bold=bold or None)


def remark(text: str, colour: str | None = None) -> None:
    clear_line()
    click.secho(printable(text), err=True, fg=colour)


def warn(text: str) -> None:
    remark(text, "yellow")


def clear_line() -> None:
    """Wipes the progress display."""
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", err=True, nl=False)


def exact(value: float | str) -> str:
    """Every digit, for a number that will be typed or parsed again. The name of a level stays as it is."""
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")


def number(value: float | str, digits: int = DIGITS) -> str:
    """Rounded, and with no padding in its exponent."""
    if isinstance(value, str):
        return value
    if not math.isfinite(value):
        return "-"
    mantissa, _, exponent = f"{float(f'{value:.{digits}g}'):.{max(digits, DIGITS)}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def r_squared(value: float, write: Callable[[float, int], str] = number) -> str:
    """With enough nines to show how far it is from one."""
    return write(value, max(3, 1 - math.floor(math.log10(1 - value))) if -math.inf < value < 1 - 1e-9 else DIGITS)


def percent(share: float) -> str:
    """Never rounded to certainty."""
    return "< 1%" if share < 0.01 else "> 99%" if share > 0.99 else f"{share:.0%}"


def with_unit(amount: str, unit: str | None) -> str:
    return f"{amount} {unit}" if unit else amount


def command(*words: object) -> str:
    """A command to suggest, quoted so that it can be pasted."""
    return shlex.join(["lawseeker", *map(str, words)])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """Text from a file or another user must not steer the terminal."""
    return "".join(" " if unicodedata.category(letter) == "Cc" and letter != "\n" else letter for letter in text)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return number(value)
    return "" if value is None else printable(str(value)).replace("\n", " ")


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text if not unicodedata.combining(letter)
    )
