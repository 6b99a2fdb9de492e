"""Finds the formula behind a table, with no daemon."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lawseeker.design.readiness import HELD_OUT_ROWS, Readiness, Verdict
from lawseeker.design.remarks import statement
from lawseeker.design.situation import Output
from lawseeker.fitting.data import Data
from lawseeker.fitting.estimates import Estimate, estimates
from lawseeker.fitting.model import Model
from lawseeker.fitting.options import NoiseKind
from lawseeker.fitting.prediction import Prediction, predict
from lawseeker.fitting.specification import Specification, trends_of
from lawseeker.formula.arrays import Flags, Floats
from lawseeker.formula.catalogue import as_guess, as_list
from lawseeker.formula.guesses import Vocabulary
from lawseeker.formula.levels import Levels
from lawseeker.formula.names import check_names
from lawseeker.formula.printer import to_form, to_python
from lawseeker.search.population import FORECASTS_KEPT, Population
from lawseeker.search.rounds import merge, search, warm_up
from lawseeker.search.settings import Budget, Settings
from lawseeker_client.protocol import MAX_LEVELS

_DEFAULT_SETTINGS = Settings()
_POINTS_PER_HELD_OUT = 4


class Rival(NamedTuple):
    formula: str  # a Python expression, at full precision
    text: str  # with the fewest digits that keep the fit
    model: Model
    form: str  # with the names of its constants, if they have any
    parameters: list[Estimate]
    remark: str  # what the labels say of it, if it is a guess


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

    @cached_property
    def rivals(self) -> list[Rival]:
        """The leader and the really different formulas that also fit, best first, and then the other guesses."""
        names = self.names
        return [
            Rival(
                to_python(model.formula, names),
                to_python(model.printed, names),
                model,
                to_form(model.printed, names),
                estimates(model, names),
                statement(model, names),
            )
            for model in self.population.listed
        ]

    def predict(self, inputs: ArrayLike) -> Prediction:
        """Values and 95% intervals for each row of `inputs`."""
        return predict(self.population.models, self.numbered(inputs))

    def numbered(self, inputs: ArrayLike) -> Floats:
        """As a model takes them: with the number of each level in place of its name."""
        return _numbered(inputs, self.names, self.data.levels)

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
    noise: NoiseKind = "auto",
    weights: ArrayLike | None = None,
    rises_with: Iterable[str] = (),
    falls_with: Iterable[str] = (),
    guesses: Iterable[str | Mapping[str, Any]] = (),
    only_guesses: bool = False,
    functions: Mapping[str, str] | None = None,
    catalogue: bool = True,
    standards: Iterable[Mapping[str, Any]] = (),
) -> Fit:
    """Search for at most `seconds`, or for `steps` if they are given, which makes the result depend on the seed alone.

    `inputs` has one row for each label, and a column of text is a group. docs/library.md has the other arguments.
    `progress` hears the share of the budget that has been spent.
    With a tolerance, some rows are held out of the search to test it.
    """
    table = np.asarray(inputs, None if isinstance(inputs, np.ndarray) else object)
    if table.ndim != 2 or not len(table):
        raise ValueError(f"expected a table with one row for each label, not an array of shape {table.shape}")
    names = tuple((f"x{column}" for column in range(table.shape[1])) if names is None else names)
    if len(names) != table.shape[1]:
        raise ValueError(f"expected at least one row and {table.shape[1]} names, not {len(table)} and {len(names)}")
    check_names(names)
    levels = _levels(table, names)
    trends = trends_of(names, levels, as_list(rises_with), as_list(falls_with))
    wanted = Specification(tolerance, absolute_tolerance, low, high, noise, trends)
    data = Data.of(_numbered(table, names, levels), labels, sigmas, specification=wanted, levels=levels)
    data = data if weights is None else data.weighted(weights)
    vocabulary = Vocabulary(names, levels, functions, list(map(as_guess, standards)))
    settings = replace(
        settings,
        guesses=(*settings.guesses, *(vocabulary.guess(as_guess(each)) for each in as_list(guesses))),
        proposers=() if only_guesses else settings.proposers,
        catalogue=catalogue and settings.catalogue,
        standards=(*settings.standards, *vocabulary.additions()),
    )
    if steps is None and not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be positive and finite, not {seconds}")
    budget = Budget(seconds) if steps is None else Budget(steps=steps)
    warm_up()  # before the clock starts
    start, steps_made = time.monotonic(), itertools.count(1)

    def report_progress() -> bool:
        if progress:
            progress(min(next(steps_made) / steps if steps else (time.monotonic() - start) / seconds, 1.0))
        return False

    settings, seen = settings.for_variables(names), data.take(~_held_out(data))
    seen = seen if seen is data else replace(seen, space=data.scope)
    with threadpool_limits(1):  # the matrices are small, and more threads only wait for each other
        population = search(seen, None, settings, budget, seed, report_progress)
        if len(seen) < len(data):
            population = merge(data, [replace(population, forecasts=population.forecasts_with(data))], settings)
    if not (settings.proposers or population.models[0].guess):
        raise ValueError(" ".join(f"{each.guess}: {statement(each, names)}" for each in population.guesses))
    return Fit(names, data, population, Readiness(Output(data, population), names).verdict())


def _levels(table: np.ndarray, names: Sequence[str]) -> Levels:
    """Of each column of text that is no number, in the order in which they first come."""
    levels = {}
    for column, cells in enumerate(table.T if table.dtype.kind in "OU" else ()):
        if all(isinstance(cell, str) for cell in cells) and (table.dtype.kind == "O" or not _are_numbers(cells)):
            levels[column] = tuple(dict.fromkeys(map(str, cells)))
            if len(levels[column]) > MAX_LEVELS:
                raise ValueError(
                    f"a group has at most {MAX_LEVELS} levels, and {names[column]} has {len(levels[column])}"
                )
    return levels


def _are_numbers(texts: np.ndarray) -> bool:
    """NumPy turns the numbers of a mixed table into text."""
    try:
        return bool(texts.astype(float).size)
    except ValueError:
        return False


def _numbered(inputs: ArrayLike, names: Sequence[str], levels: Levels) -> Floats:
    """With the number of each level in place of its name."""
    table = np.array(inputs, object) if levels else np.asarray(inputs, float)
    if table.shape[1:] != (len(names),):
        raise ValueError(f"expected a table with {len(names)} columns, not an array of shape {table.shape}")
    for column, known in levels.items():
        numbers = {level: number for number, level in enumerate(known)}
        if strange := set(table[:, column]) - numbers.keys():
            raise ValueError(f"{strange.pop()!r} is not one of the levels of {names[column]} ({', '.join(known)})")
        table[:, column] = [numbers[cell] for cell in table[:, column]]
    return np.asarray(table, float)


def _held_out(data: Data) -> Flags:
    """The rows at a random part of the points. Those at the end of a range stay, since they span the space."""
    if not data.specification.can_be_met(data.labels):
        return np.zeros(len(data), bool)
    keys, ends = np.unique(data.point_keys), data.point_keys[data.extremes]
    count = min(len(keys) // _POINTS_PER_HELD_OUT, FORECASTS_KEPT)
    chosen = np.random.default_rng(0).permutation(np.setdiff1d(keys, ends))[:count]
    return np.isin(data.point_keys, chosen if len(chosen) >= HELD_OUT_ROWS else [])
