"""What the formulas say along each variable, while the others are held."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.prediction import Prediction, predict
from lawseeker.formula.arrays import Flags, Floats
from lawseeker.report.axes import Axis
from lawseeker.report.chart import Chart
from lawseeker.report.plots.labels import Labels
from lawseeker.report.quantity import Quantity
from lawseeker_client.results import Point

_STEPS = 240
_POLE_SHARE = 2  # per cent of a curve at either end of its values, which may run off the chart
_ROUNDING = 1e-7
_MOST_CHARTS = 24
_MOST_PENDING = 12  # more lines would hide the curves


class Slices(NamedTuple):
    charts: list[Chart]
    held: Point  # that they all pass through; empty if nothing needs holding


def slices(labels: Labels, through_next: bool) -> Slices:
    """Through the middle of the space, or through the next point or else the latest pending one."""
    subject, held = labels.subject, _middle(labels)
    if through_next:
        upcoming = subject.next_point or (subject.pending[-1].point if subject.pending else {})
        known = np.array([variable.numbered(upcoming.get(variable.name)) for variable in subject.variables])
        held = np.where(np.isnan(known), held, known)
    columns = [column for column in range(len(held)) if column not in subject.groups]
    groups = [column for column in subject.groups if column in labels.leader.formula.columns][:1]
    if groups and 0 < len(columns) * len(subject.variables[groups[0]].levels) <= _MOST_CHARTS:
        charts = [chart for column in columns for chart in _by_level(labels, held, column, groups[0])]
    else:
        charts, groups = [_slice(labels, held, column) for column in range(len(held))], []
    kept = [(column, variable) for column, variable in enumerate(subject.variables) if column not in groups]
    return Slices(charts, {variable.name: variable.cell(held[column]) for column, variable in kept if len(kept) > 1})


def _by_level(labels: Labels, held: Floats, column: int, group: int) -> Iterator[Chart]:
    """On one scale, each with the labels of its own level."""
    variable = labels.subject.variables[group]
    points = _along(held, group, np.arange(len(variable.levels), dtype=float))
    heights = [_slice(labels, point, column, labels.inputs[:, group] == point[group]).y for point in points]
    is_log = all(height.scale == "log" for height in heights)
    low, high = min(height.low for height in heights), max(height.high for height in heights)
    common = replace(heights[0], low=low, high=high, scale="log" if is_log else "linear")
    for level, point in zip(variable.levels, points, strict=True):
        chart = _slice(labels, point, column, labels.inputs[:, group] == point[group], common)
        chart.remark = f"{variable.name} = {level}"
        yield chart


def _slice(labels: Labels, held: Floats, column: int, among: Flags | bool = True, height: Axis | None = None) -> Chart:
    subject, models, axis = labels.subject, labels.result.models, labels.axis(column)
    variable = subject.variables[column]
    name, values = variable.name, _spread(axis, labels.extent(column), _STEPS)
    if variable.levels:  # a short flat stretch at each
        values = np.add.outer(np.arange(len(variable.levels)), [-0.3, 0.3, np.nan]).ravel()
    points = _along(held, column, np.rint(values) if variable.levels else values)
    prediction, moved = predict(models, points), _moved_labels(labels, held, column)
    remark = "" if column in labels.leader.formula.columns else f"{name} is not in the leading formula"
    chart = Chart(axis, height or _height(labels.output, prediction, moved[labels.trusted & among]), remark)
    chart.band(values, prediction.low, prediction.high, "interval")
    chart.band(values, prediction.law_low, prediction.law_high, "interval law")
    for rank in range(len(models), 1, -1):
        chart.line(values, models[rank - 1].predict(points), f"rival rank{rank}")
    chart.line(values, prediction.value, "rank1")
    others = [(each.name, each.cell(value)) for each, value in zip(subject.variables, held, strict=True) if each.levels]
    marks = [
        *((trial.point, "pending") for trial in subject.pending[-_MOST_PENDING:]),
        (subject.next_point or {}, "next"),
    ]
    for point, kind in marks:
        if all(group == name or point.get(group) == level for group, level in others):
            chart.upright(variable.numbered(point.get(name)), kind)
    labels.draw(chart, labels.inputs[:, column], moved, among)
    return chart


def _middle(labels: Labels) -> Floats:
    """A short number near the middle of each range. Under constraints, the nearest label, which is known to be real."""
    axes = [labels.axis(column) for column in range(labels.inputs.shape[1])]
    if labels.subject.settings.get("constraints") and len(labels):
        distances = sum((axis.share(values) - 0.5) ** 2 for axis, values in zip(axes, labels.inputs.T, strict=True))
        return np.array(labels.inputs[np.argmin(distances)])
    return np.array([_central_value(*pair) for pair in zip(labels.subject.variables, axes, strict=True)])


def _central_value(variable: Quantity, axis: Axis) -> float:
    if variable.levels:
        return 0.0
    if variable.is_listed:
        return variable.allowed[len(variable.allowed) // 2]
    centre = _spread(axis, np.array([axis.low, axis.high]), 3)[1]
    roundings = [0.0, *(float(f"{centre:.{digits}g}") for digits in range(1, 18))]
    return next(value for value in roundings if abs(axis.share(value) - 0.5) < 0.03)


def _spread(axis: Axis, extent: Floats, count: int) -> Floats:
    low, high = (extent.min(), extent.max()) if len(extent) and np.ptp(extent) else (axis.low, axis.high)
    return np.geomspace(low or axis.zero, high, count) if axis.scale == "log" else np.linspace(low, high, count)


def _along(held: Floats, column: int, values: Floats) -> Floats:
    points = np.tile(held, (len(values), 1))
    points[:, column] = values
    return points


def _moved_labels(labels: Labels, held: Floats, column: int) -> Floats:
    """Each label as if it had been measured on the slice. Its residual keeps its size in units of the noise."""
    if len(held) == 1:
        return labels.measured
    values = labels.inputs[:, column] if column in labels.leader.formula.columns else held[[column]]
    on_slice, noise = labels.leader.predict(_along(held, column, values)), labels.leader.noise
    stretch = np.nan_to_num(noise.deviation(on_slice) / noise.deviation(labels.predicted), nan=1, posinf=1)
    return on_slice + stretch * (labels.measured - labels.predicted)


def _height(output: Quantity, prediction: Prediction, moved: Floats) -> Axis:
    """Room for the leader and the labels, and for as much of the interval as leaves those readable."""
    curve = _without_poles(prediction.value)
    output = output._replace(log=Axis.of(output, curve).scale == "log")
    needed = np.concatenate([curve, moved])
    if len(curve) and np.ptp(curve) == 0 and np.allclose(moved, curve[0], rtol=_ROUNDING, atol=0):
        return Axis.of(output, curve)  # or the chart would magnify rounding errors
    limits = np.concatenate([_without_poles(prediction.low), _without_poles(prediction.high)])
    near = np.abs(Axis.of(output, needed).share(limits) - 0.5) < 1.2
    return Axis.of(output, np.concatenate([needed, limits[near]]))


def _without_poles(curve: Floats) -> Floats:
    defined = curve[np.isfinite(curve)]
    if not len(defined):
        return defined
    low, high = np.percentile(defined, [_POLE_SHARE, 100 - _POLE_SHARE])
    return defined[(defined >= low - (high - low)) & (defined <= high + (high - low))]
