"""How the labels lie about the leading formula."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats
from lawseeker.report.axes import Axis
from lawseeker.report.chart import Chart
from lawseeker.report.plots.labels import Labels
from lawseeker.report.quantity import Quantity

_TIME_UNITS = {"days": 86400, "h": 3600, "min": 60}
_EVEN = 1.2  # noise that varies by less than this factor is drawn as one band


class Residuals(NamedTuple):
    charts: list[Chart]
    is_relative: bool
    has_band: bool
    has_bars: bool


def parity(labels: Labels) -> Chart:
    """Predicted against measured. The labels that are trusted set the scale."""
    span = np.concatenate([labels.measured[labels.trusted], labels.predicted[labels.trusted]])
    axis = Axis.of(labels.output, span)
    measured, predicted = (replace(axis, name=f"{which} {axis.name}") for which in ("measured", "predicted"))
    chart = Chart(predicted, measured)
    chart.line([axis.low, axis.high], [axis.low, axis.high], "guide")
    labels.draw(chart, labels.predicted, labels.measured)
    return chart


@np.errstate(all="ignore")
def residuals(labels: Labels) -> Residuals:
    """Measured less predicted: in order, over time, against the prediction and against each variable."""
    noise, sizes = labels.leader.noise, np.abs(labels.predicted)
    is_measured = labels.result.verdict != "too_few_labels"  # before that, the noise is a guess
    deviations = noise.deviation(sizes)
    is_relative = is_measured and _variation(deviations / sizes) < _variation(deviations) and bool(noise.relative)
    factors = 100 / sizes if is_relative else 1
    errors, has_sigmas = factors * (labels.measured - labels.predicted), not np.isnan(labels.sigmas).all()
    is_even = not has_sigmas and _variation(factors * deviations) < _EVEN
    has_band, has_bars = is_measured and is_even and not labels.leader.exact, has_sigmas and not labels.are_crowded
    band = 2 * np.fmax.reduce(factors * deviations, initial=0.0) if has_band else 0.0
    extents = np.abs(errors) + (np.nan_to_num(factors * labels.sigmas) if has_bars else 0)
    top = extents[labels.trusted & np.isfinite(extents)].max(initial=1.2 * band)
    height = Axis.of(Quantity("residual", "%" if is_relative else labels.output.unit), [-top, top])

    def against(axis: Axis, values: Floats) -> Chart:
        chart, ends = Chart(axis, height), [axis.low, axis.high]
        if has_band:
            chart.band(ends, [-band] * 2, [band] * 2, "noise")
        chart.line(ends, [0, 0], "guide")
        if has_bars:
            chart.bars(values, errors, factors * labels.sigmas)
        labels.draw(chart, values, errors)
        return chart

    prediction = Axis.of(labels.output._replace(name=f"predicted {labels.output.name}"), labels.predicted)
    charts = [against(labels.axis(column), values) for column, values in enumerate(labels.inputs.T)]
    charts += [against(prediction, labels.predicted), *(against(*timeline) for timeline in _timelines(labels))]
    return Residuals(charts, is_relative, has_band, has_bars)


def _variation(values: Floats) -> float:
    """The largest over the smallest."""
    return float(np.fmax.reduce(values, initial=0.0) / np.fmin.reduce(values, initial=np.inf))


def _timelines(labels: Labels) -> list[tuple[Axis, Floats]]:
    """The order, and the clock too once the labels span minutes."""
    is_study = labels.subject.status is not None
    order = np.arange(1.0, len(labels) + 1) if is_study else labels.ids.astype(float)
    name = "label, in the order told" if is_study else "row of the file"
    timelines = [(Axis.of(Quantity(name, log=False), order, is_count=True), order)]
    elapsed = labels.told_at - labels.told_at[:1]
    for unit, seconds in _TIME_UNITS.items():
        if elapsed.max(initial=0) > 2 * seconds:
            clock = Axis.of(Quantity("time since the first label", unit, log=False), elapsed / seconds)
            return [*timelines, (clock, elapsed / seconds)]
    return timelines
