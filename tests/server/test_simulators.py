"""Studies of sources that have no short law: tolerances, endings, set points and limits."""

import math

import numpy as np
import pytest
from scipy.special import ellipk, j0

from lawseeker_client import BadRequest

SWING = {"angle": (0.1, 2.6), "length": (0.2, 2)}


def period(angle, length):
    return 4 * math.sqrt(length / 9.81) * ellipk(math.sin(angle / 2) ** 2)


def finish(study, measure, most=120):
    while not (status := study.status()).done:
        assert status.labels < most, status
        trial = study.ask()
        study.tell(trial, measure(**trial.point))
    return status


def errors_of(study, measure, ranges):
    points = np.random.default_rng(0).uniform(*np.transpose([*ranges.values()]), (300, len(ranges)))
    return np.abs([each.value / measure(*point) - 1 for each, point in zip(study.predict(points), points, strict=True)])


def test_a_tolerance_is_claimed_truly_and_exported_with_its_range(client, name):
    study = client.create_study(name, SWING, tolerance=0.01, round_steps=3)
    status = finish(study, period, most=25)
    assert status.verdict == "within_tolerance" and not status.converged and "approximation error" in status.message
    assert np.quantile(errors_of(study, period, SWING), 0.95) < 0.01
    assert study.best().size < 25 and study.best().accuracy.high < 0.01

    sources = study.exports()
    assert all("angle from 0.1 to 2.6" in source and "typically" in source for source in sources.values())
    exec(sources["numpy"], module := {})
    assert module["predict_y"](1.0, 1.0) == pytest.approx(study.predict([[1.0, 1.0]])[0].value)

    study.update(tolerance=1e-7)
    assert not study.status(wait=False).done and not study.status().done
    study.update(tolerance=0.01, variables={"angle": (0.1, 3)})
    assert not study.status().done


def test_a_bulk_tell_makes_no_claim_until_new_labels_were_predicted(client, name):
    study = client.create_study(name, SWING, outputs={"y": {"absolute_tolerance": 0.05}}, round_steps=3)
    points = np.random.default_rng(0).uniform([0.1, 0.2], [2.6, 2], (40, 2))
    study.tell_many([{"point": dict(zip(SWING, point, strict=True)), "value": period(*point)} for point in points])
    assert "yet to be tested on 4" in study.status().message
    assert finish(study, period, most=48).verdict == "within_tolerance"
    assert not study.best().accuracy.is_relative


def test_a_loop_with_no_tolerance_ends_and_spends_one_label_on_a_replicate(client, name):
    def ripple(x):
        return 3 + j0(x) + j0(1e4 * x * x)

    study = client.create_study(name, {"x": (0.5, 7)}, round_steps=4, catalogue=False)
    status = finish(study, ripple, most=70)
    assert status.verdict == "no_compact_law" and "have not helped" in status.message and "typically" in status.message
    assert len({trial.point["x"] for trial in study.trials()}) >= status.labels - 3

    study.update(variables={"x": (0.5, 9)})
    assert not study.status().done


def test_a_loop_on_pure_noise_ends(client, name):
    rng = np.random.default_rng(0)
    finish(client.create_study(name, {"x": (0, 1)}, round_steps=1, catalogue=False), lambda x: rng.normal())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"variables": SWING, "budget": 2}, "budget of 2"),
        ({"variables": {"angle": {"values": [1, 2]}}}, "every allowed"),
    ],
)
def test_a_study_is_done_when_nothing_can_be_asked(client, name, options, cause):
    status = finish(client.create_study(name, round_steps=1, **options), lambda **point: sum(point.values()))
    assert status.labels == 2 and cause in status.message and not status.converged


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tolerance": 0}, "above 0"),
        ({"tolerance": 5}, "0.01 for 1%"),
        ({"tolerance": math.nan}, "above 0"),
        ({"outputs": {"y": {"absolute_tolerance": -1}}}, "above 0"),
        ({"outputs": {"y": {"low": 2, "high": 1}}}, "below its high"),
        ({"goal": math.inf}, "finite"),
        ({"limits": "y < 1"}, "need a goal"),
        ({"goal": "maximize", "limits": "z < 1"}, "'z'"),
        ({"goal": "maximize", "limits": "y = 1"}, "compares an output"),
        ({"goal": "maximize", "limits": ["y < 1", "2 <= y"]}, "no room"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(client, name, options, cause):
    with pytest.raises(BadRequest, match=cause):
        client.create_study(name, SWING, **options)


def test_a_label_beyond_the_outputs_bounds_is_kept_and_named(client, name):
    study = client.create_study(name, SWING, outputs={"y": {"unit": "s", "low": 0}}, round_steps=1)
    assert study.tell(study.ask(), -2.5).suspect
    assert "-2.5 is beyond the output's low of 0" in study.status().message and study.status().labels == 1
    study.update(outputs={"y": {"low": None}})
    assert "beyond" not in study.status().message and study.definition["outputs"]["y"]["unit"] == "s"


def test_a_relative_tolerance_through_zero_is_named(client, name):
    study = client.create_study(name, {"x": (1, 4)}, tolerance=0.01, round_steps=1)
    study.tell_many([{"point": {"x": x}, "value": j0(x)} for x in np.linspace(1, 4, 12)])
    assert "give an absolute_tolerance" in study.status().message


def test_a_tolerance_below_the_noise_is_named_and_the_law_still_converges(client, name):
    rng = np.random.default_rng(0)
    study = client.create_study(name, {"x": (1, 4)}, tolerance=0.001, round_steps=2)
    status = finish(study, lambda x: 2.3 * x * rng.normal(1, 0.02), most=40)
    assert status.converged and "below the noise" in status.message


def test_a_set_point_is_reached_in_few_labels(client, name):
    study = client.create_study(name, SWING, goal=2.2, round_steps=2)
    finish(study, period, most=14)
    found = study.optimum()
    assert period(**found.point) == pytest.approx(2.2, rel=0.005) and found.low <= 2.2 <= found.high


def test_an_optimum_keeps_within_the_limits(client, name):
    def batch(time, heat):
        return {"impurity": 0.2 * time * math.exp(heat), "yield": 1 - math.exp(-time * (1 + heat))}

    study = client.create_study(
        name,
        {"time": (0.2, 4), "heat": (-0.5, 2)},
        outputs=["impurity", "yield"],
        goal="maximize",
        target="yield",
        limits="impurity < 0.5",
        round_steps=3,
    )
    finish(study, batch, most=40)
    found = study.optimum()
    assert batch(**found.point)["impurity"] <= 0.5001 and found.chance > 0.9
    assert batch(**found.point)["yield"] == pytest.approx(1 - math.exp(-2.5), abs=0.003)


def test_limits_that_cannot_hold_end_the_loop_with_no_chance(client, name):
    study = client.create_study(name, SWING, goal="minimize", limits="y < 0.1", round_steps=1)
    assert "meets the limits" in finish(study, period, most=40).message
    assert study.optimum().chance < 0.05
