"""What is reported is what was fitted, in a form that a scientist would write."""

import numpy as np
import pytest

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.data import Data
from lawseeker.fitting.priors import Priors
from lawseeker.formula.printer import to_python
from tests.experiments import NAMES, formula, measure, relabelled, searched, text_of, tidied

YEARS = {"low": 1995, "high": 2024}


@pytest.mark.parametrize(
    ("law", "span", "noise"),
    [
        ("140*exp(0.0637*(a - 1995))", YEARS, {"relative": 0.03}),
        ("4.9e18*exp(-13590/a)", {"low": 290, "high": 320}, {"relative": 0.006}),
        ("1e6 + 2*a", {}, {"additive": 0.01}),
        ("3*(a - 5.02)**2 + 0.1", {"low": 4, "high": 6}, {"additive": 1e-4}),
        ("2*pi*sqrt(a/9.80665)", {}, {}),
    ],
)
def test_every_printed_formula_fits_as_well_as_is_said(law, span, noise):
    data = measure(law, 25, **span, **noise)
    population = searched(data, 4)
    trusted = data.take(population.models[0].trusted(len(data)))
    for model in (*population.models, *population.front):
        misses = formula(to_python(model.printed, NAMES)).evaluate(trusted.inputs) - trusted.labels
        assert np.sqrt(np.mean(misses**2)) <= 1.1 * model.rmse + 1e-15


def test_no_more_digits_are_printed_than_that_takes():
    assert (
        text_of(tidied(formula("k*a/(k + a)"), measure("3.7*a/(0.42 + a)", 30, relative=0.01))) == "3.71*a/(a + 0.42)"
    )


def test_growth_by_the_year_counts_from_the_first():
    years = np.arange(1995.0, 2025)
    labels = 140 * np.exp(0.0637 * (years - 1995)) * np.random.default_rng(0).normal(1, 0.03, 30)
    standard, leader = (searched(Data.of(years[:, None], labels), 6, catalogue=on).models[0] for on in (True, False))
    assert "(a - 1995)" in text_of(standard) and standard.formula.constants == pytest.approx((140, 10.9), rel=0.03)
    assert leader.formula.form == formula("k*exp(k*(a - 1995))")
    assert leader.formula.constants == pytest.approx((140, 0.0637), rel=0.03)


def test_a_line_in_unix_time_is_a_line_and_stays_one_when_earlier_labels_come():
    times = 1.7e9 + 600 * np.arange(20.0)[::-1]
    data = Data.of(times[:, None], 20 + 5e-4 * (times - 1.7e9) + np.random.default_rng(0).normal(0, 0.015, 20))
    population = searched(data, 2, searched(data.take(slice(12)), 6))
    assert population.models[0].formula.source.name == "line" and abs(population.models[0].formula.constants[1]) < 30
    assert searched(data, 6, catalogue=False).models[0].formula.form == formula("k + k*(a - 1.7e9)")


@pytest.mark.parametrize(("inputs", "labels"), [(1e-6, 1), (1, 1e9), (1e5, 1e-7)])
def test_a_change_of_scale_changes_only_the_constants(inputs, labels):
    data = measure("3.7*a/(0.42 + a)", 24, low=0.05, relative=0.01)
    plain, scaled = (
        searched(each, 8).models[0] for each in (data, Data.of(data.inputs * inputs, data.labels * labels))
    )
    np.testing.assert_allclose(scaled.predict(data.inputs * inputs), plain.predict(data.inputs) * labels, rtol=1e-4)
    assert scaled.noise.relative == pytest.approx(plain.noise.relative, rel=1e-3)


@pytest.mark.parametrize("start", [0.0, 0.0007])
def test_a_wave_on_even_points_has_its_lowest_frequency(start):
    times = start + 0.002 * np.arange(100)
    data = Data.of(times[:, None], 0.2 + np.cos(197.92 * times))
    alias = formula("k + cos(k*a + k)", 0.2, 197.92 + 1000 * np.pi, -1000 * np.pi * start)
    assert sorted(tidied(alias, data).formula.constants) == pytest.approx([0.2, 197.92])


@pytest.mark.parametrize(
    ("text", "has_pole"),
    [("a/(a - 2)", True), ("1/(3*(a - 2)**2)", True), ("(a - 2)**-1", True), ("tan(a)", True), ("1/(a - 3.5)", False)],
)
def test_a_pole_between_the_labels_is_charged_for(text, has_pole):
    data = measure(text, 12, relative=0.01)
    charged, free = (Assessor(data, priors=each).assess(formula(text)) for each in (Priors(), Priors(pole=0.0)))
    assert charged.description_length - free.description_length == pytest.approx(Priors().pole * has_pole)


def test_a_pole_inside_the_bounds_but_beyond_the_labels_is_charged_for():
    data, form = measure("1/(a - 3.5)", 12, relative=0.01), formula("1/(a - 3.5)")
    bounded = Data.of(data.inputs, data.labels, extent=[[1.0], [4.0]])
    lengths = [Assessor(each).assess(form).description_length for each in (data, bounded)]
    assert lengths[1] - lengths[0] == pytest.approx(Priors().pole)


def test_rivals_errors_are_on_the_same_labels():
    data = measure("exp(3*a)", 32, relative=0.02)
    population = searched(relabelled(data, 3, -data.labels[3]), 4, catalogue=False)
    assert population.models[0].suspects == (3,) and not population.models[0].accuracy
    trusted = data.take(population.models[0].trusted(32))
    models = [*population.models, *population.front]
    assert len({model.suspects for model in models}) > 1
    for model in models:
        assert model.rmse == pytest.approx(np.sqrt(np.mean((model.predict(trusted.inputs) - trusted.labels) ** 2)))
