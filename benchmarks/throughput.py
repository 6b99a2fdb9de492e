"""Candidates a second in the whole generation loop, beside StackGP and Operon, each on one core.

A candidate is one program scored on every row. All three use the same operators at equal odds and the same data, and
are timed in CPU seconds. Each peer's size limit is the one that brings its mean length closest to ours. Where counts
cannot be alike they favour the peer:

- StackGP's include its elites, which it scores again in every generation. Ours leave out elites and duplicates.
- StackGP's programs may stay shorter than ours under any limit.
- With tuning, ours are only the programs that had constants to tune, though the time is that of all.
- Operon computes in single precision. Its mean length is that of its last parents and offspring.

Operon's variables carry a weight, which is no node, so at one length it has more constants to tune than we have.
"""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import click
import numpy as np
from pyoperon.sklearn import SymbolicRegressor
from StackGP import StackGP

from lawseeker.fitting.problem import new_problem
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.search.evolution.runs import Evolution
from lawseeker.search.settings import Settings

# Our name, Operon's and StackGP's.
OPERATORS = [
    ("+", "add", StackGP.add),
    ("-", "sub", StackGP.sub),
    ("*", "mul", StackGP.mult),
    ("/", "div", StackGP.protectDiv),
    ("square", "square", StackGP.sqrd),
    ("sqrt", "sqrt", StackGP.sqrt),
    ("exp", "exp", StackGP.exp),
    ("log", "log", StackGP.log),
    ("sin", "sin", StackGP.sin),
    ("cos", "cos", StackGP.cos),
]
SIZE_LIMITS = range(4, 35)
_MANY_ROWS = 10_000  # beyond which a run has few generations, and StackGP would take minutes for one


class Task(NamedTuple):
    inputs: Floats
    labels: Floats
    polish_steps: int


class Work(NamedTuple):
    candidates: int
    mean_length: float


class Speed(NamedTuple):
    rate: float
    mean_length: float

    def __str__(self) -> str:
        return f"{self.rate:,.0f} ({self.mean_length:.1f})"


def new_task(rows: int, polish_steps: int) -> Task:
    """Noisy labels, so that no system finishes early."""
    rng = np.random.default_rng(0)
    inputs = rng.uniform(1, 5, (rows, 3))
    x, y, z = inputs.T
    return Task(inputs, x * np.sin(y) / (z + 0.3) + rng.normal(0, 0.05, rows), polish_steps)


def run_lawseeker(task: Task, seed: int) -> Work:
    codes = op.operator_codes(name for name, _, _ in OPERATORS)
    problem = new_problem(task.inputs, task.labels)
    evolution = Evolution(problem, Settings(operators=codes, tuning="none"), np.random.default_rng(seed))
    evolution.alphabet = evolution.alphabet._replace(operators=np.array(codes, np.uint8))
    if task.polish_steps:
        evolution.schooling = evolution.schooling._replace(polish_share=1.0, polish_steps=task.polish_steps)
    evolution.work *= 16
    evolution.step()
    tally = evolution.tally
    return Work(tally.tuned if task.polish_steps else tally.candidates, tally.nodes / tally.candidates)


def run_operon(task: Task, size_limit: int, seed: int) -> Work:
    regressor = SymbolicRegressor(
        allowed_symbols=",".join([*(name for _, name, _ in OPERATORS), "constant", "variable"]),
        max_length=size_limit,
        generations=3 if len(task.labels) > _MANY_ROWS else 10 if task.polish_steps else 50,
        max_evaluations=10**12,
        optimizer_iterations=task.polish_steps,
        n_threads=1,
        random_state=seed,
    ).fit(task.inputs, task.labels)
    lengths = [individual.Genotype.Length for individual in regressor.individuals_]
    return Work(regressor.stats_["evaluation_count"], float(np.mean(lengths)))


def run_stackgp(task: Task, size_limit: int, seed: int) -> Work:
    lengths = []

    def complexity(model: Any, *data: Any) -> int:
        lengths.append(StackGP.stackGPModelComplexity(model))
        return lengths[-1]

    StackGP.random.seed(seed)
    np.random.seed(seed)
    StackGP.evolve(
        task.inputs.T,
        task.labels,
        generations=25,
        ops=[function for _, _, function in OPERATORS] + ["pop"] * 6,  # as in its own default set
        maxComplexity=size_limit,
        align=False,
        modelEvaluationMetrics=[StackGP.fitness, complexity],
    )
    return Work(len(lengths), float(np.mean(lengths)))


def measure(run: Callable[[int], Work], seconds: float) -> Speed:
    works: list[Work] = []
    start = time.process_time()
    while (elapsed := time.process_time() - start) < seconds or not works:
        works.append(run(len(works)))
    counts, lengths = np.array(works).T
    return Speed(counts.sum() / elapsed, np.average(lengths, weights=counts))


def measure_peer(run: Callable[[Task, int, int], Work], task: Task, mean_length: float, seconds: float) -> Speed:
    """Bisects for the size limit, since the mean length grows with it."""
    gaps = {}
    limits = SIZE_LIMITS
    while limits:
        middle = len(limits) // 2
        gap = gaps[limits[middle]] = run(task, limits[middle], 0).mean_length - mean_length
        limits = limits[:middle] if gap > 0 else limits[middle + 1 :]
    return measure(partial(run, task, min(gaps, key=lambda limit: abs(gaps[limit]))), seconds)


@click.command(help=__doc__)
@click.option("--seconds", default=5.0, show_default=True, help="CPU time for each figure.")
def main(seconds: float) -> None:
    warnings.simplefilter("ignore")  # StackGP's invalid programs warn
    run_lawseeker(new_task(20, 0), 0)  # compiles
    print("| Candidates a second (mean length) | Lawseeker | Operon | StackGP | Against Operon | Against StackGP |")
    print("|---|---|---|---|---|---|")
    for title, task in (
        ("20 rows, no tuning", new_task(20, 0)),
        ("20 rows, five Levenberg-Marquardt steps", new_task(20, 5)),
        ("1,000 rows, no tuning", new_task(1000, 0)),
        ("100,000 rows, no tuning", new_task(100_000, 0)),
    ):
        ours = measure(partial(run_lawseeker, task), seconds)
        operon = measure_peer(run_operon, task, ours.mean_length, seconds)
        is_fair = not task.polish_steps and len(task.labels) <= _MANY_ROWS  # it does not tune
        stackgp = is_fair and measure_peer(run_stackgp, task, ours.mean_length, seconds)
        ratios = [f"{ours.rate / peer.rate:.1f}x" if peer else "" for peer in (operon, stackgp)]
        print(f"| {title} | {ours} | {operon} | {stackgp or ''} | {' | '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    main()
