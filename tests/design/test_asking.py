"""What holds for every strategy: batches, pending points, pools, streams and infeasible regions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from lawseeker.design.asking import assess, choose, propose
from lawseeker.design.errors import DesignError, ExhaustedSpace, ImpossibleSpace
from lawseeker.design.space import Space
from lawseeker.design.strategies.registry import STRATEGIES
from lawseeker.design.variable import Variable

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RIVALS = ["k*a + b", "k*a + b*c", "a/(b - 0.5)", "log(a - 0.2)", "exp(900*c)"]
EVERY_WAY = pytest.mark.parametrize(
    ("strategy", "goal"), [*((name, "discover") for name in STRATEGIES), ("auto", "maximize")]
)


@EVERY_WAY
def test_a_batch_is_rounded_allowed_new_and_repeatable(situation, rng, strategy, goal):
    variables = [Variable.of("a", 0, 1, step=0.05), Variable.of("b", 0.01, 1, "log"), Variable.of("c", values=[0, 1])]
    space = Space(variables, ["a + b <= 1"])
    labelled = propose(situation(space), 8, rng, strategy)
    pending = propose(situation(space, labelled, rivals=RIVALS, error=0.1, goal=goal), 3, rng, strategy)
    present = situation(space, labelled, rivals=RIVALS, error=0.1, pending=pending, goal=goal)
    batch, again = (propose(present, 24, np.random.default_rng(1), strategy) for _ in range(2))
    a, b, c = batch.T
    assert np.array_equal(batch, again)
    assert len(np.unique(np.vstack([labelled, pending, batch]), axis=0)) == 35
    assert set(a) <= {k / 20 for k in range(21)}
    assert set(c) <= {0, 1}
    assert b.min() >= 0.01
    assert (a + b).max() <= 1 + 1e-12


@EVERY_WAY
def test_a_finite_space_is_used_to_its_last_point(box, situation, rng, strategy, goal):
    space = box("abc", "a + b + c == 1", step=0.25)  # 15 points
    labelled = propose(situation(space), 9, rng, strategy)
    rest = propose(situation(space, labelled, rivals=RIVALS, goal=goal), 96, rng, strategy)
    assert len(rest) == len(np.unique(np.vstack([labelled, rest]), axis=0)) - 9 == 6
    with pytest.raises(ExhaustedSpace, match="exhausted"):
        propose(situation(space, labelled, rivals=RIVALS, pending=rest[1:], infeasible=rest[0], goal=goal), 1, rng)


@EVERY_WAY
def test_a_pool_yields_each_eligible_row_once(box, situation, rng, strategy, goal):
    pool = rng.random((40, 3)) / 2
    pool[10], pool[11], pool[12] = [0.9, 0.9, 0.5], [0.1, 0.1, 7], pool[0]
    present = situation(box("abc", "a + b <= 1"), pool[:8], rivals=RIVALS, pending=pool[8:10], goal=goal)
    assert sorted(choose(present, pool, 40, rng, strategy)) == list(range(13, 40))
    with pytest.raises(ExhaustedSpace, match="pool is exhausted"):
        choose(present, pool[:13], 1, rng, strategy)


@EVERY_WAY
def test_a_stream_takes_some_points_and_passes_over_most(box, situation, rng, strategy, goal):
    present = situation(box("abc"), rng.random((8, 3)), rivals=["a*b", "a + b", "a*b*c", "b"], goal=goal)
    assert 1 <= sum(assess(present, point, rng, strategy).worthwhile for point in rng.random((24, 3))) <= 12


def test_the_last_free_point_of_a_large_grid_is_found(box, situation, rng):
    everywhere = np.mgrid[:201, :201].reshape(2, -1).T / 200
    present = situation(box("ab", step=0.005), np.delete(everywhere, 777, axis=0))
    assert propose(present, 5, rng).tolist() == [everywhere[777].tolist()]


def test_a_thousand_points_keep_apart_from_each_other_and_from_pending_ones(box, situation, rng):
    pending = propose(situation(box("abc")), 96, rng)
    batch = propose(situation(box("abc"), pending=pending), 1000, rng)
    assert len(batch) == 1000
    assert min(pdist(batch).min(), cdist(batch, pending).min()) > 0.02  # random points come within about 0.008


def test_a_plate_with_one_temperature_and_triplicates(box, situation, rng):
    plate = propose(situation(box("Tabc", "a + b + c == 1")), 96, rng, shared=["T"], replicates=3, fixed={"c": 0.2})
    assert np.unique(plate, axis=0, return_counts=True)[1].tolist() == [3] * 32
    assert len(set(plate[:, 0])) == 1
    assert set(plate[:, 3]) == {0.2}
    np.testing.assert_allclose(plate[:, 1] + plate[:, 2], 0.8)


def test_an_observed_input_is_held_at_its_latest_value_unless_one_is_given(situation, rng):
    space = Space([Variable.of("a", values=[1, 2, 3]), Variable.of("humidity", 20, 80, controlled=False)])
    present = situation(space, [[1, 30], [2, 45]], pending=[[3, np.nan]])
    assert propose(present, 3, rng).tolist() == [[1, 45]]
    assert sorted(propose(present, 3, rng, fixed={"humidity": 95}).tolist()) == [[1, 95], [2, 95]]


def test_labels_from_far_outside_the_bounds_do_no_harm(situation, rng):
    space = Space([Variable.of("a", 1, 10, "log")])
    batch = propose(situation(space, [-5, 0, 1e300, 3], [1, 2, 3, 4], ["k*a"], error=0.1), 4, rng)
    assert space.allows(batch).sum() == 4


@pytest.mark.parametrize(
    ("request_", "error", "cause"),
    [
        ({"count": 0}, DesignError, "1 to 1,000"),
        ({"count": 1001}, DesignError, "1 to 1,000"),
        ({"count": 8, "replicates": 3}, DesignError, "sets of 3"),
        ({"count": 1, "strategy": "best"}, DesignError, "choose from auto, uniform"),
        ({"count": 2, "shared": ["T"]}, DesignError, "'T' is not one of the variables"),
        ({"count": 1, "fixed": {"a": 3}}, DesignError, "cannot fix a at 3"),
        ({"count": 1, "fixed": {"a": np.nan}}, DesignError, "cannot fix a at nan"),
        ({"count": 1, "fixed": {"a": 0.9, "b": 0.9}}, ImpossibleSpace, "a = 0.9"),
    ],
)
def test_a_bad_request_names_its_cause(box, situation, rng, request_, error, cause):
    with pytest.raises(error, match=cause):
        propose(situation(box("ab", "a + b <= 1")), rng=rng, **request_)


def test_a_bad_pool_names_the_row(box, situation, rng):
    with pytest.raises(DesignError, match="row 1: b must be a finite number"):
        choose(situation(box("ab")), np.array([[0, 0], [0, np.nan]]), 1, rng)


def test_the_one_telling_row_of_a_large_pool_is_chosen(box, situation, rng):
    pool = rng.random((100_000, 2)) / 2
    pool[54_321] = 0.95
    present = situation(box("ab"), pool[:10], rivals=["a", "a + (a*b)**8"])
    assert choose(present, pool, 8, rng)[0] == 54_321


def test_a_stream_wants_the_point_that_separates_the_rivals(box, situation, rng):
    present = situation(box("a"), [0, 0.2, 0.4, 0.6, 0.8], rivals=["a", "a + a**40"])
    offers = [assess(present, np.array([value]), rng) for value in (0.99, 0.21, 0.4, 1.5)]
    assert [offer.worthwhile for offer in offers] == [True, False, False, False]
    assert "already labelled" in offers[2].reason
    assert "out of bounds" in offers[3].reason


@pytest.mark.parametrize("strategy", ["auto", "uniform", "distance"])
def test_an_infeasible_region_is_learnt_and_the_rest_still_explored(box, situation, rng, strategy):
    points = np.empty((0, 2))
    for _ in range(50):
        bad = points.sum(axis=1) > 1.225  # 30% of the square
        present = situation(box("ab"), points[~bad], infeasible=points[bad])
        points = np.vstack([points, propose(present, 1, rng, strategy)])
    late = points[20:].sum(axis=1)
    assert (late > 1.225).sum() <= 3
    assert (late > 0.9).sum() >= 3
