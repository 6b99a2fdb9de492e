"""What is drawn is true to the numbers, whatever they are."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.fitting.model import Model
from lawseeker.fitting.noise import Noise
from lawseeker.formula.parser import parse
from lawseeker.report import mathml, numerals
from lawseeker.report.axes import Axis
from lawseeker.report.chart import Chart
from lawseeker.report.document import report_html
from lawseeker.report.plots import agreement
from lawseeker.report.plots.labels import Labels
from lawseeker.report.plots.slices import slices
from lawseeker.report.quantity import Quantity
from lawseeker.report.subject import Result, Subject
from lawseeker.report.trials import Trials
from lawseeker_client.results import Trial

FINITE = st.floats(-1e308, 1e308)
FORMULAS = ["k", "k*x*z", "k/(x - z)", "log(x) + k*sqrt(z)", "exp(k*x)", "tan(x)", "0"]


def subject_of(text, rows, noise):
    """Rows of x, z and y, told an hour apart."""
    formula = parse(text, ["x", "z"], free_constants=True)
    covariance = tuple(map(tuple, 1e-4 * np.eye(len(formula.constants))))
    model = Model(formula, 0.0, noise, covariance, 5, False, (), 0.1, 0.9, 0.5)
    trials = Trials([Quantity("x"), Quantity("z")], ["y"])
    trials.update(
        [
            Trial(
                "",
                id,
                "labelled",
                {"x": x, "z": z},
                y,
                {"y": y},
                {},
                False,
                [],
                "",
                None,
                None,
                None,
                3600.0 * id,
                None,
            )
            for id, (x, z, y) in enumerate(rows, 1)
        ]
    )
    result = Result(Quantity("y"), "confirming", "", [model, model], [model], frozenset())
    variables = [Quantity("x"), Quantity("z", log=True)]
    return Subject("t", variables, [result.output], [result], trials, frozenset(), {"seed": 0}, list)


def dots_of(chart):
    """Each dot's values, read back from the picture."""
    picture = ElementTree.fromstring(chart.__html__())
    frame = picture.find(".//rect")
    shares = [
        (float(dot.get("cx")) / float(frame.get("width")), 1 - float(dot.get("cy")) / float(frame.get("height")))
        for dot in picture.iter("circle")
    ]
    lows, highs = np.array([[chart.x.low, chart.y.low], [chart.x.high, chart.y.high]])
    return lows + np.array(shares) * (highs - lows)


def test_dots_stand_where_their_numbers_say():
    subject = subject_of("x*z", [(1, 2, 2.2), (2, 4, 7.2), (3, 8, 24)], Noise(0, 0.1))
    labels = Labels(subject, subject.results[0])
    assert dots_of(agreement.parity(labels)) == pytest.approx(np.array([[2, 2.2], [8, 7.2], [24, 24]]), abs=0.02)
    by_x, *_, by_time = agreement.residuals(labels).charts
    assert dots_of(by_x) == pytest.approx(np.array([[1, 10], [2, -10], [3, 0]]), abs=0.05)
    assert (by_time.x.unit, dots_of(by_time)[:, 0]) == ("min", pytest.approx([0, 60, 120], abs=0.1))
    cut = slices(labels, through_next=False)
    assert cut.held == {"x": 2, "z": 4}
    assert dots_of(cut.charts[0]) == pytest.approx(np.array([[1, 4.4], [2, 7.2], [3, 12]]), abs=0.02)


def test_a_crowd_stays_small_and_keeps_its_outlier():
    xs, ys = np.random.default_rng(0).normal(size=(2, 100_000))
    xs[5], ys[5] = 50, -50
    chart = Chart(Axis("x", None, -50, 50, "linear"), Axis("y", None, -50, 50, "linear"))
    chart.cloud(xs, ys, "label")
    cells = re.findall(r"M(\d+) (\d+)h0", chart.__html__())
    assert len(cells) < 200
    assert sum(int(x) > 250 and int(y) > 180 for x, y in cells) == 1


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.floats(), max_size=4), st.sampled_from([True, False, None]))
def test_an_axis_holds_its_values_and_has_distinct_ticks(values, log):
    axis = Axis.of(Quantity("x", log=log), values)
    shares = axis.share([value for value in values if abs(value) <= 1e300])
    assert ((shares >= 0) & (shares <= 1)).all()
    ticks = axis.ticks(6)
    assert 2 <= len(set(ticks.labels)) == len(ticks.values) <= 8
    assert (np.abs(axis.share(ticks.values) - 0.5) < 0.501).all()


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(FORMULAS),
    st.lists(st.tuples(FINITE, FINITE, FINITE), max_size=4),
    st.builds(Noise, st.sampled_from([0, 0.1]), st.sampled_from([0, 0.1])),
)
def test_any_labels_and_any_formula_can_be_drawn(text, rows, noise):
    charts = re.findall(r"<svg viewBox.*?</g></g></svg>", report_html(subject_of(text, rows, noise)), re.DOTALL)
    assert len(charts) >= 8
    assert not [chart for chart in charts if re.search(r"\b(nan|inf)\b", chart)]


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (9.81234, 0.0341, "9.812 ± 0.034"),
        (-4205.3, 24.2, "−4205 ± 24"),
        (6.6743e-11, 1.5e-15, "(6.67430 ± 0.00015)×10⁻¹¹"),
        (406_900, 26_000, "(4.07 ± 0.26)×10⁵"),
        (0.2, 31, "0 ± 31"),
        (2.4e7, 1.6e-4, "24000000 ± 0.0002"),
        (2.5, 3e-16, "2.5 ± 3×10⁻¹⁶"),
        (2.5, float("inf"), "2.5, not determined"),
    ],
)
def test_a_constant_has_the_digits_that_its_error_supports(value, error, text):
    assert numerals.with_error(value, error) == text


def test_symbols_of_constants_follow_their_values_and_differ_from_the_variables():
    names = ["c", "größe_a_b"]
    form, symbols = mathml.general_form(parse("a*größe_a_b + exp(b*c)", names, free_constants=True), names)
    assert ["".join(ElementTree.fromstring(symbol).itertext()) for symbol in symbols] == ["k1", "k2"]
    assert "".join(ElementTree.fromstring(form).itertext()) == "k1größe_a_b+exp(k2c)"


def test_controls_at_zero_stand_left_of_a_log_axis():
    axis = Axis.of_input(Quantity("dose"), np.array([0, 1, 10, 100, 1000, 10000.0]))
    assert axis.scale == "log" and 0 < axis.share(0) < axis.share(1) and axis.ticks(7).values[:2] == [0, 1]
