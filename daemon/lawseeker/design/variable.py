"""One input of an experiment, and the values that it may take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Self

import numpy as np

from lawseeker.design.errors import DesignError
from lawseeker.formula.arrays import Flags, Floats

MAX_LISTED = 100_000
MAX_MAGNITUDE = 1e150  # so that squares stay finite
_MAX_STEPS = 1e14  # beyond this a float cannot tell neighbouring steps apart


@dataclass(frozen=True)
class Variable:
    """Build it with `Variable.of`. Its unit scale runs from 0 at `low` to 1 at `high`, by rank for listed values."""

    name: str
    low: float
    high: float
    log: bool = False
    step: float | None = None
    values: tuple[float, ...] = ()  # sorted
    controlled: bool = True  # false for an input that is only observed
    names: tuple[str, ...] = ()  # of its levels, if it is a group. Its values are then their numbers

    @classmethod
    def of(
        cls,
        name: str,
        low: float | None = None,
        high: float | None = None,
        scale: str = "linear",
        *,
        step: float | None = None,
        integer: bool = False,
        values: Sequence[float | str] | None = None,
        controlled: bool = True,
    ) -> Self:
        def require(holds: bool, complaint: str) -> None:
            if not holds:
                raise DesignError(f"variable {name!r}: {complaint}")

        require(scale in ("linear", "log"), f"the scale is 'linear' or 'log', not {scale!r}")
        names = tuple(value for value in values or () if isinstance(value, str))
        if values and names:
            require(len(names) == len(values), "its values are either all numbers or all names of levels")
            require(len(set(names)) == len(names), "a level is listed twice")
            values = range(len(names))
        numbers = [
            each for each in (low, high, step, *(values or ())) if each is not None and not isinstance(each, str)
        ]
        require(all(abs(n) <= MAX_MAGNITUDE for n in numbers), f"numbers must be finite and within ±{MAX_MAGNITUDE:g}")
        if values is not None:
            require(len(numbers) == len(values), "give either a list of values or low, high and step, not both")
            require(1 <= len(values) <= MAX_LISTED, f"list 1 to {MAX_LISTED:,} values, not {len(values):,}")
            require(not integer or all(value % 1 == 0 for value in numbers), "an integer's values must be whole")
            listed = tuple(sorted(set(map(float, numbers))))
            return cls(name, listed[0], listed[-1], values=listed, controlled=controlled, names=names)
        if low is None or high is None:
            raise DesignError(f"variable {name!r}: give low and high, or a list of values")
        require(low < high, f"the low bound {low:g} must be below the high bound {high:g}")
        require(scale != "log" or low > 0, f"a log scale needs a positive low bound, not {low:g}")
        if integer:
            step = 1 if step is None else step
            require(step % 1 == 0, f"an integer's step must be whole, not {step:g}")
            require(math.ceil(low) < math.floor(high), f"fewer than two integers lie between {low:g} and {high:g}")
            low, high = math.ceil(low), math.floor(high)
        if step is not None:
            require(0 < step <= (high - low) * (1 + 1e-9), f"the step {step:g} must be positive and fit in the range")
            require(max(-low, high) < step * _MAX_STEPS, f"the step {step:g} is too fine for the range")
        return cls(name, float(low), float(high), scale == "log", step and float(step), controlled=controlled)

    @property
    def levels(self) -> float:
        """How many values it may take: infinite if it is continuous."""
        if self.step:
            return math.floor((self.high - self.low) / self.step + 1e-9) + 1
        return len(self.values) or math.inf

    @property
    def integral(self) -> bool:
        """Whether it takes whole numbers only."""
        return self.levels < math.inf and all(n % 1 == 0 for n in self.values or (self.low, self.step or 0))

    @property
    def magnitude(self) -> float:
        return max(-self.low, self.high)

    @property
    def decimals(self) -> int:
        """The decimal places that a sum of such values keeps, with none that is only rounding error."""
        return 14 - math.floor(math.log10(max(self.magnitude, 1e-290)))

    def level(self, ranks: Floats) -> Floats:
        """The allowed value of each rank, for a variable that is not continuous."""
        ranks = np.clip(ranks, 0, self.levels - 1)
        if not self.step:
            return self._listed[ranks.astype(int)]
        written = max(-int(Decimal(repr(number)).as_tuple().exponent) for number in (self.low, self.step))
        return np.round(self.low + ranks * self.step, min(written, self.decimals)).clip(self.low, self.high)

    def snap(self, values: Floats) -> Floats:
        """The allowed value nearest to each of `values`."""
        if self.step:
            return self.level(np.rint((values - self.low) / self.step))
        if self.values:
            return self.level(np.rint(self.to_unit(values) * (self.levels - 1)))
        return np.clip(values, self.low, self.high)

    def allows(self, values: Floats) -> Flags:
        return np.isclose(values, self.snap(values), rtol=1e-12, atol=1e-9 * (self.step or 0))

    def from_unit(self, unit: Floats) -> Floats:
        """Allowed values. Uniform draws give every level the same chance, except on a log scale."""
        if self.log:
            return self.snap(np.where(unit < 1, self.low * np.exp(unit * self._log_span), self.high))
        if self.levels < math.inf:
            return self.level(np.floor(unit * self.levels))
        return self.snap(self.low * (1 - unit) + self.high * unit)

    def to_unit(self, values: Floats) -> Floats:
        """Values from outside the bounds land at most one range beyond them."""
        if self.values:
            return np.interp(values, self._listed, np.linspace(0, 1, len(self.values)))
        with np.errstate(over="ignore", divide="ignore"):
            if self.log:
                return np.clip((np.log(np.maximum(values, 0)) - math.log(self.low)) / self._log_span, -1, 2)
            return np.clip((values - self.low) / (self.high - self.low), -1, 2)

    @property
    def _log_span(self) -> float:
        return math.log(self.high) - math.log(self.low)

    @cached_property
    def _listed(self) -> Floats:
        return np.array(self.values)
