"""Second measurements come first, and are not asked for again and again."""

from dataclasses import replace

import numpy as np
import pytest

from lawseeker.design.asking import propose
from lawseeker.design.optimum import optimum
from lawseeker.design.situation import Output

WILD = 4


@pytest.fixture
def with_typo(box, situation, rng):
    """A study whose leader knows that one label is wild."""
    inputs = rng.random((10, 1))
    labels = (inputs[:, 0] - 0.5) ** 2 - 100 * (np.arange(10) == WILD)
    present = situation(box("a"), inputs, labels, ["(a - 0.5)**2"], exact=True)
    data, population = present.outputs[0].data, present.outputs[0].population
    population = replace(population, models=(replace(population.models[0], suspects=(WILD,)),), digest=data.digest)
    return replace(present, outputs=[Output(data, population)])


def suspect(present):
    return present.labelled[WILD].tolist()


@pytest.mark.parametrize("goal", ["discover", "minimize"])
def test_a_suspect_is_measured_again_first(with_typo, rng, goal):
    first, *others = propose(replace(with_typo, goal=goal, answered=with_typo.labelled), 4, rng).tolist()
    assert first == suspect(with_typo)
    assert first not in others


@pytest.mark.parametrize(("table", "times"), [("pending", 1), ("infeasible", 1), ("answered", 2)])
def test_not_if_that_is_under_way_impossible_or_was_missed_before(with_typo, rng, table, times):
    present = replace(with_typo, **{table: [suspect(with_typo)] * times})
    assert suspect(with_typo) not in propose(present, 4, rng).tolist()


def test_not_against_a_new_constraint(with_typo, box, rng):
    present = replace(with_typo, space=box("a", f"a < {suspect(with_typo)[0] / 2}"))
    assert present.space.allows(propose(present, 4, rng)).all()


def test_a_population_older_than_the_labels_points_at_no_row(with_typo, rng):
    data, population = with_typo.outputs[0].data, with_typo.outputs[0].population
    present = replace(with_typo, outputs=[Output(data.take(slice(3)), population)])
    assert not np.isin(propose(present, 4, rng), data.inputs).any()


def test_a_wild_label_is_not_the_optimum(with_typo, rng):
    assert optimum(replace(with_typo, goal="minimize"), rng).point == pytest.approx([0.5], abs=1e-3)


def test_replicates_are_asked_of_a_rig_only_if_it_hits_its_points(box, output, situation, rng):
    inputs = rng.random((16, 1))
    noisy = output(box("a"), inputs, inputs[:, 0] + rng.normal(0, 0.01, 16), ["k*a"], error=0.01)
    searched = Output(noisy.data, replace(noisy.population, digest=noisy.data.digest))
    present = replace(situation(box("a")), outputs=[searched])
    assert propose(replace(present, answered=inputs), 1, rng) in inputs
    assert propose(replace(present, answered=inputs + 0.001), 1, rng) not in inputs
