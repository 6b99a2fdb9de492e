"""The numbers of a study's trials in one flat array, so that handing them to a worker is a single copy."""

import itertools
import math
from array import array
from collections import Counter
from typing import NamedTuple, Self, get_args

from lawseeker.study.checking import numbered
from lawseeker.study.definition import Definition
from lawseeker.study.record import Record
from lawseeker_client.results import TrialState

STATES: tuple[TrialState, ...] = get_args(TrialState)
STATE, TOLD_STAMP, TOLD_AT = range(3)


class Columns(NamedTuple):
    """Where a row has its other numbers. NaN is a missing one."""

    inputs: slice
    asked: slice  # the inputs as they were asked for
    labels: slice
    sigmas: slice

    @classmethod
    def of(cls, definition: Definition) -> Self:
        variables, outputs = len(definition.variables), len(definition.outputs)
        edges = itertools.accumulate((variables, variables, outputs, outputs), initial=TOLD_AT + 1)
        return cls(*itertools.starmap(slice, itertools.pairwise(edges)))

    @property
    def width(self) -> int:
        return int(self.sigmas.stop)


class Snapshot(NamedTuple):
    """A study as a job sees it."""

    definition: Definition
    table: bytes  # row i is trial i + 1
    populations: dict[str, bytes]  # the checkpoint of each output that has one
    former: tuple[Definition, ...] = ()


class Table:
    def __init__(self, definition: Definition) -> None:
        self.levels, self._outputs = definition.levels, tuple(definition.outputs)
        self._columns = Columns.of(definition)
        self._cells = array("d")
        self._label_stamps = array("q")
        self.states: Counter[TrialState] = Counter()
        self.labels: Counter[str] = Counter()  # by output

    def __len__(self) -> int:
        return len(self._label_stamps)

    def __bytes__(self) -> bytes:
        return self._cells.tobytes()

    def label_stamp(self, trial: int) -> int:
        return self._label_stamps[trial - 1]

    def put(self, record: Record) -> None:
        """Replace a trial's row, or add that of the next trial."""
        start = (record.id - 1) * self._columns.width
        if record.id <= len(self):
            self._uncount(start)
            self._label_stamps[record.id - 1] = record.label_stamp
        else:
            self._label_stamps.append(record.label_stamp)
        row: list[float] = [STATES.index(record.state), record.told_stamp, record.told_at or math.nan]
        points = numbered(record.point, self.levels), numbered(record.as_asked, self.levels)
        row += [given.get(name, math.nan) for given in points for name in self.levels]
        row += [given.get(name, math.nan) for given in (record.values, record.sigmas) for name in self._outputs]
        self._cells[start : start + len(row)] = array("d", row)
        self.states[record.state] += 1
        for output in record.values:
            self.labels[output] += 1

    def _uncount(self, start: int) -> None:
        self.states[STATES[int(self._cells[start + STATE])]] -= 1
        for cell, output in enumerate(self._outputs, start + self._columns.labels.start):
            self.labels[output] -= not math.isnan(self._cells[cell])
