"""The numbers that a scientist writes without a decimal point: fractions, multiples of π and their roots."""

import functools
import math
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats


class RoundNumber(NamedTuple):
    """numerator / denominator * π**pi_power, or the square root of that."""

    numerator: int
    denominator: int = 1
    pi_power: int = 0
    is_root: bool = False

    @property
    def value(self) -> float:
        value = self.numerator / self.denominator * math.pi**self.pi_power
        return math.sqrt(value) if self.is_root else value

    @property
    def is_plain(self) -> bool:
        """Whether it may stand beside fitted constants, where a lone 20/9 would be an accident of the spelling."""
        return self.denominator <= 3 and (self.cost <= 3.0 or self == RoundNumber(self.numerator))

    @property
    def cost(self) -> float:
        """In nats: roughly the logarithm of how many numbers are as round."""
        pi_cost = 1.0 + abs(self.pi_power) if self.pi_power else 0.0
        return math.log(self.numerator * self.denominator) + pi_cost + 3.0 * self.is_root


_COMMON = (1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 15, 16, 20, 24, 27, 32, 64, 128)
_LARGEST_INTEGER = 100


@functools.cache
def _table() -> tuple[Floats, Floats, list[RoundNumber]]:
    fractions = [(p, q) for p in range(1, 17) for q in range(1, 10)]
    common = [(p, q) for p in _COMMON for q in _COMMON]
    numbers = {RoundNumber(p, q) for p, q in fractions + common if q % 5 or p * q <= 20}  # 7/5 reads better as 1.4
    numbers |= {RoundNumber(p, q, power) for p, q in common for power in range(-5, 6) if power}
    numbers |= {RoundNumber(p, q, power, True) for p in _COMMON[:7] for q in _COMMON[:7] for power in (-3, -1, 0, 1)}
    numbers |= {RoundNumber(1, 180, 1), RoundNumber(180, 1, -1)}  # degrees
    ordered = sorted((number for number in numbers if math.gcd(*number[:2]) == 1), key=lambda number: number.value)
    return np.array([number.value for number in ordered]), np.array([number.cost for number in ordered]), ordered


def roundest(size: float, tolerance: float) -> RoundNumber | None:
    """The roundest number within `tolerance` of the positive `size`, if there is any."""
    values, costs, numbers = _table()
    first, last = values.searchsorted((size - tolerance, size + tolerance))
    if first < last:
        return numbers[first + int(costs[first:last].argmin())]
    if 1 <= size <= _LARGEST_INTEGER and abs(size - round(size)) <= tolerance:
        return RoundNumber(round(size))
    return None
