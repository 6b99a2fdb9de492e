"""The fewest digits with which a formula can be printed and still be the formula that was fitted.

Constants are correlated, so the digits that each one's own error supports are seldom enough.
"""

import math
from dataclasses import replace

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import LOG_OF_TEN

_FEWEST, _USUAL, _MOST = 2, 6, 17
_GROWTH = 1.04  # of the root mean square error
_ARITHMETIC_SHARE = 0.3  # of the error that an exact formula is allowed
_MOST_ROWS = 2000
_KNOWN = (math.pi, LOG_OF_TEN.value)  # which are printed by name
_HOPELESS = 30.0  # times the shift that is allowed: no other constant's rounding is likely to make up for it


def with_digits(model: Model, data: Data) -> Model:
    """Rounding may move the formula by one standard error of its prediction, and add little to its error on `data`.

    The errors of an exact formula are too small to compare, so there the rounded constants become its own.
    """
    formula = model.formula
    digits = _first_digits(model)
    if model.freedom < 1 or not any(digits):  # it claims no error
        return replace(model, digits=tuple(digits))
    rows = np.arange(0, len(data), len(data) // _MOST_ROWS + 1)
    inputs, labels, values = data.inputs[rows], data.labels[rows], formula.evaluate(data.inputs[rows])
    noise = data.sigmas[rows] if data.has_all_sigmas else model.noise.independent(values).clip(min=1e-300)
    is_arithmetic = model.exact and not model.noise.rounding
    unit = np.abs(labels).max() or 1.0
    most_shift = _ARITHMETIC_SHARE**2 * len(rows) if is_arithmetic else max(formula.free_constants, 1)

    def keeps_the_fit(counts: list[int]) -> bool:
        rounded = formula.rounded(counts).evaluate(inputs)
        grows_little = is_arithmetic or all(
            _squares((labels - rounded) / by) <= _GROWTH**2 * _squares((labels - values) / by) for by in (unit, noise)
        )
        return grows_little and _squares((rounded - values) / noise) <= most_shift

    numeric = [node for node, code in enumerate(formula.codes) if code <= op.NUMBER]
    freed = Formula(formula.codes.replace(bytes([op.NUMBER]), bytes([op.CONSTANT])), formula.values)
    slopes = dict(zip(numeric, np.hypot.reduce(freed.gradient(inputs) / noise[:, None], axis=0).tolist(), strict=True))

    def own_shift(node: int) -> float:
        """The root of what rounding the node alone shifts, to first order."""
        gap = abs(float(f"{formula.values[node]:.{digits[node]}g}") - formula.values[node])
        return gap and (gap * slopes[node] if slopes[node] >= 0 else math.inf)

    shifts = {node: own_shift(node) for node in numeric if digits[node]}
    while shifts and (max(shifts.values()) > _HOPELESS * most_shift**0.5 or not keeps_the_fit(digits)):
        worst = max(shifts, key=shifts.__getitem__)
        for node in [node for node in shifts if formula.values[node] == formula.values[worst]]:
            digits[node] += 1
            shifts[node] = own_shift(node)
            if digits[node] >= _MOST:
                del shifts[node]
    model = replace(model, digits=tuple(digits))
    return replace(model, formula=model.printed) if is_arithmetic else model


def _first_digits(model: Model) -> list[int]:
    """For each node: down to the first digit of a constant's standard error. Thresholds, short numbers and π stay."""
    errors, digits = enumerate(model.errors), []
    for code, value in zip(model.formula.codes, model.formula.values, strict=True):
        count = 0
        leaf, error = next(errors) if code == op.CONSTANT else (None, 0.0)
        if leaf in model.thresholds:
            pass
        elif error > 0 and value:
            supported = math.floor(math.log10(abs(value))) - math.floor(math.log10(min(error, abs(value)))) + 1
            count = min(max(supported, _FEWEST), _USUAL)
        elif code == op.CONSTANT or (value != float(f"{value:.{_USUAL}g}") and value not in _KNOWN):
            count = _USUAL
        digits.append(count)
    return digits


def _squares(values: Floats) -> float:
    return float(np.nan_to_num(values @ values, nan=np.inf, posinf=np.inf))
