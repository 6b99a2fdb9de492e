"""On evenly spaced points, many frequencies give one wave. The lowest is the one to report."""

import math

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.program import IS_PERIODIC
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply, constant, variable

_OFF_GRID = 0.02  # of the spacing, which allows for times that were written with few digits
_NEGLIGIBLE_PHASE = 1e-6


def unaliased(formula: Formula, inputs: Floats) -> Formula:
    """With each wave that turns over half a period between grid points slowed to its lowest alias."""
    if not IS_PERIODIC[list(formula.codes)].any():
        return formula
    tree = _slowed(formula.tree, inputs)
    return formula if tree == formula.tree or tree.size > op.MAX_LENGTH else simplified(Formula.from_tree(tree))


def _slowed(node: Node, inputs: Floats) -> Node:
    children = [_slowed(child, inputs) for child in node.children]
    if IS_PERIODIC[node.code] and (period := op.TABLE[node.code].period):
        angle = Formula.from_tree(node.children[0])
        for column in sorted(angle.columns):
            if spacing := _spacing(inputs[:, column]):
                advance = angle.evaluate(inputs + spacing * (np.arange(inputs.shape[1]) == column)) - angle.evaluate(
                    inputs
                )
                if np.ptp(advance) < 1e-3 * period and (turns := round(advance[0] / period)):
                    rate = turns * period / spacing
                    children[0] = apply(op.SUBTRACT, children[0], apply(op.MULTIPLY, constant(rate), variable(column)))
                    if abs(phase := math.remainder(rate * inputs[0, column], period)) > _NEGLIGIBLE_PHASE:
                        children[0] = apply(op.ADD, children[0], constant(phase))
    return node._replace(children=tuple(children))


def _spacing(values: Floats) -> float | None:
    """Of the grid that the values lie on, with or without gaps."""
    levels = np.unique(values)
    if len(levels) < 3:
        return None
    gaps = np.diff(levels)
    steps = np.r_[0, np.cumsum(np.rint(gaps / gaps.min()))]
    spacing = float(np.ptp(levels) / steps[-1])
    return spacing if np.abs(levels - levels[0] - steps * spacing).max() < _OFF_GRID * spacing else None
