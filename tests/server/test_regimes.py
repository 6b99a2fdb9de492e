"""A study locates the boundary between two regimes before it gives a verdict."""

import random

import pytest


def converge(study, law):
    while not study.status().done:
        trial = study.ask()
        study.tell(trial, law(**trial.point))
    return study.status()


@pytest.mark.parametrize(
    ("law", "quantity", "value"),
    [
        (lambda v, d: 64 / (v * d) if v * d < 7.31 else 2.5, "v*d", 7.31),
        (lambda v, d: 24 * d / v if v < 2.9 else 7.7 * d, "v", 2.9),  # all but a kink
    ],
)
def test_points_are_asked_for_until_the_boundary_is_known(client, name, law, quantity, value):
    study = client.create_study(name, {"v": (1, 5), "d": (1, 5)}, round_steps=8, budget=45, catalogue=False)
    assert converge(study, law).converged
    (boundary,) = study.best().boundaries
    assert boundary.quantity == quantity and value - 0.01 < boundary.low <= value <= boundary.high < value + 0.01
    rng = random.Random(0)
    for point in ({"v": rng.uniform(1, 5), "d": rng.uniform(1, 5)} for _ in range(100)):
        assert eval(study.best().formula, point.copy()) == pytest.approx(law(**point))


def test_a_threshold_that_is_tied_to_a_piece_is_narrowed_too(client, name):
    study = client.create_study(
        name, {"x": (1, 5)}, guesses=["k*x if x < c else t + x - c"], proposers=[], round_steps=4
    )
    assert converge(study, lambda x: 3 * x if x < 2.9137 else 20 + x - 2.9137).converged
    assert study.best().boundaries[0].value == pytest.approx(2.9137, abs=2e-3)


def test_a_boundary_between_two_steps_needs_no_more(client, name):
    study = client.create_study(name, {"n": {"low": 1, "high": 40, "integer": True}}, round_steps=8, catalogue=False)
    status = converge(study, lambda n: 3.0 * n if n < 18 else 700 / n)
    assert status.converged and "(17 to 18)" in status.message and status.labels < 30
