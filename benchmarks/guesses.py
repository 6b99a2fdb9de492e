"""The scientist's own models, on simulated labels: choosing among them, their constants, and constants by level."""

import argparse
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.campaign import Campaign, print_header, print_row
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable
from lawseeker.fitting.estimates import estimates
from lawseeker.formula.catalogue import Guess
from lawseeker.formula.formula import Formula
from lawseeker.formula.guesses import Vocabulary
from lawseeker.library import fit
from lawseeker.search.population import Population
from lawseeker.search.settings import Budget, Settings

MOST_LABELS = 128
SURE = 0.95
_CHECKED = (*range(4, 16), *range(16, 32, 2), *range(32, 64, 4), *range(64, MOST_LABELS + 1, 8))


class Problem(NamedTuple):
    variables: dict[str, tuple]
    guesses: list[str]  # the first is true
    constants: dict[str, float]
    noise: float  # additive

    @property
    def formulas(self) -> tuple[Formula, ...]:
        return tuple(Vocabulary(list(self.variables)).guess(Guess(text)) for text in self.guesses)

    @property
    def space(self) -> Space:
        return Space([Variable.of(name, *bounds) for name, bounds in self.variables.items()])

    def measure(self, points: np.ndarray, rng: np.random.Generator, **changed: float) -> np.ndarray:
        law = self.formulas[0]
        law = law.with_constants((self.constants | changed)[each.name] for each in law.parameters)
        return law.evaluate(points) + self.noise * rng.normal(size=len(points))


INHIBITION = ["V*S/(K*(1 + I/Ki) + S)", "V*S/((K + S)*(1 + I/Ki))", "V*S/(K + S*(1 + I/Ki))", "V*S/(K + S)"]
PROBLEMS = {
    "inhibition": Problem({"S": (0, 30), "I": (0, 10)}, INHIBITION, {"V": 10, "K": 2, "Ki": 6}, 0.5),
    "saturation": Problem(
        {"x": (0, 40)},
        ["V*x/(K + x)", "V*(1 - exp(-x/K))", "V*tanh(x/K)", "V*x**K"],
        {"V": 10, "K": 2},
        0.4,
    ),
    "reaction order": Problem(
        {"t": (0, 150), "T": (450, 600)},
        [
            form.replace("k", "t*exp(a - b*(1000/T - 1.9))")
            for form in ("1/(1 + k)", "exp(-k)", "(1 + 2*k)**-0.5", "(1 + 3*k)**(-1/3)")
        ],
        {"a": -3.5, "b": 5},
        0.05,
    ),
    "decay": Problem(
        {"t": (0, 30)},
        ["A*exp(-(t/k)**n)", "A*exp(-t/k)", "A/(1 + t/k)", "A/(1 + (t/k)**2)"],
        {"A": 10, "k": 2.5, "n": 0.7},
        0.15,
    ),
    "surface reaction": Problem(
        {"a": (0, 10), "b": (0, 10)},
        ["k*a*b/(1 + P*a + Q*b)**2", "k*a*b/(1 + P*a + Q*b)", "k*a*b/((1 + P*a)*(1 + Q*b))", "k*a**P*b**Q"],
        {"k": 2, "P": 0.3, "Q": 0.15},
        0.5,
    ),
    "dose response": Problem(
        {"c": (0.01, 100, "log")},
        ["top/(1 + (c/K)**n)", "top/(1 + c/K)", "top*exp(-c/K)", "top*exp(-(c/K)**n)"],
        {"top": 100, "K": 1.5, "n": 1.6},
        3.0,
    ),
}


def populations(problem: Problem, seed: int, is_even: bool) -> Iterator[tuple[int, Population]]:
    """An even design is laid out afresh for each number of labels, from bound to bound."""
    campaign = Campaign(problem.space, Budget(steps=6), seed)
    campaign.settings = Settings(guesses=problem.formulas, proposers=())
    for count in _CHECKED if is_even else range(1, MOST_LABELS + 1):
        if is_even:
            campaign.data, points = (
                campaign.data.take(slice(0)),
                problem.space.from_unit(_lattice(count, len(problem.space))),
            )
        else:
            points = campaign.ask()
        campaign.tell(points, problem.measure(points, campaign.rng))
        if count in _CHECKED:
            yield count, campaign.population


def _lattice(count: int, variables: int) -> np.ndarray:
    """Equal steps along the first variable, and the golden ratio's along the second."""
    ranks = [np.arange(count), np.argsort(np.argsort(np.arange(count) * 0.6180339887 % 1))]
    return np.column_stack(ranks[:variables]) / (count - 1)


def needed(problem: Problem, seeds: int, is_even: bool, is_met: Callable[[Population], bool]) -> int:
    """The labels with which three runs in four meet the aim."""
    runs = [populations(problem, seed, is_even) for seed in range(seeds)]
    for steps in zip(*runs, strict=True):
        if np.mean([is_met(population) for _, population in steps]) >= 0.75:
            return steps[0][0]
    return MOST_LABELS


def design(seeds: int) -> None:
    print_header("Problem", "To choose: ours", "Even", "To pin: ours", "Even", "Error aimed at")
    ratios = []
    for name, problem in PROBLEMS.items():
        alone = problem._replace(guesses=problem.guesses[:1])
        aim = _largest_error(alone, alone.space.from_unit(_lattice(60, len(alone.space))))

        def is_chosen(population: Population, truth: str = problem.guesses[0]) -> bool:
            return population.models[0].guess == truth and population.models[0].support >= SURE

        counts = [needed(problem, seeds, is_even, is_chosen) for is_even in (False, True)]
        pinned = (
            next(n for n, points in _designs(alone, seed) if _largest_error(alone, points) <= aim or n == MOST_LABELS)
            for seed in range(seeds)
        )
        counts += [float(np.median(list(pinned))), 60]
        ratios.append([counts[0] / counts[1], counts[2] / counts[3]])
        print_row(name, *counts, f"{aim:.1%}")
    print("\nOurs over even, geometric means:", np.exp(np.log(ratios).mean(axis=0)).round(2))


def _designs(problem: Problem, seed: int) -> Iterator[tuple[int, np.ndarray]]:
    campaign = Campaign(problem.space, Budget(steps=6), seed)
    campaign.settings = Settings(guesses=problem.formulas, proposers=())
    for count in itertools.count(1):
        campaign.tell(points := campaign.ask(), problem.measure(points, campaign.rng))
        yield count, campaign.data.inputs


def _largest_error(problem: Problem, points: np.ndarray) -> float:
    """The largest relative error that labels at these points leave in a constant, at its true value."""
    law = problem.formulas[0]
    law = law.with_constants(problem.constants[each.name] for each in law.parameters)
    slopes = law.free_gradient(points) * np.array(law.constants)[law.free_leaves] / problem.noise
    return float(np.sqrt(np.linalg.inv(slopes.T @ slopes + 1e-9 * np.eye(slopes.shape[1])).diagonal().max()))


def cover(seeds: int) -> None:
    print_header("Problem", "Constants inside their intervals: 10 rows", "30 rows", "16 chosen", "True model rejected")
    for name, problem in PROBLEMS.items():
        shares, rejected = [], []
        for rows in (10, 30):
            hits, points = [], problem.space.from_unit(_lattice(rows, len(problem.space)))
            for seed in range(10 * seeds):
                labels = problem.measure(points, np.random.default_rng(seed))
                found = fit(points, labels, names=list(problem.variables), guesses=problem.guesses, only_guesses=True)
                model = next(each for each in found.population.guesses if each.guess == problem.guesses[0])
                hits += [
                    each.low <= problem.constants[each.name] <= each.high for each in estimates(model, found.names)
                ]
                rejected.append(model.judgement.is_rejected)
            shares.append(f"{np.mean(hits):.1%}")
        hits = []
        for seed in range(3 * seeds):
            population = next(each for count, each in populations(problem, seed, is_even=False) if count == 16)
            model = next(each for each in population.guesses if each.guess == problem.guesses[0])
            hits += [each.low <= problem.constants[each.name] <= each.high for each in estimates(model, found.names)]
        print_row(name, *shares, f"{np.mean(hits):.1%}", f"{sum(rejected)} of {len(rejected)}")


def groups(seeds: int) -> None:
    """Two to five levels of 12 rows at 3% noise. Each constant is shared, or spreads over a factor of two."""
    forms = {
        "V*x/(K + x)": ({"V": 10, "K": 2}, (0.2, 20, "log")),
        "A*exp(-k*x) + c": ({"A": 10, "k": 0.4, "c": 2}, (0, 12)),
        "lo + (hi - lo)/(1 + (x/K)**n)": ({"lo": 10, "hi": 100, "K": 1, "n": 1.3}, (0.01, 100, "log")),
        "a*x**p": ({"a": 3, "p": 0.6}, (0.1, 10, "log")),
    }
    print_header("Form", "Divided rightly, given the form", "With no guess: as many values as the truth, and as close")
    for text, (constants, bounds) in forms.items():
        problem, right = Problem({"x": bounds}, [text], constants, 0.0), []
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            levels, apart = int(rng.integers(2, 6)), {name for name in constants if rng.random() < 0.5}
            values = {name: constants[name] * 2 ** rng.permutation(np.linspace(-0.5, 0.5, levels)) for name in apart}
            points = problem.space.from_unit(_lattice(12, 1))
            clean = np.hstack(
                [problem.measure(points, rng, **{k: v[n] for k, v in values.items()}) for n in range(levels)]
            )
            table = [[f"level {level}", x] for level in range(levels) for x in points[:, 0]]
            labels = clean * rng.normal(1, 0.03, len(clean))
            given = fit(table, labels, names=["g", "x"], guesses=[text], only_guesses=True).rivals[0]
            found = fit(table, labels, names=["g", "x"], steps=12)
            is_close = np.std(found.predict(table).value / clean) < 0.03
            count = len(constants) + len(apart) * (levels - 1)
            right.append(
                (
                    {e.name for e in given.parameters if e.level} == apart,
                    is_close and len(found.rivals[0].parameters) == count,
                )
            )
        print_row(f"`{text}`", *(f"{each} of {seeds}" for each in np.sum(right, axis=0)))


def main() -> None:
    parts = {part.__name__: part for part in (design, cover, groups)}
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("parts", nargs="+", choices=parts)
    arguments.add_argument("--seeds", type=int, default=8)
    options = arguments.parse_args()
    for name in options.parts:
        parts[name](options.seeds)


if __name__ == "__main__":
    main()
