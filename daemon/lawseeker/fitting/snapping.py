"""Tidies a fitted formula: the shortest spelling, with round numbers wherever the labels allow them."""

import math
from collections.abc import Callable, Iterator

from lawseeker.fitting.assessment import THOROUGH_STEPS, assess, fit_and_score
from lawseeker.fitting.model import Model
from lawseeker.fitting.score import Scorer
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import rewrites, simplified
from lawseeker.formula.round_numbers import roundest

_ERRORS_AWAY = 4.0
_SHARP = 1e-4  # a constant must be known this well to be called 2/3 or 4π: noisy data would allow too many such claims
_SPELLING_SLACK = 2.5  # nats by which a simplified spelling may be longer than the raw one, and still be preferred


def tidy(
    formula: Formula, scorer: Scorer, steps: int = THOROUGH_STEPS, permits: Callable[[Formula], bool] = bool
) -> Model | None:
    """The model of the formula's tidiest form, or None where it is undefined at a labelled point."""
    raw = assess(formula, scorer, steps)
    if raw is None:
        return None
    model = assess(simplified(raw.formula), scorer, steps)
    if (
        model is None
        or not permits(model.formula)
        or model.description_length > raw.description_length + _SPELLING_SLACK
    ):
        model = raw
    while True:
        for variant in filter(permits, _variants(model)):
            if fit_and_score(variant, scorer, steps)[1].length < model.description_length - 0.01:
                better = assess(variant, scorer, steps)
                if better and better.description_length < model.description_length:
                    model = better
                    break
        else:
            return model


def _variants(model: Model) -> Iterator[Formula]:
    yield from _snapped(model)
    yield from (variant for variant in rewrites(model.formula) if variant != model.formula)


def _snapped(model: Model) -> Iterator[Formula]:
    """The formula with all its constants made round at once, then with each alone, the surest first."""
    formula = model.formula
    nodes = [node for node, code in enumerate(formula.codes) if code == op.CONSTANT]
    snaps = []
    for node, error in zip(nodes, model.errors, strict=True):
        value = formula.values[node]
        is_exponent = formula.codes[node + 1 : node + 2] == bytes([op.POWER])
        tolerance = _ERRORS_AWAY * error + 1e-11 * abs(value)
        for target in _round_values(value, tolerance, is_exponent):
            snaps.append((abs(target - value) / (tolerance or 1.0), node, target))
    snaps.sort()
    if len(snaps) > 1:
        yield _fixed(formula, {node: target for _, node, target in reversed(snaps)})
    for _, node, target in snaps:
        yield _fixed(formula, {node: target})


def _round_values(value: float, tolerance: float, is_exponent: bool) -> set[float]:
    size = abs(value)
    sizes = [0.0, 1.0, round(2 * size) / 2] if is_exponent else [0.0, 1.0]
    if tolerance < _SHARP * size and (number := roundest(size, tolerance)):
        sizes.append(number.value)
    return {math.copysign(target, value) for target in sizes if abs(target - size) <= tolerance}


def _fixed(formula: Formula, numbers: dict[int, float]) -> Formula:
    codes = bytes(op.NUMBER if node in numbers else code for node, code in enumerate(formula.codes))
    return simplified(Formula(codes, tuple(numbers.get(node, value) for node, value in enumerate(formula.values))))
