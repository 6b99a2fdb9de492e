"""Labels, their corrections and their history."""

import numpy as np
import pytest

from lawseeker_client import BadRequest, Conflict, UnknownStudy, UnknownTrial


@pytest.fixture
def study(client, name):
    """It counts steps, so no round runs unless a call waits for one."""
    return client.create_study(name, {"x": (0, 10)}, round_steps=1)


def test_a_label_keeps_what_was_told_with_it(study):
    first, second = study.ask_batch(2)
    study.tell(second.id, np.float32(1.5), sigma=0.1, point={"x": np.int64(12)}, tags={"plate": 7}, note="<b>é</b>")
    study.tell(first, 2)
    assert [trial.value for trial in study.trials()] == [2, 1.5]
    (told,) = study.trials(tag="plate=7")
    assert (told.point, told.sigmas, told.note) == ({"x": 12}, {"y": 0.1}, "<b>é</b>")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"value": float("nan")}, "must be a finite number, not nan"),
        ({"value": float("inf")}, "not inf"),
        ({"value": "3.1"}, "not '3.1'"),
        ({"value": True}, "not True"),
        ({"value": None}, "no label"),
        ({"value": [1, 2]}, "value"),
        ({"value": object()}, "not object"),
        ({"value": {"z": 1}}, "'z' is not one of the outputs"),
        ({"value": 1, "sigma": 0}, "sigma of y must be positive"),
        ({"value": 1, "point": {"X": 1}}, "'X' is not one of the variables"),
    ],
)
def test_a_bad_label_names_its_cause_and_changes_nothing(study, arguments, cause):
    trial = study.ask()
    with pytest.raises(BadRequest, match=cause):
        study.tell(trial, **arguments)
    assert study.trials() == [trial]


def test_unknown_things_are_named(client, study):
    with pytest.raises(UnknownTrial, match="no trial 4"):
        study.tell(4, 1)
    with pytest.raises(UnknownStudy, match=f"did you mean '{study.name}'"):
        client.study(study.name + "x")


def test_a_second_label_must_be_the_same(study):
    trial = study.observe({"x": 1}, 3.14)
    assert study.tell(trial, 3.14) == trial
    with pytest.raises(Conflict, match=r"3\.14, not 314\.0: amend"):
        study.tell(trial, 314)
    with pytest.raises(Conflict, match="retract it first"):
        study.fail(trial)
    assert len(study.history(trial)) == 1


def test_the_history_keeps_every_change(study):
    trial = study.ask()
    study.fail(trial, note="clogged")
    study.tell(trial, 314)
    study.amend(trial, 3.14)
    study.retract(trial)
    assert study.status(wait=False).labels == 0
    study.tell(trial, 3.15)
    steps = [(change.action, change.trial.value) for change in study.history(trial)]
    assert steps == [("ask", None), ("fail", None), ("tell", 314), ("amend", 3.14), ("retract", None), ("tell", 3.15)]


def test_labels_with_a_tag_change_together(study):
    study.tell_many({"point": {"x": x}, "value": x, "sigma": 1, "tags": ["odd"] * (x % 2)} for x in range(4))
    assert [(each.value, each.sigmas["y"]) for each in study.amend_tagged("odd", scale=-2, offset=1)] == [
        (-1, 2),
        (-5, 2),
    ]
    assert [trial.id for trial in study.retract_tagged("odd")] == [2, 4]
    assert [trial.value for trial in study.trials(state="labelled")] == [0, 2]
    with pytest.raises(UnknownTrial, match="tag 'odd'"):
        study.retract_tagged("odd")


def test_a_bulk_tell_is_all_or_nothing_with_errors_by_row(study):
    rows = [{"point": {"x": x}, "value": x} for x in range(300)]
    rows[7]["value"], rows[299] = "n/a", {"trial": 900, "value": 1}
    with pytest.raises(BadRequest, match="row 7") as refusal:
        study.tell_many(rows)
    assert list(refusal.value.rows) == [7, 299]
    assert study.trials() == [] and study.status(wait=False).labels == 0


def test_a_keyed_row_is_never_taken_twice(study):
    rows = [{"point": {"x": 1}, "value": 2, "key": "first"}, {"point": {"x": 3}, "failure": "infeasible", "key": "2nd"}]
    assert study.tell_many(rows).added == 2
    study.retract(1)
    again = study.tell_many(rows)
    assert (again.ids, again.added) == ([1, 2], 0)
    assert [trial.state for trial in study.trials()] == ["retracted", "infeasible"]


def test_trials_come_in_pages_and_by_revision(study):
    study.tell_many({"point": {"x": x}, "value": x} for x in range(2100))
    assert [trial.id for trial in study.trials()] == list(range(1, 2101))
    revision = study.status(wait=False).revision
    assert study.trials(since=revision) == []
    study.amend(2050, 0)
    assert study.status(wait=False).revision > revision
    assert [trial.id for trial in study.trials(since=revision)] == [2050]


def test_outputs_may_arrive_one_at_a_time(client, name):
    study = client.create_study(name, {"x": (0, 1)}, outputs=["mass", "purity"], round_steps=1)
    trial = study.observe({"x": 0.5}, {"mass": 2, "purity": None})
    with pytest.raises(BadRequest, match="several outputs"):
        study.tell(trial, 3)
    assert study.tell(trial, {"purity": 0.9}, sigma=0.1).values == {"mass": 2, "purity": 0.9}
    assert study.amend(trial, {"mass": None}).sigmas == {"purity": 0.1}
    assert {output: each.labels for output, each in study.status(wait=False).outputs.items()} == {
        "mass": 0,
        "purity": 1,
    }


def test_a_bulk_tell_sees_its_own_earlier_rows(study):
    rows = [{"point": {"x": x}, "value": x, "key": f"row-{x % 1100}"} for x in range(1200)]
    told = study.tell_many([*rows, {"trial": 1, "value": 0, "tags": ["first"]}])
    assert (told.ids, told.added) == ([*range(1, 1101), *range(1, 101), 1], 1101)
    assert [(each.action, each.trial.tags) for each in study.history(1)] == [("observe", []), ("tell", ["first"])]
    with pytest.raises(BadRequest, match="already told"):
        study.tell_many([{"point": {"x": 1}, "value": 1}, {"trial": 1101, "value": 2}])
