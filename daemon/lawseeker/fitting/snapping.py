"""Tidies a fitted formula: the shortest spelling, with round numbers wherever the labels allow them."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lawseeker.fitting.aliases import unaliased
from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.model import Model
from lawseeker.fitting.origins import Origins
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import rewrites, simplified
from lawseeker.formula.round_numbers import roundest

_ERRORS_AWAY = 4.0
_MOST_PASSES = 30  # a fit that crawls along a valley gains a little with every pass, and would never end
_SHARP = 1e-4  # a constant must be known this well to be called 2/3 or 4π: noisy data would allow too many such claims
_SPELLING_SLACK = 4.0  # nats by which a simplified spelling may be longer than the raw one, and still be preferred
_ALIAS_SLACK = 30.0  # likewise for a slower wave, whose frequency may be the less round
_PLAIN_GROWTH = 4  # nodes, as from 1/sqrt(exp(x)) to exp(-x/2)
_SAME_FIT = 1e-3


class Tidier(NamedTuple):
    assessor: Assessor
    permits: Callable[[Formula], bool] = bool
    origins: Origins | None = None

    def tidy(self, formula: Formula, respell: bool = True) -> Model | None:
        """The model of the formula's tidiest form, or None where it is undefined at a labelled point."""
        raw = self.assessor.assess(formula)
        formula, bar = (raw.formula, raw.description_length) if raw else (formula, math.inf)
        slower = unaliased(formula, self.assessor.data.inputs)
        model = self._better([slower], bar + _ALIAS_SLACK) if slower != formula else None
        model = model or self._better([simplified(formula)], bar + _SPELLING_SLACK) or raw
        model = model or self._better(rewrites(formula), math.inf)
        if model is None:
            return None
        for _ in range(_MOST_PASSES):
            bar = model.description_length - 0.01
            recentred = self.origins.respellings(model.formula) if self.origins else ()
            better = self._better([*_snapped(model), *_unsigned(model.formula), *_pruned(model), *recentred], bar)
            better = better or (self._better(rewrites(model.formula), bar) if respell else None)
            if not better:
                break
            model = better
        return self._plainest(model) if respell else model

    def _plainest(self, model: Model) -> Model:
        """The same function as a scientist would write it, at the same length.

        The shortest description may be a contortion, such as a/(1 + a/b), that dodges one of the priors.
        """
        count = len(model.formula.constants)
        spellings = [each for each in rewrites(model.formula) if len(each.constants) == count and self.permits(each)]
        plainest = min([*spellings, *[model.formula] * model.exact], key=_ink, default=model.formula)
        if plainest == model.formula or plainest.size > model.formula.size + _PLAIN_GROWTH:
            return model
        plain = self.assessor.assess(plainest)
        is_alike = plain and (plain.exact if model.exact else math.isclose(plain.rmse, model.rmse, rel_tol=_SAME_FIT))
        if plain and is_alike and plain.suspects == model.suspects:
            return dataclasses.replace(plain, description_length=model.description_length)
        return model

    def _better(self, formulas: Iterable[Formula], bar: float) -> Model | None:
        """The best of the formulas, if its description is shorter than `bar`."""
        fits = [self.assessor.fit(formula) for formula in filter(self.permits, formulas)]
        for program, score in sorted(fits, key=lambda fit: fit[1].length):
            model = self.assessor.assess(Formula.from_program(program)) if score.length < bar else None
            if model and model.description_length < bar:
                return model
        return None


def _ink(formula: Formula) -> tuple[float, int]:
    """What it takes to write, and of equals the one with fewer fractions."""
    leaves = (
        1 + math.log(max(abs(value) / 2, 1)) * (code == op.NUMBER)
        for code, value in zip(formula.codes, formula.values, strict=True)
        if code not in op.TABLE
    )
    return round(sum(leaves) + sum(op.TABLE[e].cost for e in formula.codes if e in op.TABLE), 6), formula.codes.count(
        op.DIVIDE
    )


def _snapped(model: Model) -> Iterator[Formula]:
    """The formula with all its constants made round at once, and with each alone made plain."""
    formula = model.formula
    nodes = [node for node, code in enumerate(formula.codes) if code == op.CONSTANT]
    rounded = {}
    for leaf, (node, error) in enumerate(zip(nodes, model.errors, strict=True)):
        if leaf in model.thresholds:  # it is as round as the labels allow, and later ones may move it
            continue
        value = formula.values[node]
        size, tolerance = abs(value), _ERRORS_AWAY * error + 1e-11 * abs(value)
        number = roundest(size, tolerance) if tolerance < _SHARP * size else None
        plain = {0.0, 1.0}
        if formula.codes[node + 1 : node + 2] == bytes([op.POWER]):
            plain |= {round(2 * size) / 2, number.value if number and number.denominator in (3, 4) else 0.0}
        if number:
            rounded[node] = math.copysign(number.value, value)
        if number and number.is_plain:
            plain.add(number.value)
        for target in plain:
            if abs(target - size) <= tolerance:
                rounded.setdefault(node, math.copysign(target, value))
                yield _fixed(formula, {node: math.copysign(target, value)})
    if rounded and len(rounded) == len(nodes) - len(model.thresholds):
        yield _fixed(formula, rounded)


def _pruned(model: Model) -> Iterator[Formula]:
    """An exact formula without each term in turn: one that stood in for a step may have come to vanish."""
    formula = model.formula
    for node, code in enumerate(formula.codes if model.exact and model.has_loose_constant else ()):
        for kept in formula.operands(node) if code in (op.ADD, op.SUBTRACT) else ():
            yield simplified(Formula.from_tree(formula.grafted(node, formula.subtree(kept).tree)))


def _fixed(formula: Formula, numbers: dict[int, float]) -> Formula:
    codes = bytes(op.NUMBER if node in numbers else code for node, code in enumerate(formula.codes))
    return simplified(Formula(codes, tuple(numbers.get(node, value) for node, value in enumerate(formula.values))))


def _unsigned(formula: Formula) -> Iterator[Formula]:
    """The formula without each of its absolute values in turn, since what stands in one may never be negative."""
    plain = simplified(formula) if op.ABS in formula.codes else formula
    for node in (node for node, code in enumerate(plain.codes) if code == op.ABS):
        yield Formula(plain.codes[:node] + plain.codes[node + 1 :], plain.values[:node] + plain.values[node + 1 :])
