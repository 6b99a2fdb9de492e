"""The error of formulas against their size, and of the leader as labels arrived."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lawseeker.formula.arrays import Floats
from lawseeker.formula.printer import to_form
from lawseeker.report.axes import Axis
from lawseeker.report.chart import Chart
from lawseeker.report.numerals import number
from lawseeker.report.quantity import Quantity
from lawseeker.report.subject import Result
from lawseeker_client.results import Milestone

_NUMBER = re.compile(r"\b\d[\d.]*(e-?\d+)?")


def error_against_size(result: Result, names: Sequence[str]) -> Chart:
    """The best formula of each size, and the rivals in their colours."""
    models = [*result.front, *result.models]
    sizes = np.array([model.size for model in models])
    axis, errors = _error_axis(result, [model.rmse for model in models])
    tips = [f"{to_form(each.printed, names)}\nRMS error {number(each.rmse, 3)}" for each in models]
    chart = Chart(Axis.of(Quantity("size (nodes in the formula)", log=False), sizes, is_count=True), axis)
    front = len(result.front)
    chart.line(sizes[:front], errors[:front], "guide")
    chart.dots(sizes[:front], errors[:front], "plain", tips[:front])
    for index in reversed(range(front, len(models))):
        chart.dots([sizes[index]], [errors[index]], f"ranked rank{index - front + 1}", [tips[index]])
    return chart


def progress(result: Result) -> Chart:
    """Each dot has the colour of the verdict at the time."""
    steps = result.progress
    counts = np.array([step.labels for step in steps])
    axis, errors = _error_axis(result, [step.rmse for step in steps])
    chart = Chart(Axis.of(Quantity("labels"), counts, is_count=True), axis)
    chart.line(counts, errors, "guide")
    for step, error in zip(steps, errors, strict=True):
        tip = f"{step.labels} labels: {step.text}\nRMS error {number(step.rmse, 3)}"
        chart.dots([step.labels], [error], f"verdict {step.verdict}", [tip])
    return chart


def turning_points(result: Result) -> list[Milestone]:
    """The first milestone of each stretch with one verdict and one form of formula."""
    return [
        next(stretch)
        for _, stretch in groupby(result.progress, lambda step: (step.verdict, _NUMBER.sub("", step.text)))
    ]


def _error_axis(result: Result, errors: Sequence[float]) -> tuple[Axis, Floats]:
    """An error of zero lies below a log axis, and is drawn as an arrow."""
    values = np.array(errors, float)
    positive = values[values > 0]
    is_wide = bool(len(positive) and positive.max() > 10 * positive.min())
    quantity = Quantity("RMS error", result.output.unit, log=is_wide)
    axis = Axis.of(quantity, positive if is_wide else [0, *values])
    return axis, values.clip(axis.low * (1 - 1e-6) if is_wide else 0)
