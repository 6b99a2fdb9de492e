"""Writes a formula as a Python expression whose operations happen in the program's own order."""

from collections.abc import Sequence

import numpy as np

from lawseeker.formula.formula import Formula
from lawseeker.formula.notation import ATOM, Notation, Term
from lawseeker.formula.tree import Node


def to_python(formula: Formula, names: Sequence[str]) -> str:
    """The formula with its numbers as they are, in `names` and the names of `math`."""
    return _Python(names).write(formula)


def shortest(value: float) -> str:
    """The fewest digits that read back as `value`, with a power of ten where zeros would have to be counted."""
    plain = np.format_float_positional(value, trim="-")
    if abs(value) < 1e6 and not plain.lstrip("-").startswith("0.0000"):
        return plain
    return min(np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", ""), plain, key=len)


class _Python(Notation):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names)
        self.pi = None if "pi" in names else "pi"

    def magnitude(self, leaf: Node) -> Term:
        return Term(shortest(abs(leaf.value)))

    def power(self, base: Term, exponent: Term) -> Term:
        is_signed_atom = exponent.binding == ATOM
        return super().power(base, Term(self.operand(exponent)) if is_signed_atom else exponent)
