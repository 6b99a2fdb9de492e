"""Every way to get a trial."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lawseeker_client import BadRequest, BudgetSpent, LimitExceeded, SpaceExhausted, StudyClosed

SQUARE = {"a": (0, 1), "b": (0, 1)}


def points(trials):
    return [tuple(trial.point.values()) for trial in trials]


def test_points_keep_to_steps_lists_and_constraints(client, name):
    variables = {"n": (1, 9, "integer"), "x": {"low": 0, "high": 1, "step": 0.25}, "k": {"values": [0.5, 2, 8]}}
    study = client.create_study(name, variables, constraints="n + k <= 9")
    trials = study.ask_batch(30)
    assert len(set(points(trials))) == 30
    for n, x, k in points(study.trials()):
        assert type(n) is int and x in (0, 0.25, 0.5, 0.75, 1) and k in (0.5, 2, 8) and n + k <= 9


def test_a_mixture_sums_to_one(client, name):
    study = client.create_study(name, {**SQUARE, "c": (0, 1)}, constraints=["a + b + c == 1"])
    assert [sum(point) for point in points(study.ask_batch(5))] == pytest.approx([1] * 5)


@pytest.mark.parametrize("wait", [True, False])
def test_parallel_workers_never_get_the_same_point(client, name, wait):
    study = client.create_study(name, {"n": (1, 24, "integer")})
    with ThreadPoolExecutor(6) as pool:
        trials = list(pool.map(lambda _: study.ask(wait=wait), range(24)))
    assert sorted(trial.point["n"] for trial in trials) == list(range(1, 25))
    with pytest.raises(SpaceExhausted, match="exhausted"):
        study.ask(wait=wait)


def test_a_batch_larger_than_the_space_hands_out_nothing(client, name):
    study = client.create_study(name, {"n": (1, 3, "integer")})
    with pytest.raises(SpaceExhausted, match="only 3 of the 4"):
        study.ask_batch(4)
    with pytest.raises(LimitExceeded, match="1000"):
        study.ask_batch(1001)
    assert study.trials() == []


def test_a_plate_has_replicates_and_one_temperature(client, name):
    plate = client.create_study(name, {**SQUARE, "T": (280, 320)}).ask_batch(12, replicates=3, shared=["T"])
    assert len(plate) == 12 and len(set(points(plate))) == 4
    assert len({trial.point["T"] for trial in plate}) == 1


def test_an_observed_input_comes_with_the_ask_or_the_label(client, name):
    study = client.create_study(name, {"a": (0, 1), "humidity": {"low": 20, "high": 80, "controlled": False}})
    assert study.ask(fixed={"humidity": 41.5, "a": 0.25}).point == {"a": 0.25, "humidity": 41.5}
    trial = study.ask()
    assert list(trial.point) == ["a"]
    with pytest.raises(BadRequest, match="lacks humidity"):
        study.tell(trial, 1)
    assert study.tell(trial, 1, point={"humidity": 50}).point == {**trial.point, "humidity": 50}


def test_a_pool_gives_each_row_once(client, name):
    study, pool = client.create_study(name, SQUARE), np.random.default_rng(0).random((6, 2))
    trials = study.ask_from(pool, 4) + study.ask_from([dict(zip("ab", row, strict=True)) for row in pool], 2)
    assert sorted(trial.row for trial in trials) == list(range(6))
    assert points(trials) == [tuple(pool[trial.row]) for trial in trials]
    with pytest.raises(SpaceExhausted):
        study.ask_from(pool)
    with pytest.raises(BadRequest) as refusal:
        study.ask_from([[0.5, 0.5], [0.5, "high"]])
    assert refusal.value.rows == {1: "b must be a finite number, not 'high'"}


def test_a_stream_takes_a_new_point_and_declines_a_pending_one(client, name):
    study, point = client.create_study(name, SQUARE), {"a": 0.3, "b": 0.6}
    assert study.offer(point).point == point
    assert study.offer(point) is None
    assert study.status().pending == 1


def test_a_restarted_robot_gets_its_own_trial_back(client, name):
    study = client.create_study(name, SQUARE)
    mine, other = study.ask(owner="left"), study.ask(owner="right")
    assert client.study(name).ask(owner="left") == mine != other
    study.fail(mine)
    assert study.ask(owner="left").id == 3


def test_a_lease_ends_and_the_late_label_is_accepted(client, name):
    study = client.create_study(name, SQUARE)
    trial, kept = study.ask(lease=0.01), study.ask(lease=3600)
    deadline = time.monotonic() + 60
    while study.status().pending == 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert [each.state for each in study.trials()] == ["expired", kept.state]
    assert study.tell(trial, 2.5).state == "labelled"


def test_the_budget_counts_labels_and_pending_trials(client, name):
    study = client.create_study(name, SQUARE, budget=3)
    study.observe({"a": 0.5, "b": 0.5}, 1)
    first = study.ask()
    with pytest.raises(BudgetSpent, match="room for 1 more"):
        study.ask_batch(2)
    study.fail(first)
    study.ask_batch(2)
    study.update(budget=None)
    assert study.ask().id == 5


def test_a_paused_or_archived_study_still_takes_its_late_labels(client, name):
    study = client.create_study(name, SQUARE)
    first, second = study.ask_batch(2)
    study.pause()
    with pytest.raises(StudyClosed, match="paused"):
        study.ask()
    study.tell(first, 1)
    study.archive()
    study.tell(second, 2)
    with pytest.raises(StudyClosed, match="archived"):
        study.retract(first)
    assert name not in [status.study for status in client.studies()]
    assert name in [status.study for status in client.studies(archived=True)]
    study.resume()
    assert study.ask().id == 3


def test_a_narrowed_bound_holds_for_points_that_were_planned_ahead(client, name):
    study = client.create_study(name, SQUARE)
    for _ in range(8):
        study.ask(wait=False)
    study.update(variables={"a": {"low": 0.9}})
    assert all(study.ask(wait=False).point["a"] >= 0.9 for _ in range(8))
