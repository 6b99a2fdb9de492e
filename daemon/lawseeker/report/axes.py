"""An axis: its range, where a value lies on it, and its ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from lawseeker.formula.arrays import Floats
from lawseeker.report.numerals import is_plain, magnitude, number, power_of_ten, signed
from lawseeker.report.quantity import Quantity
from lawseeker_client.files.headers import join_header

_SMALLEST, _LARGEST = 1e-290, 1e300
_MARGIN = 0.05
_LONGEST_LEVEL = 14


class Ticks(NamedTuple):
    values: list[float]
    labels: list[str]
    title: str  # with the unit, and any power of ten that the labels leave out


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str | None
    low: float
    high: float
    scale: Literal["linear", "log", "count"]
    levels: Sequence[str] = ()
    zero: float = 0.0  # where a log axis shows zero, as for the controls of a plate

    @classmethod
    def of(cls, quantity: Quantity, values: ArrayLike, *, is_count: bool = False) -> Self:
        """Wide enough for the finite `values`. It is linear if any of them is not positive."""
        if quantity.levels:
            return cls(quantity.name, None, -0.5, len(quantity.levels) - 0.5, "count", quantity.levels)
        finite = np.asarray(values, float)
        finite = finite[np.isfinite(finite)].clip(-_LARGEST, _LARGEST)
        if len(finite) and finite.min() > _SMALLEST and (quantity.log or (quantity.log is None and _skewed(finite))):
            low, high = _padded(math.log10(finite.min()), math.log10(finite.max()), spare=0.5, least=1e-10)
            return cls(quantity.name, quantity.unit, 10.0 ** max(low, -305), 10.0 ** min(high, 305), "log")
        size = np.abs(finite).max(initial=0)
        spare = 0.1 * size if size > _SMALLEST else 1.0
        low, high = _padded(finite.min(), finite.max(), spare, max(1e-12 * size, _SMALLEST)) if len(finite) else (0, 1)
        if is_count:
            return cls(quantity.name, quantity.unit, low - 0.5, high + 0.5, "count")
        return cls(quantity.name, quantity.unit, low, high, "linear")

    @classmethod
    def of_input(cls, quantity: Quantity, values: Floats) -> Self:
        """As `of`, but zeros do not stand in the way of a log scale: they go a decade below the rest."""
        others = cls.of(quantity, values[values != 0])
        if others.scale != "log" or values.all():
            return cls.of(quantity, values)
        zero = float(values[values > 0].min()) / 10
        return replace(cls.of(quantity._replace(log=True), np.where(values == 0, zero, values)), zero=zero)

    def share(self, values: ArrayLike) -> Floats:
        """0 at the low end and 1 at the high end. On a log axis, what is not positive lies far below."""
        spots, ends = np.asarray(values, float), np.array([self.low, self.high])
        with np.errstate(all="ignore"):
            if self.scale == "log":
                spots, ends = np.log(np.maximum(spots, self.zero)), np.log(ends)
            return np.clip((spots - ends[0]) / (ends[1] - ends[0]), -100, 100)

    def ticks(self, most: int) -> Ticks:
        if self.levels:
            shown = range(0, len(self.levels), math.ceil(len(self.levels) / most))
            return Ticks(list(shown), [self.levels[number][:_LONGEST_LEVEL] for number in shown], self.name)
        if self.scale == "log" and self.high / 10 > self.low:
            return self._log_ticks(most)
        least = max((self.high - self.low) / most, self.scale == "count")
        step = next(step for factor in (1, 2, 5, 10, 20) if (step := factor * 10.0 ** magnitude(least)) >= least)
        values = [index * step for index in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        largest = max(-self.low, self.high)
        power = 0 if is_plain(largest) else magnitude(largest)
        decimals = max(power - magnitude(step * 1.01), 0)
        labels = [signed(f"{value / 10.0**power:.{decimals}f}") for value in values]
        unit = f"×{power_of_ten(power)} {self.unit or ''}".strip() if power else self.unit
        return Ticks(values, labels, join_header(self.name, unit))

    def _log_ticks(self, most: int) -> Ticks:
        decades = math.log10(self.high) - math.log10(self.low)
        factors = (1, 2, 5) if 3 * decades <= most else (1, 3) if decades < 2 else (1,)
        stride = math.ceil(decades / most)
        powers = [power for power in range(magnitude(self.low), magnitude(self.high) + 1) if not power % stride]
        pairs = [(each, power) for power in powers for each in factors if self.low <= each * 10.0**power <= self.high]
        pairs = [(factor, power) for factor, power in pairs if factor * 10.0**power > 5 * self.zero]
        values = [factor * 10.0**power for factor, power in pairs]
        labels = [f"{factor}×" * (factor > 1) + power_of_ten(power) for factor, power in pairs]
        if all(abs(power) <= 3 for _, power in pairs):
            labels = [number(value) for value in values]
        if self.zero:
            values, labels = [0.0, *values], ["0", *labels]
        return Ticks(values, labels, f"{join_header(self.name, self.unit)}, log scale")


def _padded(low: float, high: float, spare: float, least: float) -> tuple[float, float]:
    """With a margin, which is `spare` if the two differ by no more than `least`."""
    margin = _MARGIN * (high - low) if high - low > least else spare
    return low - margin, high + margin


def _skewed(positive: Floats) -> bool:
    """Whether a linear axis would crowd half of the values into its first tenth."""
    return bool(positive.max() / 100 > positive.min() and np.median(positive) < positive.max() / 10)
