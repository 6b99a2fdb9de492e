"""What rounds make of the labels."""

import math
import random

import pytest

from lawseeker_client import BadRequest, NoModel


def law(E, gamma):
    return 1.2345678 * E**2 / gamma


def converge(study, measure):
    for _ in range(15):
        if study.status().converged:
            return study
        trial = study.ask()
        study.tell(trial, measure(**trial.point))
    pytest.fail(f"no verdict: {study.status()}")


@pytest.fixture
def solved(client, name):
    return converge(client.create_study(name, {"E": (1, 5), "gamma": (0.1, 10, "log")}, round_steps=3), law)


def test_the_formula_is_exactly_the_prediction_and_its_text_is_rounded(solved):
    best, point = solved.best(), {"E": 2.7, "gamma": 0.31}
    (predicted,) = solved.predict(point)
    assert eval(best.formula, vars(math) | point) == predicted.value == pytest.approx(law(**point), rel=1e-12)
    assert predicted.low <= predicted.law_low <= predicted.value <= predicted.law_high <= predicted.high
    assert str(best) == "1.2345678*E**2/gamma" and r"\gamma" in best._repr_latex_()
    assert solved.models()[0] == best
    assert "1.2345" in solved.exports(best)["c"]


def test_the_overview_follows_the_labels(solved):
    overview = solved.overview()
    assert [milestone.labels for milestone in overview.progress] == list(range(1, overview.status.labels + 1))
    assert overview.progress[-1].verdict == "converged"
    assert overview.front and overview.next_points[0] == solved.ask().point


@pytest.mark.parametrize("change", ["observe", "amend", "retract"])
def test_a_verdict_is_never_stale(solved, change):
    if change == "observe":
        solved.observe({"E": 3, "gamma": 3}, 2 * law(3, 3))
    elif change == "amend":
        solved.amend(solved.status().labels, 1000)
    else:
        solved.retract(solved.status().labels)
    hurried = solved.status(wait=False)
    assert not hurried.converged and not hurried.current
    assert solved.status().current and not solved.status().converged


def test_a_typo_is_suspect_until_it_is_corrected(solved):
    solved.tell_many({"point": {"E": x, "gamma": 7 - x}, "value": law(x, 7 - x)} for x in (1.1, 1.9, 2.6, 3.3, 4.2))
    trial = solved.ask()
    assert solved.tell(trial, 100 * law(**trial.point)).suspect
    assert solved.status().suspects == [trial.id]
    assert [each.id for each in solved.trials() if each.suspect] == [trial.id]
    assert not solved.amend(trial, law(**trial.point)).suspect
    assert solved.status(wait=False).suspects == []
    assert solved.status().converged


def test_each_output_has_its_own_formula(client, name):
    study = client.create_study(name, {"r": (1, 5)}, outputs=["area", "curvature"], round_steps=3)
    converge(study, lambda r: {"area": math.pi * r**2, "curvature": 1 / r})
    assert study.predict([[10]])[0].value == pytest.approx(100 * math.pi)
    assert study.predict([[10]], "curvature")[0].value == pytest.approx(0.1)
    with pytest.raises(BadRequest, match="not one of the outputs"):
        study.best("volume")


def test_a_study_without_labels_has_no_formula(client, name):
    study = client.create_study(name, {"x": (0, 1)})
    study.retract(study.observe({"x": 0.5}, 1, wait=True))
    assert study.models() == [] and study.status().verdict == "too_few_labels"
    with pytest.raises(NoModel, match="tell it a label"):
        study.best()


def test_the_seed_and_the_steps_fix_the_result(client, name):
    def course(suffix, seed):
        study, noise = client.create_study(name + suffix, {"x": (1, 5)}, seed=seed, round_steps=2), random.Random(0)
        for _ in range(2):
            for trial in study.ask_batch(3):
                study.tell(trial, math.tanh(trial.point["x"]) + noise.gauss(0, 0.01))
        return [trial.point for trial in study.trials()], [model.formula for model in study.models()]

    assert course("a", 1) == course("b", 1) != course("c", 2)


def test_a_guess_joins_a_live_search(client, name):
    study = client.create_study(name, {"x": (1, 3)}, round_steps=1, proposers=["evolution"], operators=["+"])
    study.tell_many({"point": {"x": x / 5}, "value": math.exp(math.sin(x / 5)) / 7} for x in range(5, 16))
    assert not study.best().exact
    study.guess("k*exp(sin(x))")
    assert study.best().exact


def test_the_optimum_follows_the_goal(client, name):
    study = client.create_study(name, {"x": (0, 4)}, goal="maximize", round_steps=3)
    study.tell_many({"point": {"x": x}, "value": x * (3 - x)} for x in (0.2, 0.7, 1.1, 2.3, 2.9, 3.4, 3.9))
    best = study.optimum()
    assert (best.point["x"], best.value) == pytest.approx((1.5, 2.25), abs=0.02)
    assert best.low <= best.value <= best.high
