import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lawseeker.fitting.data import Data
from lawseeker.fitting.problem import new_problem
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.search.evolution.generations import new_nursery
from lawseeker.search.evolution.pool import ELITES, ERROR, new_pool, phenotype, pool_of
from lawseeker.search.evolution.runs import Evolution
from lawseeker.search.evolution.selection import take_layers
from lawseeker.search.settings import Settings
from tests.experiments import searched

NAMES = list("uvwxyz")
INPUTS = np.random.default_rng(0).uniform(1, 5, (25, len(NAMES)))


def evolved(labels, inputs=INPUTS, *, steps=1, seeds=(), weights=1.0, seed=0, **options):
    evolution = Evolution(new_problem(inputs, labels, weights), Settings(**options), np.random.default_rng(seed))
    for _ in range(steps):
        seeds = evolution.step(seeds)
    return seeds


def law(text, inputs=INPUTS):
    return parse(text, NAMES).evaluate(inputs)


def unexplained(formula, labels, inputs=INPUTS):
    return np.mean((formula.evaluate(inputs) - labels) ** 2) / labels.var()


def test_finds_a_law_and_aligns_it():
    best = searched(Data.of(INPUTS, law("7.5*u*v/(w + x) - 40")), 24, proposers=("evolution",)).models[0].formula
    fresh = np.random.default_rng(1).uniform(1, 5, INPUTS.shape)
    assert unexplained(best, law("7.5*u*v/(w + x) - 40", fresh), fresh) < 1e-20


@pytest.mark.parametrize("inheritance", ["lamarck", "baldwin"])
def test_tuning_finds_a_constant_inside_a_function(inheritance):
    labels = law("sin(4.37*u)")
    best = evolved(labels, INPUTS[:, :1], steps=4, inheritance=inheritance)[0]
    assert unexplained(best, labels) < 1e-20


def test_each_kind_of_tuning_comes_closer_than_none():
    labels, options = law("sin(4.37*u)"), {"operators": (op.MULTIPLY, op.SIN), "inputs": INPUTS[:, :1], "steps": 2}
    errors = {kind: unexplained(evolved(labels, tuning=kind, **options)[0], labels) for kind in ("none", "bison")}
    polished = unexplained(evolved(labels, tuning="levenberg", **options)[0], labels)
    assert polished < 1e-20 and errors["bison"] < errors["none"]


@pytest.mark.parametrize(("inheritance", "inherited"), [("lamarck", True), ("baldwin", False)])
def test_only_lamarckian_genes_hold_what_was_learned(inheritance, inherited):
    problem = new_problem(INPUTS[:, :1], law("sin(4.37*u)"))
    evolution = Evolution(problem, Settings(inheritance=inheritance), np.random.default_rng(0))
    evolution.step()
    best = evolution.elites
    nodes = np.arange(best.genes.shape[1]) < best.lengths[: best.members[0], None]
    assert (best.genes[: len(nodes)][nodes] == best.learned[: len(nodes)][nodes]).all() == inherited


def test_the_seed_fixes_the_result():
    first, again, other = (evolved(law("exp(u/v)*sin(w*x)"), steps=2, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_seed_from_the_last_round_is_kept_and_realigned():
    hard = "sin(u*v - w)/(x + y**3) + cos(z*u)*tanh(v/w)"
    best = evolved(law(hard), seeds=[parse(f"3*({hard}) + 8", NAMES)])[0]
    assert unexplained(best, law(hard)) < 1e-20


def test_a_group_is_one_atom():
    group = "u**2*v/(w*x*y**3*z)"
    labels = law(f"sin(100*{group})/({group})")
    best = evolved(labels, groups=(parse(f"100*{group}", NAMES),), steps=2)[0]
    assert unexplained(best, labels) < 1e-20


def test_only_the_chosen_operators_appear_whatever_the_seeds():
    formulas = evolved(law("sin(u)"), seeds=[parse("sin(u)", NAMES)], operators=(op.DIVIDE, op.EXP))
    bodies = [formula.tree.children[0].children[1] for formula in formulas]
    assert {node.code for body in bodies for node in body.postfix() if node.children} == {op.DIVIDE, op.EXP}


def test_rows_without_weight_do_not_count():
    labels, weights = law("u/v"), np.ones(len(INPUTS))
    labels[:3], weights[:3] = 1000, 0
    assert unexplained(evolved(labels, weights=weights)[0], law("u/v")) < 1e-20


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    rows=st.integers(1, 140),
    size=st.sampled_from([0, 1e-120, 1, 1e120]),
    operators=st.sets(st.sampled_from(list(op.OPERATORS.values())), min_size=1),
)
def test_any_data_gives_distinct_formulas_that_fit_no_worse_than_the_mean(rows, size, operators):
    rng = np.random.default_rng(rows)
    inputs, labels = rng.normal(size=(rows, 2)), size * rng.normal(size=rows)
    formulas = evolved(labels, inputs, operators=tuple(operators))
    assert len(set(formulas)) == len(formulas) >= (rows > 1)
    if formulas:
        squares = [np.square(formula.evaluate(inputs) - labels).sum() for formula in formulas]
        assert np.nanmin(squares) <= labels @ labels  # NaN where an overflow is hidden, as in tanh(exp(1000))


def test_elites_are_whole_pareto_layers():
    rng = np.random.default_rng(0)
    lengths, errors = rng.integers(1, 20, 200), rng.uniform(size=200)
    chains = [bytes([op.CONSTANT] + [op.SIN] * (length - 1)) for length in lengths]
    source = pool_of([Formula(codes, (index, *[0] * (len(codes) - 1))) for index, codes in enumerate(chains)])
    source.fits[:, ERROR] = errors
    left, expected = set(range(200)), set()
    while len(expected) < ELITES:
        expected |= {i for i in left if not any(lengths[j] <= lengths[i] and errors[j] < errors[i] for j in left)}
        left -= expected

    elites, nursery = new_pool(2 * ELITES), new_nursery()
    source.learned[:] = source.genes
    take_layers(source, elites, nursery.seen, nursery.least)
    assert {phenotype(elites, member).values[0] for member in range(elites.members[0])} == expected
