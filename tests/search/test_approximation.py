from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ellipk, lambertw

from lawseeker.fitting.data import Data
from lawseeker.fitting.prediction import predict
from lawseeker.fitting.specification import Specification
from lawseeker.formula import operators as op
from lawseeker.library import fit
from lawseeker.regressor import LawRegressor
from lawseeker.search.population import Population
from lawseeker.search.rounds import merge
from lawseeker.search.settings import Settings
from tests.experiments import measure, searched

FRESH = np.random.default_rng(99).uniform(1.05, 2.95, (300, 2))


def diode(points):
    """Spans six decades, and has no elementary formula."""
    return lambertw(np.exp(7 * points[:, 0] - 19) * points[:, 1]).real / points[:, 1]


def period(points):
    return ellipk(points[:, 0] / 3.2) * np.sqrt(points[:, 1])


def simulated(simulator, rows, seed=0, **specification):
    """With one point twice, which shows that the source repeats itself."""
    inputs = 2 - np.cos(np.random.default_rng(seed).uniform(0, np.pi, (rows, 2)))
    inputs[-1] = inputs[0]
    return Data.of(inputs, simulator(inputs), specification=Specification(**specification))


def error_of(model, simulator):
    return np.quantile(np.abs(model.predict(FRESH) / simulator(FRESH) - 1), 0.95)


@pytest.fixture(scope="module")
def approximated():
    data = simulated(diode, 40)
    return data, searched(data, 10)


def test_an_output_of_many_decades_is_met_by_relative_error_and_keeps_its_sign(approximated):
    _, found = approximated
    assert error_of(found.models[0], diode) < min(0.02, error_of(found.laws[0], diode) / 2)
    assert all((model.predict(FRESH) > 0).all() for model in found.front)
    assert (predict(found.models, FRESH).law_low >= 0).all()


def test_the_front_trades_length_for_an_error_that_is_about_the_true_one(approximated):
    front = approximated[1].front
    sizes, errors = zip(*((model.formula.size, model.accuracy.high) for model in front), strict=True)
    assert len(front) >= 4 and list(sizes) == sorted(set(sizes)) and list(errors) == sorted(errors, reverse=True)
    for model in front:
        assert model.accuracy.typical <= model.accuracy.high <= model.accuracy.worst and not model.exact
        assert 0.2 < model.accuracy.high / error_of(model, diode) < 5


def test_intervals_close_in_on_the_labels_and_cover_the_truth_between_them(approximated):
    data, found = approximated
    at, between = predict(found.models, data.inputs), predict(found.models, FRESH)
    widths = [np.median((each.high - each.low) / each.value) for each in (at, between)]
    assert widths[0] < widths[1] / 4
    assert (at.low <= data.labels * (1 + 1e-12)).all() and (data.labels <= at.high * (1 + 1e-12)).all()
    assert np.mean((between.low <= diode(FRESH)) & (diode(FRESH) <= between.high)) > 0.8


def test_a_printed_approximation_is_as_good_as_the_whole(approximated):
    data, found = approximated
    for model in found.front:
        whole, printed = (np.std(each.evaluate(data.inputs) / data.labels) for each in (model.formula, model.printed))
        assert printed <= 1.1 * whole


def test_approximations_last_through_a_checkpoint_and_a_merge(approximated):
    data, found = approximated
    stored = Population.from_bytes(found.to_bytes())
    assert np.array_equal(predict(stored.models, FRESH), predict(found.models, FRESH))
    merged = merge(data, [searched(data, 1), stored], Settings())
    assert error_of(merged.models[0], diode) < 2 * error_of(found.models[0], diode)


def test_a_looser_tolerance_gives_a_shorter_leader():
    leaders = {each: searched(simulated(period, 30, tolerance=each), 6).models[0] for each in (0.05, 0.001)}
    assert leaders[0.05].formula.size < leaders[0.001].formula.size
    assert all(error_of(leader, period) < tolerance for tolerance, leader in leaders.items())


def test_approximations_keep_within_the_outputs_bounds():
    def share(points):
        return 1 - np.exp(-((ellipk(points[:, 0] / 3.2) * points[:, 1]) ** 1.3))

    found = searched(simulated(share, 25, low=0, high=1), 6)
    assert found.models[0].accuracy and all(model.predict(FRESH).max() <= 1 for model in found.models)
    assert predict(found.models, FRESH).law_high.max() <= 1


def test_approximations_keep_to_the_operators():
    settings = {"operators": op.operator_codes(["+", "*", "/"])}
    found = searched(simulated(period, 25), 4, **settings)
    assert found.models[0].accuracy and all(Settings(**settings).permits(model.formula) for model in found.front)


def test_a_slip_of_the_hand_is_left_out_of_an_approximation():
    data = simulated(period, 30)
    labels = data.labels * np.where(np.arange(30) == 11, 10, 1)
    leader = searched(replace(data, labels=labels), 6).models[0]
    assert leader.accuracy and leader.suspects == (11,) and error_of(leader, period) < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_not_approximated(seed):
    assert not searched(measure("2.3*a/(0.7 + b)", 30, relative=0.02, seed=seed), 4).models[0].accuracy


def test_a_table_is_within_tolerance_on_rows_that_were_held_out():
    data = simulated(period, 60)
    found = fit(data.inputs, data.labels, steps=4, tolerance=0.01)
    assert found.verdict.state == "within_tolerance" and "14 of 14 held-out rows" in found.verdict.message
    assert error_of(found.best, period) < 0.01


def test_a_short_table_makes_no_claim():
    data = simulated(period, 15)
    verdict = fit(data.inputs, data.labels, steps=4, tolerance=0.05).verdict
    assert verdict.state == "confirming" and "too few rows" in verdict.message


def test_a_table_that_scatters_by_more_than_the_tolerance_makes_no_claim():
    data = measure("a*b", 80, relative=0.03)
    assert fit(data.inputs, data.labels, steps=3, tolerance=0.01).verdict.state != "within_tolerance"


def test_a_large_table_is_approximated_by_the_regressor():
    data = simulated(period, 5000)
    regressor = LawRegressor(steps=3, tolerance=0.002).fit(data.inputs, data.labels)
    assert regressor.result_.verdict.state == "within_tolerance"
    assert np.quantile(np.abs(regressor.predict(FRESH) / period(FRESH) - 1), 0.95) < 0.003


@pytest.mark.parametrize("seed", range(12))
def test_any_table_with_a_tolerance_gets_a_formula_and_sound_intervals(seed):
    rng = np.random.default_rng(seed)
    inputs = rng.normal(rng.choice([0, 3, 1e9]), 1, (rng.choice([4, 7, 25]), rng.integers(1, 4))).round(rng.integers(4))
    labels = rng.choice([-1e-200, 1, 1e150]) * np.floor(
        rng.choice([2, 1e6]) * np.sin(inputs.sum(axis=1)) ** 2 - seed % 2
    )
    found = fit(inputs, labels, steps=1, **{("tolerance", "absolute_tolerance")[seed % 3 == 0]: 0.01})
    value, low, high, *_ = found.predict(inputs)
    assert (low <= value).all() and (value <= high).all() and "nan" not in found.verdict.message
