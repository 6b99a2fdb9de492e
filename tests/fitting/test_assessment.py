import numpy as np
import pytest
from scipy.optimize import curve_fit

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.data import Data
from lawseeker.fitting.prediction import predict
from lawseeker.fitting.repeats import open_suspects, repeatability
from tests.experiments import extended, fitted, formula, measure, printed, relabelled, text_of, tidied

LAW, FORM = "2.7*exp(1.9*a)", formula("k*exp(k*a)")


def test_constants_and_their_errors_agree_with_scipy():
    data = measure(LAW, 40, additive=1.0)
    constants, covariance = curve_fit(lambda a, k, r: k * np.exp(r * a), data.inputs[:, 0], data.labels, [3, 2])
    model = fitted(FORM, data)
    np.testing.assert_allclose(model.formula.constants, constants, rtol=1e-5)
    np.testing.assert_allclose(model.covariance, covariance, rtol=1e-3)


@pytest.mark.parametrize(("additive", "relative"), [(0.5, 0), (0, 0.02)])
def test_the_kind_and_size_of_the_noise_are_inferred(additive, relative):
    noise = fitted(FORM, measure(LAW, 150, additive=additive, relative=relative)).noise
    assert (noise.additive, noise.relative) == pytest.approx((additive, relative), rel=0.2)


def test_noise_of_both_kinds_is_inferred():
    noise = fitted(FORM, measure(LAW, 400, low=-1, additive=0.1, relative=0.02)).noise
    values = np.array([1.0, 30.0, 800.0])
    np.testing.assert_allclose(noise.deviation(values), np.hypot(0.1, 0.02 * values), rtol=0.6)
    assert noise.additive and noise.relative


@pytest.mark.parametrize("noise", [{"additive": 1.0}, {"relative": 0.02}])
def test_intervals_cover_95_percent(noise):
    labels, laws = [], []
    for seed in range(100):
        fresh = measure(LAW, 20, seed=1000 + seed, **noise)
        said = predict([fitted(FORM, measure(LAW, 20, seed=seed, **noise))], fresh.inputs)
        truth = formula(LAW).evaluate(fresh.inputs)
        labels.append((said.low < fresh.labels) & (fresh.labels < said.high))
        laws.append((said.law_low < truth) & (truth < said.law_high))
    assert 0.92 < np.mean(labels) < 0.98
    assert 0.90 < np.mean(laws) < 0.99


def test_given_sigmas_weigh_the_labels_and_set_the_errors():
    rng = np.random.default_rng(0)
    inputs, sigmas = rng.uniform(1, 3, 20), np.tile([0.01, 1.0], 10)
    labels = 3.3 * inputs + 0.2 * sigmas * rng.normal(size=20)  # the labels happen to be better than their sigmas
    model = fitted(formula("k*a"), Data.of(inputs[:, None], labels, sigmas))
    information = np.sum((inputs / sigmas) ** 2)
    assert model.formula.constants[0] == pytest.approx(np.sum(inputs * labels / sigmas**2) / information)
    assert model.errors[0] == pytest.approx(information**-0.5)


def test_a_sigma_on_some_rows_discounts_those_alone():
    clean = measure("3.3*a", 12, additive=0.01)
    doubtful = np.arange(12) < 4
    data = Data.of(clean.inputs, clean.labels + doubtful, np.where(doubtful, 1.0, np.nan))
    model = Assessor(data, fitted(formula("k*a"), clean).noise).assess(formula("k*a"))
    assert model.formula.constants[0] == pytest.approx(3.3, abs=0.01)


def test_rounding_is_the_floor_of_the_noise():
    inputs = np.arange(1.0, 11.0)[:, None]
    model = fitted(formula("k*a"), Data.of(inputs + 1e-4 * np.sin(inputs), 3 * inputs[:, 0]))
    assert model.noise.deviation(np.array(15.0)) > 0.1
    assert not model.exact


def test_six_printed_digits_are_exact_and_three_are_not():
    assert fitted(FORM, printed(measure(LAW, 12), 6)).exact
    assert not fitted(FORM, printed(measure(LAW, 12), 3)).exact


def test_as_many_constants_as_labels_are_not_exact():
    assert not fitted(FORM, measure(LAW, 2)).exact


@pytest.mark.parametrize("factor", [100, 0.01, -1])
def test_a_wild_label_is_flagged_and_left_out(factor):
    data = measure("3.3*a**2", 20, relative=0.01)
    model = fitted(formula("k*a**2"), relabelled(data, 7, factor * data.labels[7]))
    assert model.suspects == (7,)
    assert model.formula.constants[0] == pytest.approx(3.3, rel=0.01)


def test_a_suspect_stays_open_until_a_second_measurement_bears_the_formula_out():
    clean = measure("3.3*a", 24)
    data = relabelled(clean, 7, 100.0)
    for label, still_open in [(clean.labels[7], []), (50.0, [7, 24])]:
        repeated = extended(data, data.inputs[7], label)
        assert open_suspects(repeated, fitted(formula("k*a"), repeated)) == still_open


def test_a_label_that_repeats_is_not_wild():
    data = relabelled(measure("3.3*a", 24), 7, 100.0)
    assert fitted(formula("k*a"), extended(data, data.inputs[7], 100.0)).suspects == ()


def test_replicates_tell_noise_from_misfit():
    inputs = np.linspace(1, 3, 8).repeat(2)[:, None]
    data = Data.of(inputs, inputs[:, 0] ** 2 + np.random.default_rng(0).normal(0, 0.01, 16))
    right, wrong = (repeatability(data, fitted(formula(text), data)) for text in ("k*a**2", "k + k*a"))
    assert right.explains_residuals and not right.shows_misfit
    assert wrong.shows_misfit and not wrong.explains_residuals


def test_the_right_form_has_a_shorter_description_than_a_poorer_or_a_padded_one():
    data = measure("3.3*a**2", 30, relative=0.01)
    lengths = [fitted(formula(text), data).description_length for text in ("k*a**2", "k*a", "k*a**2 + k*a + k")]
    assert np.argmin(lengths) == 0


def test_a_formula_that_is_undefined_at_a_label_has_no_model():
    assert Assessor(measure("a", 20)).assess(formula("k*log(a - 2)")) is None


@pytest.mark.parametrize(
    ("law", "form", "tidy"),
    [
        ("a*b**2/2", "k*a**k*b**k + k", "a*b**2/2"),
        ("4*pi*a**3/3", "k*a**k", "4*pi*a**3/3"),
        ("9.81*sqrt(a)", "k*a**k + k*a", "9.81*sqrt(a)"),
    ],
)
def test_tidying_rounds_constants_and_drops_dead_terms(law, form, tidy):
    assert text_of(tidied(formula(form), measure(law, 12))) == tidy


def test_noise_makes_no_claim_of_pi():
    model = tidied(formula("k*a**k"), measure("3.14*a**2", 20, relative=0.01))
    assert model.formula.codes == formula("k*a**2").codes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([[1], [2]], [1]), "one label for each row"),
        (([1, 2], [1, 2]), "one label for each row"),
        (([[1]], [np.nan]), "finite"),
        (([[np.inf]], [1]), "finite"),
        (([[1]], [1], [0]), "sigma must be positive"),
        ((np.ones((1, 300)), [1]), "1 to 224 variables"),
    ],
)
def test_bad_data_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Data.of(*arguments)


@pytest.mark.parametrize(
    ("contortion", "plain"),
    [("b*(c*d/b + a) + a*c", "a*b + a*c + c*d"), ("1/sqrt(exp(a**2))", "exp(-a**2/2)")],
)
def test_a_noisy_formula_is_spelt_plainly(contortion, plain):
    assert text_of(tidied(formula(contortion), measure(plain, 20, relative=0.01))) == plain


def test_a_wave_is_a_sine_or_a_cosine_by_which_has_the_rounder_phase():
    data = measure("1.7*cos(2.4*a + 0.6)", 12)
    assert text_of(tidied(formula("k*sin(k*a + k)", -1.7, 2.4, -0.97), data)) == "1.7*cos(0.6 + 2.4*a)"
