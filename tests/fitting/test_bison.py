import numpy as np
import pytest

from lawseeker.fitting.bison import LARGE_HERD, SMALL_HERD, Shape, accept, new_herd, propose
from lawseeker.fitting.bison_optimiser import minimise
from lawseeker.fitting.bison_tuning import tune
from lawseeker.fitting.problem import misfit, new_problem
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.parser import parse
from lawseeker.formula.randomness import new_stream


def sphere(x):
    return (x - 1) @ (x - 1)


def rosenbrock(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def rastrigin(x):
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1))).sum()


def ackley(x):
    return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(sphere(x) / len(x))) - np.exp(np.cos(2 * np.pi * (x - 1)).mean())


@pytest.mark.parametrize(
    ("function", "dimensions", "tolerance"),
    [(sphere, 10, 1e-6), (ackley, 5, 1e-6), (rastrigin, 2, 1e-6), (rosenbrock, 2, 0.05)],
)
def test_finds_the_minimum_of_standard_functions(function, dimensions, tolerance):
    found = minimise(function, [(-5, 5)] * dimensions, iterations=300, seed=0)
    np.testing.assert_allclose(found.point, 1, atol=tolerance)
    assert (found.value, found.evaluations) == (function(found.point), 50 * 301)


def test_stays_in_the_box_and_returns_the_best_finite_point_seen():
    seen = []

    def function(x):
        seen.append((sphere(x) if x[0] > 2 else [np.nan, -np.inf][len(seen) % 2], *x))
        return seen[-1][0]

    found = minimise(function, [(1, 3), (4, 4)], iterations=40, shape=LARGE_HERD, seed=1)
    values, first, second = np.array(seen).T
    assert ((first >= 1) & (first <= 3) & (second == 4)).all()
    assert found.value == values[np.isfinite(values)].min()
    assert found.value == minimise(function, [(1, 3), (4, 4)], iterations=40, shape=LARGE_HERD, seed=1).value


def test_discrete_search_rounds_within_the_bounds():
    found = minimise(lambda x: sphere(x - [1.3, 9]), [(-5, 5), (-5, 4.9)], iterations=50, discrete=True, seed=0)
    assert (found.point.tolist(), found.value) == ([2, 4], pytest.approx(0.09 + 36))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"bounds": [(1, 0)]}, "low <= high"),
        ({"bounds": [0, 1]}, "for each coordinate"),
        ({"bounds": [(0.2, 0.8)], "discrete": True}, "whole number"),
        ({"bounds": [(0, 1)], "start": [2]}, "within the bounds"),
        ({"bounds": [(0, 1)], "shape": Shape(5, 6, 2)}, "swarmers <= size"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        minimise(sphere, **arguments)


def test_promoted_runners_seek_and_then_return_to_their_formation():
    herd, stream = new_herd(1, Shape(6, 3, 2, 2.0)), new_stream(np.random.default_rng(0))
    herd.lows[:], herd.highs[:] = -1000, 1000

    def stage(number, costs, places=None):
        members = slice(*propose(herd, 1, number, stream))
        if places:
            herd.trials[members, 0] = places
        herd.trial_costs[members] = costs
        accept(herd, 1, number)
        return herd.trials[3:, 0].copy()

    stage(0, [5, 6, 7], [0, 1, 2])
    stage(1, [2, 9, 1], [10, 20, 30])
    direction = herd.direction[0]
    assert herd.positions[herd.ranking[:3], 0].tolist() == [30, 10, 0]

    toward_best = stage(2, [9, 9, 9, 9, 3, 9])
    assert 10 < toward_best[0] < 50 and 20 < toward_best[1] < 40 and toward_best[2] == 30
    assert herd.costs[herd.ranking[:3]].tolist() == [1, 2, 3]  # only the seeker that moved is promoted

    toward_second = stage(3, [9] * 6)
    assert toward_second[0] == 10 and -10 < toward_second[2] < 30 and herd.direction[0] == direction

    running = stage(4, [9] * 6)
    np.testing.assert_allclose(running, np.array([10, 20, 30]) + herd.direction[0])
    assert 0.9 < herd.direction[0] / direction < 1.1


def tuned(text, labels, lows, highs, aligned, shape=LARGE_HERD, seed=0):
    inputs = np.linspace(0, 10, 40)[:, None]
    problem = new_problem(inputs, labels(inputs[:, 0]), np.linspace(1, 2, 40))
    program = parse(text, ["x"], free_constants=True).to_program()
    before = misfit(program, problem)
    herd, stream = new_herd(MAX_CONSTANTS, shape), new_stream(np.random.default_rng(seed))
    after = tune(program, problem, herd, np.array(lows, float), np.array(highs, float), 30, aligned, stream)
    assert after <= before and (aligned or after == misfit(program, problem))
    return Formula.from_program(program).constants


def test_tuning_finds_a_frequency_with_the_scale_and_offset_solved():
    constants = tuned("a*sin(b*x)", lambda x: 500 - 80 * np.sin(4.3 * x), [0, 0], [0, 6], True, Shape())
    assert constants == (1, pytest.approx(4.3, abs=1e-3))


@pytest.mark.parametrize("seed", range(5))
def test_tuning_keeps_constants_that_it_cannot_better(seed):
    assert tuned("a*sqrt(x + b)", lambda x: np.sqrt(x + 1), [-5, -5], [5, 5], False, SMALL_HERD, seed) == (1, 1)
