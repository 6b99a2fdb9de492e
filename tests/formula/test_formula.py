import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.formula import operators as op
from lawseeker.formula.evaluator import aligned_zeros, evaluate, new_tape, padded
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import FormulaError, parse
from lawseeker.formula.printer import rounded, to_python, to_text
from lawseeker.formula.tree import apply, constant, number, variable

NAMES = ["E", "I", "gamma"]
POINTS = np.random.default_rng(0).uniform(-2, 3, (20, 3))

leaves = st.one_of(
    st.integers(0, 2).map(variable),
    st.floats(-5, 5).map(constant),
    st.sampled_from([-1, 2, 0.5, math.pi]).map(number),
)
formulas = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(apply, st.sampled_from(list(op.INFIX.values())), inner, inner),
        st.builds(apply, st.sampled_from([op.RECIPROCAL, *op.FUNCTIONS.values()]), inner),
    ),
    max_leaves=8,
).map(Formula.from_tree)


def fast_values(formula, inputs):
    out = aligned_zeros(1, len(inputs))
    evaluate(formula.to_program(), padded(inputs.T), new_tape(), out)
    return out[0, : len(inputs)]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(formulas)
def test_printed_formula_gives_the_same_bits_in_python(formula):
    text = to_python(formula, NAMES)
    values = formula.evaluate(POINTS)
    np.testing.assert_array_equal(parse(text, NAMES).evaluate(POINTS), values)
    for point, value in zip(POINTS.tolist(), values, strict=True):
        try:
            expected = float(eval(text, {**vars(math), **dict(zip(NAMES, point, strict=True))}))
        except (ArithmeticError, ValueError, TypeError):
            continue
        assert value == expected or (math.isnan(value) and math.isnan(expected))


@pytest.mark.parametrize("text", [*(f"{name}(x)" for name in op.FUNCTIONS), "x**3", "x**2", "x**-0.3", "2**x"])
def test_fast_evaluator_agrees_with_the_c_library(text):
    rng = np.random.default_rng(1)
    wide = rng.choice([-1, 1], 300) * 10 ** rng.uniform(-30, 6, 300)
    inputs = np.concatenate([rng.uniform(-4, 4, 300), wide, [0, 1, -1, 709, 711, -700, np.nan]])[:, None]
    formula = parse(text, ["x"])
    np.testing.assert_allclose(
        np.nan_to_num(fast_values(formula, inputs), nan=np.nan, posinf=np.nan, neginf=np.nan),
        formula.evaluate(inputs),
        rtol=2e-13 if "**" in text else 2e-15,
        atol=1e-300,
    )


@pytest.mark.parametrize("text", [*(f"a*{name}(b*x)" for name in op.FUNCTIONS), "(a + x)**b", "(a - x)/(b*x)"])
def test_gradient_matches_finite_differences(text):
    constants = np.array([1.3, 0.7])
    formula = parse(text, ["x"], free_constants=True).with_constants(constants)
    inputs = np.linspace(0.1, 1.2, 150)[:, None]
    for index, step in enumerate(1e-6 * np.eye(2)):
        above, below = (formula.with_constants(constants + sign * step).evaluate(inputs) for sign in (1, -1))
        np.testing.assert_allclose(formula.gradient(inputs)[:, index], (above - below) / 2e-6, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os')", "use only"),
        ("x.real", "use only"),
        ("y + 1", "'y' is not one of the variables"),
        ("gamma(x)", "'gamma' is not one of the functions"),
        ("x +", "invalid syntax"),
        ("1e999", "too large"),
        ("+".join("x" * 100), "at most 127 nodes"),
        ("-" * 1900 + "x", "nested too deeply"),
        ("x" * 3000, "at most 2000 characters"),
    ],
)
def test_parser_names_the_cause(text, cause):
    with pytest.raises(FormulaError, match=cause):
        parse(text, ["x"])


def test_variables_shadow_keywords_and_numbers():
    assert parse("lambda^2 + e*1e3 + µ", ["lambda", "e", "µ"]).evaluate(np.array([[3.0, 2.0, 1.0]])) == [2010]


@pytest.mark.parametrize("codes", [b"", bytes([op.ADD]), bytes([op.VARIABLE] * 2), bytes([op.VARIABLE, 25])])
def test_malformed_programs_never_reach_a_kernel(codes):
    with pytest.raises(ValueError, match="not a postfix program"):
        Formula(codes, (0.0,) * len(codes))


def test_constants_print_to_the_digits_that_their_errors_support():
    assert [rounded(6251.37, 12), rounded(2.41234e7, 3e5), rounded(0.0421234, 0.1)] == ["6250", "2.41e7", "0.042"]
    formula = parse("a*x/(b + x)", ["x"], free_constants=True).with_constants([3.70123, 0.418765])
    assert to_text(formula, ["x"], [0.02, 0.004]) == "3.7*x/(0.419 + x)"
