import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from lawseeker.library import fit
from lawseeker.regressor import LawRegressor
from tests.experiments import measure

PENDULUM = measure("2*pi*sqrt(a/b)", 8)


def test_a_table_gives_a_formula_that_python_can_evaluate():
    found = fit(PENDULUM.inputs.tolist(), PENDULUM.labels.tolist(), names=np.array(["L", "g"]), steps=5)
    assert str(found) == found.formula == "2*pi*sqrt(L/g)"
    assert found.predict([[2, 9.81]]).value == eval(found.formula, {**vars(math), "L": 2, "g": 9.81})
    assert found.verdict.state == "confirming"
    with pytest.raises(ValueError, match="2 columns"):
        found.predict([[1, 2, 3]])


def test_progress_rises_with_the_steps():
    data, shares = measure("a", 5, additive=0.3), []
    fit(data.inputs, data.labels, steps=4, progress=shares.append)
    assert shares == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"names": ["L"]}, "2 names"),
        ({"names": ["L", "L"]}, "as one"),
        ({"names": ["L", "lambda"]}, "try lambda_"),
        ({"names": ["L", "g (m/s²)"]}, "cannot name a variable"),
        ({"seconds": math.inf}, "positive and finite"),
        ({"steps": 0}, "one or more"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        fit(PENDULUM.inputs, PENDULUM.labels, **options)


def test_the_regressor_names_its_variables_after_the_columns():
    frame = pd.DataFrame(PENDULUM.inputs, columns=["String length (m)", "exp"])
    assert LawRegressor(steps=5).fit(frame, PENDULUM.labels).formula_ == "2*pi*sqrt(String_length/exp_)"


def test_the_regressor_gives_rivals_and_intervals():
    data, fresh = (measure("3.3*a**2", rows, relative=0.02, seed=rows) for rows in (40, 400))
    regressor = LawRegressor(steps=1, operators=["*"], guesses=["k*x0**2"]).fit(data.inputs, data.labels)
    assert regressor.rivals_[0].formula == regressor.formula_
    assert regressor.rivals_[0].text.endswith("*x0**2")
    said = regressor.predict_interval(fresh.inputs)
    np.testing.assert_array_equal(said.value, regressor.predict(fresh.inputs))
    assert 0.88 < np.mean((said.low < fresh.labels) & (fresh.labels < said.high)) < 0.995


def test_the_regressor_passes_the_checks_of_scikit_learn():
    excused = {
        "check_sample_weight_equivalence_on_dense_data": "a weight is a precision, and a repeat is more evidence"
    }
    results = check_estimator(LawRegressor(steps=1, catalogue=False), expected_failed_checks=excused, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_the_examples_in_the_manual_run(capsys):
    manual = (Path(__file__).parents[1] / "docs" / "library.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    assert "2*pi*sqrt(length/g)" in capsys.readouterr().out


def test_a_formula_that_misses_by_far_does_not_claim_a_narrow_interval():
    inputs, labels = np.array([[1.0], [2.0], [3.0]]), np.array([-3.5, -0.001, -41.0])
    prediction = fit(inputs, labels, steps=1).predict(inputs)
    assert ((prediction.low <= labels) & (labels <= prediction.high)).all()


def test_two_labels_bound_nothing():
    prediction = fit([[1.0], [2.0]], [3.0, 3.0], steps=1).predict([[1.5]])
    assert (prediction.low, prediction.high) == (-np.inf, np.inf)
