"""The labelled rows of one output."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats, Ints


@dataclass(frozen=True, eq=False)
class Data:
    """Finite inputs and labels, in the order in which they were told. Build it with `Data.of`."""

    inputs: Floats  # rows × variables
    labels: Floats
    sigmas: Floats  # each label's standard deviation, or NaN where the user gave none

    @classmethod
    def of(cls, inputs: ArrayLike, labels: ArrayLike, sigmas: ArrayLike | None = None) -> Self:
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
        return cls(table, values, errors)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def variables(self) -> int:
        return int(self.inputs.shape[1])

    def take(self, rows: Ints | Flags | slice) -> Self:
        return type(self)(self.inputs[rows], self.labels[rows], self.sigmas[rows])
