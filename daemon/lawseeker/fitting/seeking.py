"""Fits named constants with no starting values: the Bison Seeker roams, and Levenberg-Marquardt descends."""

from operator import itemgetter

import numpy as np

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.bison import LARGE_HERD
from lawseeker.fitting.bison_optimiser import minimise
from lawseeker.fitting.levenberg import polish
from lawseeker.fitting.specification import sign_of
from lawseeker.fitting.starts import quantiles
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.program import IS_PERIODIC

_DESCENT_STEPS = 20
_RUN_OFF = 1e3  # times the largest start
_WAVE = 3  # constants
_GRID = np.linspace(0, 1, 257)


def ruggedness(formula: Formula) -> int:
    """Grows with the valleys that a fit may end in: more for each constant, and many more for a wave or a regime."""
    return formula.free_constants + _WAVE * int(IS_PERIODIC[list(formula.codes)].any() or formula.is_piecewise)


def seek(formula: Formula, assessor: Assessor, rng: np.random.Generator, iterations: int) -> Formula:
    """The best constants that one herd finds. It weighs the labels in one of the ways in which a fit may begin."""
    if not (free := formula.free_leaves):
        return formula
    scorer, program = assessor.scorer_for(formula), formula.to_program()
    problem, normal = scorer.problem, scorer.normal
    ways = assessor.named_weights if sign_of(assessor.data.labels) else assessor.named_weights[:1]
    problem.weights[:] = ways[rng.integers(len(ways))]
    lines = np.array(
        [np.interp(_GRID, np.linspace(0, 1, len(line)), line) for line in quantiles(formula, assessor.data)]
    )
    nodes = np.flatnonzero(program.codes == op.CONSTANT)
    is_free = np.isin(formula.owners, free)
    nodes, axes = nodes[is_free], np.searchsorted(free, np.array(formula.owners)[is_free])
    best = np.inf, program.values.copy()
    names = [formula.parameters[leaf].name for leaf in free]
    ordered = [names.index(name) for name in (formula.source.ascending if formula.source else ()) if name in names]
    ordered_nodes = np.flatnonzero(program.codes == op.CONSTANT)[[free[axis] for axis in ordered]]

    def misfit_after_descent(shares: Floats) -> float:
        nonlocal best
        if ordered:
            shares[ordered] = np.sort(shares[ordered])
        program.values[nodes] = lines[axes, (shares[axes] * (len(_GRID) - 1) + 0.5).astype(int)]
        squares = polish(program, problem, normal, _DESCENT_STEPS)
        if ordered and (np.diff(program.values[ordered_nodes]) < 0).any():
            return np.inf
        if squares < best[0]:
            best = squares, program.values.copy()
        return squares

    minimise(misfit_after_descent, [(0, 1)] * len(free), iterations=iterations, shape=LARGE_HERD, seed=rng)
    # A descent can run off to where a constant no longer acts, and cannot come back although the rest is now right.
    for axis in np.unique(axes[np.abs(best[1][nodes]) > _RUN_OFF * np.abs(lines[axes]).max(axis=1)]):
        program.values[:] = best[1]
        program.values[nodes[axes == axis]] = lines[axis, _GRID.size * 2 // 3]
        best = min(best, (polish(program, problem, normal, _DESCENT_STEPS), program.values.copy()), key=itemgetter(0))
    return _unsigned(Formula.from_program(program._replace(values=best[1]), formula), assessor.data.inputs)


def _unsigned(formula: Formula, inputs: Floats) -> Formula:
    """With positive constants where the sign makes no difference, as for the width of a peak."""
    values, owners = formula.evaluate(inputs), np.array(formula.owners)
    negative = [leaf for leaf in formula.free_leaves if formula.constants[leaf] < 0 < formula.parameters[leaf].high]
    for leaves in (negative, *([leaf] for leaf in negative)) if negative else ():
        turned = formula.with_constants(np.where(np.isin(owners, leaves), np.abs(formula.constants), formula.constants))
        is_allowed = all(value <= each.high for value, each in zip(turned.constants, turned.parameters, strict=True))
        if is_allowed and np.array_equal(turned.evaluate(inputs), values):
            formula = turned
    return formula
