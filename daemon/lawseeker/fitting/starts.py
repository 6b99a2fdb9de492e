"""Where a named constant may lie before any fit, judged from the sizes of the data and from its place in the formula.

Terms of a sum are of one size, the argument of a function is about one, and the whole is of the size of the labels.
Those are linear equations in the logarithms of the constants.
"""

import math

import numpy as np
from scipy.special import stdtrit

from lawseeker.fitting.data import Data
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import Node, number

_SPREAD = 1.3 * stdtrit(5, np.linspace(0.005, 0.995, 48))  # of the logarithm about its likeliest value
_NEGATIVE = slice(None, None, 3)  # scientists write their models so that most constants are positive
_PEAK_WIDTH = 0.15  # of a variable's range: how far it is from a place that is subtracted from it
_PHASE = 12.0  # radians, of a wave
_WEAK = 0.2  # the weight of an equation that often fails


def quantiles(formula: Formula, data: Data) -> list[Floats]:
    """For each of the free leaves, ascending values that are each as likely."""
    sizes = _Sizes(formula, data)
    lines = []
    for leaf, size in zip(formula.free_leaves, sizes.solve(), strict=True):
        positive, parameter = np.exp(np.clip(size + _SPREAD, -700, 700)), formula.parameters[leaf]
        values = np.r_[-positive[_NEGATIVE], positive]
        if (column := sizes.places.get(leaf)) is not None:
            values = np.r_[values[::4], np.quantile(data.inputs[:, column], np.linspace(0, 1, 48))]
        if math.isfinite(parameter.high - parameter.low):
            values = np.r_[values, np.linspace(parameter.low, parameter.high, 24)]
        elif not ((parameter.low < values) & (values < parameter.high)).sum() > len(values) / 5:
            edge, side = (parameter.low, 1) if math.isfinite(parameter.low) else (parameter.high, -1)
            values = np.r_[values, edge + side * (abs(edge) or 1.0) * np.exp(_SPREAD)]
        lines.append(np.unique(values[(parameter.low <= values) & (values <= parameter.high)]))
    return lines


class _Sizes:
    """A size is a row: the coefficients of the logarithms of the constants, and last a number."""

    def __init__(self, formula: Formula, data: Data) -> None:
        self._formula, self._inputs = formula, data.inputs
        self._unit = np.eye(len(formula.owners) + 1)
        self._equations = list(0.01 * self._unit[:-1])
        self.places: dict[int, int] = {}  # the column that a constant is subtracted from or compared with
        owned = formula.with_constants(formula.owners)
        self._equations.append(self._size(owned.tree) - self._known(np.abs(data.labels).max()))

    def solve(self) -> Floats:
        equations = np.array(self._equations)
        return np.linalg.lstsq(equations[:, :-1], -equations[:, -1])[0][self._formula.free_leaves]

    def _known(self, size: float) -> Floats:
        return self._unit[-1] * math.log(abs(size) or 1.0)

    def _size(self, node: Node) -> Floats:
        if node.code >= op.VARIABLE:
            sizes = np.abs(self._inputs[:, node.code - op.VARIABLE])
            return self._known(float(np.quantile(sizes, 0.6)) or sizes.max())
        if node.code == op.SUBTRACT and node.children[1].code == op.NUMBER and node.children[0].code >= op.VARIABLE:
            return self._known(float(np.abs(Formula.from_tree(node).evaluate(self._inputs)).mean()))
        if node.code == op.NUMBER:
            return self._known(node.value)
        if node.code == op.CONSTANT:
            parameter = self._formula.parameters[int(node.value)]
            return self._known(parameter.low) if parameter.is_fixed else self._unit[int(node.value)]
        entry, (first, *others) = op.TABLE[node.code], map(self._size, node.children)
        if entry.is_transcendental:
            self._equations.append(
                (first - self._known(_PHASE if entry.period else 1)) * (_WEAK if entry.undoes == "exp" else 1)
            )
            return self._known(1)
        if not others:
            return first * (entry.power or 1.0)
        if node.code == op.IF:
            self._equations += [others[0] - others[1], _WEAK * (first - others[2])]
            self._note_place(*node.children[1:3])
            return first
        if node.code in (op.MULTIPLY, op.DIVIDE):
            return first + others[0] * (1 if node.code == op.MULTIPLY else -1)
        if node.code == op.POWER and node.children[1].code == op.NUMBER:
            return first * node.children[1].value
        if node.code == op.POWER:
            self._equations += [others[0], _WEAK * first]
            return first
        if any(child == number(0) for child in node.children):
            return first + others[0]
        self._equations.append(first - others[0])
        if node.code == op.SUBTRACT and (column := self._note_place(*node.children)) is not None:
            return self._known(_PEAK_WIDTH * float(np.ptp(self._inputs[:, column])))
        return (first + others[0]) / 2

    def _note_place(self, *pair: Node) -> int | None:
        """The variable's column, if the two are a constant and a variable."""
        place, variable = sorted(pair, key=lambda child: child.code)
        if place.code != op.CONSTANT or variable.code < op.VARIABLE:
            return None
        return self.places.setdefault(int(place.value), variable.code - op.VARIABLE)
