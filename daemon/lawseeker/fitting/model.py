"""A formula with everything that fitting it to the labels has shown."""

from dataclasses import dataclass

import numpy as np

from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula


@dataclass(frozen=True)
class Noise:
    """The scatter of labels about a formula. Its two parts add in quadrature."""

    additive: float
    relative: float

    def deviation(self, values: Floats) -> Floats:
        """The standard deviation of a label whose true value is each of `values`."""
        return np.hypot(self.additive, self.relative * values)


@dataclass(frozen=True)
class Model:
    formula: Formula
    description_length: float  # in nats; the one score that ranks all formulas, and lower is better
    noise: Noise
    covariance: tuple[tuple[float, ...], ...]  # of the free constants
    freedom: int  # trusted labels less free constants
    exact: bool  # it meets the labels as closely as they are written
    suspects: tuple[int, ...]  # rows of the data that it takes for wild labels and leaves out of the fit
    rmse: float
    r_squared: float
    support: float = 1.0  # its share of the belief among its rivals

    @property
    def errors(self) -> tuple[float, ...]:
        """The standard error of each free constant."""
        return tuple(abs(row[index]) ** 0.5 for index, row in enumerate(self.covariance))

    def predict(self, inputs: Floats) -> Floats:
        return self.formula.evaluate(inputs)

    def uncertainty(self, inputs: Floats) -> Floats:
        """The standard deviation of the prediction that comes from the errors of the constants."""
        if not self.covariance:
            return np.zeros(len(inputs))
        gradient = self.formula.gradient(inputs)
        with np.errstate(all="ignore"):
            return np.sqrt(np.abs(((gradient @ np.array(self.covariance)) * gradient).sum(axis=1)))
