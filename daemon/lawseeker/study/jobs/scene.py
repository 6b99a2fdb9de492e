"""A snapshot of a study, unpacked into what the engine takes."""

import contextlib
import dataclasses
from functools import cached_property

import numpy as np

from lawseeker.design.feasibility import scope_of
from lawseeker.design.goal import Limit
from lawseeker.design.sampling import sample
from lawseeker.design.situation import Output, Situation
from lawseeker.design.space import Space
from lawseeker.design.variable import Variable
from lawseeker.fitting.data import Data
from lawseeker.formula.arrays import Flags, Floats, Ints
from lawseeker.search.population import Population
from lawseeker.study.checking import numbered
from lawseeker.study.jobs.setup import space_of, specification_of
from lawseeker.study.limits import read_limits
from lawseeker.study.table import STATE, STATES, TOLD_AT, TOLD_STAMP, Columns, Snapshot
from lawseeker_client.results import Point, TrialState

_EXTENT_POINTS = 24


class Scene:
    def __init__(self, snapshot: Snapshot) -> None:
        self.definition = snapshot.definition
        self._former = snapshot.former
        self.names = list(self.definition.variables)
        columns = Columns.of(self.definition)
        self._table = np.frombuffer(snapshot.table).reshape(-1, columns.width)
        self._inputs, self._asked, labels, sigmas = (self._table[:, part] for part in columns)
        self.populations: dict[str, Population] = {}
        for output, checkpoint in snapshot.populations.items():
            with contextlib.suppress(ValueError):  # a damaged one is rebuilt from the labels
                self.populations[output] = Population.from_bytes(checkpoint)
        self.data: dict[str, Data] = {}
        self.trials: dict[str, Ints] = {}  # the trial of each row of the data
        extent = sample(self.space, _EXTENT_POINTS, np.random.default_rng(0), edges=1.0)
        as_told = np.argsort(self._table[:, TOLD_STAMP], kind="stable")
        for column, output in enumerate(self.definition.outputs):
            rows = as_told[~np.isnan(labels[as_told, column])]
            told = self._inputs[rows], labels[rows, column], sigmas[rows, column]
            wanted = specification_of(self.definition, output)
            batches, levels = self._table[rows, TOLD_AT], self.space.levels
            self.data[output] = Data.of(*told, batches=batches, extent=extent, specification=wanted, levels=levels)
            self.trials[output] = rows + 1

    @cached_property
    def space(self) -> Space:
        return space_of(self.definition)

    def situation(self) -> Situation:
        target = self.definition.output(self.definition.target)
        target_first = sorted(self.data, key=lambda output: output != target)
        outputs = [Output(self.data[output], self.populations.get(output)) for output in target_first]
        pending, infeasible = self._inputs[self._are("pending")], self._inputs[self._are("infeasible")]
        answered = self._asked[self._are("labelled") & ~np.isnan(self._asked).all(axis=1)]
        failed, labels = self._are("failed"), np.cumsum(self._are("labelled")[::-1], dtype=float)[::-1]
        former = [space_of(definition) for definition in self._former]
        goal, limited = self.definition.goal, read_limits(self.definition.limits, self.data)
        limits = [Limit(target_first.index(output), *bounds) for output, bounds in limited.items()]
        failures = self._inputs[failed], labels[failed]
        return Situation(self.space, outputs, pending, infeasible, goal, answered, *failures, former, limits)

    def scoped_data(self) -> dict[str, Data]:
        """With the feasible part of the space, which only a search needs."""
        scope = scope_of(self.situation())
        return {output: dataclasses.replace(data, space=scope) for output, data in self.data.items()}

    def rng(self) -> np.random.Generator:
        """Random numbers that depend only on the study's seed and its number of trials."""
        return np.random.default_rng([self.definition.seed, len(self._table)])

    def point(self, row: Floats) -> Point:
        pairs = zip(self.space.variables, row.tolist(), strict=True)
        return {variable.name: _cell(variable, value) for variable, value in pairs}

    def numbered(self, point: Point) -> dict[str, float]:
        return numbered(point, self.definition.levels)

    def _are(self, state: TrialState) -> Flags:
        return np.equal(self._table[:, STATE], STATES.index(state))


def _cell(variable: Variable, value: float) -> float | str:
    """A level is its name, and a variable that takes only whole numbers is an int."""
    if variable.names:
        return variable.names[int(value)]
    return int(value) if variable.integral and value.is_integer() and abs(value) < 2**53 else value
