"""Everything that the choice of a point may rest on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from lawseeker.design.space import Space
from lawseeker.formula.arrays import Floats

if TYPE_CHECKING:
    from lawseeker.fitting.data import Data
    from lawseeker.fitting.model import Model
    from lawseeker.search.population import Population

Goal = Literal["discover", "minimize", "maximize"]


@dataclass(frozen=True)
class Output:
    """One measured quantity. Its population may be older than its data."""

    data: Data
    population: Population | None = None

    @property
    def models(self) -> tuple[Model, ...]:
        return self.population.models if self.population else ()

    @property
    def is_searched(self) -> bool:
        """Whether the population has seen exactly these labels, so that its row numbers apply."""
        return self.population is not None and self.population.digest == self.data.digest

    @property
    def suspects(self) -> tuple[int, ...]:
        return self.models[0].suspects if self.models and self.is_searched else ()


@dataclass(frozen=True, eq=False)
class Situation:
    space: Space
    outputs: Sequence[Output]  # at least one; the goal concerns the first
    pending: Floats = field(default_factory=lambda: np.empty(0))  # asked for and not yet told
    infeasible: Floats = field(default_factory=lambda: np.empty(0))  # where the experiment cannot be done
    goal: Goal = "discover"
    answered: Floats = field(default_factory=lambda: np.empty(0))  # the points of the told trials, as they were asked

    def __post_init__(self) -> None:
        """Shape the tables, so that any empty one will do, and fill in observed inputs that are still NaN."""
        for name in ("pending", "infeasible", "answered"):
            table = np.reshape(np.asarray(getattr(self, name), float), (-1, len(self.space)))
            object.__setattr__(self, name, np.where(np.isnan(table), self._expected, table))

    @cached_property
    def labelled(self) -> Floats:
        """The inputs of every output's labels."""
        first, *others = (output.data.inputs for output in self.outputs)
        return np.vstack([first, *(inputs for inputs in others if not np.array_equal(inputs, first))])

    @cached_property
    def taken(self) -> Floats:
        return np.vstack([self.labelled, self.infeasible, self.pending])

    @property
    def sign(self) -> float:
        """The factor that makes lower better."""
        return -1.0 if self.goal == "maximize" else 1.0

    def pin(self, values: Mapping[str, float]) -> Situation:
        """Hold some variables at given values, and each other observed input at its latest."""
        space = self.space
        observed = {space.names[column]: self._expected[column] for column in np.flatnonzero(~space.controlled)}
        return replace(self, space=space.pin({**observed, **values}))

    def awaiting(self, points: Floats) -> Situation:
        return replace(self, pending=np.vstack([self.pending, points]))

    @property
    def _expected(self) -> Floats:
        latest = next((output.data.inputs[-1] for output in self.outputs if len(output.data)), None)
        point = (self.space.lows + self.space.highs) / 2 if latest is None else latest.copy()
        point[list(self.space.pinned)] = list(self.space.pinned.values())
        return point
