"""A formula with everything that fitting it to the labels has shown."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from lawseeker.fitting.blocks import blocks_of
from lawseeker.fitting.boundaries import Boundary
from lawseeker.fitting.data import Data
from lawseeker.fitting.misfit import Accuracy, Misfit
from lawseeker.fitting.noise import Noise
from lawseeker.fitting.specification import Specification
from lawseeker.formula.arrays import Flags, Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.levels import pooled

_LOOSE = 0.01  # a relative error
_NOTHING_SAID = Specification()


class Miss(NamedTuple):
    """The stretch of one variable, or the level, where a formula is furthest from the labels."""

    column: int
    low: float
    high: float
    level: str | None
    offset: float  # by which it is above them; NaN if it is undefined there
    is_relative: bool


class Judgement(NamedTuple):
    """What the labels say of a guess."""

    finding: Literal["untested", "fits", "undefined", "outdone", "scatter", "pattern", "trend"]
    miss: Miss | None = None

    @property
    def is_rejected(self) -> bool:
        return self.finding not in ("untested", "fits")


@dataclass(frozen=True)
class Model:
    formula: Formula
    description_length: float  # in nats; the one score that ranks all formulas, and lower is better
    noise: Noise
    covariance: tuple[tuple[float, ...], ...]  # of the free constants
    freedom: int  # trusted labels less free constants
    exact: bool  # it meets each label as closely as that is written, or as floating point allows
    suspects: tuple[int, ...]  # rows of the data that it takes for wild labels and leaves out of the fit
    rmse: float  # among rivals, this and R² are on the labels that the leader trusts
    r_squared: float
    support: float = 1.0  # the chance that its form is the law's
    complexity: float = 0.0  # the part of the description that is the formula's and its constants'
    digits: tuple[int, ...] = ()  # to which each node's number is printed; zero or none for all that it has
    accuracy: Accuracy | None = None  # if it is an approximation, whose residuals are not noise
    misfit: Misfit | None = None  # if it is the leading approximation
    specification: Specification = _NOTHING_SAID
    scale: float = 1.0  # of the weighted residuals
    intervals: tuple[tuple[float, float], ...] = ()  # of each constant, if its likelihood has been profiled
    judgement: Judgement | None = None  # if it is a guess
    boundaries: tuple[Boundary, ...] = ()  # of each condition in turn, and then of kinks

    @property
    def errors(self) -> tuple[float, ...]:
        """The standard error of each free constant."""
        return tuple(abs(row[index]) ** 0.5 for index, row in enumerate(self.covariance))

    @property
    def thresholds(self) -> dict[int, Boundary]:
        """By which of the constants they are."""
        return {each.leaf: each for each in self.boundaries if each.leaf is not None}

    @property
    def has_loose_constant(self) -> bool:
        """Whether the labels leave one open that is no threshold."""
        leaves = set(self.formula.free_leaves) - self.thresholds.keys()
        return any(self.errors[leaf] > _LOOSE * abs(self.formula.constants[leaf]) for leaf in leaves)

    @property
    def spare(self) -> float:
        """The independent measurements beyond its constants. Labels that share an error count as one."""
        return min(self.freedom, self.noise.shared.freedom) if self.noise.shared else self.freedom

    @property
    def size(self) -> int:
        """The nodes of its form, and one for each further value of a constant by level."""
        form = pooled(self.formula)
        return form.size + len(set(self.formula.owners)) - len(set(form.owners))

    @property
    def quantile(self) -> float:
        """The deviations that hold 95%, given how well the size of the noise is known."""
        return float(stdtrit(np.inf if self.noise.is_known else max(self.spare, 1), 0.975))

    @property
    def guess(self) -> str | None:
        """The name of the guess that it is."""
        source = self.formula.source
        return source.name if source and source.kind == "guess" else None

    @property
    def printed(self) -> Formula:
        """The formula for people, with the fewest digits that keep the fit."""
        return self.formula.rounded(self.digits) if self.digits else self.formula

    def trusted(self, rows: int) -> Flags:
        flags = np.ones(rows, bool)
        flags[list(self.suspects)] = False
        return flags

    def blocks(self, data: Data) -> Ints:
        """The block of each label. Without a shared error, each is its own."""
        return blocks_of(data, self.noise.shared.sharing) if self.noise.shared else np.arange(len(data))

    def predict(self, inputs: Floats) -> Floats:
        return self.formula.evaluate(inputs)

    def leaves(self, specification: Specification, inputs: Floats) -> Flags:
        """At which points it is beyond what the output can be, by more than the noise."""
        values, (low, high) = self.predict(inputs), specification.bounds
        return np.maximum(low - values, values - high) > self.noise.deviation(values)

    def constant_errors(self, inputs: Floats) -> Floats:
        """How the prediction at each point moves with each independent error of the constants: errors × points."""
        with np.errstate(all="ignore"):
            return self.independent_errors @ self.formula.gradient(inputs).T

    @property
    def independent_errors(self) -> Floats:
        """Errors × constants."""
        covariance = np.array(self.covariance)
        if not covariance.size:
            return np.zeros((0, 0))
        with np.errstate(all="ignore"):
            sizes = np.sqrt(np.abs(covariance.diagonal())).clip(1e-150)  # constants differ by many orders of magnitude
            variances, directions = np.linalg.eigh(np.nan_to_num(covariance / sizes / sizes[:, None]).clip(-1, 1))
            return (directions * np.sqrt(variances.clip(0))).T * sizes
