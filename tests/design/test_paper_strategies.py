"""Haut's ways of choosing a point, against values worked out by hand or by another library."""

import math

import numpy as np
import pytest
from scipy import stats

from lawseeker.design import uncertainty
from lawseeker.design.asking import propose
from lawseeker.design.diversity import correlations, nearest_distance
from lawseeker.design.ensemble import disagreement, select_ensemble
from lawseeker.design.errors import DesignError
from lawseeker.design.space import Space
from lawseeker.design.strategies.pareto import Nsga2, Pareto, front_median
from lawseeker.design.variable import Variable
from lawseeker.formula.parser import parse

RESPONSES = np.array([[4.0], [-1.0], [3.0], [5.0], [4.0], [4.0], [9.0]])
VARIANCE = (25 + 1 + 1 + 25) / 7  # about the mean of 4
INNER_VARIANCE = 2 / 5  # of 3, 4, 4, 4, 5
MEAN_SIZE, TRIMMED_SIZE = 30 / 7, 4  # the middle three sizes are all 4


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (uncertainty.std_over_mean, math.sqrt(VARIANCE) / MEAN_SIZE),
        (uncertainty.trimmed_std_over_trimmed_mean, math.sqrt(INNER_VARIANCE) / TRIMMED_SIZE),
        (uncertainty.std_over_trimmed_mean, math.sqrt(VARIANCE) / TRIMMED_SIZE),
        (uncertainty.std, math.sqrt(VARIANCE)),
    ],
)
def test_equations_one_to_four(measure, expected):
    assert measure(RESPONSES) == pytest.approx([expected])


@pytest.mark.parametrize(("responses", "expected"), [([1, 2, 4], 2.1799069236), ([16, 1, 8, 2, 4], 3.0750928026)])
def test_entropy_of_known_ensembles(responses, expected):
    assert uncertainty.entropy(np.array(responses, float)[:, None]) == pytest.approx([expected], abs=1e-10)


@pytest.mark.parametrize(("members", "window"), [(3, 1), (4, 1), (5, 2), (6, 2), (7, 3), (10, 3)])
def test_entropy_and_trimming_agree_with_scipy(members, window, rng):
    responses = rng.normal(size=(members, 5))
    expected = stats.differential_entropy(responses, window_length=window, method="van es")
    np.testing.assert_allclose(uncertainty.entropy(responses), expected)
    expected = responses.std(axis=0) / stats.trim_mean(np.abs(responses), 0.3)
    np.testing.assert_allclose(uncertainty.std_over_trimmed_mean(responses), expected)


def test_agreement_and_undefined_members_never_outrank_disagreement():
    ensemble = [parse(text, "a") for text in ("a", "a*a", "1 + log(a)")]
    tied, undefined, slight = disagreement(ensemble, uncertainty.entropy, np.array([[1.0], [-1.0], [1.001]]))
    assert tied == undefined == -np.inf < slight < 0


def test_each_cluster_gets_its_best_formula_that_is_not_yet_chosen(box, output, rng):
    space = box("a")
    data = output(space, [0.1, 0.1, 0.5, 0.9], [1, 1, 5, 5]).data
    formulas = {text: parse(text, "a") for text in ("3", "log(-a)", "5.5", "1.1", "5", "0")}
    ensemble = select_ensemble(list(formulas.values()), data, space, rng)
    assert set(ensemble) == {formulas["1.1"], formulas["5"], formulas["5.5"]}


@pytest.mark.parametrize(("rows", "members"), [(2, 0), (3, 3), (40, 10)])
def test_an_ensemble_has_three_to_ten_members(box, output, rng, rows, members):
    formulas = [parse(f"{k}*a", "a") for k in range(15)]
    assert len(set(select_ensemble(formulas, output(box("a"), rng.random(rows)).data, box("a"), rng))) == members


# These fan out from 10 in proportion to a(1 - a)², which peaks at a = 1/3.
FAN = [f"10 + {k}*a*(1 - a)**2" for k in (-1, 0, 1)]
UNCERTAIN = ["std_over_mean", "trimmed_std_over_trimmed_mean", "std_over_trimmed_mean", "std"]


@pytest.mark.parametrize("strategy", [*UNCERTAIN, "entropy_minimize", "entropy_de"])
def test_the_optimisers_find_the_greatest_disagreement(box, situation, rng, strategy):
    point = propose(situation(box("a"), [0, 0.9, 1], rivals=FAN), 1, rng, strategy)
    assert point[0, 0] == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("strategy", ["std", "entropy_de"])
def test_a_repeated_point_is_retried_in_a_sub_region(box, situation, rng, strategy):
    present = situation(box("a"), [0, 0.2, 1], rivals=["a", "2*a", "3*a"])
    points = np.array([propose(present, 1, rng, strategy)[0, 0] for _ in range(12)])
    assert points.max() < 1
    assert points.mean() == pytest.approx(2 / 3, abs=0.2)  # each is the larger of two uniform draws
    assert points.std() > 0.1


def test_a_point_that_repeats_only_one_coordinate_is_new(box, situation, rng):
    present = situation(box("ab"), [[1, 0], [0, 1], [0.5, 0.5]], rivals=["a + b", "2*(a + b)", "3*(a + b)"])
    assert propose(present, 1, rng, "std").tolist() == [[1, 1]]


def test_minimum_distance():
    assert nearest_distance(np.array([[3.0, 4], [9, 0]]), np.array([[0.0, 0], [10, 0]])) == pytest.approx([5, 1])


def test_distance_goes_to_the_middle_of_the_widest_gaps_on_the_variables_own_scale(situation, rng):
    present = situation(Space([Variable.of("c", 1, 1e6, "log")]), [1, 1e4, 1e6])
    assert propose(present, 1, rng, "distance")[0, 0] == pytest.approx(100, rel=0.01)
    assert np.sort(propose(present, 4, rng, "distance")[:, 0]) == pytest.approx([10, 100, 1e3, 1e5], rel=0.01)


def test_correlation_is_pearsons(rng):
    points, taken = rng.random((3, 5)), rng.random((4, 5))
    expected = [sum(stats.pearsonr(point, other).statistic ** 2 for other in taken) for point in points]
    np.testing.assert_allclose(correlations(points, taken), expected)


def test_correlation_picks_an_uncorrelated_point_and_needs_three_variables(box, situation, rng):
    point = propose(situation(box("abc"), [[0.1, 0.5, 0.9]]), 1, rng, "correlation")[0]
    assert abs(stats.pearsonr(point, [0.1, 0.5, 0.9]).statistic) < 0.01
    with pytest.raises(DesignError, match="at least three variables"):
        propose(situation(box("ab")), 1, rng, "correlation")


def test_the_median_of_the_front_leans_to_uncertainty():
    uncertain, diverse = np.array([[1.0, 9], [4, 2], [2, 2], [3, 5], [2, 7], [3, 4], [0, 10]]).T
    assert front_median(uncertain, diverse) == 4  # of rows 1, 3, 4, 0 and 6
    assert front_median(uncertain[:-1], diverse[:-1]) == 3


def test_pareto_takes_the_middle_between_the_most_uncertain_and_the_most_distant(box, situation, rng):
    point = propose(situation(box("a"), [0, 0.01, 0.02], rivals=FAN), 1, rng, "pareto")
    assert point[0, 0] == pytest.approx(2 / 3, abs=0.02)  # the front runs from 1/3 to 1


def test_nsga2_beats_random_points_on_both_counts_in_many_variables(box, situation, rng):
    rivals = [f"{k}*a*b*c" for k in (1, 2, 3)]
    present = situation(box("abcdfghi"), rng.uniform(0, 0.3, (3, 8)), rivals=rivals)
    drawn, evolved = Pareto(present, rng), Nsga2(present, rng)
    assert (drawn.objectives(evolved.propose(1)) > drawn.objectives(drawn.propose(1))).all()


@pytest.mark.parametrize(("strategy", "law"), [("uniform", stats.uniform(2, 6)), ("normal", stats.norm(5, 1))])
def test_the_baselines_follow_their_distributions(situation, rng, strategy, law):
    points = propose(situation(Space([Variable.of("x", 2, 8)])), 1000, rng, strategy)
    assert stats.kstest(points[:, 0], law.cdf).statistic < 0.07
