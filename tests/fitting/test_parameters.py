"""Constants with names, ties and bounds."""

import numpy as np
import pytest
from scipy.optimize import curve_fit

from lawseeker.formula.parameters import Parameter
from lawseeker.search.population import Population
from tests.experiments import fitted, guess, measure, searched

BATEMAN = "A*(exp(-p*a) - exp(-q*a))*q/(q - p)"
DATA = measure("5*(exp(-0.4*a) - exp(-1.7*a))*1.7/1.3", 40, low=0, high=6, additive=0.02)


def bateman(**bounds):
    form = guess(BATEMAN, **bounds)
    return form.with_constants({"A": 4, "p": 0.3, "q": 2}[each.name] for each in form.parameters)


def by_name(model, values):
    return {parameter.name: value for parameter, value in zip(model.formula.parameters, values, strict=True)}


def reference(bounds=(-np.inf, np.inf), start=(4, 0.3, 2)):
    def law(a, A, p, q):
        return A * (np.exp(-p * a) - np.exp(-q * a)) * q / (q - p)

    return curve_fit(law, DATA.inputs[:, 0], DATA.labels, start, bounds=bounds)


def test_a_name_is_one_constant_whose_value_and_error_agree_with_scipy():
    model, (values, covariance) = fitted(bateman(), DATA), reference()
    assert len(set(model.formula.constants)) == 3 and model.freedom == 37
    np.testing.assert_allclose(list(by_name(model, model.formula.constants).values()), values, rtol=1e-4)
    np.testing.assert_allclose(list(by_name(model, model.errors).values()), covariance.diagonal() ** 0.5, rtol=1e-2)


@pytest.mark.parametrize("low", [1.75, 1.8])
def test_a_bound_holds_and_the_other_constants_adapt(low):
    model = fitted(bateman(q=(low, 5)), DATA)
    values, _ = reference(([-np.inf, -np.inf, low], [np.inf, np.inf, 5]))
    np.testing.assert_allclose(list(by_name(model, model.formula.constants).values()), values, rtol=1e-3)


def test_a_fixed_constant_has_no_error_and_uses_no_label():
    model = fitted(bateman(q=1.7), DATA)
    assert (by_name(model, model.formula.constants)["q"], by_name(model, model.errors)["q"]) == (1.7, 0)
    assert model.freedom == 38


def test_a_guess_keeps_its_parameters_through_a_search_and_a_checkpoint():
    tied = guess("k*exp(-k*a)", k=(0, 10))
    population = searched(measure("1.37*exp(-1.37*a)", 12, relative=0.01), 2, guesses=(tied,))
    leader = Population.from_bytes(population.to_bytes()).models[0]
    assert leader.formula.parameters == tied.parameters
    assert leader.printed.constants == pytest.approx((1.37, 1.37), abs=0.02) and len(set(leader.printed.constants)) == 1


def test_bounds_that_leave_no_value_are_refused():
    with pytest.raises(ValueError, match="no value of k"):
        Parameter("k", 2, 1)
