"""Finds the formula behind a table, with no daemon."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import Prediction, predict
from lawseeker.formula.printer import to_python, to_text
from lawseeker.search.population import Population
from lawseeker.search.rounds import search
from lawseeker.search.settings import Budget, Settings
from lawseeker.study.verdict import Verdict, judge

_DEFAULT_SETTINGS = Settings()
_JUDGED_POINTS = 1000


@dataclass(frozen=True)
class Fit:
    names: tuple[str, ...]
    data: Data
    population: Population
    verdict: Verdict  # never `converged`: a table has no labels that were predicted before they were seen

    @property
    def best(self) -> Model:
        return self.population.models[0]

    @property
    def formula(self) -> str:
        """The leading formula as a Python expression, at full precision."""
        return to_python(self.best.formula, self.names)

    def predict(self, inputs: ArrayLike) -> Prediction:
        return predict(self.population.models, np.asarray(inputs, float))

    def __str__(self) -> str:
        return to_text(self.best.formula, self.names, self.best.errors)


def fit(
    inputs: ArrayLike,
    labels: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    sigmas: ArrayLike | None = None,
    seconds: float = 10,
    steps: int | None = None,
    seed: int = 0,
    settings: Settings = _DEFAULT_SETTINGS,
    progress: Callable[[float], None] | None = None,
) -> Fit:
    """Search for at most `seconds`, or for `steps` if they are given, which makes the result depend on the seed alone.

    `inputs` has one row for each label. `progress` hears the share of the time that has passed.
    """
    data = Data.of(inputs, labels, sigmas)
    names = tuple(names or (f"x{column}" for column in range(data.variables)))
    if not len(data) or len(names) != data.variables:
        raise ValueError(f"expected at least one row and {data.variables} names, not {len(data)} and {len(names)}")
    start = time.monotonic()

    def report_progress() -> bool:
        if progress:
            progress(min((time.monotonic() - start) / seconds, 1.0))
        return False

    population = search(data, None, settings, Budget(steps=steps) if steps else Budget(seconds), seed, report_progress)
    return Fit(names, data, population, judge(data, population, names, data.between(_JUDGED_POINTS)))
