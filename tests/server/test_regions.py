"""A verdict concerns all of the space in which experiments can be done, and needs labels throughout it."""

import math
import random

import pytest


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
    for x in (1, 4, 2.2, 3.1, 1.6, 3.6, 2.7, 1.3, 1.9):
        study.observe({"x": x}, 3 * x**2, wait=True)
    assert "extremes" in study.status().message
    closed = study.tell_many({"point": {"x": x}, "failure": "infeasible"} for x in (4.5, 5, 6, 7, 8, 9)).ids
    assert study.status().converged
    for trial in closed:
        study.retract(trial)
    assert not study.status(wait=False).converged
    assert "extremes" in study.status().message


def drive(study, law, trials=30):
    """Until it converges. A law that gives None has crashed."""
    for _ in range(trials):
        trial = study.ask()
        label = law(**trial.point)
        study.fail(trial) if label is None else study.tell(trial, label)
        if study.status().converged:
            break
    return study.status()


@pytest.mark.parametrize("seed", range(3))
def test_a_term_in_the_middle_of_one_range_prevents_a_verdict(client, name, seed):
    study = client.create_study(name, {"x": (1, 5), "z": (1, 5)}, round_steps=2, seed=seed)
    assert not drive(study, lambda x, z: x * z + max(0.36 - (x - 3) ** 2, 0), 12).converged


def test_the_verdict_says_what_could_have_been_missed(client, name):
    status = drive(client.create_study(name, {"x": (1, 5), "z": (1, 5)}, round_steps=2), lambda x, z: x * z)
    assert status.labels <= 10 and "% of the space could have been missed" in status.message


def test_a_range_through_zero_is_tried_near_zero(client, name):
    study = client.create_study(name, {"x": (-50, 50)}, round_steps=4, guesses=["sqrt(x/tanh(x))"])
    assert drive(study, lambda x: math.sqrt(abs(x))).converged
    assert study.best().formula == "sqrt(abs(x))"
    assert min(abs(trial.point["x"]) for trial in study.trials()) < 1


@pytest.mark.parametrize(
    ("constraints", "change"), [([], {"variables": {"x": (1, 5.2)}}), (["x < 4.8"], {"constraints": []})]
)
def test_a_wider_space_needs_a_label_in_the_new_part(client, name, constraints, change):
    study = client.create_study(name, {"x": (1, 5)}, round_steps=2, constraints=constraints)
    before = drive(study, lambda x: 3 * x**2)
    study.update(**change)
    assert before.converged and "have not been tried" in study.status().message
    assert drive(study, lambda x: 3 * x**2, 1).converged
    assert study.trials()[-1].point["x"] >= (4.8 if constraints else 5)


@pytest.mark.parametrize("seed", range(3))
def test_a_corner_that_keeps_crashing_is_avoided(client, name, seed):
    study = client.create_study(name, {"heat": (10, 80), "push": (1, 5)}, round_steps=2, seed=seed)
    status = drive(study, lambda heat, push: None if heat * push > 300 else heat * math.sqrt(push))
    assert status.converged and status.failed <= 6
    assert study.best().formula == "heat*sqrt(push)"


@pytest.mark.parametrize("outage", [1, 5])
def test_a_clogged_tip_or_an_outage_closes_no_part_of_the_space(client, name, outage):
    study = client.create_study(name, {"x": (1, 5)}, round_steps=2)
    drive(study, lambda x: 3 * x**2, 1)
    drive(study, lambda x: None, outage)
    status = drive(study, lambda x: 3 * x**2)
    labelled = [trial.point["x"] for trial in study.trials(state="labelled")]
    assert status.converged and "Nothing is claimed" not in status.message
    assert min(labelled) < 1.6 and max(labelled) > 4.4
