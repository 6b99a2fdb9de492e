"""Labels until one is within 1% of the range of the optimum: goal="minimize" against Optuna's TPE and GP samplers."""

import itertools
from collections.abc import Iterator

import numpy as np
import optuna

from benchmarks.campaign import Campaign, parser, print_header, print_row
from benchmarks.landscapes import LANDSCAPES, Landscape
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable
from lawseeker.search.settings import Budget

MOST_LABELS = 80
SAMPLERS = (optuna.samplers.TPESampler, optuna.samplers.GPSampler)


def our_labels(landscape: Landscape, seed: int, steps: int) -> Iterator[float]:
    space = Space([Variable.of(f"v{column}", *bounds) for column, bounds in enumerate(landscape.bounds)])
    campaign = Campaign(space, Budget(steps=steps), seed, "minimize")
    while True:
        points = campaign.ask()
        yield (label := landscape.height(*points[0]))
        campaign.tell(points, label)


def optuna_labels(landscape: Landscape, sampler: optuna.samplers.BaseSampler) -> Iterator[float]:
    study = optuna.create_study(sampler=sampler)
    while True:
        trial = study.ask()
        point = [trial.suggest_float(f"v{column}", *bounds) for column, bounds in enumerate(landscape.bounds)]
        yield (label := landscape.height(*point))
        study.tell(trial, label)


def needed(landscape: Landscape, labels: Iterator[float]) -> int:
    misses = itertools.takewhile(lambda label: label > landscape.good_enough, itertools.islice(labels, MOST_LABELS - 1))
    return len(list(misses)) + 1


def main() -> None:
    options = parser(__doc__, steps=6, seeds=5, noisy=False).parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print_header(f"Median labels (at most {MOST_LABELS})", "Lawseeker", "TPE", "GP")
    counts = {}
    for landscape in LANDSCAPES[:: options.every]:
        runs = [
            [our_labels(landscape, seed, options.steps), *(optuna_labels(landscape, s(seed=seed)) for s in SAMPLERS)]
            for seed in range(options.seeds)
        ]
        counts[landscape] = [[needed(landscape, labels) for labels in run] for run in runs]
        print_row(landscape.name, *np.median(counts[landscape], axis=0))
    print_row("**all runs**", *np.median(np.vstack(list(counts.values())), axis=0))
    if rough := [runs for landscape, runs in counts.items() if not landscape.compact]:
        print_row("**runs with no compact formula**", *np.median(np.vstack(rough), axis=0))


if __name__ == "__main__":
    main()
