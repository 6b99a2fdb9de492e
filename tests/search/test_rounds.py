"""What a round promises, whatever its labels are."""

import itertools

import numpy as np
import pytest

from lawseeker.design.readiness import Readiness
from lawseeker.design.situation import Output
from lawseeker.fitting.data import Data
from lawseeker.search.population import Population
from lawseeker.search.rounds import merge, search
from lawseeker.search.settings import Budget, Settings
from tests.experiments import assert_is_law, guess, measure, relabelled, searched, text_of

NOISY = measure("3.7*a/(0.42 + b)", 14, relative=0.02)


@pytest.fixture(scope="module")
def population():
    return searched(NOISY, 3)


def assert_survives(data: Data, steps: int = 2) -> None:
    found = Population.from_bytes(searched(data, steps).to_bytes())
    assert np.isfinite(found.models[0].predict(data.inputs)).all()
    assert all(error >= 0 for model in found.models for error in model.errors)
    assert not Readiness(Output(data, found), [f"x{j}" for j in range(data.variables)]).verdict().converged


def test_the_seed_and_the_steps_fix_the_result(population):
    assert searched(NOISY, 3) == population
    assert searched(NOISY, 3, seed=1).formulas != population.formulas


def test_rivals_are_ranked_and_really_different(population):
    models = population.models
    assert len(models) > 2
    assert [model.description_length for model in models] == sorted(model.description_length for model in models)
    assert 0.9 < sum(model.support for model in models) < 1  # the rest is for forms not yet seen
    for one, other in itertools.combinations(models, 2):
        assert not np.allclose(one.predict(NOISY.inputs), other.predict(NOISY.inputs), rtol=1e-4)


def test_the_front_trades_size_for_error(population):
    assert len(population.front) > 1
    for smaller, larger in itertools.pairwise(population.front):
        assert smaller.formula.size < larger.formula.size and smaller.rmse > larger.rmse


def test_a_checkpoint_round_trips(population):
    assert Population.from_bytes(population.to_bytes()) == population


def test_a_damaged_checkpoint_is_refused(population):
    whole = population.to_bytes()
    places = range(2, len(whole), len(whole) // 9)
    flipped = [whole[:at] + bytes(byte ^ 255 for byte in whole[at : at + 8]) + whole[at + 8 :] for at in places]
    for damaged in [b"", whole[:-1], whole[:100], *flipped]:
        with pytest.raises(ValueError, match="damaged checkpoint"):
            Population.from_bytes(damaged)


def test_merging_keeps_the_best_of_all_islands():
    data = measure("2.3*atan(1.7*a + tanh(b*c))", 8)
    poor, good = searched(data, 1), searched(data, 1, guesses=(guess("k*atan(q*a + tanh(b*c))"),))
    merged = merge(data, [poor, good], Settings())
    assert merged.models[0].exact and not poor.models[0].exact
    assert merged.candidates == poor.candidates + good.candidates


def test_a_population_follows_labels_that_have_changed_entirely():
    before = searched(measure("a*b", 6), 5)
    assert text_of(searched(measure("a/b", 4), 5, before).models[0]) == "a/b"


def test_a_round_stops_when_it_is_told_to():
    polls = []
    search(NOISY, None, Settings(), Budget(steps=1000), 0, lambda: polls.append(1) or len(polls) == 2)
    assert len(polls) == 2


def test_no_rows_give_no_models():
    assert searched(NOISY.take(slice(0)), 1).models == ()


def test_a_huge_table_is_fitted_whole():
    data = relabelled(measure("1.7*a**2/b", 100_000, relative=0.01), 50_000, 1e4)
    model = searched(data, 1).models[0]
    assert 50_000 in model.suspects and len(model.suspects) < 5
    assert_is_law(model, "1.7*a**2/b", tolerance=2e-4)


def test_one_row_of_thousands_rules_out_a_formula_that_is_undefined_there():
    data = measure("log(a)", 5000)
    data.inputs[2500], data.labels[2500] = -1.0, 0.0
    assert_survives(data, 1)


@pytest.mark.parametrize(
    ("inputs", "labels"), [(1e300, 1), (1e-300, 1), (1, 1e307), (1, 1e-300), (1e-320, 1e-320), (1e150, 1e-160)]
)
def test_the_ends_of_the_floating_point_range(inputs, labels):
    assert_survives(Data.of(NOISY.inputs[:8] * inputs, NOISY.labels[:8] * labels))


@pytest.mark.parametrize("seed", range(3))
def test_numbers_of_every_size_at_once(seed):
    rng = np.random.default_rng(seed)
    table = rng.choice([-1, 0, 1, 1, 1], (9, 4)) * 10 ** rng.uniform(-300, 300, (9, 4))
    assert_survives(Data.of(table[:, :2], table[:, 2], np.where(table[:, 3] > 0, table[:, 3], np.nan)))


@pytest.mark.parametrize(("rows", "variables"), [(1, 1), (2, 3), (30, 22), (8, 64)])
def test_any_shape_of_table(rows, variables):
    rng = np.random.default_rng(0)
    assert_survives(Data.of(rng.uniform(1, 2, (rows, variables)), rng.uniform(1, 2, rows)))


def test_one_point_measured_again_and_again():
    assert_survives(Data.of(np.ones((9, 2)), np.random.default_rng(0).normal(size=9)))


def test_a_guess_in_variables_that_the_data_lack_reaches_no_kernel():
    with pytest.raises(ValueError, match="reads more variables"):
        searched(NOISY, 1, guesses=(guess("k*n"),))


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        (Settings, {"proposers": ()}, "only the guesses are fitted"),
        (Settings, {"proposers": ("luck",)}, "unknown proposer 'luck'"),
        (Settings, {"tuning": "newton"}, "unknown tuning 'newton'"),
        (Budget, {"steps": 0}, "one or more"),
        (Budget, {"seconds": float("nan")}, "zero or more"),
    ],
)
def test_settings_under_which_a_round_could_not_end_are_refused(kind, options, cause):
    with pytest.raises(ValueError, match=cause):
        kind(**options)
