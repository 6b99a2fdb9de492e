"""StackGP's variations and tournaments, which only kernels can call, so each is wrapped in one here."""

import numba
import numpy as np
import pytest

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.formula.printer import to_python
from lawseeker.formula.program import Program
from lawseeker.formula.randomness import new_stream
from lawseeker.search.evolution import variation
from lawseeker.search.evolution.alphabet import new_alphabet
from lawseeker.search.evolution.pool import ERROR, LONGEST, pool_of
from lawseeker.search.evolution.selection import TOURNAMENT, hold_tournaments

NAMES = ["x", "a", "b", "c"]
ALPHABET = new_alphabet([op.DIVIDE, op.SIN], np.ones((1, 1)))  # new code reads only x


@numba.njit
def _vary(kind, parent, donor, child, alphabet, stream):
    if kind == variation.MUTATIONS:
        edit = variation.cross(parent.codes, donor.codes, stream)
    else:
        edit = variation.mutate(kind, parent, donor, alphabet, stream)
    return variation.splice(parent, donor, edit, child, alphabet, stream)


def blank(length):
    return Program(np.zeros(length, np.uint8), np.zeros(length))


def offspring(kind, parent, donor=None):
    """All the children that 600 tries give, with every new leaf written as x. `Formula` refuses a malformed one."""
    stream, child, donor = new_stream(np.random.default_rng(0)), blank(LONGEST), donor or blank(2 * LONGEST)
    children = set()
    for _ in range(600):
        if length := _vary(kind, parse(parent, NAMES).to_program(), donor, child, ALPHABET, stream):
            codes = np.where(child.codes <= op.NUMBER, op.VARIABLE, child.codes).astype(np.uint8)
            children.add(to_python(Formula.from_program(Program(codes[:length], child.values[:length])), NAMES))
    return children


@pytest.mark.parametrize(
    ("kind", "parent", "children"),
    [
        (variation.REPLACE_LEAF, "exp(a*b)", {"exp(x*b)", "exp(a*x)"}),
        (variation.REPLACE_OPERATOR, "exp(a*b)", {"exp(a/b)", "exp(sin(a))", "sin(a*b)", "a*b/x"}),
        (variation.PUSH, "exp(a*b)", {"exp(sin(a)*b)", "exp(a/x*b)", "exp(x/a*b)"}),
        (variation.POP, "exp(a*b) + c", {"exp(x*b) + c", "exp(x) + c", "x + c", "x"}),
        (variation.INSERT, "exp(a)", {"exp(sin(a))", "exp(a/x)", "exp(x/a)", "sin(exp(a))", "exp(a)/x", "x/exp(a)"}),
        (variation.APPEND, "a*b", {"sin(a*b)", "a*b/x", "x/(a*b)"}),
    ],
)
def test_each_mutation_gives_exactly_its_own_children(kind, parent, children):
    assert offspring(kind, parent) == children


def test_crossover_swaps_operators_with_their_leaves():
    children = offspring(variation.MUTATIONS, "exp(a)", parse("log(b*c)", NAMES).to_program())
    inside = {"a", "a*c", "log(a)", "log(a*c)"}
    assert children == {*inside, *(f"exp({text})" for text in inside), "exp(a)*c", "log(exp(a))", "log(exp(a)*c)"}


@pytest.mark.parametrize("parent", ["a", "(a + b)*(b - c/(a + c))", "+".join("a" * (LONGEST // 2))])
def test_repair_leaves_every_cross_with_random_code_well_formed(parent):
    assert len(offspring(variation.CROSS_WITH_RANDOM, parent)) > 50


def test_tournaments_favour_the_pareto_front():
    pool = pool_of([parse(text, NAMES) for text in ("a", "a*b", "a*c", "a*b*c")])
    pool.fits[:, ERROR] = [0.5, 0.1, 0.2, 0.9]
    winners = np.zeros(4000 + TOURNAMENT, int)
    numba.njit(lambda *arguments: hold_tournaments(*arguments))(pool, winners, new_stream(np.random.default_rng(0)))
    # An entrant wins if none of the four others dominates it: 0, 0, 1 and 3 of the pool's members do.
    odds = (1 - np.array([0, 0, 1, 3]) / 4) ** (TOURNAMENT - 1)
    np.testing.assert_allclose(np.bincount(winners[:-TOURNAMENT], minlength=4) / 4000, odds / odds.sum(), atol=0.03)
