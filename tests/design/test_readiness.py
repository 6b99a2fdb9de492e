import dataclasses

import numpy as np
import pytest

from lawseeker.fitting.data import Data
from lawseeker.search.population import Forecast, Population
from tests.experiments import extended, fitted, formula, measure, readiness, relabelled, searched


def verdict(data, population):
    return readiness(data, population).verdict()


def rounds(data, counts, steps=2):
    """The population and the state after a round on each number of labels."""
    population, states = None, []
    for count in counts:
        population = searched(data.take(slice(count)), steps, population)
        states.append(verdict(data.take(slice(count)), population).state)
    return population, states


def foreseeing(data, *forms, count=10):
    """A population of these rivals, whose leader has predicted the last `count` labels as it now fits them."""
    models = tuple(dataclasses.replace(fitted(form, data), support=1 / len(forms)) for form in forms)
    values = models[0].predict(data.inputs)
    return Population(
        models,
        forecasts=tuple(map(Forecast, data.point_keys.tolist(), values, strict=True))[len(data) - count :],
        effort=1000,
    )


def with_replicates(law, rows, noise, seed=0):
    """Labels in one variable, of which the first four are measured twice."""
    rng = np.random.default_rng(seed)
    inputs = rng.permutation(np.linspace(1, 3, rows - 4))
    inputs = np.r_[inputs[:4], inputs]
    return Data.of(inputs[:, None], law(inputs) + rng.normal(0, noise, rows))


def spread_out(law):
    """Twelve labels that cover the corners and the inside."""
    corners = [[1.02, 1.03], [2.97, 2.96], [1.05, 2.93], [2.94, 1.06]]
    inside = [[2.03, 1.98], [1.63, 2.41], [2.35, 1.58], [1.37, 1.77], [2.62, 2.22], [1.83, 1.33], [2.18, 2.67]]
    inputs = np.array([*corners, *inside, [1.52, 1.49]])
    return Data.of(inputs, formula(law).evaluate(inputs))


@pytest.fixture(scope="module")
def converged():
    data = spread_out("a*b**2/2")
    return data, rounds(data, [8, 12])[0]


def test_an_exact_law_converges_once_it_has_predicted_two_new_labels():
    states = rounds(spread_out("a*b**2/2"), [2, 10, 11, 12])[1]
    assert states == ["too_few_labels", "confirming", "confirming", "converged"]


@pytest.mark.parametrize("seed", range(3))
def test_a_coincidence_on_three_rows_is_not_converged(seed):
    rng = np.random.default_rng(seed)
    assert "converged" not in rounds(Data.of(rng.uniform(1, 3, (5, 2)), rng.integers(1, 4, 5)), [3, 4, 5], 1)[1]


@pytest.mark.parametrize("shift", [0, 1e-6])
def test_labels_at_or_beside_known_points_confirm_nothing(shift):
    data = measure("a*b**2/2", 8)
    again = data.inputs[:3] * (1 + shift)
    data = extended(data, again, formula("a*b**2/2").evaluate(again))
    assert rounds(data, [8, 11])[1] == ["confirming", "confirming"]


def test_a_contradiction_takes_it_back_and_amending_or_retracting_restores_it(converged):
    data, population = converged
    assert verdict(data, population).converged
    contradicted = extended(data, [1.5, 2.0], 3.3)
    population = searched(contradicted, 1, population)
    assert not verdict(contradicted, population).converged
    for mended in (relabelled(contradicted, 12, 3.0), data):
        assert verdict(mended, searched(mended, 1, population)).converged


@pytest.mark.parametrize("slip", [300.0, 3.1])
def test_a_second_measurement_of_a_suspect_decides(converged, slip):
    data, population = converged
    data = extended(data, [[1.2, 2.5], [2.5, 1.2], [2.0, 2.0], [1.5, 2.0]], [3.75, 1.8, 4.0, slip])
    population = searched(data, 1, population)
    assert "suspect" in verdict(data, population).message
    for label, is_converged in [(3.0, True), (slip, False), (200.0, False)]:
        repeated = extended(data, [1.5, 2.0], label)
        assert verdict(repeated, searched(repeated, 1, population)).converged == is_converged


def test_a_noisy_law_converges_only_with_forecasts_and_a_measure_of_the_noise():
    data, form = with_replicates(lambda a: 3.3 * a**2, 24, 0.05), formula("k*a**2")
    single = data.take(slice(4, None))
    with_sigmas = Data.of(single.inputs, single.labels, np.full(len(single), 0.05))
    assert verdict(data, foreseeing(data, form)).converged
    assert verdict(with_sigmas, foreseeing(with_sigmas, form)).converged
    assert "1 new measurement" in verdict(data, foreseeing(data, form, count=4)).message
    assert "repeated measurements" in verdict(single, foreseeing(single, form)).message


def test_rivals_that_differ_where_there_are_no_labels_are_reported_with_the_place():
    data = Data.of([[a, 2.0] for a in np.linspace(1, 3, 8)], np.linspace(2, 6, 8))
    said = verdict(data, foreseeing(data, formula("a*b"), formula("2*a"), count=5))
    assert said.state == "rivals_disagree" and "near a = " in said.message


def test_a_law_is_not_converged_beyond_the_range_that_was_tried():
    data = measure("a**2", 12, high=1.5)
    assert "extremes of a" in verdict(data, foreseeing(data, formula("a**2"))).message


@pytest.mark.parametrize("rows", [16, 19, 30])
def test_pure_noise_is_never_converged(rows):
    data = with_replicates(lambda a: 5.0, rows, 1.0)
    said = verdict(data, foreseeing(data, formula("k"), count=rows))
    assert not said.converged and "more than a constant" in said.message


@pytest.mark.parametrize(
    "law",
    [lambda a: 1.0 + (a > 2.13), lambda a: np.maximum(a, 1.77), lambda a: np.interp(a, [1, 1.7, 2.2, 3], [1, 3, 2, 4])],
    ids=["step", "kink", "zigzag"],
)
def test_a_law_outside_the_grammar_is_never_converged(law):
    assert "converged" not in rounds(with_replicates(law, 40, 0.0), [16, 28, 40])[1]


def test_a_stand_in_for_a_step_is_no_compact_law_although_it_meets_every_label():
    data = with_replicates(lambda a: 1.0 + (a > 2.13), 24, 0.0)
    said = verdict(data, foreseeing(data, formula("1.5 + tanh(k*(a - k))/2", 2000, 2.1)))
    assert said.state == "no_compact_law" and "step" in said.message


def test_a_smooth_misfit_is_no_compact_law():
    form = formula("k + k*a")
    for data in (measure("a + sin(3*a)/100", 60), with_replicates(lambda a: a + np.sin(3 * a) / 10, 24, 0.002)):
        assert verdict(data, foreseeing(data, form)).state == "no_compact_law"


def test_a_solvers_error_does_not_prevent_convergence():
    data = measure("3.3*a**2", 30, relative=1e-7)
    assert verdict(data, foreseeing(data, formula("k*a**2"))).converged


def test_huge_labels_do_not_make_a_misfit_of_the_small_ones_exact():
    inputs = np.random.default_rng(0).permutation(np.linspace(1, 3, 18))[:, None]
    data = Data.of(inputs, np.exp(20 * (inputs[:, 0] - 2)) + np.sin(3 * inputs[:, 0]))
    assert not verdict(data, foreseeing(data, formula("k*exp(20*a)", 4e-18))).converged


def test_a_term_that_meets_one_label_alone_is_not_confirmed():
    inputs = np.array([3.0, 1.0, 1.3, 1.6, 1.9, 2.2, 1.45, 2.05])
    data = Data.of(inputs[:, None], inputs + 0.5 * (inputs > 2.8))
    said = verdict(data, foreseeing(data, formula("a + k*exp(80*(a - 3))", 0.5), count=4))
    assert said.state == "confirming"
    assert "rests on a single point" in said.message


def test_labels_along_a_diagonal_leave_the_corners_untried():
    along = np.linspace(1, 3, 8)
    inputs = np.column_stack([along, along + 0.02 * np.sin(9 * along)])
    data = Data.of(inputs, inputs[:, 0] * inputs[:, 1])
    assert "the extremes of a and b" in verdict(data, foreseeing(data, formula("a*b"), count=4)).message


def test_a_term_that_matters_only_at_the_small_end_of_many_decades_is_not_exact():
    inputs = np.geomspace(1e-3, 1e6, 12)[:, None]
    data = Data.of(inputs, inputs[:, 0] ** 4 + 1e-3 * inputs[:, 0] ** 3.4 * (inputs[:, 0] < 1))
    said = readiness(data, foreseeing(data, formula("a**4"))).verdict()
    assert not fitted(formula("a**4"), data).exact and "exactly" not in said.message


def test_a_search_that_was_short_of_time_does_not_rule_out_a_law():
    data = measure("a + sin(3*a)/100", 60)
    population = foreseeing(data, formula("k + k*a"))
    said = verdict(data, dataclasses.replace(population, effort=10))
    assert said.state == "confirming" and said.message.startswith("Still searching")


def test_effort_on_few_labels_counts_for_little_after_a_bulk_tell():
    data = measure("a + sin(3*a)/100", 60, additive=0.01)
    before = dataclasses.replace(searched(data.take(slice(6)), 1), effort=500)
    assert searched(data, 2, before).effort == pytest.approx(52)


@pytest.mark.parametrize(("scatter", "words"), [(0.3, "±0.3 (as the sigmas say)"), (1.2, "times what the sigmas say")])
def test_the_message_has_the_sigmas_as_given_or_by_how_much_they_are_exceeded(scatter, words):
    data = measure("25*a", 40, additive=scatter)
    data = Data.of(data.inputs, data.labels, np.full(40, 0.3))
    assert words in verdict(data, foreseeing(data, formula("k*a"))).message
