"""How labels scatter about the value of the law. The score, the intervals and the choice of points all ask here."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, NamedTuple, Self

import numpy as np

from lawseeker.formula.arrays import Floats

_UNIFORM_QUANTILE = 0.95 * math.sqrt(3)  # rounding errors are uniform, so 95% lie within this many deviations
_ROWS_READ = 200


class Rounding(NamedTuple):
    """Labels are written to few digits or to few decimals, whichever is coarser."""

    digits: int
    last_place: int  # as a power of ten

    @classmethod
    def of(cls, labels: Floats) -> Rounding:
        written = [Decimal(repr(label)).normalize().as_tuple() for label in labels[labels != 0][-_ROWS_READ:].tolist()]
        digits = max((len(number.digits) for number in written), default=17)
        return cls(digits, min((int(number.exponent) for number in written), default=-400))

    def deviation(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return 10.0 ** np.maximum(np.floor(np.log10(np.abs(values))) - self.digits + 1, self.last_place) / 12**0.5


class Sharing(NamedTuple):
    """Which labels form a block, as the time points of one well do, and what kind of error they share."""

    by: Literal["batch", "settings", "run"]
    swept: int  # the variable that changes within a block of the same settings, or within a run
    is_gain: bool  # or else an offset


class SharedError(NamedTuple):
    sharing: Sharing
    size: float  # a share of the value if it is a gain
    blocks: int
    freedom: float  # the blocks less those that the constants use up

    def deviation(self, values: Floats) -> Floats:
        return self.size * (np.abs(values) if self.sharing.is_gain else np.ones_like(values))


@dataclass(frozen=True)
class Noise:
    """The parts add in quadrature, and depend on the law's value, never on the label's."""

    additive: float
    relative: float
    counting: float = 0.0  # times the square root of the value
    rounding: Rounding | None = None  # below which they cannot fall
    sigma_ratio: float | None = None  # if every label has a sigma: the noise over it, which is 1 unless it is refuted
    shared: SharedError | None = None

    def scaled(self, factor: float) -> Self:
        return replace(
            self, additive=factor * self.additive, relative=factor * self.relative, counting=factor * self.counting
        )

    def independent(self, values: Floats) -> Floats:
        """The standard deviation that a label has on its own, if the law has each of `values`."""
        deviation = self._unrounded(values)
        return np.maximum(deviation, self.rounding.deviation(values)) if self.rounding else deviation

    def deviation(self, values: Floats) -> Floats:
        """The whole standard deviation, with the part that a label shares with its block."""
        own = self.independent(values)
        return np.hypot(own, self.shared.deviation(values)) if self.shared else own

    def half_width(self, values: Floats, quantile: float) -> Floats:
        """Of the interval that holds 95% of labels, given the quantile for normal errors."""
        deviation = self.deviation(values)
        return deviation * (_UNIFORM_QUANTILE if self.is_only_rounding else quantile)

    def is_like(self, other: Noise) -> bool:
        """Whether it has the same parts."""
        return (bool(self.additive), bool(self.relative)) == (bool(other.additive), bool(other.relative))

    @property
    def is_only_rounding(self) -> bool:
        return not (self.additive or self.relative or self.counting or self.shared)

    @property
    def is_known(self) -> bool:
        """Whether its size was given, and not estimated from the residuals."""
        return self.is_only_rounding or (self.sigma_ratio == 1 and not self.shared)

    def __str__(self) -> str:
        parts = [f"±{self.additive:.2g}"] * bool(self.additive) + [percent(self.relative)] * bool(self.relative)
        text = " and ".join(parts + [f"{self.counting:.2g}·√value"] * bool(self.counting)) or "the labels' rounding"
        if self.sigma_ratio:
            text += f" ({'as' if self.sigma_ratio == 1 else f'{self.sigma_ratio:.2g} times what'} the sigmas say)"
        if shared := self.shared:
            error = (
                f"a gain of {percent(shared.size)}" if shared.sharing.is_gain else f"an offset of ±{shared.size:.2g}"
            )
            text += f", and {error} that the labels in each of {shared.blocks} blocks share"
        return text

    def _unrounded(self, values: Floats) -> Floats:
        deviation = np.hypot(self.additive, self.relative * values)
        return np.hypot(deviation, self.counting * np.sqrt(np.abs(values))) if self.counting else deviation


def percent(share: float) -> str:
    return f"{100 * share:.{2 if share < 0.995 else 3}g}%"
