"""What laws look like: how often each kind of node stands in each context, as counted on the tuning suites.

`python -m benchmarks.grammar` writes the counts to `grammar.csv`. They hold no formula, only such facts as that a sum
is a common divisor, and that a fitted power is rare inside an exponential.
"""

import csv
import functools
import itertools
from pathlib import Path

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import inlined
from lawseeker.formula.program import Program

COUNTS = Path(__file__).with_name("grammar.csv")

# A node's kind is its code, or one of these.
NEW_VARIABLE, REPEATED_VARIABLE, ONE, WHOLE_POWER, FRACTIONAL_POWER, FITTED_POWER = range(op.VARIABLE, op.VARIABLE + 6)
KINDS = {
    **{code: entry.name for code, entry in op.TABLE.items() if code not in (op.SUBTRACT, op.DIVIDE, op.RECIPROCAL)},
    op.CONSTANT: "constant",
    op.NUMBER: "number",
    NEW_VARIABLE: "new variable",
    REPEATED_VARIABLE: "repeated variable",
    ONE: "one",
    WHOLE_POWER: "whole power",
    FRACTIONAL_POWER: "fractional power",
    FITTED_POWER: "fitted power",
}
COUNTED_AS = {op.SUBTRACT: op.ADD, op.DIVIDE: op.MULTIPLY, op.RECIPROCAL: op.MULTIPLY}

# A node's context is its role beside its siblings, and the innermost thing that encloses it.
_ROLES = ("whole", "term", "factor", "divisor", "base", "radicand", "argument")
_ENCLOSURES = ("nothing", "bracket", "power", "exp", "wave", "function")
CONTEXTS = list(itertools.product(_ROLES, _ENCLOSURES))
ROOT, EXPONENT = 0, len(CONTEXTS)  # a number in an exponent is paid for by the kind of its power
_SMOOTHING = 8.0  # nodes: a context with fewer counts mostly follows its role and its enclosure
_ALL_KINDS = FITTED_POWER + 1


@inlined
def kind_of(program: Program, node: int, is_repeated: bool) -> int:
    code = int(program.codes[node])
    if code >= op.VARIABLE:
        return REPEATED_VARIABLE if is_repeated else NEW_VARIABLE
    if code == op.NUMBER and abs(program.values[node]) == 1:
        return ONE
    if code != op.POWER or program.codes[node - 1] > op.NUMBER:
        return code
    if program.codes[node - 1] == op.CONSTANT:
        return FITTED_POWER
    size = abs(program.values[node - 1])
    return op.SQUARE if size == 2 else op.SQRT if size == 0.5 else FRACTIONAL_POWER if size % 1 else WHOLE_POWER


@functools.cache
def transitions() -> Ints:
    """The context of each operand, by the context and the kind of its operator."""
    table = np.full((len(CONTEXTS), _ALL_KINDS, 4), EXPONENT)
    for (context, pair), kind in itertools.product(enumerate(CONTEXTS), (*KINDS, *COUNTED_AS)):
        operands = [CONTEXTS.index(each) for each in _operand_contexts(kind, *pair)]
        table[context, kind, : len(operands)] = operands
    return table


def _operand_contexts(kind: int, role: str, enclosure: str) -> list[tuple[str, str]]:
    bracket = "bracket" if enclosure == "nothing" else enclosure
    if kind in (op.ADD, op.SUBTRACT):
        return [("term", enclosure if role in ("whole", "term") else bracket)] * 2
    if kind in (op.MULTIPLY, op.DIVIDE, op.RECIPROCAL):
        same, other = ("divisor", "factor") if role == "divisor" else ("factor", "divisor")
        roles = {op.MULTIPLY: (same, same), op.DIVIDE: (same, other), op.RECIPROCAL: (other,)}[kind]
        return [(each, enclosure) for each in roles]
    if kind in (op.SQUARE, WHOLE_POWER):
        return [("base", enclosure)]
    if kind in (op.SQRT, FRACTIONAL_POWER, FITTED_POWER):
        return [("radicand", bracket if kind == op.SQRT else "power")]
    if not (entry := op.TABLE.get(kind)):
        return []
    if entry.is_piecewise:
        return [(role, enclosure), *[("factor", enclosure)] * (entry.arity - 2), (role, enclosure)]
    return [("argument", "exp" if kind == op.EXP else "wave" if entry.period else "function")] * entry.arity


@functools.cache
def surprisals() -> Floats:
    """The negative log-probability of each kind in each context."""
    counts, codes = np.zeros((len(_ROLES), len(_ENCLOSURES), _ALL_KINDS)), {name: kind for kind, name in KINDS.items()}
    for row in csv.DictReader(COUNTS.read_text(encoding="utf-8").splitlines()):
        counts[_ROLES.index(row["role"]), _ENCLOSURES.index(row["enclosure"]), codes[row["kind"]]] = float(row["count"])
    uncounted = np.exp([-op.TABLE[kind].cost if kind in op.TABLE else 0.0 for kind in range(_ALL_KINDS)])
    overall = _smoothed(counts.sum(axis=(0, 1)), uncounted * np.isin(np.arange(_ALL_KINDS), list(KINDS)) + 1e-9)
    by_role, by_enclosure = (_smoothed(counts.sum(axis=axis, keepdims=True), overall) for axis in (1, 0))
    table = -np.log(_smoothed(counts, by_role * by_enclosure / overall)).reshape(len(CONTEXTS), -1)
    table[:, list(COUNTED_AS)] = table[:, list(COUNTED_AS.values())]
    return table


def _smoothed(counts: Floats, odds: Floats) -> Floats:
    expected = _SMOOTHING * odds / odds.sum(axis=-1, keepdims=True)
    return (counts + expected) / (counts.sum(axis=-1, keepdims=True) + _SMOOTHING)
