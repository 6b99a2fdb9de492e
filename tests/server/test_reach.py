"""A verdict concerns the part of the space that experiments can reach."""

import random


def test_a_study_converges_despite_an_infeasible_region_and_an_input_that_hardly_varies(client, name):
    variables = {"x": (1, 5), "humidity": {"low": 0, "high": 100, "controlled": False}}
    study, rng = client.create_study(name, variables, round_steps=2), random.Random(0)
    for _ in range(30):
        trial = study.ask()
        if trial.point["x"] > 3.4:
            study.fail(trial, infeasible=True)
        else:
            study.tell(trial, 3 * trial.point["x"] ** 2, point={"humidity": rng.uniform(40, 50)})
        if study.status().converged:
            break
    assert study.status().converged
    assert study.best().formula == "3*x**2"


def test_the_verdict_follows_a_region_that_closes_and_opens_again(client, name):
    study = client.create_study(name, {"x": (1, 9)}, round_steps=2)
    for x in (1, 4, 2.2, 3.1, 1.6, 3.6, 2.7):
        study.observe({"x": x}, 3 * x**2, wait=True)
    assert "extremes" in study.status().message
    closed = study.tell_many({"point": {"x": x}, "failure": "infeasible"} for x in (4.5, 5, 6, 7, 8, 9)).ids
    assert study.status().converged
    for trial in closed:
        study.retract(trial)
    assert not study.status(wait=False).converged
    assert "extremes" in study.status().message
