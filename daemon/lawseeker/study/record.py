"""A trial as the store holds it."""

import msgspec

from lawseeker_client.results import Point, TrialState

Ranges = dict[str, tuple[float, float]]


class Record(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """`Trial` documents the fields that clients see. Stamps come from `Store.stamp`, and only ever grow."""

    id: int
    state: TrialState
    point: dict[str, int | float | str]
    values: dict[str, float] = {}
    sigmas: dict[str, float] = {}
    tags: list[str] = []
    note: str = ""
    owner: str | None = None
    row: int | None = None
    asked_at: float | None = None
    told_at: float | None = None
    expires_at: float | None = None
    asked_point: dict[str, int | float | str] | None = None  # if the inputs really used were others
    plausible: Ranges = {}  # the labels that would not have surprised the formulas at the ask
    told_stamp: int = 0  # orders the labels
    label_stamp: int = 0  # of the latest change to its evidence

    @property
    def as_asked(self) -> Point:
        """Empty for a label that nobody asked for."""
        return self.asked_point or (self.point if self.asked_at else {})

    @property
    def evidence(self) -> tuple[object, ...]:
        """All of it that bears on formulas or a verdict. A failure may limit where a formula must hold."""
        counts = self.state in ("labelled", "infeasible", "failed")
        return (self.state, self.point, self.values, self.sigmas) if counts else ()

    @property
    def surprising(self) -> bool:
        return any(not low <= self.values.get(output, low) <= high for output, (low, high) in self.plausible.items())

    def is_overdue(self, now: float) -> bool:
        return self.state == "pending" and self.expires_at is not None and self.expires_at < now


class Planned(msgspec.Struct, frozen=True):
    """A point that is ready to become a trial."""

    point: Point
    plausible: Ranges
    row: int | None = None
