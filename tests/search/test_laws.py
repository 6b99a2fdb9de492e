"""What the search finds."""

import numpy as np
import pytest

from lawseeker.fitting.data import Data
from lawseeker.fitting.repeats import find_probes
from lawseeker.formula import operators as op
from lawseeker.search.reduction import reduce_problem
from lawseeker.search.settings import Settings
from tests.experiments import assert_is_law, extended, formula, guess, measure, printed, relabelled, searched, text_of


def leader(data, steps=10, **settings):
    return searched(data, steps, **settings).models[0]


def probed(law: str, rows: int) -> Data:
    data = measure(law, rows)
    probes = data.inputs[0] * (1 + 3e-7 * np.eye(data.variables))
    return extended(data, probes, formula(law).evaluate(probes))


@pytest.mark.parametrize("law", ["a*b**2/2", "a*b/(4*pi*c**2)", "2*pi*sqrt(a/b)", "a*sin(b)", "a*b/(a + b)"])
def test_three_rows_give_the_law_as_a_scientist_writes_it(law):
    assert text_of(leader(measure(law, 3))) == law


@pytest.mark.parametrize("law", ["a*b - c", "-3.7*a**3/b", "a*exp(-b**2)"])
def test_inputs_and_labels_of_either_sign(law):
    assert_is_law(leader(measure(law, 8, low=-2, high=2)), law, low=-2, high=2)


def test_zeros_on_a_grid():
    inputs = np.array([(a, b) for a in (-1, 0, 1, 2) for b in (0, 1, 3)], float)
    assert_is_law(leader(Data.of(inputs, 2.5 * inputs[:, 0] * inputs[:, 1] ** 2)), "2.5*a*b**2")


@pytest.mark.parametrize("label", [0, -4.25, 1e30])
def test_equal_labels_give_a_constant(label):
    model = leader(Data.of(measure("a*b", 6).inputs, [label] * 6))
    assert not model.formula.columns
    assert model.predict(np.zeros((1, 2))) == pytest.approx(label)


def test_constant_columns_and_duplicate_rows_do_no_harm():
    inputs = np.tile(measure("a*b*c*d", 5).inputs * [1, 0, 0, 1] + [0, 7.3, 0, 0], (2, 1))
    assert text_of(leader(Data.of(inputs, inputs[:, 0] ** 2 / inputs[:, 3]))) == "a**2/d"


@pytest.mark.parametrize(("unit", "factor"), [(1e-30, 1.7e30), (1e30, 1.7e-60), (1, 1.7e30), (1e-15, 1.7e-15)])
def test_any_scale(unit, factor):
    law, span = f"{factor}*a**2/b", {"low": unit, "high": 3 * unit}
    assert_is_law(leader(measure(law, 6, **span)), law, **span)


@pytest.mark.parametrize("law", ["a**3", "a*b*c/(d*f*g)", "a*g**2/n"])
def test_one_to_twelve_variables(law):
    assert_is_law(leader(measure(law, 8)), law)


def test_six_printed_digits():
    model = leader(printed(measure("a*b/(4*pi*c**2)", 6), 6))
    assert (text_of(model), model.exact) == ("a*b/(4*pi*c**2)", True)


def test_a_solvers_tolerance():
    assert text_of(leader(measure("2*pi*sqrt(a/b)", 8, relative=1e-7), steps=3)) == "2*pi*sqrt(a/b)"


def test_noise_and_a_wild_label_do_not_bend_the_formula():
    law, span = "3.7*a/(0.42 + a)", {"low": 0.05, "high": 3}
    data = measure(law, 20, relative=0.01, **span)
    model = leader(relabelled(data, 4, 100 * data.labels[4]))
    assert (model.suspects, len(model.formula.constants)) == ((4,), 2)
    assert_is_law(model, law, tolerance=0.01, **span)


def test_probes_measure_the_slopes():
    data = probed("a**2/b", 4)
    np.testing.assert_allclose(find_probes(data).slopes * data.inputs[0], [2, -1], rtol=1e-6)


def test_probes_that_meet_noise_reduce_nothing():
    data = probed("a*b*sin(c)", 6)
    noisy = Data.of(data.inputs, data.labels * np.random.default_rng(0).normal(1, 0.01, len(data)))
    assert find_probes(noisy).are_noisy
    assert reduce_problem(noisy, 0) is None


def test_probes_split_a_law_that_is_too_wide_to_match():
    law = "a*b**2/c*sin(d - f)*exp(-g/h)"
    data = probed(law, 7)
    assert reduce_problem(data, 0).data.variables == 1
    assert_is_law(leader(data), law)


@pytest.mark.parametrize("names", [["+", "*"], ["+", "*", "/", "sin"]])
def test_every_formula_keeps_to_the_operators(names):
    settings = Settings(op.operator_codes(names))
    population = searched(measure("a**2.4*exp(-b)", 12), 11, operators=settings.operators)
    formulas = [*population.formulas, *(model.formula for model in (*population.models, *population.front))]
    assert all(map(settings.permits, formulas))
    assert not {op.EXP, op.LOG, op.SQRT} & {code for each in formulas for code in each.codes}


def test_a_guess_is_fitted_and_wins():
    law = "2.3*atan(1.7*a + tanh(b*c))"
    assert_is_law(leader(measure(law, 8), 1, guesses=(guess("k*atan(q*a + tanh(b*c))"),)), law)


def test_a_wrong_guess_loses():
    assert text_of(leader(measure("a*b", 6), guesses=(guess("k*exp(q*a) + b"),))) == "a*b"


def test_a_group_is_an_atom():
    law = "sin(a*b**2*c/(d*f**3*g))"
    data = measure(law, 6, high=1.5)
    assert_is_law(leader(data, 3, groups=(formula("a*b**2*c/(d*f**3*g)"),)), law, high=1.5)


@pytest.mark.parametrize("proposer", ["matching", "edits", "evolution"])
def test_each_proposer_finds_a_simple_law_alone(proposer):
    assert_is_law(leader(measure("1.7*a*b", 8), proposers=(proposer,)), "1.7*a*b")


@pytest.mark.parametrize("tuning", ["both", "levenberg", "bison", "none"])
def test_a_constant_inside_a_function_is_found_by_each_tuning_and_not_without(tuning):
    data = measure("sin(3.83*a)", 30)
    model = leader(data, 2, tuning=tuning, proposers=("evolution",), operators=op.operator_codes(["*", "sin"]))
    assert (model.rmse < 2e-5) == (tuning != "none"), text_of(model)


@pytest.mark.parametrize(
    "law", ["a*sinh(b)", "cosh(a/b)", "a*erf(b)", "b*abs(a - 1.7)", "2.3*erf(0.7*a)", "1.3*cosh(2.1*a)"]
)
def test_the_rarer_functions_are_found(law):
    assert text_of(leader(measure(law, 12), 20)) == law
