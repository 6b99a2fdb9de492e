"""Guesses, templates, groups and the catalogue, on tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.stats import t as student

from lawseeker.library import fit
from lawseeker.regressor import LawRegressor
from tests.experiments import NAMES, measure, relabelled

SATURATION = measure("3.7*a/(0.42 + a)", 24, low=0.05, high=3, relative=0.02)


def fitted(data, *guesses, **options):
    options = {"only_guesses": "steps" not in options} | options
    return fit(data.inputs, data.labels, names=NAMES[: data.variables], guesses=guesses, **options)


def values(rival):
    return {(each.name, each.level) if each.level else each.name: each.value for each in rival.parameters}


@pytest.mark.parametrize(
    ("law", "guess", "span", "expected"),
    [
        ("2.4e9*exp(-7400/a)", "A*exp(-B/a)", (290, 400), {"A": 2.4e9, "B": 7400}),
        ("3e-7*exp(-((a - 6100)/35)**2)", "h*exp(-((a - m)/w)**2)", (5000, 7000), {"h": 3e-7, "m": 6100, "w": 35}),
        ("5*exp(-a/0.03)*cos(410*a)", "A*exp(-a/tau)*cos(w*a)", (0, 0.1), {"A": 5, "tau": 0.03, "w": 410}),
    ],
)
def test_constants_of_any_size_are_found_with_no_start(law, guess, span, expected):
    clean = measure(law, 150, low=span[0], high=span[1])
    data = measure(law, 150, low=span[0], high=span[1], additive=1e-4 * clean.labels.std())
    assert values(fitted(data, guess).rivals[0]) == pytest.approx(expected, rel=2e-3)


def test_an_interval_is_that_of_the_profile_likelihood():
    data = measure("3.7*a/(2.5 + a)", 10, low=0.1, high=2, additive=0.06)
    (x,), y = data.inputs.T, data.labels

    def squares(K):
        shape = x / (K + x)
        return y @ y - (shape @ y) ** 2 / (shape @ shape)

    best = minimize_scalar(squares, bounds=(0.1, 50))
    bar = best.fun * (1 + student.ppf(0.975, 8) ** 2 / 8)
    ends = [brentq(lambda K: squares(K) - bar, best.x, end) for end in (0.1, 50)]
    _, K = fitted(data, "V*a/(K + a)", noise="additive").rivals[0].parameters
    assert [K.low, K.high] == pytest.approx(ends, rel=5e-3) and K.high - K.value > 1.3 * (K.value - K.low)


def test_constants_that_the_labels_do_not_determine_are_named():
    line = measure("2*a", 15, relative=0.01)
    guess = {"formula": "p*q*a + r*exp(-1e3*a) + s", "constants": {"s": 0}}
    remarks = {each.name: each.remark for each in fitted(line, guess).rivals[0].parameters}
    together = {name: f"determined only in combination with {other}" for name, other in ("pq", "qp")}
    assert remarks == together | {"r": "not determined", "s": "fixed"}


def test_every_guess_is_listed_with_what_the_labels_say():
    guesses = "V*a/(K + a)", "m*a + c0", "k*log(a - 1)"
    found = fitted(relabelled(SATURATION, 5, 300), *guesses, steps=2)
    right, line, undefined = (next(each for each in found.rivals if each.model.guess == text) for text in guesses)
    assert right is found.rivals[0] and right.model.suspects == (5,) and right.remark == "The labels do not reject it."
    assert line.model.support < 1e-6 and "reject it" in line.remark and "too high" in line.remark
    assert "undefined where a is" in undefined.remark and undefined.remark in found.verdict.message


def test_a_lone_guess_is_rejected_by_the_pattern_of_its_errors():
    assert "follow a pattern" in fitted(SATURATION, "k*a**p").rivals[0].remark


def test_a_guess_is_rejected_by_sigmas_by_a_bound_and_by_a_wave():
    sigmas, bounded = 0.002 * SATURATION.labels, {"formula": "V*a/(K + a)", "constants": {"K": (0, 0.2)}}
    assert "more than the measurements scatter" in fitted(SATURATION, "V*a/(K + a)", sigmas=sigmas).rivals[0].remark
    assert "follow a pattern" in fitted(SATURATION, bounded).rivals[0].remark
    assert "follow a pattern" in fitted(measure("5 + sin(9*a)", 80, additive=0.02), "p + q*a").rivals[0].remark


def test_correlation_is_told_from_redundancy():
    years = measure("0.05*(a - 2001)**2 + 7", 30, low=1990, high=2019, additive=0.1)
    assert [each.remark for each in fitted(years, "p + q*a + r*a**2").rivals[0].parameters] == [""] * 3
    exact = fitted(measure("3*a/(2 + a)", 24), "p*q*a/(K + a)").rivals[0]
    assert [each.remark.startswith("determined only") for each in exact.parameters] == [True, True, False]


def test_guesses_that_cannot_be_fitted_are_an_error_when_there_is_nothing_else():
    with pytest.raises(ValueError, match="undefined where a is"):
        fitted(SATURATION, "k*log(a - 1)")


def test_the_unknown_part_of_a_template_is_found():
    data = measure("3.7*a/(0.8 + a)*exp(-2.2/b)*c", 40, low=0.3, high=4, relative=0.01)
    leader = fitted(data, "V*a/(K + a)*unknown(b, c)", only_guesses=True, steps=10).rivals[0]
    assert leader.model.guess and sorted(map(abs, values(leader).values())) == pytest.approx([0.8, 2.2, 3.7], rel=0.04)


def test_a_guess_that_nearly_fits_gets_a_correction():
    data = measure("3.7*a/(0.42 + a) + 0.05*b**2", 40, low=0.1, high=3, relative=0.005)
    found = fitted(data, {"name": "mine", "formula": "V*a/(K + a)"}, steps=4, catalogue=False)
    assert found.rivals[0].form == "V*a/(K + a) + c1*b**2" and not found.best.guess
    assert found.best.formula.source.name == "mine, plus a correction"
    assert "where b is" in next(each.remark for each in found.rivals if each.model.guess)


def test_a_standard_model_leads_by_name_unless_the_labels_reject_it():
    assert fitted(SATURATION, steps=4).rivals[0].form == "Vmax*a/(Km + a)"
    assert not fitted(SATURATION, steps=4, catalogue=False).best.formula.source
    assert not fitted(measure("2.3*a*log(a)", 24, relative=0.002), steps=4).best.formula.source


def test_the_users_functions_and_standard_models_compete():
    data = measure("2.5*a**2*exp(-a/0.7)/(1 + a)", 24, low=0.1, high=4, relative=0.01)
    hump = "x**2*exp(-x/w)/(1 + x)"
    for options in ({"functions": {"hump(x, w)": hump}}, {"standards": [{"name": "hump", "formula": f"h*{hump}"}]}):
        assert fitted(data, steps=1, catalogue=False, **options).best.formula.source.name == "hump"


def test_the_users_word_on_a_trend_rules_formulas_out():
    data, points = measure("3*a/(0.3 + a + 0.12*a**2)", 14, low=0.1, high=5, relative=0.02), np.linspace(0.3, 4.5, 50)
    plain, told = (fitted(data, steps=4, rises_with=names).predict(points[:, None]).value for names in ([], ["a"]))
    assert np.diff(plain).min() < 0 <= np.diff(told).min()


def grouped(law, levels, rows, noise):
    rng = np.random.default_rng(0)
    table = [[level, x] for level in levels for x in np.geomspace(0.1, 10, rows)]
    return table, np.array([law(x, levels[level]) for level, x in table]) * rng.normal(1, noise, len(table))


def test_one_form_is_found_for_all_levels_with_the_right_constants_apart():
    table, labels = grouped(lambda x, k: 4.2 * x * np.exp(-k * x), {"red": 0.2, "green": 0.3, "blue": 0.5}, 8, 0.01)
    found = fit(table, labels, names=["strain", "x"], steps=4, catalogue=False)
    assert [each.level for each in found.rivals[0].parameters] == [None, "red", "green", "blue"]
    assert eval(found.formula, {"exp": np.exp, "strain": "blue", "x": 2.0}) == pytest.approx(8.4 / np.e, rel=0.02)
    with pytest.raises(ValueError, match=r"'pink' is not one of the levels of strain \(red, green, blue\)"):
        found.predict([["pink", 1.0]])


def test_a_group_that_makes_no_difference_is_left_out_unless_the_guess_insists():
    table, labels = grouped(lambda x, _: 3 * x / (1.3 + x), dict.fromkeys("ABC"), 12, 0.02)
    free, forced = (
        fit(table, labels, names=["g", "x"], guesses=[text], only_guesses=True).rivals[0]
        for text in ("V*x/(K + x)", "V[g]*x/(K + x)")
    )
    assert list(values(free)) == ["V", "K"] and list(values(forced)) == [("V", "A"), ("V", "B"), ("V", "C"), "K"]


def test_every_constant_may_differ_with_six_doses_a_compound():
    curves = {"A": (5, 100, 1, 1), "B": (20, 90, 3, 2), "C": (10, 120, 0.5, 1.5), "D": (30, 70, 2, 0.8)}
    table, labels = grouped(lambda x, c: c[0] + (c[1] - c[0]) / (1 + (x / c[2]) ** c[3]), curves, 6, 0.001)
    found = values(fit(table, labels, names=["g", "x"], guesses=["dose_response"], only_guesses=True).rivals[0])
    assert [found["EC50", level] for level in curves] == pytest.approx([1, 3, 0.5, 2], rel=0.05)


def test_the_regressor_takes_text_columns_and_weights():
    table, labels = grouped(lambda x, a: a * x, {"thin": 2.0, "thick": 3.0}, 10, 0.05)
    frame, weights = pd.DataFrame(table, columns=["oil", "x"]), np.random.default_rng(1).uniform(0, 3, 20) ** 3
    options = {"guesses": ["a[oil]*x"], "only_guesses": True, "noise": "additive"}
    regressor, x = LawRegressor(**options).fit(frame, labels, sample_weight=weights), frame["x"][:10]
    slope = (weights[:10] * x) @ labels[:10] / ((weights[:10] * x) @ x)
    assert regressor.predict(frame[:10]) == pytest.approx(slope * x, rel=1e-6)
