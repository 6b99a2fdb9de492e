"""Each constant with its error and its 95% interval, and whether the labels determine it."""

import contextlib
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.levenberg import linearise, polish
from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.levels import symbolic
from lawseeker.formula.parameters import Parameter

_REFIT_STEPS, _REFIT_GAIN = 30, 1e-6
_DOUBLINGS = 12  # of the distance from the estimate, after which an interval counts as open
_COMBINED = 0.99  # the correlation of two constants that are determined only together
_SINGULAR = 1e-11  # a combination of constants that moves the fit so little, beside each alone, does not move it
_ILL_CONDITIONED = 1e9  # times its variance if the others were known: refits would then be lost in rounding
_BOUNDLESS = 1e4  # times its value: so large an error stands for infinity


class Estimate(NamedTuple):
    name: str
    level: str | None
    value: float
    error: float
    low: float
    high: float
    remark: str  # if it is fixed, or the labels do not determine it


def estimates(model: Model, names: Sequence[str]) -> list[Estimate]:
    """Constants without names are c1, c2 and so on. Where the model has no profiled intervals, the errors give them."""
    formula, errors, covariance = model.formula, model.errors, np.array(model.covariance)
    parameters = formula.parameters or [Parameter(f"c{leaf + 1}") for leaf in range(len(errors))]
    symbols = {named.name: symbol for symbol, named in symbolic(formula, names)[1].items()}
    labels = [symbols.get(each.name or "", each.name or "") for each in parameters]
    sizes = [error if error < 1e140 else math.inf for error in errors]  # that of a constant which acts at no label
    leaves, found = sorted(set(formula.owners)), []
    intervals = {
        leaf: model.intervals[leaf] if model.intervals else _by_error(model, leaf, parameters[leaf]) for leaf in leaves
    }
    intervals |= {leaf: (each.low, each.high) for leaf, each in model.thresholds.items()}
    loose = [leaf for leaf in leaves if not math.isfinite(intervals[leaf][1] - intervals[leaf][0])]
    for leaf in leaves:
        remark = "fixed" if parameters[leaf].is_fixed else ""
        if leaf in loose:
            partners = (e for e in loose if abs(covariance[leaf, e]) > _COMBINED * errors[leaf] * errors[e])
            others = ", ".join(dict.fromkeys(labels[each] for each in partners if labels[each] != labels[leaf]))
            remark = f"determined only in combination with {others}" if others else "not determined"
        elif not remark and formula.constants[leaf] in (parameters[leaf].low, parameters[leaf].high):
            remark = "at its bound"
        found.append(
            Estimate(
                labels[leaf], parameters[leaf].level, formula.constants[leaf], sizes[leaf], *intervals[leaf], remark
            )
        )
    return found


def _by_error(model: Model, leaf: int, parameter: Parameter) -> tuple[float, float]:
    margin, value = model.quantile * model.errors[leaf], model.formula.constants[leaf]
    if not parameter.is_fixed and (model.freedom < 1 or margin > _BOUNDLESS * abs(value)):
        margin = math.inf
    return max(value - margin, parameter.low), min(value + margin, parameter.high)


def profiled(model: Model, assessor: Assessor) -> tuple[tuple[float, float], ...]:
    """For each constant, the values at which the others can be refitted to a likelihood that is not refuted.

    The weights stay as they are at the estimate.
    """
    model = assessor.assess(model.formula, 0) or model
    if not model.formula.free_leaves or model.freedom < 1:
        return ()
    profile = _Profile(model, assessor)
    ends = {leaf: (profile.end(leaf, -1), profile.end(leaf, 1)) for leaf in model.formula.free_leaves}
    pairs = zip(model.formula.owners, model.formula.constants, strict=True)
    return tuple(ends.get(owner, (value, value)) for owner, value in pairs)


class _Profile:
    def __init__(self, model: Model, assessor: Assessor) -> None:
        self._model, self._covariance = model, np.array(model.covariance)
        scorer = assessor.scorer_for(model.formula)
        self._problem, self._normal = scorer.problem, scorer.normal._replace(smallest_gain=_REFIT_GAIN)
        self._program = model.formula.to_program()
        self._nodes = np.flatnonzero(self._program.codes == op.CONSTANT)
        self._least = linearise(self._program, self._problem, self._normal)
        self._information = self._normal.curvature.diagonal().copy() / model.scale**2
        free = np.array(model.formula.free_leaves)
        slopes = self._problem.lines[1 + free, : self._problem.rows]
        slopes = np.nan_to_num(slopes / np.linalg.norm(slopes, axis=1, keepdims=True), posinf=0, neginf=0)
        directions, strengths, _ = np.linalg.svd(slopes, full_matrices=False)
        self._undetermined = free[(np.abs(directions[:, strengths < _SINGULAR]) > 1e-4).any(axis=1)]

    def end(self, leaf: int, side: int) -> float:
        """Doubles the distance until the fit is refuted, and then closes in on where that happens."""
        from scipy.optimize import brentq  # slow to import, and most searches have no named constants

        model, parameter = self._model, self._model.formula.parameters[leaf]
        value, bound = model.formula.constants[leaf], parameter.high if side > 0 else parameter.low
        if leaf in self._undetermined:
            return bound
        if model.exact or not 0 < self._covariance[leaf, leaf] * self._information[leaf] < _ILL_CONDITIONED:
            return _by_error(model, leaf, parameter)[side > 0]
        self._inside, near = np.array(model.formula.constants), value
        distance = min(
            model.quantile * model.errors[leaf], max(abs(value), model.quantile / self._information[leaf] ** 0.5)
        )
        for doubling in range(_DOUBLINGS):
            far = value + side * min(1.1 * distance * 2**doubling, abs(bound - value))
            if self._excess(far, leaf) > 0:
                with contextlib.suppress(ValueError):  # a refit from nearer by may not be refuted
                    return float(brentq(self._excess, near, far, (leaf,), xtol=2e-3 * abs(far - near), disp=False))
            if (near := far) == bound:
                break
        return bound

    def _excess(self, value: float, leaf: int) -> float:
        """By how many deviations the fit is refuted if the constant has this value."""
        table, program = self._normal.table, self._program
        tied = np.flatnonzero(table.owners == leaf)
        bounds = table.lows[leaf], table.highs[leaf]
        table.lows[tied] = table.highs[tied] = value
        following = self._covariance[leaf] / self._covariance[leaf, leaf] * (value - self._inside[leaf])
        for start in (self._inside + following, self._inside):
            program.values[self._nodes] = table.admissible(start)
            squares = polish(program, self._problem, self._normal, _REFIT_STEPS)
            excess = min(math.sqrt(max(squares - self._least, 0)) / self._model.scale, 1e3) - self._model.quantile
            if excess <= 0:
                self._inside = program.values[self._nodes]
                break
        table.lows[tied], table.highs[tied] = bounds
        return excess
