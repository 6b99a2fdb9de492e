"""Believable forms under noise, and what is claimed of them."""

import gc

import numpy as np
import pytest

from lawseeker.fitting.complexity import form_cost, new_grammar
from lawseeker.fitting.priors import Priors
from lawseeker.library import fit
from lawseeker.search.bank import Bank
from lawseeker.search.population import Population
from tests.experiments import fitted, formula, measure, searched, text_of


def fit_of(data, steps):
    return fit(data.inputs, data.labels, names="abc"[: data.variables], steps=steps, catalogue=False)


@pytest.mark.parametrize(
    ("plain", "contorted"),
    [("k*a*exp(k/b)/(k + a)", "k*a**4*exp(k*a**1.5)*b"), ("k*a**k*exp(k*b)", "k*exp(a**k)*sin(b)")],
)
def test_plain_parts_cost_less_than_a_contortion(plain, contorted):
    costs = [form_cost(formula(text).to_program(), new_grammar(Priors(), 2)) for text in (plain, contorted)]
    assert costs[0] < costs[1]


def test_crossover_by_variables_replaces_a_stand_in_by_the_plain_part():
    data = measure("5.8*exp(-3.1*(a - 2)**2)*b/(0.9 + b)", 50, relative=0.005)
    stand_in = fitted(formula("k*b/((k + b)*(1 + k*(a - k)**2)**2)", 5.8, 0.9, 2, 2), data)
    before = Population(models=(stand_in,), formulas=(stand_in.formula,))
    model = searched(data, 10, before, proposers=("evolution", "matching"), catalogue=False).models[0]
    assert "exp(" in text_of(model) and len(model.formula.constants) == 4 and model.noise.relative < 0.006


def test_a_clear_law_is_identified_once_the_search_has_looked_for_others():
    data = measure("4.2*a**1.37*b", 40, low=0.2, high=9, relative=0.01)
    assert "has not ended" in fit_of(data, 5).verdict.message
    found = fit_of(data, 36)
    assert found.verdict.identified and found.best.support < 1


def test_forms_that_no_labels_tell_apart_are_not_identified_and_their_common_part_is_named():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(300, 340, 40), rng.uniform(0.2, 9, 40)
    found = fit(
        np.c_[a, b], 3e4 * b**1.37 * np.exp(-3000 / a) * rng.normal(1, 0.04, 40), names="ab", steps=20, catalogue=False
    )
    assert not found.verdict.identified and found.best.support < 0.8
    assert "Several forms fit, which share the factor b**1.3" in found.verdict.message


def test_a_large_table_gives_the_law_that_a_small_one_does():
    data = measure("4.2*a*exp(-1.7/b)/(0.8 + c)", 150_000, low=0.4, high=4, relative=0.01)
    model = fit_of(data, 16).best
    assert model.freedom > 149_000 and len(model.formula.constants) == 3
    assert sorted(np.abs(model.formula.constants)) == pytest.approx([0.8, 1.7, 4.2], rel=1e-3), text_of(model)


def test_turns_go_on_from_round_to_round():
    data = measure("a*b/(0.3 + a)", 30, relative=0.02)
    first = searched(data, 2)
    second = searched(data, 2, Population.from_bytes(first.to_bytes()))
    assert first.memory.credits != second.memory.credits != searched(data, 2, seed=1).memory.credits


def test_a_large_table_of_small_labels_keeps_its_kind_of_noise():
    model = fit_of(measure("3*a/b", 40_000, low=1, high=5, relative=0.01), 4).best
    assert model.noise.relative == pytest.approx(0.01, rel=0.05) and not model.suspects


def test_a_round_frees_its_memory_without_a_collection():
    gc.collect()
    gc.disable()
    try:
        searched(measure("a*b/(0.3 + a)", 12, relative=0.02), 12)
        assert not any(type(each) is Bank for each in gc.get_objects())
    finally:
        gc.enable()
