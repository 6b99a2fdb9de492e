import numpy as np
import pytest

from lawseeker.fitting.data import Data
from lawseeker.fitting.repeats import find_probes
from lawseeker.search.population import Forecast, Population
from tests.experiments import extended, fitted, formula, measure, readiness, relabelled

UNIT = {"low": 0.1, "high": 1.0}


def checks(data, population, space):
    return readiness(data, population, space).follow_up_points()


def wanted(data, form, space):
    return checks(data, Population((fitted(formula(form), data),)), space)


def test_nothing_is_checked_without_a_model_or_with_an_exact_one(box):
    data = measure("a*b*c", 12, **UNIT)
    assert checks(data, Population(), box("abc")).shape == (0, 3)
    assert wanted(data, "a*b*c", box("abc")).shape == (0, 3)


@pytest.mark.parametrize("second_label", [None, 50.0])
def test_a_suspect_is_measured_again_once(box, second_label):
    clean = measure("3.3*a", 24, **UNIT)
    data = relabelled(clean, 5, 100.0)
    np.testing.assert_array_equal(wanted(data, "k*a", box("a")), data.inputs[[5]])
    assert not len(wanted(extended(data, data.inputs[5], second_label or clean.labels[5]), "k*a", box("a")))


def test_a_misfit_gets_one_probe_for_each_variable(box):
    law = "a*sin(3*b + c)"
    data, space = measure(law, 8, **UNIT), box("abc")
    probes = wanted(data, "k*a", space)
    assert len(probes) == 3 and space.allows(probes).all()
    labels = formula(law).evaluate(probes)
    np.testing.assert_array_equal(wanted(extended(data, probes[0], labels[0]), "k*a", space), probes[1:])
    assert np.isfinite(find_probes(extended(data, probes, labels)).slopes).all()


def test_probing_ends_when_the_first_probe_meets_noise(box):
    data = measure("a*b*c", 8, relative=0.02, **UNIT)
    probe = wanted(data, "k*a*b*c", box("abc"))[0]
    data = extended(data, probe, 1.03 * probe.prod())
    (point,) = wanted(data, "k*a*b*c", box("abc"))
    assert point.tolist() in data.inputs.tolist()


def test_replicates_are_asked_for_until_they_explain_the_residuals(box):
    data, rng = measure("3.3*a", 20, additive=0.05, **UNIT), np.random.default_rng(1)
    while len(points := wanted(data, "k*a", box("a"))) and len(data) < 40:
        assert points[0].tolist() in data.inputs.tolist()
        data = extended(data, points[0], 3.3 * points[0] + rng.normal(0, 0.05))
    assert 22 <= len(data) <= 28


def test_replicates_come_without_a_pause_once_the_forecasts_have_held(box):
    data = measure("3.3*a", 8, additive=0.05, **UNIT)
    data = extended(data, data.inputs[:2], data.labels[:2] + 0.02)
    leader = fitted(formula("k*a"), data)
    forecasts = tuple(map(Forecast, data.point_keys[:8].tolist(), leader.predict(data.inputs[:8]), strict=True))
    assert not len(checks(data, Population((leader,)), box("a")))
    assert len(checks(data, Population((leader,), forecasts=forecasts), box("a"))) == 1


def test_sigmas_make_replicates_needless(box):
    data = measure("3.3*a", 20, additive=0.05, **UNIT)
    assert not len(wanted(Data.of(data.inputs, data.labels, np.full(20, 0.05)), "k*a", box("a")))
