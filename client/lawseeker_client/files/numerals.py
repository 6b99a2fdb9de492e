"""Numbers as people and spreadsheets write them, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from lawseeker_client.files.problems import quoted

type Cell = str | float
type Mark = Literal[".", ","]

_MISSING = {"", "-", "--", "–", "—", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_LONGEST = 64
_THOUSANDS: dict[Mark, str] = {".": ", '’", ",": ". '’"}
_SPELLINGS: dict[Mark, re.Pattern[str]] = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(?:[eE][+-]?[0-9]+)?"
    )
    for mark, thousands in _THOUSANDS.items()
}
# Not all of NFKC, which would turn 10² into 102.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in (0xA0, 0x2009, 0x202F, *range(0xFF0B, 0xFF1A))}
_PLAIN |= {ord("−"): "-", ord("–"): "-"}


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.casefold() in _MISSING


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or any(spelling.fullmatch(_plain(cell)) for spelling in _SPELLINGS.values())


def readings(text: str) -> dict[Mark, float]:
    """The value of `text` under each decimal mark that makes it a number: '1,234' has two."""
    text = _plain(text)
    return {
        mark: float(re.sub(rf"[^0-9eE+\-{mark}]", "", text).replace(",", "."))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def marks_shown(cells: Iterable[Cell]) -> set[Mark]:
    """The decimal marks that some cell leaves no doubt about."""
    shown: set[Mark] = set()
    for cell in cells:
        if isinstance(cell, str):
            fitting = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(_plain(cell))]
            if len(fitting) == 1:
                shown.add(fitting[0])
    return shown


def to_number(cell: Cell, *, decimal: Mark | None = None, likely: Mark | None = ".") -> float:
    """A finite number, or a ValueError that says why not.

    `decimal` is the user's word on the mark. Without it '1,234' is read only if that makes the `likely` mark a
    decimal one: a guess that is wrong by a factor of a thousand is worse than a question.
    """
    value = cell if isinstance(cell, float) else _choose(cell, decimal, likely)
    if not math.isfinite(value):
        raise ValueError(f"{quoted(cell)} is not a finite number")
    return value


def _choose(text: str, decimal: Mark | None, likely: Mark | None) -> float:
    options = readings(text)
    if not options:
        advice = ". Write or format it without the per cent sign" * text.endswith("%")
        raise ValueError(f"{quoted(text)} is not a number{advice}")
    if decimal:
        if decimal not in options:
            raise ValueError(f"{quoted(text)} is not a number with '{decimal}' as its decimal mark")
        return options[decimal]
    values = sorted(set(options.values()), key=abs)
    if len(values) > 1 and not (likely and likely in _plain(text)):
        raise AmbiguousNumber(f"{quoted(text)} may mean {values[0]:g} or {values[1]:g}")
    return values[0]


class AmbiguousNumber(ValueError):
    """Its mark may separate decimals or thousands."""


def _plain(text: str) -> str:
    if len(text) > _LONGEST:
        return ""
    return (text if text.isascii() else text.translate(_PLAIN)).strip()
