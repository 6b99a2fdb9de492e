import math

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.formula import operators as op
from lawseeker.formula.evaluator import aligned_zeros, evaluate, new_tape, padded
from lawseeker.formula.formula import Formula
from lawseeker.formula.kernels import KERNELS
from lawseeker.formula.parser import FormulaError, parse
from lawseeker.formula.printer import shortest, to_python
from lawseeker.formula.tree import apply, constant, number, variable

UNARY = [name for name, code in op.FUNCTIONS.items() if op.TABLE[code].arity == 1]
PIECEWISE = ["min(a*x, b)", "a*sqrt(max(0, x - b))", "a*x if x < 0.5 else log(b*(x - 0.5))"]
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
        st.builds(
            apply, st.sampled_from([code for code in op.OPERATORS.values() if op.TABLE[code].arity == 2]), inner, inner
        ),
        st.builds(apply, st.sampled_from([op.RECIPROCAL, *map(op.FUNCTIONS.get, UNARY)]), inner),
        st.builds(apply, st.just(op.IF), inner, inner, inner, inner),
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
        except ArithmeticError, ValueError, TypeError:
            continue
        assert value == expected or (math.isnan(value) and math.isnan(expected))


@pytest.mark.parametrize("text", [*(f"{name}(x)" for name in UNARY), "x**3", "x**2", "x**-0.3", "2**x"])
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


@pytest.mark.parametrize("text", [*(f"a*{name}(b*x)" for name in UNARY), "(a + x)**b", "(a - x)/(b*x)", *PIECEWISE])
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
        ("__import__('os')", "not one of the functions"),
        ("x.real", "use only"),
        ("y + 1", "'y' is not one of the variables"),
        ("gamma(x)", "'gamma' is not one of the functions"),
        ("min(x)", "min takes two or more"),
        ("1 if x == 2 else 3", "compares with <"),
        ("1 if x > 1 and x < 2 else 3", "as x < c and a < x < b do"),
        ("x +", "invalid syntax"),
        ("1e999", "too large"),
        ("+".join("x" * 130), "at most 255 nodes"),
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


@settings(derandomize=True)
@given(st.floats(0, allow_infinity=False))
def test_numbers_are_printed_briefly_and_read_back_the_same(value):
    assert float(shortest(value)) == value and len(shortest(value)) <= len(repr(value)) + 1


def test_zeros_need_no_counting():
    assert list(map(shortest, [6250.0, 2.41e7, 1234567.0, 0.042, 3e-9])) == [
        "6250",
        "2.41e7",
        "1234567",
        "0.042",
        "3e-9",
    ]


@pytest.mark.parametrize("code", op.TABLE, ids=[entry.name for entry in op.TABLE.values()])
def test_each_operator_has_every_part_and_is_what_its_entry_says(code):
    entry = op.TABLE[code]
    assert code in KERNELS and (entry.cost > 0) == entry.is_searched and entry.odds > 0
    if entry.arity > 1:
        return
    assert entry.power or (entry.spellings and all(entry.spellings) and entry.bits)
    function = Formula.from_tree(apply(code, variable(0)))

    def at(points):
        return fast_values(function, points[:, None])

    points = np.linspace(-3.05, 2.95, 31)
    is_inside = (entry.domain[0] <= points) & (points <= entry.domain[1])
    np.testing.assert_array_equal(np.isfinite(at(points)), is_inside)
    points = points[is_inside]
    np.testing.assert_allclose(at(points), list(map(entry.value, points)))
    for parity in (op.EVEN, op.ODD) if not entry.power else ():
        assert np.allclose(at(-points), parity * at(points)) == (entry.parity == parity)
    assert np.allclose(at(points + (entry.period or math.tau)), at(points)) == bool(entry.period)
    assert entry.is_transcendental == (np.ptp(at(points / 2) / at(points)) > 1e-9)
    if entry.undoes:
        np.testing.assert_allclose(parse(f"{entry.name}({entry.undoes}(x))", "x").evaluate(np.array([[0.3]])), 0.3)


def test_a_variable_hides_the_function_of_its_name():
    assert parse("2*abs + sinh(abs)", ["abs"]).evaluate(np.zeros((1, 1))) == [0]
    with pytest.raises(FormulaError, match="abs is a variable here"):
        parse("abs(abs)", ["abs"])


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="only `make test-bounds` checks bounds")
def test_the_bounds_checks_cover_whole_lanes():
    with pytest.raises(IndexError):
        evaluate(parse("x", "x").to_program(), padded(POINTS.T), new_tape(), aligned_zeros(1, 16))


@pytest.mark.parametrize(
    "text",
    ["1 if x <= 2 else 0", "1 if x >= 2 else 0", "x if 1 <= x < 3 else -1", "min(x, 2, 4 - x)", "1/x if x > 0 else 7"],
)
def test_conditions_mean_what_they_mean_in_python(text):
    points = np.arange(-1.0, 5.0)
    formula, expected = parse(text, ["x"]), [eval(text, {"x": x}) for x in points.tolist()]
    assert formula.evaluate(points[:, None]).tolist() == fast_values(formula, points[:, None]).tolist() == expected
