"""A study's trials, kept as arrays too, so that a redraw costs little however many there are."""

from collections.abc import Sequence

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.report.quantity import Quantity
from lawseeker_client.results import Trial


class Trials:
    """In order of id. A number that a trial lacks is NaN."""

    def __init__(self, variables: Sequence[Quantity], outputs: Sequence[str]) -> None:
        self.variables, self._outputs = list(variables), list(outputs)
        self._rows: dict[int, int] = {}
        self._numbers = np.empty((0, len(variables) + 2 * len(outputs) + 2))
        self.all: list[Trial] = []

    def update(self, changed: Sequence[Trial]) -> None:
        """Replace the trials that are known, and append the others."""
        for trial in changed:
            row = self._rows.setdefault(trial.id, len(self.all))
            self.all[row : row + 1] = [trial]
        if added := len(self.all) - len(self._numbers):
            self._numbers = np.pad(self._numbers, ((0, added), (0, 0)))
        if changed:
            self._numbers[[self._rows[trial.id] for trial in changed]] = [self._cells(trial) for trial in changed]

    @property
    def ids(self) -> Ints:
        return self._numbers[:, -1].astype(int)

    @property
    def told_at(self) -> Floats:
        return self._numbers[:, -2]

    @property
    def inputs(self) -> Floats:
        return self._numbers[:, : len(self.variables)]

    def labels(self, output: str) -> Floats:
        return self._numbers[:, len(self.variables) + self._outputs.index(output)]

    def sigmas(self, output: str) -> Floats:
        return self._numbers[:, len(self.variables) + len(self._outputs) + self._outputs.index(output)]

    def _cells(self, trial: Trial) -> list[float | None]:
        return [
            *(variable.numbered(trial.point.get(variable.name)) for variable in self.variables),
            *map(trial.values.get, self._outputs),
            *map(trial.sigmas.get, self._outputs),
            trial.told_at,
            trial.id,
        ]
