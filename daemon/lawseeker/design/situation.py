"""Everything that the choice of a point may rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lawseeker.design.failures import recurring
from lawseeker.design.goal import Goal, Limit
from lawseeker.design.sampling import unseen
from lawseeker.design.space import Space
from lawseeker.formula.arrays import Floats

if TYPE_CHECKING:
    from lawseeker.design.readiness import Readiness
    from lawseeker.fitting.data import Data
    from lawseeker.fitting.model import Model
    from lawseeker.search.population import Population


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
    failed: Floats = field(default_factory=lambda: np.empty(0))  # trials that gave no label, for whatever reason
    labels_after: Floats = field(default_factory=lambda: np.empty(0))  # how many later trials did, for each of those
    former: Sequence[Space] = ()  # the spaces of the study's earlier definitions
    limits: Sequence[Limit] = ()  # within which the goal is sought

    def __post_init__(self) -> None:
        """Shape the tables, so that any empty one will do, and fill in observed inputs that are still NaN."""
        for name in ("pending", "infeasible", "answered", "failed"):
            table = np.reshape(np.asarray(getattr(self, name), float), (-1, len(self.space)))
            object.__setattr__(self, name, np.where(np.isnan(table), self._expected, table))

    @cached_property
    def labelled(self) -> Floats:
        """The inputs of every output's labels."""
        first, *others = (output.data.inputs for output in self.outputs)
        return np.vstack([first, *(inputs for inputs in others if not np.array_equal(inputs, first))])

    @cached_property
    def taken(self) -> Floats:
        return np.vstack([self.labelled, self.impossible, self.pending])

    @cached_property
    def impossible(self) -> Floats:
        """Where the experiment cannot be done, by the user's word or because it fails there again and again."""
        if not len(self.failed):
            return self.infeasible
        failed, labelled = self.space.to_unit(self.failed), self.space.to_unit(self.labelled)
        return np.vstack([self.infeasible, self.failed[recurring(failed, np.asarray(self.labels_after), labelled)]])

    @cached_property
    def avoided(self) -> Floats:
        """The impossible points and, until a label comes, any run of failures since the last."""
        latest = self.failed[np.equal(self.labels_after, 0)]
        return np.vstack([self.impossible, latest]) if len(latest) > 1 else self.impossible

    @cached_property
    def readiness(self) -> list[Readiness]:
        """Of each output that has formulas."""
        from lawseeker.design.readiness import Readiness  # which imports this module

        return [Readiness(output, self.space.names, self) for output in self.outputs if output.models]

    def follow_up_points(self, *, suspects_only: bool = False) -> Floats:
        """Those of all outputs, most wanted first."""
        wanted = [each.follow_up_points(suspects_only=suspects_only) for each in self.readiness]
        points = np.vstack([self.pending[:0], *wanted])
        return points[unseen(points, points[:0])]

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
