"""The labelled rows of one output."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lawseeker.fitting.noise import Rounding
from lawseeker.fitting.specification import Specification
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats, Ints
from lawseeker.formula.levels import Levels

LEAST_LABELS = 3  # with fewer there is no search, the only model is a constant, and nothing bounds its error
_POINTS_OF_A_TABLE = 1000
_BUCKETS = 1 << 16
_NOTHING_SAID = Specification()


class Scope(NamedTuple):
    """Where a formula is meant to hold."""

    points: Floats  # spread evenly
    corners: Floats  # where it is most likely to be undefined


@dataclass(frozen=True, eq=False)
class Data:
    """Finite inputs and labels, in the order in which they were told. Build it with `Data.of`."""

    inputs: Floats  # rows × variables
    labels: Floats
    sigmas: Floats  # each label's standard deviation, or NaN where the user gave none
    batches: Floats  # equal for labels that were told together, or NaN
    extent: Floats  # a few points that span the space, if there is one
    specification: Specification = _NOTHING_SAID
    space: Scope | None = None  # a table has none
    levels: Levels = field(default_factory=dict)
    weights: Floats | None = None  # a label's variance is that of the noise over its weight

    @classmethod
    def of(
        cls,
        inputs: ArrayLike,
        labels: ArrayLike,
        sigmas: ArrayLike | None = None,
        *,
        batches: ArrayLike = np.nan,
        extent: ArrayLike = (),
        specification: Specification = _NOTHING_SAID,
        levels: Levels | None = None,
    ) -> Self:
        table, values = np.array(inputs, float, order="C"), np.array(labels, float)
        errors = np.full(values.shape, np.nan) if sigmas is None else np.array(sigmas, float)
        if table.ndim != 2 or values.shape != (len(table),) or errors.shape != values.shape:
            raise ValueError(f"expected one label for each row, not shapes {table.shape} and {values.shape}")
        if not 1 <= table.shape[1] <= op.MAX_VARIABLES:
            raise ValueError(f"expected 1 to {op.MAX_VARIABLES} variables, not {table.shape[1]}")
        if not (np.isfinite(table).all() and np.isfinite(values).all()):
            raise ValueError("inputs and labels must be finite")
        if (errors <= 0).any() or np.isinf(errors).any():
            raise ValueError("a sigma must be positive and finite")
        span = np.reshape(extent, (-1, table.shape[1]))
        return cls(
            table, values, errors, np.full(values.shape, batches, float), span, specification, None, levels or {}
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def variables(self) -> int:
        return int(self.inputs.shape[1])

    @property
    def numeric(self) -> list[int]:
        """The columns that are no groups."""
        return [column for column in range(self.variables) if column not in self.levels]

    @property
    def has_all_sigmas(self) -> bool:
        return not np.isnan(self.sigmas).any()

    @cached_property
    def rounding(self) -> Rounding:
        return Rounding.of(self.labels)

    @cached_property
    def replicates(self) -> list[Ints]:
        """The rows of each point that has been measured more than once."""
        keys = np.sort(self.point_keys)
        is_twin = np.zeros(_BUCKETS, bool)  # a table is quicker than a search, and a false match does no harm
        is_twin[keys[1:][keys[1:] == keys[:-1]] % _BUCKETS] = True
        order = np.flatnonzero(is_twin[self.point_keys % _BUCKETS])
        order = order[np.lexsort(self.inputs[order].T)]
        changes = np.flatnonzero(np.diff(self.inputs[order], axis=0).any(axis=1)) + 1
        starts, stops = np.r_[0, changes], np.r_[changes, len(order)]
        repeated = stops - starts > 1
        return [order[start:stop] for start, stop in zip(starts[repeated], stops[repeated], strict=True)]

    @cached_property
    def extremes(self) -> Ints:
        """The rows in which a variable is least or greatest."""
        return np.unique([pick(column) for column in self.inputs.T for pick in (np.argmin, np.argmax)])

    @cached_property
    def point_keys(self) -> Ints:
        """A 32-bit hash of each row's inputs."""
        multipliers = np.random.default_rng(0).integers(2**62, size=self.variables) * 2 + 1
        bits = (self.inputs + 0.0).view(np.int64)
        return (bits ^ bits >> 29) @ multipliers >> 32

    @cached_property
    def digest(self) -> int:
        return zlib.crc32(np.column_stack([self.inputs, self.labels, self.sigmas]).ravel().data)

    @cached_property
    def scope(self) -> Scope:
        """The space, or else the points among the rows."""
        if self.space:
            return self.space
        rows = self.inputs[:: 2 * len(self) // _POINTS_OF_A_TABLE + 1]
        points = np.vstack([rows, self.between(_POINTS_OF_A_TABLE - len(rows))])
        return Scope(np.random.default_rng(0).permutation(points), self.inputs[self.extremes])

    def between(self, count: int) -> Floats:
        """The same `count` points each time, on lines between labelled points: inside any convex space."""
        rng = np.random.default_rng(0)
        starts, ends = self.inputs[rng.integers(len(self), size=(2, count))]
        return starts + rng.random((count, 1)) * (ends - starts) * np.isin(np.arange(self.variables), self.numeric)

    def take(self, rows: Ints | Flags | slice) -> Self:
        if rows == slice(None) if isinstance(rows, slice) else np.asarray(rows).dtype == bool and np.all(rows):
            return self  # with all that it has worked out
        return replace(
            self,
            inputs=self.inputs[rows],
            labels=self.labels[rows],
            sigmas=self.sigmas[rows],
            batches=self.batches[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def weighted(self, weights: ArrayLike) -> Self:
        """Only their ratios count, and a label of no weight is left out."""
        given = np.asarray(weights, float)
        if given.shape != self.labels.shape or not (np.isfinite(given).all() and given.min() >= 0 and given.any()):
            raise ValueError("expected a finite weight for each label, none negative and not all zero")
        return replace(self, weights=given / given[given > 0].mean()).take(given > 0)

    def project(self, columns: list[int]) -> Self:
        """In some of the variables that are numbers."""
        places = {column: place for place, column in enumerate(columns)}
        trends = tuple((places[column], sign) for column, sign in self.specification.trends if column in places)
        return replace(
            self,
            inputs=self.inputs[:, columns].copy(),
            extent=self.extent[:, columns],
            specification=replace(self.specification, trends=trends),
            space=self.space and Scope(*(points[:, columns] for points in self.space)),
            levels={},
        )
