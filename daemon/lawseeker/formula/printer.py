"""Writes a formula as a Python expression whose operations happen in the program's own order."""

import math
from collections.abc import Sequence

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.notation import ATOM, Notation, Term
from lawseeker.formula.tree import Node

MOST_DIGITS = 6


def to_python(formula: Formula, names: Sequence[str]) -> str:
    """The formula at full precision, in `names` and the names of `math`."""
    return _Python(names).write(formula)


def to_text(formula: Formula, names: Sequence[str], errors: Sequence[float] = ()) -> str:
    """The formula for people: each free constant has the digits that its standard error supports."""
    return _Rounded(names, errors).write(formula)


def rounded(value: float, error: float = 0.0) -> str:
    """`value` down to the first digit of its standard error, with two to six significant digits."""
    digits = MOST_DIGITS
    if value and math.isfinite(value) and error > 0:
        supported = math.floor(math.log10(abs(value))) - math.floor(math.log10(min(error, abs(value)))) + 1
        digits = min(max(supported, 2), MOST_DIGITS)
    mantissa, _, exponent = f"{float(f'{value:.{digits}g}'):g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


class _Python(Notation):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names)
        self.pi = None if "pi" in names else "pi"

    def power(self, base: Term, exponent: Term) -> Term:
        is_signed_atom = exponent.binding == ATOM
        return super().power(base, Term(self.operand(exponent)) if is_signed_atom else exponent)


class _Rounded(_Python):
    def __init__(self, names: Sequence[str], errors: Sequence[float]) -> None:
        super().__init__(names)
        self._errors = iter(errors)

    def magnitude(self, leaf: Node) -> Term:
        return Term(rounded(abs(leaf.value), next(self._errors, 0.0) if leaf.code == op.CONSTANT else 0.0))
