"""A cell formula for Excel, LibreOffice and the like. It names cells, and the user's text only in quotes."""

from collections.abc import Sequence
from string import ascii_uppercase

from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import Named, symbolic
from lawseeker.formula.notation import Notation, Term

_LONGEST_TEXT = 255  # in Excel
_CELLS = [f"{first}{second}2" for first in ("", *ascii_uppercase) for second in ascii_uppercase]


class _Spreadsheet(Notation):
    language = "spreadsheet"
    to_the = "^"
    log10, pi, choose, comma = "LOG10", "PI()", "IF", ","

    def negated(self, term: Term) -> str:
        # A spreadsheet reads -x^2 as (-x)^2.
        return f"-({term.text})" if "^" in term.text else super().negated(term)


def spreadsheet_source(formula: Formula, names: Sequence[str], output: str) -> str:
    """The formula for row 2 of a sheet whose first columns hold the variables, in their order, under a header."""
    form, constants = symbolic(formula, names, only_by_level=True)
    return f"={_Spreadsheet([*_CELLS[: len(names)], *map(_by_level, constants.values())]).write(form)}"


def _by_level(named: Named) -> str:
    pairs = zip(named.levels, named.values, strict=True)
    tests = (f"IF(EXACT({_CELLS[named.column or 0]},{_quoted(level)}),{value!r}," for level, value in pairs)
    return f"{''.join(tests)}NA(){')' * len(named.levels)}"


def _quoted(text: str) -> str:
    return '"{}"'.format(text[:_LONGEST_TEXT].replace('"', '""'))


def spreadsheet_comment(text: str) -> str:
    """A term of zero, since a formula has no other place for words."""
    return f" + N({_quoted(text)})"
