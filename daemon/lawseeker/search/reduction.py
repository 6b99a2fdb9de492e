"""Splits a problem along what probes reveal. The new variables' slopes follow from the old, so one set serves."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.repeats import find_probes
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply, number, variable
from lawseeker.search.symmetry import Slopes, cheapest_finding

# Of an elasticity, in units of the probes' relative step. The larger ones are for labels with a solver's error.
_ERRORS_PER_STEP = (2.0, 100.0, 5000.0)
_LARGEST_ERROR = 0.02


class Reduction(NamedTuple):
    """label = offset + factor * f(features), where `data` holds the values of the features and of f."""

    offset: Node
    factor: Node
    features: list[Node]
    data: Data

    def expand(self, formulas: list[Formula]) -> list[Formula]:
        """Formulas for f as formulas for the label."""
        inner = (formula.tree.substitute(self.features) for formula in formulas)
        trees = (apply(op.ADD, self.offset, apply(op.MULTIPLY, tree, self.factor)) for tree in inner)
        return [simplified(Formula.from_tree(tree)) for tree in trees if tree.size <= op.MAX_LENGTH]


def reduce_problem(data: Data, scaling_bits: float) -> Reduction | None:
    """The smaller problem, if the labels hold probes that show one."""
    probes = find_probes(data)
    if probes is None or probes.are_noisy:
        return None
    rows = data.take(np.r_[probes.base, np.setdiff1d(np.arange(len(data)), [probes.base, *probes.rows])])
    errors = [factor * probes.step for factor in _ERRORS_PER_STEP if factor * probes.step < _LARGEST_ERROR]
    attempts = (_reduced(rows, probes.slopes * rows.inputs[0], error, scaling_bits) for error in errors)
    return next(filter(None, attempts), None)


def _reduced(rows: Data, elasticities: Floats, error: float, scaling_bits: float) -> Reduction | None:
    """Follow findings for as long as there are any. The first of the rows is the probed one."""
    reduction = whole = Reduction(number(0), number(1), list(map(variable, range(rows.variables))), rows)
    while len(elasticities):
        inputs, labels = reduction.data.inputs, reduction.data.labels
        steady = (inputs * inputs[0] > 0).all(axis=0)
        slopes = Slopes(inputs[0], labels[0], elasticities, error, steady)
        if not (finding := cheapest_finding(slopes, scaling_bits)):
            break
        offset, factor, *features = (
            tree.substitute(reduction.features) for tree in (finding.offset, finding.factor, *finding.features)
        )
        offset = apply(op.ADD, reduction.offset, apply(op.MULTIPLY, reduction.factor, offset))
        parts = [offset, apply(op.MULTIPLY, reduction.factor, factor), *(features or [number(1)])]
        if max(part.size for part in parts) > op.MAX_LENGTH or not (smaller := _reduction(parts, rows)):
            break
        reduction, elasticities = smaller, finding.elasticities
    return None if reduction is whole else reduction


def _reduction(parts: list[Node], rows: Data) -> Reduction | None:
    """The reduction with this offset, factor and features, unless it is undefined at the probed point."""
    formulas = [simplified(Formula.from_tree(part)) for part in parts]
    offsets, factors, *columns = (formula.evaluate(rows.inputs) for formula in formulas)
    inputs, labels = np.column_stack(columns), (rows.labels - offsets) / factors
    defined = np.isfinite(inputs).all(axis=1) & np.isfinite(labels)
    offset, factor, *features = (formula.tree for formula in formulas)
    return Reduction(offset, factor, features, Data.of(inputs[defined], labels[defined])) if defined[0] else None
