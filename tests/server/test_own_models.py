"""Guesses and groups through a daemon."""

import math

import numpy as np
import pandas as pd
import pytest

from lawseeker_client import BadRequest, Conflict

SOLVENTS = {"water": 3.1, "ethanol": 0.9, "oil": 1.7}
GROUPED = {"solvent": {"values": list(SOLVENTS)}, "c": (0.1, 10, "log")}


def loop(study, measure, most=60):
    while not (status := study.status()).done and status.labels < most:
        trial = study.ask()
        study.tell(trial, measure(**trial.point))
    return status


def noisy(law):
    rng = np.random.default_rng(0)
    return lambda **point: law(**point) + rng.normal(0, 0.05)


def test_guesses_alone_are_told_apart_and_pinned_down(client, name):
    binding = {"name": "binding", "formula": "V*x/(K + x)", "constants": {"K": (0, None)}}
    guesses = ["V*(1 - exp(-x/K))", binding, "V*tanh(x/K)"]
    study = client.create_study(name, {"x": (0, 40)}, guesses=guesses, proposers=[], round_steps=3)
    assert loop(study, noisy(lambda x: 10 * x / (2 + x))).converged
    best, *others = study.models()
    assert best.guess == "binding" and best.form == "V*x/(K + x)" and [each.rejected for each in others] == [True] * 2
    assert [each.value for each in best.parameters] == pytest.approx([10, 2], rel=0.05)
    assert "const double K = " in study.exports()["c"]
    study.guess(binding | {"constants": {"K": 3}})
    assert [each.value for model in study.models() if model.guess == "binding" for each in model.parameters][1] == 3


def test_a_study_whose_guesses_are_all_wrong_ends_and_says_so(client, name):
    study = client.create_study(name, {"x": (0, 40)}, guesses=["a*x + b"], proposers=[], round_steps=3)
    status = loop(study, noisy(lambda x: 10 * x / (2 + x)))
    assert status.done and not status.converged and "the labels reject every guess" in status.message


def test_a_group_is_asked_across_and_can_grow(client, name):
    study = client.create_study(name, GROUPED, round_steps=3, catalogue=False)
    solvents = SOLVENTS | {"wine": 2.4}
    assert loop(study, lambda solvent, c: solvents[solvent] * c**2).converged
    assert eval(study.best().formula, vars(math) | {"solvent": "oil", "c": 2}) == pytest.approx(6.8)
    study.update(variables={"solvent": {"values": list(solvents)}}, constraints=["solvent != 'water'"])
    assert not study.status().converged
    assert loop(study, lambda solvent, c: solvents[solvent] * c**2).converged
    assert study.predict({"solvent": "wine", "c": 1})[0].value == pytest.approx(2.4)
    assert "water" not in {trial.point["solvent"] for trial in study.ask_batch(6)}
    assert study.ask(fixed={"solvent": "oil"}).point["solvent"] == "oil"


def test_a_level_that_is_never_asked_for_holds_nothing_up(client, name):
    options = {"guesses": ["k[solvent]*c"], "proposers": [], "constraints": ["solvent != 'oil'"], "round_steps": 3}
    study = client.create_study(name, GROUPED, **options)
    assert loop(study, noisy(lambda solvent, c: SOLVENTS[solvent] * c), most=28).converged
    assert [each.remark for each in study.best().parameters] == ["", "", "not determined"]


def test_bad_levels_are_refused_with_the_known_ones(client, name):
    study = client.create_study(name, GROUPED, round_steps=1)
    for level in ("milk", 1):
        with pytest.raises(BadRequest, match=r"not one of the levels of solvent \(water, ethanol, oil\)"):
            study.observe({"solvent": level, "c": 1}, 2)
    with pytest.raises(Conflict, match="can only be added to"):
        study.update(variables={"solvent": {"values": ["oil", "water"]}})
    with pytest.raises(BadRequest, match="a level is no number"):
        study.update(constraints=["solvent + c < 3"])
    with pytest.raises(BadRequest, match="all numbers or all names"):
        client.create_study(f"{name}2", {"g": {"values": ["a", 2]}})


def test_a_flat_data_frame_is_told(client, name):
    study = client.create_study(name, GROUPED, outputs=["y", "z"], round_steps=1)
    frame = pd.DataFrame({"solvent": ["oil", "water"], "c": [1, 2], "y": [0.5, 0.7], "z": [np.nan, 3], "z_sigma": 0.1})
    with pytest.raises(BadRequest, match="column 'Y' is not one of"):
        study.tell_many(frame.rename(columns={"y": "Y"}))
    assert study.tell_many(frame).added == 2
    told = [(trial.point["solvent"], trial.values, trial.sigmas) for trial in study.trials()]
    assert told == [("oil", {"y": 0.5}, {}), ("water", {"y": 0.7, "z": 3}, {"z": 0.1})]


def test_the_catalogue_is_listed(client):
    assert "EC50" in {each.name: each.formula for each in client.catalogue()}["dose_response"]
