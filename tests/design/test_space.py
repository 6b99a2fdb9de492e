import itertools
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from lawseeker.design.errors import DesignError, ImpossibleSpace
from lawseeker.design.sampling import grid, sample
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("definition", "values"),
    [
        ({"low": 0, "high": 0.7, "step": 0.1}, [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
        ({"low": 0.05, "high": 1, "step": 0.3}, [0.05, 0.35, 0.65, 0.95]),
        ({"low": 1e-9, "high": 3e-9, "step": 1e-9}, [1e-9, 2e-9, 3e-9]),
        ({"low": -1.5, "high": 2.5, "integer": True}, [-1, 0, 1, 2]),
        ({"values": [50, 1, 2.5, 1]}, [1, 2.5, 50]),
        ({"values": [4]}, [4]),
    ],
)
def test_discrete_variables_take_their_values_as_written_and_equally_often(definition, values, rng):
    drawn, counts = np.unique(sample(Space([Variable.of("x", **definition)]), 4000, rng), return_counts=True)
    assert drawn.tolist() == values
    assert counts.min() > 0.8 * counts.max()


def test_a_log_scale_gives_each_decade_the_same_share(rng):
    drawn = sample(Space([Variable.of("c", 1e-3, 10, "log")]), 2000, rng)
    assert stats.kstest(np.log10(drawn[:, 0]), "uniform", (-3, 4)).pvalue > 0.01


@quick
@given(st.floats(1e-9, 1e9), st.floats(1.01, 1e6), st.sampled_from(["linear", "log"]), st.none() | st.integers(1, 999))
def test_drawn_values_are_allowed_and_survive_the_unit_scale(low, ratio, scale, steps):
    variable = Variable.of("x", low, low * ratio, scale, step=steps and low * (ratio - 1) / steps)
    values = variable.from_unit(np.linspace(0, 1, 23))
    assert variable.allows(values).all()
    assert variable.low <= values.min() <= values.max() <= variable.high
    np.testing.assert_allclose(variable.from_unit(variable.to_unit(values).clip(0, 1)), values, rtol=1e-9)


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"low": 2, "high": 1}, "below the high bound"),
        ({"low": 0, "high": 1, "scale": "log"}, "positive low bound"),
        ({"low": 0, "high": 1, "scale": "logarithmic"}, "'linear' or 'log'"),
        ({"low": 0, "high": float("nan")}, "finite"),
        ({"low": 0, "high": 10**400}, "finite"),
        ({"low": 0}, "give low and high"),
        ({"low": 0, "high": 1, "step": 0}, "must be positive"),
        ({"low": 0, "high": 1, "step": 2}, "fit in the range"),
        ({"low": 0, "high": 1, "step": 1e-300}, "too fine"),
        ({"low": 0.2, "high": 0.8, "integer": True}, "fewer than two integers"),
        ({"low": 0, "high": 5, "integer": True, "step": 0.5}, "must be whole"),
        ({"values": []}, "list 1 to"),
        ({"values": [1, 2], "low": 0}, "not both"),
    ],
)
def test_a_bad_variable_is_refused_by_name(definition, cause):
    with pytest.raises(DesignError, match=f"variable 'x'.*{cause}"):
        Variable.of("x", **definition)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("a + b <= 0.3", lambda a, b: a + b <= 3),
        ("a + b < 0.3", lambda a, b: a + b < 3),
        ("a ≥ 3*b", lambda a, b: a >= 3 * b),
        ("a != b", lambda a, b: a != b),
        ("0.2 < a - b <= 0.5", lambda a, b: 2 < a - b <= 5),
        ("a + 2*b = 1", lambda a, b: a + 2 * b == 10),
        ("a - 3*b == 0", lambda a, b: a == 3 * b),
        ("a/b > 2", lambda a, b: b > 0 and a > 2 * b),
    ],
)
def test_constraints_on_a_grid_agree_with_whole_number_arithmetic(box, text, holds):
    found = sorted(map(tuple, np.rint(10 * grid(box("ab", text, step=0.1)))))
    assert found == [pair for pair in itertools.product(range(11), repeat=2) if holds(*pair)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a + b", "expected a comparison"),
        ("a + z <= 1", "'z' is not one of the variables"),
        ("a <= ", "cannot read"),
        ("1 < 2", "names no variable"),
        ("a*b == 0.2", "must be linear"),
        ("print(a) < 1", "not one of the functions"),
        ("a.real < 1", "use only numbers"),
        ("a+" * 2000 + "a < 1", "at most 2000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_constraint_is_refused(box, text, cause):
    with pytest.raises(DesignError, match=cause):
        box("ab", text)


@quick
@given(st.text("ab01.+-*/()<>= ", max_size=12))
def test_any_constraint_text_gives_allowed_points_or_a_design_error(box, text):
    try:
        space = box("ab", f"a {text}")
        points = sample(space, 5, np.random.default_rng(0))
    except DesignError:
        return
    assert space.allows(points).all()


def test_a_mixture_of_ten_is_uniform_on_its_simplex(box, rng):
    points = sample(box("abcdfghijk", "a+b+c+d+f+g+h+i+j+k == 1"), 2000, rng)
    np.testing.assert_allclose(points.sum(axis=1), 1, rtol=1e-12)
    assert points.min() >= 0
    assert max(stats.kstest(column, "beta", (1, 9)).statistic for column in points.T) < 0.2


def test_two_mixtures_with_steps_and_a_fixed_part(rng):
    parts = [Variable.of(name, 0, 100, step=step) for name, step in zip("abcd", [None, 5, 10, 1], strict=True)]
    a, b, c, d = sample(Space(parts, ["a + b + c == 100", "c + d == 60"]).pin({"a": 25}), 200, rng).T
    assert set(zip(a, b, c, d, strict=True)) == {(25, 75 - c, c, 60 - c) for c in range(0, 61, 10)}


def test_a_thin_curved_region_is_found_and_covered(box, rng):
    a, b = sample(box("ab", "0.99999 <= a**2 + b**2 <= 1"), 500, rng).T
    assert (np.abs(a**2 + b**2 - 0.999995) <= 5.001e-6).all()
    assert np.ptp(np.arctan2(a, b)) > 0.8


@pytest.mark.parametrize(
    ("constraints", "options"),
    [
        (["a + b > 2.5"], {}),
        (["a < b", "b < a - 0.1"], {}),
        (["a + b == 1", "a + b == 0.5"], {}),
        (["0.31 <= a <= 0.39"], {"step": 0.1}),
        (["log(-1 - a) < 0"], {}),
    ],
)
def test_an_impossible_space_says_so(box, rng, constraints, options):
    with pytest.raises(ImpossibleSpace, match=r"no point .* breaks '.*a"):
        sample(box("ab", *constraints, **options), 1, rng)


def test_a_space_can_be_sent_to_a_worker(box, rng):
    space = pickle.loads(pickle.dumps(box("abc", "a + b + c == 1")))
    np.testing.assert_allclose(sample(space, 3, rng).sum(axis=1), 1)


def test_importing_the_entry_points_loads_nothing_that_only_some_studies_need():
    script = (
        "import sys, lawseeker.design.asking, lawseeker.design.optimum, lawseeker.design.units; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pint", "pymoo", "sklearn", "sympy"} & set(loaded)


def test_the_balance_of_a_mixture_reads_as_a_person_would_write_it(rng):
    parts = [Variable.of("a", 0, 1, step=0.05), Variable.of("b", 0, 1, step=0.05), Variable.of("water", 0, 1)]
    water = sample(Space(parts, ["a + b + water == 1"]), 500, rng)[:, 2]
    assert {repr(value) for value in water.tolist()} <= {repr(k / 20) for k in range(21)}
