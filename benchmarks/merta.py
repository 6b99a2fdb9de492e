"""Merta's two experiments with his operators and settings (Tables 1 to 4), beside his results (Tables 5 to 13).

docs/papers.md lists what his text leaves open, and how it is read here.
"""

from collections.abc import Callable
from typing import NamedTuple

import click
import numpy as np
from scipy.stats import binomtest

from benchmarks.merta_trees import BOX, NEIGHBOURHOOD, Learning, evolve
from lawseeker.fitting.bison import LARGE_HERD, SMALL_HERD, Shape, new_herd
from lawseeker.formula.arrays import Floats
from lawseeker.formula.evaluator import aligned_zeros
from lawseeker.formula.randomness import new_stream


class Variant(NamedTuple):
    herd: Shape
    iterations: int
    his_success: float  # in percent
    his_generation: int | None  # the median of his successful runs
    his_smallest: int | None  # the fewest nodes in a successful tree

    def __str__(self) -> str:
        return f"{self.herd.size} bison, {self.iterations}×" if self.iterations else "none"


class Experiment(NamedTuple):
    title: str
    law: Callable[[Floats], Floats]
    inputs: Floats
    target: float
    generations: int
    longest: int
    variants: list[Variant]


EXPERIMENTS = [
    Experiment(
        "2x² + 3x + 5",
        lambda x: 2 * x**2 + 3 * x + 5,
        np.linspace(-5, 5, 15),
        target=1e-20,  # his zero, but for rounding
        generations=500,
        longest=30,
        variants=[
            Variant(SMALL_HERD, 0, 96.5, 40, 9),
            Variant(SMALL_HERD, 3, 98.2, 25, 9),
            Variant(LARGE_HERD, 3, 100, 12, 9),
        ],
    ),
    Experiment(
        "sin x",
        np.sin,
        np.linspace(1, 15, 20),
        target=0.1,
        generations=1000,
        longest=65,
        variants=[
            Variant(SMALL_HERD, 0, 0, None, None),
            Variant(SMALL_HERD, 1, 25.2, 328, 15),
            Variant(SMALL_HERD, 3, 69.1, 268, 13),
            Variant(LARGE_HERD, 1, 87.0, 190, 13),
            Variant(LARGE_HERD, 3, 95.7, 110, 11),
        ],
    ),
]


def table_row(experiment: Experiment, variant: Variant, runs: int, guard: float) -> str:
    rows = len(experiment.inputs)
    data = aligned_zeros(3, rows)
    data[:, :rows] = experiment.inputs, experiment.law(experiment.inputs), np.full(rows, 1 / rows)
    herd = new_herd(experiment.longest, variant.herd._replace(neighbourhood=NEIGHBOURHOOD / (2 * BOX)))
    limits = experiment.target, experiment.generations, experiment.longest
    streams = (new_stream(np.random.default_rng(seed)) for seed in range(runs))
    learning = Learning(herd, variant.iterations)
    generations, errors, sizes = np.array([evolve(data, guard, *limits, learning, stream) for stream in streams]).T
    solved = errors <= experiment.target
    low, high = binomtest(int(solved.sum()), runs).proportion_ci()
    cells = [
        experiment.title,
        variant,
        f"{solved.mean():.0%} ({low:.0%} to {high:.0%})",
        f"{variant.his_success:g}%",
        f"{np.median(generations[solved]):.0f}" if solved.any() else "",
        variant.his_generation or "",
        f"{sizes[solved].min():.0f}" if solved.any() else "",
        variant.his_smallest or "",
        f"{np.median(errors):.3f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


@click.command(help=__doc__)
@click.option("--runs", default=50, type=click.IntRange(1), show_default=True, help="For each row. He ran 1,000.")
@click.option(
    "--guard",
    default=0.0,
    type=click.FloatRange(0),
    show_default=True,
    help="Protected division gives one if the divisor is this near to zero. He does not state his.",
)
def main(runs: int, guard: float) -> None:
    print(
        "| Law | Tuning | Success (95% interval) | His | Median generation | His | Smallest tree | His | Median error |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for experiment in EXPERIMENTS:
        for variant in experiment.variants:
            print(table_row(experiment, variant, runs, guard), flush=True)


if __name__ == "__main__":
    main()
