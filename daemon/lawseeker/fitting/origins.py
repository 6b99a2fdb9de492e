"""A variable that lies far from zero, as a year or a Unix time does, is also offered to the search less an origin.

Inside the search the difference is a variable of its own, after the real ones, so no rewriting can multiply it out.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lawseeker.fitting.data import Data
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import rewrites
from lawseeker.formula.tree import Node, apply, number, variable

_FAR = 8.0  # times its range from zero
_SPELLINGS = 2  # simplified, and multiplied out


class Origins:
    def __init__(self, data: Data) -> None:
        points = np.vstack([data.inputs, data.extent])
        lows, highs = points.min(axis=0), points.max(axis=0)
        ranges = highs / 2 - lows / 2
        is_far = (ranges > 1e-290) & (np.minimum(np.abs(lows), np.abs(highs)) > 2 * _FAR * ranges)
        columns = np.flatnonzero(is_far)[: op.MAX_VARIABLES - data.variables].tolist()
        self._origins = {column: _round_below(lows[column], highs[column]) for column in columns}
        self._real = [variable(column) for column in range(data.variables)]
        self._centred = {column: variable(data.variables + place) for place, column in enumerate(columns)}
        self._differences = {
            column: apply(op.SUBTRACT, variable(column), number(self._origins[column])) for column in columns
        }

    def __len__(self) -> int:
        return len(self._origins)

    def widened(self, data: Data) -> Data:
        """With a column for each centred variable."""

        def widen(points: Floats) -> Floats:
            return np.hstack([points, points[:, list(self._origins)] - list(self._origins.values())])

        return replace(data, inputs=widen(data.inputs), extent=widen(data.extent)) if self else data

    def counted(self, column: int) -> Node:
        """A real variable, less its origin if it has one."""
        return self._differences.get(column, variable(column))

    def inward(self, formula: Formula) -> Formula:
        """A formula of the real variables as the search holds it."""
        centred = {self._differences[column]: leaf for column, leaf in self._centred.items()}

        def fold(node: Node) -> Node:
            return centred.get(node) or node._replace(children=tuple(map(fold, node.children)))

        return Formula.from_tree(fold(formula.tree)) if self and not formula.source else formula

    def outward(self, formula: Formula) -> Formula | None:
        """In the real variables, unless that makes it too long."""
        if not self or formula.source:
            return formula
        tree = formula.tree.substitute([*self._real, *self._differences.values()])
        return Formula.from_tree(tree) if tree.size <= op.MAX_LENGTH else None

    def respellings(self, formula: Formula) -> Iterator[Formula]:
        """The same function with each variable counted from its origin, or from zero again."""
        leaves = [*self._real, *self._centred.values()]
        for column, centred in self._centred.items():
            uncentred = apply(op.ADD, centred, number(self._origins[column]))
            for old, new in ((variable(column), uncentred), (centred, self._differences[column])):
                tree = formula.tree.substitute([new if leaf == old else leaf for leaf in leaves])
                if old.code in formula.codes and tree.size <= op.MAX_LENGTH:
                    yield from rewrites(Formula.from_tree(tree))[:_SPELLINGS]


def _round_below(low: float, high: float) -> float:
    """The lowest value, cut off at the second digit of the range."""
    place = math.floor(math.log10(high - low)) - 1
    return float(f"{math.floor(low / 10.0**place + 1e-6)}e{place}")
