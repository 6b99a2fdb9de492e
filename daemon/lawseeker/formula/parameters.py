"""The parameter table: which constants of a formula are one, what they are called, and where they may lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints

MAX_CONSTANTS = 32  # the optimisers leave a program with more as it is


@dataclass(frozen=True)
class Parameter:
    """What a constant leaf stands for. Leaves of one name are tied, and one with no name is free and on its own."""

    name: str | None = None
    low: float = -math.inf
    high: float = math.inf  # equal to `low` if it is fixed

    def __post_init__(self) -> None:
        if not self.low <= self.high or (self.low == self.high and math.isinf(self.low)):
            raise ValueError(f"no value of {self.name} lies between {self.low:g} and {self.high:g}")


class ParameterTable(NamedTuple):
    """As kernels read it, with one entry for each constant leaf in postfix order."""

    owners: Ints  # the first leaf of the same parameter
    lows: Floats
    highs: Floats

    def admissible(self, constants: Sequence[float]) -> Floats:
        """The nearest constants that keep to the ties and bounds."""
        count = len(constants)
        return np.clip(np.array(constants)[self.owners[:count]], self.lows[:count], self.highs[:count])


def table_of(parameters: Sequence[Parameter] = ()) -> ParameterTable:
    """Leaves beyond `parameters` are anonymous, as are all those of the formulas that the search makes."""
    padded = [*parameters, *[Parameter()] * (MAX_CONSTANTS - len(parameters))]
    names = [each.name for each in padded]
    owners = [names.index(name) if name else leaf for leaf, name in enumerate(names)]
    return ParameterTable(
        np.array(owners), np.array([e.low for e in padded], float), np.array([e.high for e in padded], float)
    )
