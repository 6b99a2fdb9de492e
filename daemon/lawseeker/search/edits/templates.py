"""The edits: each puts a small formula of `e`, the chosen subtree, in its place.

`a` is an atom (a variable or a small expression) and `b` a subtree of another formula. Every other name is a new
constant, which starts on the scale of the data so that the child starts near its parent's fit.
"""

from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.search.settings import Settings

SLOTS = (
    *("e", "a", "b"),
    "one",
    "small",  # a random number near zero
    "size",  # a value of e
    "shift",  # small * size
    "inner",  # makes inner*e of order one
    "inverse",  # one over a value of a
    "rate",  # makes rate*a small
    "slope",  # makes slope*a small beside e
    "offset",  # of the order of a
    "centre",  # the Bison Seeker searches these four: a place in the range of a,
    "sharpness",  # one over the square of a width in it,
    "frequency",
    "phase",
)
SUBTREE, ATOM, GRAFT, ONE, SMALL, SIZE, SHIFT, INNER, INVERSE, RATE, SLOPE, OFFSET = range(12)
CENTRE, SHARPNESS, FREQUENCY, PHASE = range(12, 16)

# How an edit moves the formula's values at first, which lets the residuals choose the atom.
BLIND, ADDS, SCALES, MULTIPLIES, DIVIDES = range(5)


def _wrapping(function: op.Operator) -> str:
    if not function.is_transcendental:
        return f"{function.name}(e + shift)"
    is_confined = function.has_poles or function.domain[1] < np.inf
    return f"size*{function.name}({'small*' * is_confined}inner*e)"


_TEMPLATES = {
    # Each function is tried around a subtree, the rarer ones less often.
    **{_wrapping(entry): (4 / 2 ** (entry.bits / 2), BLIND) for entry in op.TABLE.values() if entry.bits},
    "e + shift": (6, BLIND),
    "one*e": (3, BLIND),
    "e**one": (4, BLIND),
    "1 + inner*e": (1, BLIND),
    "size*(1 + inner*e)**one": (1, BLIND),
    "e/(1 + inner*e)": (2, BLIND),
    "size": (2, BLIND),
    "1": (1, BLIND),
    "e + slope*a": (10, ADDS),
    "e + slope*a**one": (1, ADDS),
    "e + a": (2, ADDS),
    "e - a": (2, ADDS),
    "e*(1 + rate*a)": (6, SCALES),
    "e/(1 + rate*a)": (6, SCALES),
    "e/(1 + rate*a)**2": (1, SCALES),
    "e/sqrt(1 + rate*a)": (1, SCALES),
    "e*sqrt(1 + rate*a)": (1, SCALES),
    "e*exp(rate*a)": (5, SCALES),
    "e*(exp(rate*a) - 1)/small": (1, SCALES),
    "e*small/(exp(rate*a) - 1)": (1, SCALES),
    "e*(a + offset)*inverse": (2, BLIND),
    "e/(a + offset)/inverse": (2, BLIND),
    "e*a*inverse": (6, MULTIPLIES),
    "e/a/inverse": (5, DIVIDES),
    "e*a": (2, MULTIPLIES),
    "e/a": (2, DIVIDES),
    "e*a**small": (2, MULTIPLIES),
    "sqrt(e**2 + slope*size*a)": (1, ADDS),
    "a": (3, BLIND),
    "size*inverse*a": (4, BLIND),
    "e**2": (1, BLIND),
    "e**2/size": (1, BLIND),
    "sqrt(e)": (1.5, BLIND),
    "size**2/e": (1, BLIND),
    "log(e)": (1.5, BLIND),
    "size*log(1 + inner*e)": (0.5, BLIND),
    "size*exp(inner*e)": (2, BLIND),
    "size*(exp(inner*e) - 1)": (1.5, BLIND),
    "size/(exp(inner*e) - 1)": (0.5, BLIND),
    "size/(1 + exp(inner*e)*one)": (0.5, BLIND),
    "sin(e)": (1, BLIND),
    "cos(e)": (1, BLIND),
    "min(e, size)": (0.7, BLIND),
    "max(e, size)": (0.7, BLIND),
    "b": (2, BLIND),
    "e*b": (1, BLIND),
    "e/b": (0.5, BLIND),
    "e + one*b": (1, BLIND),
    "e*exp(-sharpness*(a - centre)**2)": (0.7, BLIND),
    "e/(1 + sharpness*(a - centre)**2)": (0.7, BLIND),
    "e + size*exp(-sharpness*(a - centre)**2)": (0.4, BLIND),
    "e + size/(1 + sharpness*(a - centre)**2)": (0.4, BLIND),
    "e*cos(frequency*a + phase)": (0.7, BLIND),
    "e*sin(frequency*a)": (0.4, BLIND),
    "e + size*cos(frequency*a + phase)": (0.5, BLIND),
}


class Shelf(NamedTuple):
    """Programs side by side."""

    codes: Codes
    values: Floats
    sizes: Ints


class Templates(NamedTuple):
    shelf: Shelf
    shares: Floats  # cumulative, up to one
    effects: Ints


def shelve(formulas: list[Formula]) -> Shelf:
    shape = (len(formulas), op.MAX_LENGTH)
    shelf = Shelf(np.zeros(shape, np.uint8), np.zeros(shape), np.array([formula.size for formula in formulas]))
    for index, formula in enumerate(formulas):
        shelf.codes[index, : formula.size], shelf.values[index, : formula.size] = formula.to_program()
    return shelf


def templates_for(settings: Settings) -> Templates:
    parsed = {parse(text, SLOTS): rule for text, rule in _TEMPLATES.items()}
    allowed = {formula: rule for formula, rule in parsed.items() if settings.permits(formula)}
    weights, effects = zip(*allowed.values(), strict=True)
    return Templates(shelve(list(allowed)), np.cumsum(weights) / sum(weights), np.array(effects))
