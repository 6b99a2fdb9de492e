"""The parameter table: which constants of a formula are one, what they are called, and where they may lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from lawseeker.formula.arrays import Flags, Floats, Ints

MAX_CONSTANTS = 32  # the optimisers leave a program with more as it is, unless they were given room for it
MAX_GROUPED_CONSTANTS = 256


@dataclass(frozen=True)
class Parameter:
    """What a constant leaf stands for. Leaves of one name and level are tied, and one with no name is on its own."""

    name: str | None = None
    low: float = -math.inf
    high: float = math.inf  # equal to `low` if it is fixed
    level: str | None = None  # if it has a value for each level of a group

    def __post_init__(self) -> None:
        if not self.low <= self.high or (self.low == self.high and math.isinf(self.low)):
            raise ValueError(f"no value of {self.name} lies between {self.low:g} and {self.high:g}")

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high


class Source(NamedTuple):
    """Where a formula with named constants comes from. Such a formula is fitted as it is, and never rewritten."""

    kind: Literal["guess", "correction", "standard", "search"]
    name: str
    cost: float  # of its form, in nats, in place of what its nodes would cost
    digest: int = 0  # of the definition that it stems from
    text: str = ""  # as the user wrote it, if that is all there is to it
    unknowns: tuple[tuple[int, ...], ...] = ()  # the variables of each part that the search is to find
    splits: tuple[tuple[str, int], ...] = ()  # the constants that the user gave a value for each level, and of what
    ascending: tuple[str, ...] = ()  # constants that are to be in this order
    peaks: tuple[str, ...] = ()  # and those that are to lie among the labels
    rounded: tuple[str, ...] = ()  # and those that are also tried at the nearest half
    any_origin: bool = False


class ParameterTable(NamedTuple):
    """As kernels read it, with one entry for each constant leaf in postfix order."""

    owners: Ints  # the first leaf of the same parameter
    lows: Floats
    highs: Floats
    are_further: Flags  # it is the value at a further level, and is charged for by how it differs from the first

    def admissible(self, constants: Sequence[float] | Floats) -> Floats:
        """The nearest constants that keep to the ties and bounds."""
        count = len(constants)
        return np.clip(np.array(constants)[self.owners[:count]], self.lows[:count], self.highs[:count])


def table_of(parameters: Sequence[Parameter] = ()) -> ParameterTable:
    """Leaves beyond `parameters` are anonymous, as are all those of the formulas that the search makes."""
    padded = [*parameters, *[Parameter()] * (MAX_CONSTANTS - len(parameters))]
    owners = owners_of(padded)
    first_levels = {each.name: each.level for each in reversed(padded)}
    lows, highs = np.array([(each.low, each.high) for each in padded], float).T.copy()
    return ParameterTable(np.array(owners), lows, highs, np.array([e.level != first_levels[e.name] for e in padded]))


def owners_of(parameters: Sequence[Parameter]) -> list[int]:
    firsts: dict[object, int] = {}
    return [firsts.setdefault((e.name, e.level) if e.name else leaf, leaf) for leaf, e in enumerate(parameters)]
