"""Reading the user's own models, and writing them out again."""

import ctypes
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.formula.catalogue import as_guess, catalogue
from lawseeker.formula.exports import export_all
from lawseeker.formula.guesses import Vocabulary, standard_models
from lawseeker.formula.levels import Named, constants_of, pooled, rebuilt
from lawseeker.formula.printer import to_form, to_python
from tests.formula.test_exports import defined, run

NAMES, LEVELS = ["g", "x"], ("red", 'it\'s "blue"?', "%\\")
HILL = {"hill(x, k, n)": "x**n/(k**n + x**n)"}


def read(guess, functions=None):
    return Vocabulary(NAMES, {0: LEVELS}, functions).guess(as_guess(guess))


def by_level(formula, name, values):
    return rebuilt(formula, {name: Named(constants_of(formula)[name].parameter, tuple(values), 0, LEVELS)})


def test_a_name_is_one_constant_through_functions_too():
    guess = read("top*hill(x, K, n) + K", HILL)
    assert list(constants_of(guess)) == ["top", "n", "K"] and guess.free_constants == 3
    assert to_form(guess, NAMES) == "top*hill(x, K, n) + K"


def test_e_is_a_constant_unless_it_is_only_raised_to_powers():
    assert list(constants_of(read("d/(1 + (x/e)**b)"))) == ["d", "e", "b"]
    assert list(constants_of(read("A*e^(-k*x)"))) == ["A", "k"]


def test_a_standard_model_can_be_named_alone_or_twice():
    assert to_form(read("michaelis_menten"), NAMES) == "Vmax*x/(Km + x)"
    assert list(constants_of(read("michaelis_menten(x) + michaelis_menten(x**2)"))) == ["Vmax", "Km", "Vmax_2", "Km_2"]


def test_every_standard_model_is_read_and_described():
    assert len(standard_models()) == len(catalogue()) >= 40 and all(each.about for each in catalogue())


@pytest.mark.parametrize(
    ("guess", "functions", "cause"),
    [
        ("a*sine(x)", None, "'sine' is not one of the functions"),
        ("a*unknown(T)", None, r"unknown takes variables that are numbers \(x\), and not T"),
        ({"formula": "a*x", "constants": {"a": [2, 1]}}, None, "no value of a lies between 2 and 1"),
        ({"formula": "a*x", "constants": {"b": 1}}, None, r"'b' is not one of the constants of 'a\*x' \(a\)"),
        ({"formula": "a*x", "bounds": {}}, None, "unknown field `bounds`"),
        ("f(x)", {"f(u)": "h(u) + 1", "h(u)": "2*f(u)"}, "the function f is defined through itself"),
        ("f(x)", {"f(u)": "u*k"}, "in the function f, .*'k' is not one of the variables"),
        ("hill(x, 2)", HILL, r"write hill\(x, k, n\)"),
        ("a*X + b", None, "none of the variables .* mind their case"),
        ("Michaelis_Mentan", None, "did you mean michaelis_menten"),
        ("y = a*x", None, "without '='"),
        ("a*g", None, r"write A\[g\]"),
        ("a[x]*x", None, "a variable of named levels"),
        ("a*x.__class__", None, "use only numbers"),
        ("f9(x)", {"f0(u)": "u*u"} | {f"f{n + 1}(u)": f"f{n}(f{n}(u))" for n in range(40)}, "at most 255 nodes"),
    ],
)
def test_a_bad_guess_names_its_cause(guess, functions, cause):
    with pytest.raises(ValueError, match=cause):
        read(guess, functions)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.floats(-50, 50), min_size=3, max_size=3), st.sampled_from(["V", "K"]))
def test_a_formula_by_level_is_the_python_that_it_prints(values, name):
    form = read("V*x/(K**2 + x) - K*log(x)")
    formula, points = by_level(form, name, values), np.array([[0, 0.5], [1, 2], [2, 7]])
    python = [eval(to_python(formula, NAMES), vars(math) | {"g": LEVELS[int(g)], "x": x}) for g, x in points.tolist()]
    np.testing.assert_array_equal(formula.evaluate(points), python)
    assert pooled(formula).form == form.form and formula.free_constants == 4


@pytest.fixture(scope="module")
def exported():
    formula = by_level(read("int*log10(x)/(end + x)"), "int", [2.5, -3.0, 1e-7])
    return export_all(formula, NAMES, "y", groups=[0]), formula.evaluate(np.array([[0, 3.0], [1, 3], [2, 3]]))


def test_python_exports_keep_names_and_levels(exported):
    sources, expected = exported
    assert "int * np.log10(x)" in sources["numpy"].replace("*", " * ")
    np.testing.assert_allclose(defined(sources["numpy"], "predict_y")(LEVELS, 3), expected)
    expression = defined(sources["sympy"], "y").subs("x", 3)
    np.testing.assert_allclose([float(expression.subs("g", level)) for level in range(3)], expected)


def test_the_c_export_takes_a_level_as_text(exported, tmp_path):
    (tmp_path / "law.c").write_text(exported[0]["c"])
    run("gcc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "law.c", "-o", "law.so", "-lm", folder=tmp_path)
    signature = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_char_p, ctypes.c_double)
    function = signature(("predict_y", ctypes.CDLL(str(tmp_path / "law.so"))))
    np.testing.assert_allclose([function(level.encode(), 3) for level in (*LEVELS, "other")], [*exported[1], np.nan])


def test_the_other_exports_keep_a_level_as_text(exported):
    sources = exported[0]
    assert """strcmp(g, 'it''s "blue"?')""" in sources["matlab"] and "end_ = 1.0;" in sources["matlab"]
    assert """IF(EXACT(A2,"it's ""blue""?"),-3.0,""" in sources["spreadsheet"]
    assert "%" not in sources["latex"] and r"\mathrm{int}[\textrm{red}] = 2.5" in sources["latex"]
