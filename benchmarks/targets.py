"""Labels until one meets a set point, or an optimum within limits: beside Optuna's GP sampler, with its defaults.

A set point is met within 1% of its value. An optimum is met by a label within the limit and 1% of the range from it.
"""

import argparse
import itertools
import time
import warnings
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import optuna
from scipy.optimize import NonlinearConstraint, differential_evolution

from benchmarks.campaign import print_header, print_row
from benchmarks.driving import on_daemons
from benchmarks.simulators import SIMULATORS, Simulator
from lawseeker_client import Client

MOST_LABELS = 60
CLOSE = 0.01
_SET_POINT = 0.7  # as a quantile of the simulator's values
_MOST_INPUTS = 4
_SLOW = ("ignition_delay", "flame_temperature", "pendulum_period", "projectile_range")  # to find the true optimum of


class Target:
    """A set point for a simulator, or its greatest value while a second output keeps below a limit."""

    def __init__(self, simulator: Simulator, has_limit: bool) -> None:
        self.simulator, self.has_limit = simulator, has_limit
        self.set_point = float(np.quantile(simulator.fresh[1], _SET_POINT))
        self._limit = float(np.quantile([self._cost(point) for point in simulator.fresh[0]], 0.3))

    def _cost(self, point) -> float:
        """A second output that pulls against the first: it grows with the distance from the worst fresh point."""
        inputs, values = self.simulator.fresh
        gaps = [
            np.log(x / worst) / np.log(high / low) if log else (x - worst) / (high - low)
            for x, worst, (low, high, *log) in zip(point, inputs[values.argmin()], self.simulator.ranges, strict=True)
        ]
        return float(np.log1p(np.sum(np.square(gaps))) + 0.2 * np.tanh(np.sum(gaps)))

    def measure(self, point) -> dict[str, float]:
        return {"y": float(self.simulator.run(*point))} | ({"cost": self._cost(point)} if self.has_limit else {})

    @property
    def options(self) -> dict:
        if self.has_limit:
            return {"outputs": ["y", "cost"], "goal": "maximize", "limits": [f"cost < {self._limit!r}"]}
        return {"goal": self.set_point}

    @cached_property
    def _enough(self) -> float:
        bounds, within = (
            [each[:2] for each in self.simulator.ranges],
            NonlinearConstraint(self._cost, -np.inf, self._limit),
        )
        found = differential_evolution(
            lambda point: -self.simulator.run(*point), bounds, constraints=within, seed=0, tol=1e-4, polish=False
        )
        return -found.fun - CLOSE * np.ptp(self.simulator.fresh[1])

    def is_met_by(self, label: dict[str, float]) -> bool:
        if self.has_limit:
            return label["cost"] <= self._limit and label["y"] >= self._enough
        return abs(label["y"] / self.set_point - 1) <= CLOSE

    def needed(self, labels: Iterator[dict[str, float]]) -> int:
        misses = itertools.takewhile(lambda label: not self.is_met_by(label), itertools.islice(labels, MOST_LABELS - 1))
        return len(list(misses)) + 1

    def of_lawseeker(self, client: Client, seed: int, steps: int) -> int:
        name, variables = f"study{time.time_ns()}", self.simulator.variables
        study = client.create_study(name, variables, seed=seed, round_steps=steps, **self.options)

        def labels() -> Iterator[dict[str, float]]:
            while True:
                trial = study.ask()
                yield (label := self.measure(list(trial.point.values())))
                study.tell(trial, label)

        return self.needed(labels())

    def of_optuna(self, seed: int) -> int:
        """For a set point it minimises the squared logarithm of the ratio, which is smooth."""
        limit = (lambda trial: [trial.user_attrs["cost"] - self._limit]) if self.has_limit else None
        study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=seed, constraints_func=limit))

        def labels() -> Iterator[dict[str, float]]:
            while True:
                trial, ranges = study.ask(), self.simulator.variables.items()
                point = [trial.suggest_float(name, low, high, log=bool(log)) for name, (low, high, *log) in ranges]
                yield (label := self.measure(point))
                trial.set_user_attr("cost", label.get("cost"))
                study.tell(trial, -label["y"] if self.has_limit else np.log(label["y"] / self.set_point) ** 2)

        return self.needed(labels())


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("--part", choices=("tuning", "held-out"), default="tuning")
    arguments.add_argument("--seeds", type=int, default=2)
    arguments.add_argument("--steps", type=int, default=6, help="of search in a round")
    arguments.add_argument("--jobs", type=int, default=2, help="daemons at once")
    options = arguments.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")
    simulators = [
        each
        for each in SIMULATORS
        if each.is_held_out == (options.part == "held-out") and 2 <= len(each.ranges) <= _MOST_INPUTS
    ]
    for has_limit in (False, True):
        print_header("Optimum within a limit" if has_limit else "Set point", "Lawseeker", "Optuna's GP")
        targets = [Target(each, has_limit) for each in simulators if not (has_limit and each.name in _SLOW)]
        tasks = list(itertools.product(targets, range(options.seeds)))
        ours = on_daemons(
            lambda client, task: task[0].of_lawseeker(client, task[1], options.steps), tasks, options.jobs
        )
        counts = np.transpose([list(ours), [target.of_optuna(seed) for target, seed in tasks]])
        for target, runs in zip(targets, np.split(counts, len(targets)), strict=True):
            print_row(target.simulator.name, *np.median(runs, axis=0))
        print_row("**all runs**", *np.median(counts, axis=0))


if __name__ == "__main__":
    main()
