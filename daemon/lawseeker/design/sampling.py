"""Random points that a space allows, however small a part of its box that is."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lawseeker.design.errors import ImpossibleSpace
from lawseeker.design.space import Space
from lawseeker.formula.arrays import Flags, Floats

MAX_GRID = 1_000_000  # the most combinations that are ever listed one by one
_WALKERS = 512
_SURVIVORS = 0.25  # the share of the walkers that sets each level
_MOVES = 6
_MAX_LEVELS = 300
_PATIENCE = 6  # levels without progress before a space counts as impossible


def sample(space: Space, count: int, rng: Generator, *, edges: float = 0.0) -> Floats:
    """`count` allowed points, uniform on the unit scale. They repeat only where the space is small.

    The share `edges` of them is drawn from the arcsine law, which favours the ends of each range.
    """
    unit = rng.random((max(count, _WALKERS) if space.constraints else count, len(space)))
    outer = rng.random(len(unit)) < edges
    unit[outer] = np.sin(unit[outer] * (math.pi / 2)) ** 2
    if not space.constraints:
        return space.from_unit(unit)
    inside = _breach(space, unit) == 0
    if inside.sum() >= count:
        return space.from_unit(unit[inside][:count])
    if space.size <= 16 * _WALKERS:
        return rng.choice(grid(space), count)
    found = unit[inside] if inside.sum() >= _SURVIVORS * _WALKERS else _descend(space, unit[:_WALKERS], rng)
    walkers = _walk(space, rng.choice(found, max(count - len(found), _WALKERS)), 0.0, rng)
    return space.from_unit(rng.permutation(np.vstack([found, walkers])[:count]))


def grid(space: Space) -> Floats:
    """Every allowed point of a space whose size is at most MAX_GRID."""
    points = np.zeros((int(space.size), len(space)))
    ranks = np.arange(len(points))
    for column in space.free:
        variable = space.variables[column]
        ranks, rank = np.divmod(ranks, int(variable.levels))
        points[:, column] = variable.level(rank)
    allowed = space.meets_constraints(space.complete(points))
    if not allowed.any():
        raise _impossible(space, points)
    return points[allowed]


def unseen(points: Floats, seen: Floats) -> Flags:
    """Which points are neither in `seen` nor repeats of an earlier one, to about twelve digits."""
    fractions, exponents = np.frexp(np.vstack([seen, points]))
    rows = np.ascontiguousarray(np.ldexp(np.rint(fractions * 2.0**40), exponents - 40) + 0.0)
    _, firsts = np.unique(rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel(), return_index=True)
    fresh = np.zeros(len(rows), bool)
    fresh[firsts] = True
    return fresh[len(seen) :]


def thin(rows: NDArray[Any], limit: int, rng: Generator) -> NDArray[Any]:
    """At most `limit` of the rows, drawn at random."""
    return rows if len(rows) <= limit else rng.choice(rows, limit, replace=False)


def _breach(space: Space, unit: Floats) -> Floats:
    return space.breaches(space.from_unit(unit)).sum(axis=0)


def _descend(space: Space, unit: Floats, rng: Generator) -> Floats:
    """Subset simulation: keep the walkers that breach least, spread them out again, and repeat until none does."""
    level, stalls = math.inf, 0
    for _ in range(_MAX_LEVELS):
        breach = _breach(space, unit)
        lower = np.quantile(breach, _SURVIVORS, method="lower")
        if lower >= level:  # a plateau, as on a grid: follow the few that have left it
            lower = breach[breach < level].max(initial=breach.min())
        if lower == 0:
            return unit[breach == 0]
        stalls = stalls + 1 if lower > 0.999 * level else 0
        if stalls == _PATIENCE:
            break
        level = lower
        unit = _walk(space, rng.choice(unit[breach <= level], len(unit)), level, rng)
    raise _impossible(space, space.from_unit(unit))


def _walk(space: Space, unit: Floats, level: float, rng: Generator) -> Floats:
    """Symmetric random moves, sized by the walkers' own scatter, that keep each breach within `level`."""
    for _ in range(_MOVES):
        stride = unit[rng.permutation(len(unit))] - unit[rng.permutation(len(unit))]
        stride += rng.normal(size=unit.shape) * 10 ** rng.uniform(-8, 0, (len(unit), 1))
        shares = np.where(rng.random((len(unit), 1)) < 0.8, 1.5 / max(len(space.free), 1), 1)  # mostly few variables
        moving = rng.random(unit.shape) < shares
        length = rng.uniform(0, 3, (len(unit), 1)) / np.sqrt(moving.sum(axis=1, keepdims=True).clip(1))
        moved = 1 - np.abs(1 - np.abs(unit + stride * moving * length) % 2)  # reflected at the walls
        unit = np.where((_breach(space, moved) <= level)[:, None], moved, unit)
    return unit


def _impossible(space: Space, points: Floats) -> ImpossibleSpace:
    breaches = space.breaches(points)
    nearest = breaches[:, breaches.sum(axis=0).argmin()]
    unmet = dict.fromkeys(repr(each.text) for each, miss in zip(space.constraints, nearest, strict=True) if miss)
    held = "".join(f" with {space.names[column]} = {value:g}" for column, value in space.pinned.items())
    return ImpossibleSpace(
        f"no point within the bounds meets all the constraints{held}: the nearest one found breaks "
        f"{' and '.join(unmet)}. Loosen a constraint or widen the bounds"
    )
