"""Laws with thresholds: found from tables, with their boundaries, and never where there is none."""

from dataclasses import replace

import numpy as np
import pytest

from lawseeker.fitting.data import Data
from lawseeker.library import fit
from lawseeker.search.population import Population
from tests.experiments import assert_is_law, fitted, formula, measure, relabelled, searched, text_of


def test_two_lines_that_meet_are_a_maximum_with_a_boundary():
    loads = np.arange(16.0)
    found = fit(loads[:, None], np.maximum(1 + loads / 2, 3.2 * loads - 17.9), names=["load"], steps=30)
    assert str(found).startswith("max(") and found.best.exact
    assert "Its regimes meet at load = 7." in found.verdict.message


def test_a_switch_has_its_roundest_threshold_and_the_interval_that_the_labels_leave():
    data = measure("2*a if b > 2 else a**2 + 3", 30)
    model = searched(data, 30).models[0]
    assert_is_law(model, "2*a if b > 2 else a**2 + 3")
    (boundary,), gates = model.boundaries, data.inputs[:, 1]
    assert boundary[1:4] == (2, gates[gates < 2].max(), gates[gates > 2].min())


def test_a_threshold_on_a_group_is_found_through_noise():
    data = measure("6.4*c/(a*b) if a*b < 3.7 else 0.8*c", 60, relative=0.01)
    model = searched(data, 24).models[0]
    (boundary,) = model.boundaries
    assert boundary.quantity == formula("a*b") and boundary.low < 3.7 < boundary.high
    assert model.noise.relative < 0.013, text_of(model)


def test_the_interval_of_a_kink_covers_it():
    covered = 0
    for seed in range(20):
        data = measure("min(2*a, 4.2)", 30, relative=0.02, seed=seed)
        found = fit(data.inputs, data.labels, guesses=["min(k*x0, top)"], only_guesses=True, steps=3)
        (boundary,) = found.best.boundaries
        covered += boundary.low < 2.1 < boundary.high < boundary.low + 0.15
    assert covered >= 17


def test_the_threshold_of_a_guess_needs_no_starting_value():
    data = measure("3*a if a < 731 else 900", 40, low=100, high=1000, relative=0.01)
    found = fit(data.inputs, data.labels, guesses=["k*x0 if x0 <= limit else rest"], only_guesses=True, steps=5)
    limit = next(each for each in found.rivals[0].parameters if each.name == "limit")
    assert limit.low < 731 < limit.high < limit.low + 120 and not limit.remark


def test_a_new_label_moves_the_threshold_and_not_the_pieces():
    model = fitted(formula("k*a if a < k else k", 2, 1.5, 9), measure("2*a if a < 2.4 else 9", 40))
    assert model.exact and model.formula.constants == pytest.approx((2, 2.4, 9), rel=0.02)


@pytest.mark.parametrize("factor", [1, 0.2, 30])
def test_neither_a_smooth_law_nor_a_wild_label_gets_a_regime(factor):
    data = measure("5*a/(0.7 + a)", 24, low=0.1, high=6, relative=0.01)
    last = int(data.inputs.argmax())
    model = searched(relabelled(data, last, factor * data.labels[last]), 16).models[0]
    assert not model.formula.is_piecewise and model.suspects == (last,) * (factor != 1)


@pytest.mark.parametrize("condition", ["x0/c < 1", "x0 - c < 0", "2*c > x0", "x0 < c*x1"])
def test_a_threshold_is_placed_however_its_condition_is_spelt(condition):
    data = measure("3*a if a < 2.13 else 20", 40, variables=2)
    data.inputs[:, 1] = 1.5
    found = fit(data.inputs, data.labels, guesses=[f"k*x0 if {condition} else top"], only_guesses=True, steps=4)
    assert found.best.exact and not any(each.remark for each in found.rivals[0].parameters)


def test_a_threshold_cannot_differ_by_level():
    with pytest.raises(ValueError, match="shared by all levels"):
        fit([[1, "a"], [2, "b"], [3, "a"]], [1, 2, 3], guesses=["k*x0 if x0 < c[x1] else top"], steps=1)


def test_a_small_regime_in_a_large_table_is_not_taken_for_wild_labels():
    model = searched(measure("3*a/b if a < 2.97 else 1", 5000), 60).models[0]
    assert model.exact and not model.suspects and model.boundaries[0].value == 2.97, text_of(model)


def test_a_threshold_between_neighbouring_floats_can_be_saved():
    inputs = np.array([1, 1.5, 1.8, 2.1, np.nextafter(2.1, 3), 2.5, 3, 4])[:, None]
    model = fitted(formula("k if a < k else k", 1, 2, 5), Data.of(inputs, [1.0] * 4 + [5.0] * 4))
    saved = Population.from_bytes(Population(models=(replace(model, rmse=np.float64(0)),)).to_bytes())
    assert type(model.boundaries[0].value) is float and saved.models[0].boundaries == model.boundaries
