"""Whether a formula divides by something that passes through zero between given points."""

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.evaluator import CHUNK, Tape, forward, padded
from lawseeker.formula.program import ARITY, IS_TRANSCENDENTAL, Program, by_code, subtree_start

_POLE_SPACINGS = by_code(lambda entry: entry.period if entry.has_poles else 0, np.float64)
_MOST_LABELLED = 40


def outline(data: Data) -> Floats:
    """The columns of few points that span the labels and the space: the extremes, and an even choice of the rest."""
    rows = np.r_[data.extremes, : len(data) : len(data) // _MOST_LABELLED + 1]
    return padded(np.vstack([data.inputs[np.unique(rows)], data.extent])[:CHUNK].T)


@helper
def _changes_sign(values: Floats, node: int, width: int) -> bool:
    is_below = is_above = False
    for row in range(width):
        is_below |= values[node, row] < 0
        is_above |= values[node, row] > 0
    return is_below and is_above


@helper
def _has_zero(codes: Codes, root: int, values: Floats, width: int) -> bool:
    """Whether any factor of the subtree changes sign, under whatever power."""
    node, start = root, subtree_start(codes, root)
    while node >= start:
        code = codes[node]
        if code in (op.DIVIDE, op.POWER):
            node = subtree_start(codes, node - 1) - 1
        elif code == op.MULTIPLY or (ARITY[code] == 1 and not IS_TRANSCENDENTAL[code]):
            node -= 1
        elif _changes_sign(values, node, width):
            return True
        else:
            node = subtree_start(codes, node) - 1
    return False


@hot_kernel
def has_pole(program: Program, columns: Floats, tape: Tape) -> bool:
    codes = program.codes
    width = forward(program, columns, 0, tape)
    for node, code in enumerate(codes):
        if code in (op.DIVIDE, op.RECIPROCAL) and _has_zero(codes, node - 1, tape.values, width):
            return True
        is_inverse_power = code == op.POWER and tape.values[node - 1, 0] < 0
        if is_inverse_power and _has_zero(codes, subtree_start(codes, node - 1) - 1, tape.values, width):
            return True
        spacing = _POLE_SPACINGS[code]
        if spacing > 0:
            for row in range(width):
                if np.rint(tape.values[node - 1, row] / spacing) != np.rint(tape.values[node - 1, 0] / spacing):
                    return True
    return False
