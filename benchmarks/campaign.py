"""The ask and tell loop without a daemon, and the options that the benchmarks of strategies share."""

import argparse
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.laws import Instrument, Law
from benchmarks.suites import SUITES, read_toml
from lawseeker.design.asking import propose
from lawseeker.design.goal import Goal
from lawseeker.design.situation import Output, Situation
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable
from lawseeker.fitting.data import Data
from lawseeker.formula.arrays import Floats
from lawseeker.search.population import Population
from lawseeker.search.rounds import search
from lawseeker.search.settings import Budget, Settings

NOISES = {"relative": Instrument(relative=0.01), "additive": Instrument(additive=0.01)}


class Campaign:
    settings = Settings(catalogue=False)

    def __init__(self, space: Space, budget: Budget, seed: int, goal: Goal = "discover") -> None:
        self.space, self.goal, self._budget = space, goal, budget
        self.rng = np.random.default_rng(seed)
        self.data = Data.of(np.empty((0, len(space))), [])
        self.population = Population()
        self.infeasible = self.data.inputs

    @property
    def situation(self) -> Situation:
        return Situation(self.space, [Output(self.data, self.population)], infeasible=self.infeasible, goal=self.goal)

    def ask(self, count: int = 1, strategy: str = "auto") -> Floats:
        return propose(self.situation, count, self.rng, strategy)

    def tell(self, points: Floats, labels: ArrayLike, rounds: int = 1) -> None:
        self.data = Data.of(np.vstack([self.data.inputs, points]), np.append(self.data.labels, labels))
        for _ in range(rounds):
            seed = int(self.rng.integers(2**31))
            self.population = search(self.data, self.population, self.settings, self._budget, seed)


class LawCampaign(Campaign):
    """Measures a disguised law with a noisy instrument."""

    def __init__(self, law: Law, seed: int, options: argparse.Namespace) -> None:
        self.law, self._instrument = law.disguised(np.random.default_rng(seed)), NOISES[options.noise]
        space = Space([Variable.of(name, *bounds) for name, bounds in self.law.variables.items()])
        super().__init__(space, Budget(steps=options.steps), seed)

    def measure(self, points: Floats, rounds: int = 1) -> None:
        self.tell(points, self._instrument.measure(self.law, points, self.rng), rounds)

    @property
    def error(self) -> float:
        """The leader's error against the clean law, in units of the noise."""
        return self._instrument.excess_error(self.law, self.population.models[0].formula)

    @property
    def has_form(self) -> bool:
        return self.law.has_form_of(self.population.models[0].formula)


def parser(description: str | None, *, steps: int, seeds: int, noisy: bool = True) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    arguments.add_argument("--steps", type=int, default=steps, help="of search in a round")
    arguments.add_argument("--seeds", type=int, default=seeds, help="runs of each problem")
    arguments.add_argument("--every", type=int, default=1, help="run only one problem in this many")
    if noisy:
        arguments.add_argument("--noise", choices=NOISES, default="relative", help="the kind of 1%% noise")
    return arguments


def lab_runs(options: argparse.Namespace) -> Iterator[tuple[Law, int]]:
    """Each law of the lab suite with each of its seeds."""
    for place, law in enumerate(read_toml(SUITES / "lab.toml")[:: options.every]):
        for seed in range(options.seeds):
            yield law, 1000 * seed + place


def typical(errors: ArrayLike) -> Floats:
    """The geometric mean over runs. Errors are held between 0.1 and 1,000 so that no single run decides it."""
    return np.exp(np.log(np.clip(errors, 0.1, 1000)).mean(axis=0))


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
