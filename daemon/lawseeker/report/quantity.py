"""A variable or an output, as a page shows it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lawseeker_client.files.headers import join_header


class Quantity(NamedTuple):
    name: str
    unit: str | None = None
    allowed: Sequence[float] = ()  # a study's variable has two bounds, or a list of values
    is_listed: bool = False  # it takes no value between those
    log: bool | None = None  # None leaves the scale of its axis to the data
    levels: Sequence[str] = ()  # if it is a group, whose values are their numbers

    def cell(self, value: float) -> float | str:
        return self.levels[int(value)] if self.levels else value

    def numbered(self, cell: float | str | None) -> float:
        return math.nan if cell is None else self.levels.index(cell) if isinstance(cell, str) else cell

    @property
    def header(self) -> str:
        return join_header(self.name, self.unit)
