"""Each kind of noise gives unbiased constants and intervals that hold what they claim."""

import numpy as np
import pytest

from lawseeker.fitting.assessment import Assessor
from lawseeker.fitting.blocks import blocks_of, possible_sharings
from lawseeker.fitting.data import Data
from lawseeker.fitting.noise import Sharing
from lawseeker.fitting.prediction import predict
from tests.experiments import fitted, formula, measure, printed, readiness, searched

LAW, FORM = "2.7*exp(1.9*a)", formula("k*exp(k*a)")


def wells(count, seed, gain=0.05, offset=0.0, **more):
    """Ten times b in each well, at its own a."""
    rng = np.random.default_rng(seed)
    inputs = np.column_stack([rng.uniform(1, 3, count).repeat(10), np.tile(np.linspace(1, 3, 10), count)])
    values = formula("4.1*a*exp(-0.8*b)").evaluate(inputs) * rng.normal(1, gain, count).repeat(10)
    return Data.of(inputs, values * rng.normal(1, 0.005, len(values)) + rng.normal(0, offset, count).repeat(10), **more)


@pytest.mark.parametrize("noise", [0.2, 0.4])
def test_heavy_relative_noise_does_not_pull_the_law_down(noise):
    tables = [measure(LAW, 100, relative=noise, seed=seed) for seed in range(30)]
    ratios = [fitted(FORM, data).predict(data.inputs) / formula(LAW).evaluate(data.inputs) for data in tables]
    assert np.mean(ratios) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("sigma", [lambda y: 0.3 + 0 * y, lambda y: 0.02 * y, lambda y: 0.1 * np.sqrt(y)])
def test_intervals_follow_the_given_sigmas(sigma):
    clean = measure(LAW, 200)
    sigmas = sigma(clean.labels)
    model = fitted(FORM, Data.of(clean.inputs, np.random.default_rng(0).normal(clean.labels, sigmas), sigmas))
    said = predict([model], clean.inputs)
    np.testing.assert_allclose(said.high - said.value, 1.96 * sigmas, rtol=0.1)
    assert model.noise.sigma_ratio == 1


def test_scatter_beyond_the_sigmas_is_measured():
    data = measure(LAW, 200, additive=0.9)
    noise = fitted(FORM, Data.of(data.inputs, data.labels, np.full(200, 0.3))).noise
    assert (noise.sigma_ratio, noise.additive) == pytest.approx((3, 0.9), rel=0.12)


@pytest.mark.parametrize("digits", [2, 3, 4])
def test_intervals_of_rounded_labels_follow_their_last_digit(digits):
    covered = []
    for seed in range(20):
        fresh = printed(measure(LAW, 50, low=-1, seed=100 + seed), digits)
        said = predict([fitted(FORM, printed(measure(LAW, 30, low=-1, seed=seed), digits))], fresh.inputs)
        covered.append((said.low <= fresh.labels) & (fresh.labels <= said.high))
    assert 0.92 < np.mean(covered) < 0.99


@pytest.mark.parametrize("offset", [1e3, 1e6, 1e9, 1e12])
def test_an_offset_changes_neither_the_noise_nor_the_form(offset):
    data = measure("7 + 2*a", 24, low=0, high=10, additive=0.5)
    plain, shifted = (searched(Data.of(data.inputs, data.labels + each), 4).models[0] for each in (0, offset))
    assert shifted.formula.codes == plain.formula.codes
    assert (shifted.noise.additive, shifted.noise.relative) == pytest.approx((plain.noise.additive, 0), rel=0.05)
    assert not shifted.exact and not shifted.suspects


def test_rounding_error_near_a_zero_is_no_wild_label():
    times = np.arange(4000)[:, None] * 1e-3
    model = fitted(formula("k + cos(k*a)", 0.07, 37 * np.pi), Data.of(times, 0.07 + np.cos(times[:, 0] * 37 * np.pi)))
    assert model.exact and not model.suspects


@pytest.mark.parametrize(("options", "is_gain"), [({}, True), ({"gain": 0, "offset": 0.1}, False)])
def test_an_error_that_wells_share_is_found_and_the_wells_are_counted(options, is_gain):
    data = wells(16, 0, **options)
    leader = searched(data, 8).models[0]
    shared = leader.noise.shared
    assert (shared.sharing.is_gain, shared.blocks) == (is_gain, 16)
    assert shared.size == pytest.approx(0.05 if is_gain else 0.1, rel=0.45)
    assert leader.noise.relative == pytest.approx(0.005, rel=0.3)


def test_the_laws_interval_allows_for_shared_errors():
    covered, fresh = [], measure("4.1*a*exp(-0.8*b)", 20)
    for seed in range(80):
        model = Assessor(wells(6, seed), sharing=Sharing("settings", 1, True)).assess(formula("k*a*exp(k*b)", 4, -1))
        said = predict([model], fresh.inputs)
        covered.append((said.law_low < fresh.labels) & (fresh.labels < said.law_high))
    assert 0.88 < np.mean(covered) < 0.995


def test_forty_labels_in_four_wells_are_too_few():
    data = wells(4, 0)
    said = readiness(data, searched(data, 8)).verdict()
    assert said.state == "too_few_labels" and "4 blocks" in said.message


@pytest.mark.parametrize("seed", range(3))
def test_independent_labels_on_a_grid_share_nothing(seed):
    assert searched(wells(8, seed, gain=0), 5).models[0].noise.shared is None


def test_blocks_are_seen_in_batches_in_settings_and_in_runs():
    rng = np.random.default_rng(0)
    times, numbers = rng.random((4, 5)), np.arange(4).repeat(5)
    by_batch = Data.of(rng.random((20, 2)), np.ones(20), batches=numbers)
    by_settings = Data.of(np.column_stack([numbers // 2, np.tile(times[0], 4)]), np.ones(20))
    by_run = Data.of(np.sort(times).reshape(-1, 1), np.ones(20))
    for data in (by_batch, by_settings, by_run):
        assert numbers.tolist() in [blocks_of(data, sharing).tolist() for sharing in possible_sharings(data)]
    assert not list(possible_sharings(Data.of(rng.random((20, 2)), np.ones(20))))
