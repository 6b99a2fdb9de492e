"""Points for clients: the next ones, the best rows of a pool, an offered one and the optimum."""

from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from lawseeker.design.asking import assess, choose, propose
from lawseeker.design.optimum import optimum
from lawseeker.fitting.prediction import predict
from lawseeker.formula.arrays import Floats
from lawseeker.study.checking import Cell, Cells, Levels, all_inputs, decoding, numbered
from lawseeker.study.jobs.scene import Scene
from lawseeker.study.jobs.setup import design_errors
from lawseeker.study.record import Planned, Ranges
from lawseeker.study.table import Snapshot
from lawseeker_client.errors import BadRequest
from lawseeker_client.protocol import MAX_ROWS, MAX_VARIABLES
from lawseeker_client.results import Optimum, Point

_Rows = Annotated[list[Cells | Annotated[list[Cell], Meta(max_length=MAX_VARIABLES)]], Meta(max_length=MAX_ROWS)]
_LEAST_FREEDOM = 3  # a leader with fewer spare labels is too often wrong to cast doubt on a label
_MARGIN = 5  # in half-widths of the 95% interval
_LEAST_MARGIN = 1e-3  # relative to the prediction, so that a label written with fewer digits is none


def next_point(scene: Scene) -> list[Planned]:
    return _proposed(scene, 1, {}, (), 1)


@design_errors()
def batch(snapshot: Snapshot, count: int, fixed: Point, shared: Sequence[str], replicates: int) -> list[Planned]:
    return _proposed(Scene(snapshot), count, fixed, shared, replicates)


@design_errors()
def from_pool(snapshot: Snapshot, count: int, pool: bytes) -> list[Planned]:
    scene = Scene(snapshot)
    rows = read_rows(pool, scene.definition.levels)
    chosen = choose(scene.situation(), rows, count, scene.rng(), scene.definition.strategy)
    pairs = zip(chosen.tolist(), _plausible(scene, rows[chosen]), strict=True)
    return [Planned(scene.point(rows[row]), plausible, row) for row, plausible in pairs]


@design_errors()
def if_worthwhile(snapshot: Snapshot, point: Point) -> list[Planned]:
    scene = Scene(snapshot)
    row = np.array(list(scene.numbered(point).values()), float)
    if not assess(scene.situation(), row, scene.rng(), scene.definition.strategy).worthwhile:
        return []
    return [Planned(scene.point(row), _plausible(scene, row[None])[0])]


@design_errors()
def best_conditions(snapshot: Snapshot, fixed: Point) -> Optimum:
    scene = Scene(snapshot)
    found = optimum(scene.situation().pin(scene.numbered(fixed)), scene.rng())
    return Optimum(scene.point(found.point), float(found.value), float(found.low), float(found.high), found.chance)


def read_rows(packed: bytes, levels: Levels) -> Floats:
    """A table from points that are each a map by name, or a list in the order of the variables."""
    with decoding("the points"):
        rows = msgspec.msgpack.decode(packed, type=_Rows)
    table, names = np.empty((len(rows), len(levels))), list(levels)
    for index, row in enumerate(rows):
        try:
            if isinstance(row, list) and len(row) != len(names):
                raise BadRequest(f"it has {len(row)} values, and the variables are {', '.join(names)}")
            cells = dict(zip(names, row, strict=True)) if isinstance(row, list) else row
            table[index] = list(numbered(all_inputs(cells, levels), levels).values())
        except BadRequest as error:
            raise BadRequest(f"row {index}: {error}", {index: error.message}) from None
    return table


def _proposed(scene: Scene, count: int, fixed: Point, shared: Sequence[str], replicates: int) -> list[Planned]:
    """An observed input that is not fixed is left out of the point, and comes with the label."""
    strategy, given = scene.definition.strategy, scene.numbered(fixed)
    rows = propose(scene.situation(), count, scene.rng(), strategy, fixed=given, shared=shared, replicates=replicates)
    known = {name for name, variable in scene.definition.variables.items() if variable.controlled or name in fixed}
    points = [{name: value for name, value in scene.point(row).items() if name in known} for row in rows]
    return [Planned(point, plausible) for point, plausible in zip(points, _plausible(scene, rows), strict=True)]


def _plausible(scene: Scene, rows: Floats) -> list[Ranges]:
    ranges: list[Ranges] = [{} for _ in rows]
    for output, population in scene.populations.items():
        if population.models and population.models[0].freedom >= _LEAST_FREEDOM:
            expected = predict(population.models, rows)
            with np.errstate(all="ignore"):
                margin = np.maximum(_MARGIN * (expected.high - expected.value), _LEAST_MARGIN * abs(expected.value))
                lows, highs = expected.value - margin, expected.value + margin
            for row in np.flatnonzero(np.isfinite(lows) & np.isfinite(highs)):
                ranges[row][output] = float(lows[row]), float(highs[row])
    return ranges
