"""Clean laws with a surprise in part of the space: an extra term in a band or block, or a corner that crashes."""

import argparse

import numpy as np

from benchmarks.campaign import print_header, print_row
from benchmarks.driving import on_daemons
from benchmarks.laws import Law
from lawseeker.formula.parser import parse
from lawseeker_client import Client

LAWS = [
    Law("one", "3.1*a**2", {"a": (1, 4)}),
    Law("two", "a*sqrt(b)", {"a": (10, 80), "b": (1, 5)}),
    Law("three", "a*b/c", {"a": (1, 3), "b": (2, 9), "c": (1, 5)}),
    Law("five", "a*b*c/(d*f)", dict.fromkeys("abcdf", (1, 5))),
]
HIDDEN_SHARE, CRASHING_SHARE = 0.25, 0.1
MOST_LABELS, MOST_TRIALS = 30, 40
CLOG_RATE = 0.15


def is_missed(client: Client, law: Law, width: int, seed: int) -> bool:
    """Whether the study converges with no label in a block on `width` of the variables. One inside refutes the law."""
    rng, (lows, highs) = np.random.default_rng([seed, width]), np.array(list(law.variables.values())).T
    columns = rng.permutation(len(lows))[:width]
    sides = HIDDEN_SHARE ** (rng.dirichlet(np.ones(width)) if seed % 2 else np.full(width, 1 / width))
    starts = rng.random(width) * (1 - sides)
    study = client.create_study(f"{law.name}-{width}-{seed}", law.variables, seed=seed, round_steps=4, catalogue=False)
    for _ in range(MOST_LABELS):
        trial = study.ask()
        point = np.array([trial.point[name] for name in law.variables])
        places = ((point - lows) / (highs - lows))[columns]
        if ((starts <= places) & (places <= starts + sides)).all():
            return False
        study.tell(trial, law.formula.evaluate(point[None])[0])
        if study.status().converged:
            break
    return True


def with_failures(client: Client, law: Law, shape: str, seed: int) -> tuple[int, int, bool, bool]:
    """The failures, the labels, whether it converged on the law, and whether it gave up part of the space."""
    rng, (lows, highs) = np.random.default_rng(seed), np.array(list(law.variables.values())).T
    signs = rng.choice([-1.0, 1.0], len(lows)) * (np.arange(len(lows)) < 3)

    def depth(unit: np.ndarray) -> np.ndarray:
        return (unit - 0.5) @ signs if shape == "slanted corner" else ((unit - 0.5) * signs)[..., :3].min(axis=-1)

    edge = np.quantile(depth(rng.random((20_000, len(lows)))), 1 - CRASHING_SHARE)
    study = client.create_study(f"{law.name}-{shape}-{seed}", law.variables, seed=seed, round_steps=4, catalogue=False)
    for _ in range(MOST_TRIALS):
        trial = study.ask()
        point = np.array([trial.point[name] for name in law.variables])
        if rng.random() < CLOG_RATE if shape == "clogs" else depth((point - lows) / (highs - lows)) > edge:
            study.fail(trial)
        else:
            study.tell(trial, law.formula.evaluate(point[None])[0])
        if (status := study.status()).converged:
            break
    is_right = status.converged and law.is_solved_by(parse(study.best().formula, list(law.variables)))
    return status.failed, status.labels, is_right, "Nothing is claimed" in status.message


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("--seeds", type=int, default=60, help="runs of each hidden shape; a quarter as many crash")
    arguments.add_argument("--jobs", type=int, default=1, help="daemons at once")
    options = arguments.parse_args()
    cases = [(law, width) for law in LAWS for width in range(1, min(len(law.variables), 3) + 1)]
    tasks = [(*case, seed) for case in cases for seed in range(options.seeds)]
    missed = np.reshape(
        list(on_daemons(lambda client, task: is_missed(client, *task), tasks, options.jobs)), (len(cases), -1)
    )
    print_header("Variables", "Of the block", "Missed")
    for (law, width), runs in zip(cases, missed, strict=True):
        print_row(len(law.variables), width, f"{runs.sum()} of {len(runs)}")
    print_row("All", "", f"{missed.mean():.1%}")

    shapes = ("slanted corner", "square corner", "clogs")
    tasks = [(law, shape, seed) for shape in shapes for law in LAWS for seed in range(options.seeds // 4)]
    outcomes = np.array(list(on_daemons(lambda client, task: with_failures(client, *task), tasks, options.jobs)))
    print_header(
        "Failures in", "Converged on the law", "Failures, median", "Most", "Over 6", "Labels, median", "Gave up a part"
    )
    for shape, runs in zip(shapes, np.split(outcomes, len(shapes)), strict=True):
        failures, labels, right, partial = runs.T
        counts = np.median(failures), failures.max(), (failures > 6).sum(), np.median(labels), partial.sum()
        print_row(shape, f"{right.sum()} of {len(runs)}", *counts)


if __name__ == "__main__":
    main()
