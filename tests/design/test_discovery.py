"""The default strategy, while the goal is to find the law."""

import numpy as np
import pytest

from lawseeker.design.asking import propose
from lawseeker.design.covariance import covariance_of
from lawseeker.design.regions import extremes
from lawseeker.design.situation import Situation


@pytest.mark.parametrize("rivals", [[], ["a*b", "a + b"]])
def test_without_uncertainty_points_are_generic_and_cover_each_range(box, situation, rng, rivals):
    points = np.empty((0, 4))
    for _ in range(8):
        points = np.vstack([points, propose(situation(box("abcd"), points, rivals=rivals, exact=True), 1, rng)])
    assert len(np.unique(points)) == points.size
    assert (points != points.round(6)).all()
    assert points.min(axis=0).max() < 0.1
    assert points.max(axis=0).min() > 0.9
    assert np.diff(np.sort(points, axis=0), axis=0).max() < 0.45


def test_five_lone_points_reach_every_corner_where_another_regime_may_hold(box, situation, rng):
    for _ in range(10):
        points = np.empty((0, 2))
        for _ in range(5):
            points = np.vstack([points, propose(situation(box("ab"), points), 1, rng)])
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        assert np.abs(points - corners[:, None]).sum(axis=2).min(axis=1).max() < 0.4


@pytest.mark.parametrize("count", [1, 8])
def test_uncertainty_does_not_keep_it_from_the_extremes_that_a_verdict_needs(box, situation, rng, count):
    points = rng.uniform(0.5, 1, (8, 3))
    while len(points) < 16:
        present = situation(box("abc"), points, rivals=["k*(a*b*c)**4"], error=1)
        points = np.vstack([points, propose(present, count, rng)])
    assert all(region.contains(points).any() for region in extremes(rng.random((1000, 3)), "abc"))


def test_it_measures_where_the_rivals_disagree(box, situation, rng):
    present = situation(box("a"), np.linspace(0, 1, 6), rivals=["a", "a + exp(-((a - 0.7)/0.02)**2)"])
    assert propose(present, 1, rng)[0, 0] == pytest.approx(0.7, abs=0.04)


def test_it_measures_where_the_constants_matter(box, situation, rng):
    present = situation(box("a"), np.linspace(0, 1, 6), rivals=["k*exp(-((a - 0.3)/0.02)**2)"], error=0.1)
    assert propose(present, 1, rng)[0, 0] == pytest.approx(0.3, abs=0.04)


def test_a_pole_does_not_swallow_a_batch(box, situation, rng):
    present = situation(box("ab"), rng.random((6, 2)), rivals=["a", "a + k*0.0001/(a - 0.5)**2"], error=1)
    a = propose(present, 16, rng)[:, 0]
    assert (np.abs(a - 0.5) < 0.02).sum() <= 3
    assert np.ptp(a) > 0.9


def test_it_explores_where_all_rivals_agree(box, situation, rng):
    present = situation(box("a"), np.linspace(0, 0.3, 12), rivals=["k + a", "k + a + 1e-6*a*a"], error=0.003)
    assert propose(present, 1, rng)[0, 0] > 0.85


def test_one_batch_serves_every_output(box, output, rng):
    space, bump = box("a"), "exp(-((a - {})/0.02)**2)"
    outputs = [output(space, np.linspace(0, 1, 6), rivals=["0", bump.format(centre)]) for centre in (0.3, 0.9)]
    batch = propose(Situation(space, [*outputs, output(space)]), 2, rng)
    assert np.sort(batch[:, 0]) == pytest.approx([0.3, 0.9], abs=0.04)


def test_uncertainty_shrinks_as_in_bayesian_linear_regression(box, output, rng):
    points, none = rng.random((6, 1)), np.empty((0, 1))
    models = output(box("a"), rivals=["k + k*a"], error=0.02).models
    design = np.column_stack([np.ones(6), points]) / 0.01
    posterior = np.linalg.inv(np.eye(2) / 0.02**2 + design[:2].T @ design[:2])
    expected = np.diag(design @ posterior @ design.T)
    stepwise = covariance_of(models, points, none)
    stepwise.take(0)
    stepwise.take(1)
    np.testing.assert_allclose(stepwise.variance, expected)
    np.testing.assert_allclose(covariance_of(models, points, points[:2]).variance, expected)
