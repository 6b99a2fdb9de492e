import numpy as np
import pytest
from scipy import integrate, stats

from lawseeker.design.asking import propose
from lawseeker.design.errors import DesignError
from lawseeker.design.optimum import optimum
from lawseeker.design.outlook import expected_improvement

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BOWL = "3 + (a - 0.3)**2 + (b - 0.6)**2"


def ridge(points):
    """Highest, at 1, where a = 0.62 and b = 0.35."""
    a, b = (points - [0.62, 0.35]).T
    return np.exp(-6 * np.abs(a + 0.5 * np.sin(3 * b)) ** 1.7) / (1 + 9 * b**2)


def test_expected_improvement_is_its_integral():
    expected = integrate.quad(lambda gain: gain * stats.norm.pdf(gain, -0.3, 0.5), 0, 10)[0]
    assert expected_improvement(np.array([-0.3, 2, -np.inf]), np.array([0.25, 0, 1])) == pytest.approx([expected, 2, 0])


def test_an_exact_law_is_followed_to_its_optimum_and_then_tested_elsewhere(box, situation, rng):
    first, *others = propose(
        situation(box("ab"), rng.random((8, 2)), rivals=[BOWL], exact=True, goal="minimize"), 4, rng
    )
    assert first == pytest.approx([0.3, 0.6], abs=0.005)
    assert np.linalg.norm(others - first, axis=1).min() > 0.1


@pytest.mark.parametrize(
    ("constraints", "options", "goal", "point", "value"),
    [
        ([], {}, "minimize", [0.3, 0.6], 3),
        ([], {}, "maximize", [1, 0], 3.85),
        (["a + b <= 0.5"], {}, "minimize", [0.1, 0.4], 3.08),
        (["a + b == 1"], {}, "minimize", [0.35, 0.65], 3.005),
        ([], {"step": 0.25}, "minimize", [0.25, 0.5], 3.0125),
    ],
)
def test_the_optimum_of_an_exact_law(box, situation, rng, constraints, options, goal, point, value):
    space = box("ab", *constraints, **options)
    best = optimum(situation(space, rng.random((8, 2)), rivals=[BOWL], exact=True, goal=goal), rng)
    assert best.from_formula
    assert best.point == pytest.approx(point, abs=2e-3)
    assert [best.low, best.value, best.high] == pytest.approx([value] * 3, abs=1e-5)


@pytest.mark.parametrize("rivals", [[], ["0.3 + 0.2*a"]])
def test_progress_where_no_formula_fits(box, situation, rng, rivals):
    points = np.empty((0, 2))
    for _ in range(25):
        present = situation(box("ab"), points, ridge(points), rivals, goal="maximize")
        points = np.vstack([points, propose(present, 1, rng)])
    best = optimum(present, rng)
    assert ridge(points).max() > 0.99
    assert ridge(best.point) > 0.98
    assert not best.from_formula


def test_the_interval_covers_the_truth_under_noise(box, situation, rng):
    covered, widths = 0, []
    for _ in range(20):
        points = propose(situation(box("ab")), 50, rng)
        best = optimum(situation(box("ab"), points, ridge(points) + rng.normal(0, 0.03, 50), goal="maximize"), rng)
        covered += best.low <= ridge(best.point) <= best.high
        widths.append(best.high - best.low)
    assert covered >= 18
    assert np.median(widths) < 0.25


def test_a_noisy_batch_does_not_pile_up_on_the_best_point(box, situation, rng):
    points = rng.random((10, 1))
    present = situation(box("a"), points, points[:, 0] + rng.normal(0, 0.1, 10), goal="maximize")
    batch = np.sort(propose(present, 4, rng)[:, 0])
    assert batch[-1] > 0.9
    assert np.diff(batch).min() >= 0.01


def test_the_optimum_stays_out_of_an_infeasible_region(box, situation, rng):
    points = rng.random((60, 2))
    bad = points[:, 1] > 0.4
    present = situation(box("ab"), points[~bad], rivals=[BOWL], exact=True, infeasible=points[bad], goal="minimize")
    assert optimum(present, rng).point == pytest.approx([0.3, 0.35], abs=0.07)


def test_equal_labels_and_thousands_of_labels_are_handled(box, situation, rng):
    flat = situation(box("ab"), rng.random((6, 2)), np.full(6, 2.5), goal="minimize")
    assert optimum(flat, rng).value == pytest.approx(2.5)
    assert len(propose(flat, 3, rng)) == 3
    points = rng.random((5000, 2))
    assert ridge(optimum(situation(box("ab"), points, ridge(points), goal="maximize"), rng).point) > 0.99


@pytest.mark.parametrize(("goal", "cause"), [("discover", "needs a goal"), ("minimize", "at least 2 labels")])
def test_an_optimum_that_cannot_be_given_says_why(box, situation, rng, goal, cause):
    with pytest.raises(DesignError, match=cause):
        optimum(situation(box("a"), [0.5], goal=goal), rng)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_the_size_of_the_labels_does_not_matter(box, situation, rng, size):
    points = rng.random((12, 1))
    best = optimum(situation(box("a"), points, size * (1 + (points[:, 0] - 0.4) ** 2), goal="minimize"), rng)
    assert best.point == pytest.approx([0.4], abs=0.02)
    assert [best.low / size, best.high / size] == pytest.approx([1, 1], abs=0.01)


def test_an_unsure_pole_is_not_the_optimum(box, situation, rng):
    points = np.linspace(0, 1, 30)
    present = situation(box("a"), points, rivals=["sin(9*a)*a + 1e-7/(2*a - k)"], error=0.01, goal="minimize")
    best = optimum(present, rng)
    assert best.from_formula
    assert best.value == pytest.approx(-0.535, abs=0.01)
