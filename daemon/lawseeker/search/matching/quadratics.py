"""Matches a function of the labels with a shifted square of each variable, which is too many terms to enumerate."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.tree import apply, constant, number, variable
from lawseeker.search.matching.targets import Match, Rows, targets, transforms
from lawseeker.search.settings import Settings

_TRANSFORMS = transforms(
    *(("y", "t", 0), ("1/y", "1/t", 0), ("log(y)", "exp(t)", 0), ("y**2", "sqrt(t)", 0), ("1/y**2", "1/sqrt(t)", 0))
)
_SPARE_ROWS = 2
_CLEAR = 5.0  # standard errors from zero, for a term to be kept
_CLOSE = 0.05  # a relative residual


def quadratic_matches(rows: Rows, settings: Settings) -> Iterator[Match]:
    count, variables = rows.inputs.shape
    if variables < 2 or (freedom := count - 2 * variables - 1) < _SPARE_ROWS:
        return
    middles, spans = rows.inputs.mean(axis=0), np.ptp(rows.inputs, axis=0).clip(min=1e-300)
    units = (rows.inputs - middles) / spans
    for target in targets(rows, _TRANSFORMS, settings):
        lines = np.c_[units, units**2, np.ones(count)] / target.errors[:, None]
        if not np.isfinite(lines).all():
            continue
        solution = (inverse := np.linalg.pinv(lines)) @ (aim := target.values / target.errors)
        residual = float(np.linalg.norm(aim - lines @ solution)) / freedom**0.5
        is_clear = np.abs(solution) > _CLEAR * max(residual, 1e-12) * np.linalg.norm(inverse, axis=1)
        (slopes, curvatures), terms, rest = (solution * is_clear)[:-1].reshape(2, -1), [], solution[-1]
        for column, (slope, curvature, span) in enumerate(zip(slopes, curvatures, spans, strict=True)):
            shift = -slope / (2 * curvature) if curvature else 0.0
            shifted = apply(op.SUBTRACT, variable(column), constant(middles[column] + shift * span))
            if curvature:
                terms.append(apply(op.MULTIPLY, constant(curvature / span**2), apply(op.POWER, shifted, number(2))))
            elif slope:
                terms.append(apply(op.MULTIPLY, constant(slope / span), variable(column)))
            rest -= curvature * shift**2 if curvature else slope * middles[column] / span
        if residual < _CLOSE and np.count_nonzero(curvatures) > 1:
            yield Match(target.inverse.substitute([reduce(partial(apply, op.ADD), terms, constant(rest))]), residual)
