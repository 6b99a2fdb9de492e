"""The points that may be asked for. A point is a row with one column for each variable."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from lawseeker.design.constraints import Constraint, parse_constraint
from lawseeker.design.errors import DesignError
from lawseeker.design.variable import MAX_MAGNITUDE, Variable
from lawseeker.formula.arrays import Flags, Floats

MAX_CONSTRAINTS = 100


class _Solved(NamedTuple):
    """A variable that the equalities determine: `total - weights @ point`, where only free variables weigh."""

    column: int
    weights: Floats
    total: float


class Space:
    """Variables and constraints. Building it checks their form; `sampling.sample` finds out if they can be met."""

    def __init__(self, variables: Sequence[Variable], constraints: Sequence[str] = ()) -> None:
        if not any(variable.controlled for variable in variables):
            raise DesignError("a study needs at least one variable that can be controlled")
        if len(constraints) > MAX_CONSTRAINTS:
            raise DesignError(f"a study has at most {MAX_CONSTRAINTS} constraints, not {len(constraints)}")
        self.variables = tuple(variables)
        self.names = tuple(variable.name for variable in variables)
        self.lows = np.array([variable.low for variable in variables])
        self.highs = np.array([variable.high for variable in variables])
        self.controlled = np.array([variable.controlled for variable in variables])
        self.levels = {column: variable.names for column, variable in enumerate(variables) if variable.names}
        self.constraints = tuple(e for text in constraints for e in parse_constraint(text, self.names, self.levels))
        self.pinned: dict[int, float] = {}
        self.whole = self  # without pins
        self._scales = [self._scale(constraint) for constraint in self.constraints]
        self._equalities = [c.linear_form(self.lows, self.highs) for c in self.constraints if c.comparison == "=="]
        self._solved = self._solve_equalities()

    def __len__(self) -> int:
        return len(self.variables)

    def column(self, name: str) -> int:
        if name not in self.names:
            raise DesignError(f"{name!r} is not one of the variables ({', '.join(self.names)})")
        return self.names.index(name)

    def pin(self, values: Mapping[str, float]) -> Self:
        """This space with some variables held at given values. Distances in it stay as they were."""
        narrowed = copy.copy(self)
        narrowed.pinned = self.pinned | {self.column(name): float(value) for name, value in values.items()}
        for column, value in narrowed.pinned.items():
            variable = self.variables[column]
            if not abs(value) <= MAX_MAGNITUDE or (variable.controlled and not variable.allows(np.array(value))):
                raise DesignError(f"cannot fix {variable.name} at {value:g}: that is outside its bounds or its steps")
        narrowed._solved = narrowed._solve_equalities()
        return narrowed

    @property
    def free(self) -> list[int]:
        """The columns that are neither pinned nor determined by an equality."""
        bound = self.pinned.keys() | {solved.column for solved in self._solved}
        return [column for column in range(len(self)) if column not in bound]

    @property
    def size(self) -> float:
        """The number of combinations of the free variables, before constraints."""
        return math.prod(float(self.variables[column].levels) for column in self.free)

    def to_unit(self, points: Floats) -> Floats:
        return np.column_stack([variable.to_unit(points[:, j]) for j, variable in enumerate(self.variables)])

    def from_unit(self, unit: Floats) -> Floats:
        """Rounded points with the pins and equalities applied. They may still breach constraints."""
        return self.complete(np.column_stack([v.from_unit(unit[:, j]) for j, v in enumerate(self.variables)]))

    def complete(self, points: Floats) -> Floats:
        """Overwrite the columns that are not free."""
        for column, value in self.pinned.items():
            points[:, column] = value
        for column, weights, total in self._solved:
            variable = self.variables[column]
            points[:, column] = variable.snap(np.round(total - points @ weights, variable.decimals)) + 0.0  # no -0.0
        return points

    def breaches(self, points: Floats) -> Floats:
        """How far each point is from meeting each constraint: constraints × points, zero where it is met."""
        misses = [each.breach(points, scale) for each, scale in zip(self.constraints, self._scales, strict=True)]
        return np.reshape(misses, (len(misses), len(points)))

    def meets_constraints(self, points: Floats) -> Flags:
        return self.breaches(points).sum(axis=0) == 0

    def allows(self, points: Floats, *, on_grid: bool = True) -> Flags:
        """Whether each point meets the bounds, pins and constraints, and with `on_grid` the steps too."""
        allowed = self.meets_constraints(points)
        for column in np.flatnonzero(self.controlled).tolist():
            variable, values = self.variables[column], points[:, column]
            if column in self.pinned:
                allowed &= np.isclose(values, self.pinned[column], rtol=1e-12, atol=0)
            else:
                allowed &= variable.allows(values) if on_grid else (variable.low <= values) & (values <= variable.high)
        return allowed

    def _scale(self, constraint: Constraint) -> float:
        """The size of an equality's terms, or of the usual difference between an inequality's sides."""
        if constraint.comparison == "==":
            weights, _ = constraint.linear_form(self.lows, self.highs)
            return float(np.abs(weights) @ [variable.magnitude for variable in self.variables]) or 1.0
        probes = self.lows + (self.highs - self.lows) * np.random.default_rng(0).random((32, len(self)))
        sizes = np.abs(constraint.difference(probes))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        return float(np.median(sizes)) if len(sizes) else 1.0

    def _solve_equalities(self) -> list[_Solved]:
        """Gauss-Jordan elimination. Each equality determines its finest variable, and of those the widest."""
        rows = np.array([[*weights, total] for weights, total in self._equalities])
        spans = self.highs - self.lows
        grains = np.array([span / max(v.levels - 1, 1) for v, span in zip(self.variables, spans, strict=True)])
        movable = [column for column in np.flatnonzero(self.controlled).tolist() if column not in self.pinned]
        pivots = {}
        for index, (original, _) in enumerate(self._equalities):
            weights = np.abs(rows[index, :-1])
            effects = weights * spans
            if options := [column for column in movable if effects[column] > 1e-9 * (np.abs(original) @ spans)]:
                column = pivots[index] = min(options, key=lambda j: (weights[j] * grains[j], -effects[j]))
                pivot_row = rows[index] / rows[index, column]
                rows -= np.outer(rows[:, column], pivot_row)
                rows[index] = pivot_row
        for index, column in pivots.items():
            rows[index, column] = 0
        return [_Solved(column, rows[index, :-1], rows[index, -1]) for index, column in pivots.items()]
