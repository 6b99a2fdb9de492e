"""Creating and changing studies."""

import pytest

from lawseeker_client import BadRequest, Conflict, LimitExceeded, SpaceExhausted


def test_creating_again_resumes_or_names_the_difference(client, name):
    study = client.create_study(name, {"T": (300, 400), "c": (0.01, 2, "log")}, seed=1)
    study.ask()
    again = client.create_study(name, {"c": {"low": 0.01, "high": 2, "scale": "log"}, "T": [300.0, 400.0]}, seed=1)
    assert again.status().pending == 1
    assert client.create_study(name, **study.definition).definition == study.definition
    with pytest.raises(Conflict, match=r"variables\.T\.high is 400\.0 there and 450\.0 here; seed is 1 there"):
        client.create_study(name, {"T": (300, 450), "c": (0.01, 2, "log")})


def test_the_first_definition_still_resumes_a_changed_study(client, name):
    client.create_study(name, {"T": (1, 9, "log")}).update(variables={"T": (2, 3)}, strategy="uniform")
    resumed = client.create_study(name, {"T": (1, 9, "log")}).definition
    assert [resumed["variables"]["T"][key] for key in ("low", "high", "scale")] == [2, 3, "log"]
    assert resumed["strategy"] == "uniform"


@pytest.mark.parametrize(
    ("variables", "options", "error", "cause"),
    [
        ({"x": (2, 1)}, {}, BadRequest, "'x': the low bound 2 must be below"),
        ({"x": (0, 1, "log")}, {}, BadRequest, "positive"),
        ({"x": (0, float("nan"))}, {}, BadRequest, "finite"),
        ({"x": (0, "1")}, {}, BadRequest, "variable 'x', `high`"),
        ({"x": 5}, {}, BadRequest, r"write \(low, high\)"),
        ({"x": {"lo": 0}}, {}, BadRequest, "unknown field `lo`"),
        ({}, {}, BadRequest, "give the variables"),
        ({"lambda": (0, 1)}, {}, BadRequest, "try lambda_"),
        ({"sin": (0, 1)}, {}, BadRequest, "try sin_"),
        ({"flow rate": (0, 1)}, {}, BadRequest, "cannot name a variable"),
        ({"\u00b5": (0, 1), "\u03bc": (0, 1)}, {}, BadRequest, "as one"),
        ({f"x{n}": (0, 1) for n in range(65)}, {}, LimitExceeded, "at most 64 variables"),
        ({"x": (0, 1)}, {"sead": 1}, BadRequest, "'sead' is not one of the options"),
        ({"x": (0, 1)}, {"round_seconds": 0}, BadRequest, "round_seconds"),
        ({"x": (0, 1)}, {"goal": "minimise"}, BadRequest, "maximize, minimize, a number, not 'minimise'"),
        ({"x": (0, 1)}, {"proposers": ["luck"]}, BadRequest, "choose from edits, evolution, matching"),
        ({"x": {"low": 1, "high": 2, "scale": "ln"}}, {}, BadRequest, "choose from linear, log"),
        ({"x": (0, 1)}, {"strategy": "luck"}, BadRequest, "unknown strategy"),
        ({"x": (0, 1)}, {"operators": ["gamma"]}, BadRequest, "unknown operator"),
        ({"x": (0, 1)}, {"outputs": ["x"]}, BadRequest, "cannot name an output"),
        ({"x": (0, 1)}, {"target": "z"}, BadRequest, "not one of the outputs"),
        ({"x": (0, 1)}, {"guesses": ["__import__('os')"]}, BadRequest, "cannot read"),
        ({"x": (0, 1)}, {"guesses": ["x+" * 1000 + "x"]}, LimitExceeded, "2000"),
        ({"x": (0, 1)}, {"constraints": ["x > 2"]}, SpaceExhausted, "x > 2"),
    ],
)
def test_a_bad_definition_names_its_cause_and_creates_nothing(client, name, variables, options, error, cause):
    with pytest.raises(error, match=cause):
        client.create_study(name, variables, **options)
    assert name not in [status.study for status in client.studies()]


def test_a_refused_update_changes_nothing(client, name):
    study = client.create_study(name, {"x": (0, 1)})
    for changes, error in [
        ({"variables": {"z": (0, 1)}}, Conflict),
        ({"outputs": ["mass"]}, Conflict),
        ({"variables": {"x": {"low": 5}}}, BadRequest),
        ({"constraints": ["x < -1"]}, SpaceExhausted),
    ]:
        with pytest.raises(error):
            study.update(**changes)
    assert client.study(name).definition == study.definition
