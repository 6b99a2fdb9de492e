"""The labels of one output beside the leader's predictions: what the plots of a result share."""

import functools

import numpy as np

from lawseeker.formula.arrays import Flags, Floats
from lawseeker.report.axes import Axis
from lawseeker.report.chart import Chart
from lawseeker.report.numerals import number
from lawseeker.report.subject import Result, Subject

_TIP_VARIABLES = 12
_DOTS_IN_A_CHART = 300
_DOTS_IN_A_VIEW = 2000  # which has a chart for each variable


class Labels:
    """In the order in which they were told. The result has a leader."""

    def __init__(self, subject: Subject, result: Result) -> None:
        self.subject, self.result = subject, result
        self.output, self.leader = result.output, result.models[0]
        trials = subject.trials
        labels = trials.labels(self.output.name)
        rows = np.flatnonzero(np.isfinite(labels))
        rows = rows[np.argsort(trials.told_at[rows], kind="stable")]
        self.ids, self.inputs, self.told_at = trials.ids[rows], trials.inputs[rows], trials.told_at[rows]
        self.measured, self.sigmas = labels[rows], trials.sigmas(self.output.name)[rows]
        self.predicted = self.leader.predict(self.inputs)
        self.trusted = ~np.isin(self.ids, list(result.suspects))
        self._most_dots = min(_DOTS_IN_A_CHART, _DOTS_IN_A_VIEW // len(subject.variables))
        self._tip = functools.cache(self._describe)  # every plot has the same ones

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def are_crowded(self) -> bool:
        return len(self) > self._most_dots

    @property
    def undefined(self) -> int:
        """How many lie where the leader has no value, and so on no plot."""
        return int(np.isnan(self.predicted).sum())

    def extent(self, column: int) -> Floats:
        """Values that span a variable: those that it may take and those that it took."""
        return np.concatenate([self.subject.variables[column].allowed, self.inputs[:, column]])

    def axis(self, column: int) -> Axis:
        return Axis.of_input(self.subject.variables[column], self.extent(column))

    def draw(self, chart: Chart, xs: Floats, ys: Floats, among: Flags | bool = True) -> None:
        """A dot for each label, with the suspects on top. Too many for a quick page become a cloud."""
        for chosen, kind in ((self.trusted, "label"), (~self.trusted, "suspect")):
            rows = np.flatnonzero(chosen & among)
            if len(rows) > self._most_dots:
                chart.cloud(xs[rows], ys[rows], kind)
            else:
                chart.dots(xs[rows], ys[rows], kind, map(self._tip, rows))

    def _describe(self, row: int) -> str:
        inputs = zip(self.subject.variables[:_TIP_VARIABLES], self.inputs[row], strict=False)
        return "\n".join(
            [
                f"{self.subject.noun} {self.ids[row]}" + ("" if self.trusted[row] else " (suspect)"),
                ", ".join(f"{each.name} = {number(each.cell(value), 4)}" for each, value in inputs),
                f"measured {number(self.measured[row])}, predicted {number(self.predicted[row])}",
            ]
        )
