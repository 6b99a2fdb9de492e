"""Writes a formula as a Python expression whose operations happen in the program's own order."""

import json
from collections.abc import Sequence

import numpy as np

from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import Named, symbolic
from lawseeker.formula.notation import ATOM, Notation, Term
from lawseeker.formula.tree import Node


def to_python(formula: Formula, names: Sequence[str]) -> str:
    """The formula with its numbers as they are, in `names` and the names of `math`."""
    form, constants = symbolic(formula, names, only_by_level=True)
    return _Python([*names, *(f"{by_level(each)}[{names[each.column or 0]}]" for each in constants.values())]).write(
        form
    )


def to_form(formula: Formula, names: Sequence[str]) -> str:
    """With the names of its constants, and in the user's own spelling as far as it is theirs."""
    form, constants = symbolic(formula, names)
    if (
        (source := formula.source)
        and source.text
        and len(source.splits) == sum(bool(e.levels) for e in constants.values())
    ):
        return source.text
    symbols = [f"{symbol}[{names[each.column or 0]}]" if each.levels else symbol for symbol, each in constants.items()]
    return _Python([*names, *symbols]).write(form)


def by_level(named: Named) -> str:
    """A Python dict."""
    pairs = zip(named.levels, named.values, strict=False)
    return (
        "{" + ", ".join(f"{json.dumps(level, ensure_ascii=False)}: {shortest(value)}" for level, value in pairs) + "}"
    )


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
        self.log10 = "" if "log10" in names else "log10"

    def magnitude(self, leaf: Node) -> Term:
        return Term(shortest(abs(leaf.value)))

    def power(self, base: Term, exponent: Term) -> Term:
        is_signed_atom = exponent.binding == ATOM
        return super().power(base, Term(self.operand(exponent)) if is_signed_atom else exponent)
