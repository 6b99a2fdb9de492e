"""Finds the formula behind a table, with no daemon."""

import itertools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lawseeker.design.readiness import HELD_OUT_ROWS, Readiness, Verdict
from lawseeker.design.situation import Output
from lawseeker.fitting.data import Data
from lawseeker.fitting.model import Model
from lawseeker.fitting.prediction import Prediction, predict
from lawseeker.fitting.specification import Specification
from lawseeker.formula.arrays import Flags
from lawseeker.formula.names import check_names
from lawseeker.formula.printer import to_python
from lawseeker.search.population import FORECASTS_KEPT, Population
from lawseeker.search.rounds import merge, search, warm_up
from lawseeker.search.settings import Budget, Settings

_DEFAULT_SETTINGS = Settings()
_POINTS_PER_HELD_OUT = 4


class Rival(NamedTuple):
    formula: str  # a Python expression, at full precision
    text: str  # with the fewest digits that keep the fit
    model: Model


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
        return self.rivals[0].formula

    @property
    def rivals(self) -> list[Rival]:
        """The leader and the really different formulas that also fit, best first."""
        return [
            Rival(to_python(model.formula, self.names), to_python(model.printed, self.names), model)
            for model in self.population.models
        ]

    def predict(self, inputs: ArrayLike) -> Prediction:
        """Values and 95% intervals for each row of `inputs`."""
        table = np.asarray(inputs, float)
        if table.shape[1:] != (len(self.names),):
            raise ValueError(f"expected a table with {len(self.names)} columns, not an array of shape {table.shape}")
        return predict(self.population.models, table)

    def __str__(self) -> str:
        return self.rivals[0].text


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
    tolerance: float | None = None,
    absolute_tolerance: float | None = None,
    low: float | None = None,
    high: float | None = None,
) -> Fit:
    """Search for at most `seconds`, or for `steps` if they are given, which makes the result depend on the seed alone.

    `inputs` has one row for each label. `progress` hears the share of the budget that has been spent.
    With a tolerance, some rows are held out of the search to test it.
    """
    data = Data.of(inputs, labels, sigmas, specification=Specification(tolerance, absolute_tolerance, low, high))
    names = tuple((f"x{column}" for column in range(data.variables)) if names is None else names)
    if not len(data) or len(names) != data.variables:
        raise ValueError(f"expected at least one row and {data.variables} names, not {len(data)} and {len(names)}")
    check_names(names)
    if steps is None and not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be positive and finite, not {seconds}")
    budget = Budget(seconds) if steps is None else Budget(steps=steps)
    warm_up()  # before the clock starts
    start, steps_made = time.monotonic(), itertools.count(1)

    def report_progress() -> bool:
        if progress:
            progress(min(next(steps_made) / steps if steps else (time.monotonic() - start) / seconds, 1.0))
        return False

    settings, seen = settings.for_variables(names), replace(data.take(~_held_out(data)), space=data.scope)
    with threadpool_limits(1):  # the matrices are small, and more threads only wait for each other
        population = search(seen, None, settings, budget, seed, report_progress)
        if len(seen) < len(data):
            population = merge(data, [replace(population, forecasts=population.forecasts_with(data))], settings)
    return Fit(names, data, population, Readiness(Output(data, population), names).verdict())


def _held_out(data: Data) -> Flags:
    """The rows at a random part of the points. Those at the end of a range stay, since they span the space."""
    keys = np.unique(data.point_keys)
    ends = data.point_keys[np.r_[data.inputs.argmin(axis=0), data.inputs.argmax(axis=0)]]
    count = min(len(keys) // _POINTS_PER_HELD_OUT, FORECASTS_KEPT) * data.specification.can_be_met(data.labels)
    chosen = np.random.default_rng(0).permutation(np.setdiff1d(keys, ends))[:count]
    return np.isin(data.point_keys, chosen if len(chosen) >= HELD_OUT_ROWS else [])
