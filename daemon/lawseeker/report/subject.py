"""What a page shows, in one form for a study and for a fitted table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lawseeker.fitting.model import Model
from lawseeker.report.quantity import Quantity
from lawseeker.report.trials import Trials
from lawseeker_client import results
from lawseeker_client.files.writer import Rows
from lawseeker_client.results import Milestone, Point, Status, Trial, VerdictState


@dataclass(frozen=True)
class Result:
    """What has been found for one output."""

    output: Quantity
    verdict: VerdictState
    message: str
    models: Sequence[Model]
    front: Sequence[Model]
    suspects: frozenset[int]  # ids of trials
    described: Sequence[results.Model] = ()  # each of `models`, and then any guess that could not be fitted
    progress: Sequence[Milestone] = ()


@dataclass(frozen=True)
class Subject:
    title: str
    variables: list[Quantity]
    outputs: list[Quantity]
    results: Sequence[Result]  # of the outputs to draw
    trials: Trials
    suspects: frozenset[int]  # in any output
    settings: dict[str, Any]  # enough to run it again, seed included
    rows: Callable[[], Rows] = field(repr=False)  # the data as a file holds them
    status: Status | None = None  # a table has none
    next_point: Point | None = None

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def groups(self) -> list[int]:
        return [column for column, variable in enumerate(self.variables) if variable.levels]

    @cached_property
    def by_state(self) -> dict[str, list[Trial]]:
        """The trials in each state that occurs."""
        groups: dict[str, list[Trial]] = {}
        for trial in self.trials.all:
            groups.setdefault(self.state_of(trial), []).append(trial)
        return dict(sorted(groups.items()))

    @property
    def pending(self) -> list[Trial]:
        return self.by_state.get("pending", [])

    @property
    def noun(self) -> str:
        """What an id numbers."""
        return "trial" if self.status else "row"

    def state_of(self, trial: Trial) -> str:
        return "suspect" if trial.id in self.suspects and trial.state == "labelled" else trial.state
