import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.formula.printer import to_python
from lawseeker.formula.rewriting import rewrites, simplified
from lawseeker.formula.round_numbers import RoundNumber, roundest
from lawseeker.formula.tree import apply, constant, number, variable
from tests.experiments import NAMES, formula

POINTS = np.random.default_rng(0).uniform(0.6, 1.7, (12, 3))


def trees(leaves, binary, unary, *more):
    def grown(inner):
        pairs = st.builds(apply, st.sampled_from(binary), inner, inner)
        return st.one_of(pairs, pairs, st.builds(apply, st.sampled_from(unary), inner), *(each(inner) for each in more))

    return st.recursive(leaves, grown, max_leaves=6)


def conditional(inner):
    return st.builds(apply, st.just(op.IF), inner, inner, inner, inner)


variables = st.integers(0, 2).map(variable)
sizes = st.sampled_from([0.3, 0.5, 1, 1.37, 2, math.pi])
positive_leaves = st.one_of(variables, variables, sizes.map(number), sizes.map(constant))
exponents = st.builds(lambda kind, value: kind(value), st.sampled_from([number, constant]), sizes | st.just(-1.5))
# Rewriting may assume that whatever stands under a root, a power or a logarithm is positive.
positive = trees(
    positive_leaves,
    [op.ADD, op.MULTIPLY, op.DIVIDE],
    [op.SQRT, op.SQUARE, op.RECIPROCAL, op.TANH],
    lambda inner: st.builds(apply, st.just(op.POWER), inner, exponents),
)
signed = trees(
    st.one_of(positive_leaves, positive, st.builds(apply, st.sampled_from([op.LOG, op.EXP]), positive)),
    [op.ADD, op.SUBTRACT, op.SUBTRACT, op.MULTIPLY, op.DIVIDE, op.MIN, op.MAX],
    [op.SQUARE, op.SIN, op.COS, op.ATAN, op.EXP, op.COSH, op.ERF, op.ABS],
    conditional,
)
extremes = st.sampled_from([0, -1, 0.5, -2.5, 1e-300, 1e300, -1e200, 700])
wild = trees(
    st.one_of(variables, extremes.map(number), extremes.map(constant)),
    [code for code in op.OPERATORS.values() if op.TABLE[code].arity == 2],
    [code for code in op.OPERATORS.values() if op.TABLE[code].arity == 1],
    conditional,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(signed.filter(lambda tree: tree.size < 40).map(Formula.from_tree))
def test_every_rewrite_keeps_the_values(original):
    values = original.evaluate(POINTS)
    parts = np.array([Formula.from_tree(node).evaluate(POINTS) for node in original.tree.postfix()])
    is_well_conditioned = ((np.abs(parts) < 50) & (np.abs(parts) > 1e-6)).all(axis=0)
    for rewrite in rewrites(original):
        kept = rewrite.evaluate(POINTS[is_well_conditioned])
        np.testing.assert_allclose(kept, values[is_well_conditioned], 1e-6, 1e-8, err_msg=to_python(rewrite, NAMES))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(wild.map(Formula.from_tree))
def test_rewrites_of_undefined_and_overflowing_formulas_can_be_printed_and_read_back(original):
    for rewrite in rewrites(original):
        assert parse(to_python(rewrite, NAMES), NAMES).columns <= original.columns


@pytest.mark.parametrize(
    ("raw", "spelling"),
    [
        ("a*a*b/a/c/c", "a*b/c**2"),
        ("0.5*a*b*b", "a*b**2/2"),
        ("a + b - a + 0*c", "b"),
        ("a*b/(c*c)*0.07957747154594767", "a*b/(4*pi*c**2)"),
        ("6.283185307179586*a**0.5*b**-0.5", "2*pi*sqrt(a/b)"),
        ("a/(1 - b*b/c/c)**0.5", "a/sqrt(1 - (b/c)**2)"),
        ("exp(a)*exp(-b)", "exp(a - b)"),
        ("exp(2*log(a))", "a**2"),
        ("-a*(b - c)", "a*(c - b)"),
        ("-sin(-a)", "sin(a)"),
        ("-cos(17*a + pi/2)", "sin(17*a)"),
        ("sin(pi/2 - a)", "cos(a)"),
        ("-cos(a - pi)", "cos(a)"),
        ("cos(a + 1)", "cos(1 + a)"),
        ("a if 2*b + 1 < 4 else c", "a if b < 1.5 else c"),
        ("a if 3 - b < 1 else c", "a if b > 2 else c"),
        ("max(a - 1, 0) + min(2, b)", "min(b, 2) + max(0, a - 1)"),
        ("-a*log(b/c)", "a*log(c/b)"),
    ],
)
def test_laws_are_spelt_as_a_scientist_would(raw, spelling):
    assert to_python(simplified(formula(raw)), NAMES) == spelling


@pytest.mark.parametrize(
    ("raw", "value", "spelling"),
    [("exp(k*a)", -1 / 3.46, "exp(-a/3.46)"), ("k*a/b", 1 / 0.34, "a/(0.34*b)"), ("k*a", 0.25, "0.25*a")],
)
def test_a_constant_is_a_divisor_where_only_that_is_a_short_decimal(raw, value, spelling):
    assert to_python(simplified(formula(raw, value)), NAMES) == spelling


def test_redundant_constants_merge():
    assert simplified(formula("k*a*k + k*a + k + k", 2, 3, 1.5, 0.25, 0.5)) == formula("k + k*a", 0.75, 7.5)


def test_common_factors_come_out_and_brackets_are_multiplied_out():
    assert formula("a*(b + c)") in rewrites(formula("a*b + a*c"))
    assert formula("a**2 - b**2") in rewrites(formula("(a + b)*(a - b)"))


def test_a_product_of_many_brackets_is_not_multiplied_out():
    names = [f"x{column}" for column in range(64)]
    product = parse("*".join(f"({a} + {b})" for a, b in zip(names[::2], names[1::2], strict=True)), names)
    assert rewrites(product)[0].size == product.size == 127


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (2 / 3, RoundNumber(2, 3)),
        (4 * math.pi, RoundNumber(4, 1, 1)),
        (1 / math.sqrt(2 * math.pi), RoundNumber(1, 2, -1, True)),
        (97, RoundNumber(97)),
        (9.81, None),
        (1e30, None),
    ],
)
def test_round_numbers_are_recognised(size, expected):
    assert roundest(size, 1e-9 * size) == expected
