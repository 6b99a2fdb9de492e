"""The parts of the space in which a verdict needs a label, since a formula may fail in any that has none."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.design.space import Space
from lawseeker.formula.arrays import Flags, Floats, Ints

_END, _VERY_END = 0.15, 0.02  # the share of the space that counts as an extreme in some direction, and its best part
_MOST_PAIRED = 3  # variables; with more, visiting the corners would cost more labels than finding the law
_NEAR_ZERO, _VERY_NEAR_ZERO = 0.02, 0.004  # of a variable's greatest size
_FEATURE = 0.24  # of the space: a feature of a quarter of it is to be met, with some room for chance
_MOST_MISSED = 0.03  # of such features, placed at random
_FEATURES = 400  # for each number of variables that one may depend on
_FEATURE_VARIABLES = 3
_SMALLER_FEATURES = (0.2, 0.15, 0.1, 0.05, 0.02, 0.01)
_CHUNK = 64


class Region(NamedTuple):
    description: str
    contains: Callable[[Floats], Flags]
    prefers: Callable[[Floats], Flags]  # the part where a label does most


class Ranks:
    """Each variable as the share of the space that lies below, which frees regions of scales, steps and constraints."""

    def __init__(self, points: Floats) -> None:
        self._marks = np.sort(points, axis=0).T

    def __call__(self, points: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Variables × points."""
        pairs = zip(self._marks[columns], points.T[columns], strict=True)
        sums = [line.searchsorted(column, "left") + line.searchsorted(column, "right") for line, column in pairs]
        return np.array(sums) / (2 * self._marks.shape[1])


def directions(variables: int, most_paired: int) -> Floats:
    """Both ways along each variable and, if there are few enough, along the diagonals of each pair.

    A regime mostly begins where one variable passes a threshold, or a product or ratio of two does.
    """
    axes = np.eye(variables)
    pairs = itertools.combinations(axes if variables <= most_paired else [], 2)
    lines = [*axes, *(first + sign * second for first, second in pairs for sign in (1, -1))]
    return np.array([sign * line for line in lines for sign in (1, -1)])


def extremes(points: Floats, names: Sequence[str]) -> Iterator[Region]:
    ranks = Ranks(points)
    own = ranks(points)

    def beyond(direction: Floats, share: float) -> Callable[[Floats], Flags]:
        edge, columns = np.quantile(direction @ own, 1 - share, method="lower"), np.flatnonzero(direction)
        return lambda some: direction[columns] @ ranks(some, columns) >= edge

    def end(direction: Floats) -> Region:
        variables = " and ".join(name for name, weight in zip(names, direction, strict=True) if weight)
        return Region(f"the extremes of {variables}", beyond(direction, _END), beyond(direction, _VERY_END))

    return map(end, directions(len(names), _MOST_PAIRED))


def near_zeros(points: Floats, names: Sequence[str]) -> Iterator[Region]:
    """A range that comes close to zero holds decades which take up no room in it."""

    def within(column: int, share: float) -> Callable[[Floats], Flags]:
        size = share * np.abs(points[:, column]).max()
        return lambda some: np.abs(some[:, column]) < size

    for column, name in enumerate(names):
        yield Region(f"values of {name} near zero", within(column, _NEAR_ZERO), within(column, _VERY_NEAR_ZERO))


def level_halves(points: Floats, names: Sequence[str], levels: Mapping[int, Sequence[str]]) -> Iterator[Region]:
    """Each level of each group, in the lower and the upper half of the space: one label cannot show a slope."""
    ranks, numeric = Ranks(points), np.setdiff1d(np.arange(len(names)), list(levels))

    def half(column: int, number: int, side: int) -> Callable[[Floats], Flags]:
        def heights(some: Floats) -> Floats:
            return (ranks(some, numeric) - 0.5).sum(axis=0) if len(numeric) else np.zeros(len(some))

        return lambda some: (some[:, column] == number) & (side * heights(some) >= 0)

    for column, known in levels.items():
        for (number, level), side in itertools.product(enumerate(known), (1, -1)):
            inside = half(column, number, side)
            yield Region(f"enough points where {names[column]} is {level}", inside, inside)


def new_parts(space: Space, former: Space) -> Iterator[Region]:
    """What a new definition has opened up: the outer half beyond each old bound, and what old constraints barred."""
    for column, variable in enumerate(space.variables):
        old = variable.to_unit(np.array([former.lows[column], former.highs[column]]))
        for side, is_wider in enumerate((variable.low < former.lows[column], variable.high > former.highs[column])):
            if is_wider:
                beyond = _beyond(space, column, side, (old[side] + side) / 2)
                yield Region(f"the new values of {variable.name}", beyond, beyond)

    def was_barred(some: Floats) -> Flags:
        return ~former.meets_constraints(some)

    yield Region("the points that earlier constraints ruled out", was_barred, was_barred)


def _beyond(space: Space, column: int, side: int, edge: float) -> Callable[[Floats], Flags]:
    return lambda some: (2 * side - 1) * (space.variables[column].to_unit(some[:, column]) - edge) >= 0


class Features:
    """Bands and blocks of one size at random places, which stand for whatever a formula may be missing.

    Only those that hold no label are kept.
    """

    def __init__(self, points: Floats, labelled: Floats, share: float = _FEATURE) -> None:
        rng, variables, self._ranks = np.random.default_rng(0), points.shape[1], Ranks(points)
        self._widths = np.arange(1, min(variables, _FEATURE_VARIABLES) + 1).repeat(_FEATURES)  # in variables
        shape = (len(self._widths), self._widths[-1])
        self._columns = rng.random((shape[0], variables)).argsort(axis=1)[:, : shape[1]]
        splits = rng.exponential(size=shape) ** rng.integers(2, size=(shape[0], 1))  # half are cubes
        splits *= np.arange(shape[1]) < self._widths[:, None]
        sides = share ** (splits / splits.sum(axis=1, keepdims=True))
        self._lows = rng.random(shape) * (1 - sides)
        self._highs = self._lows + sides
        for first in range(0, len(labelled), _CHUNK):
            self._keep(self.contain(labelled[first : first + _CHUNK]).sum(axis=1) == 0)
        self._keep(self.contain(points).mean(axis=1) >= share / 2)  # steps and constraints leave some all but empty

    @property
    def missed(self) -> float:
        """The share that the labels miss, for the worst number of variables."""
        return float(np.bincount(self._widths, minlength=1).max() / _FEATURES)

    @property
    def are_met(self) -> bool:
        return self.missed <= _MOST_MISSED

    def contain(self, points: Floats) -> Flags:
        """Features × points."""
        ranks, inside = self._ranks(points), np.ones((len(self._widths), len(points)), bool)
        for columns, lows, highs in zip(self._columns.T, self._lows.T, self._highs.T, strict=True):
            inside &= (ranks[columns] >= lows[:, None]) & (ranks[columns] <= highs[:, None])
        return inside

    def _keep(self, kept: Flags) -> None:
        self._widths, self._columns = self._widths[kept], self._columns[kept]
        self._lows, self._highs = self._lows[kept], self._highs[kept]


def smallest_feature_met(points: Floats, labelled: Floats) -> float:
    """The share of the space that a feature must fill for the labels to be all but sure to have met it."""
    met = itertools.takewhile(lambda share: Features(points, labelled, share).are_met, _SMALLER_FEATURES)
    return min(met, default=0.25)
