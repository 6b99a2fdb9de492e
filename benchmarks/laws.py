"""Laws to find, the experiments that measure them, and how a result is judged."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import least_squares

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.formula.printer import to_python

SOLVED = 1e-14  # 1 - R² on fresh points
FRESH_POINTS = 200


@dataclass(frozen=True)
class Law:
    name: str
    text: str
    variables: dict[str, tuple]  # (low, high) or (low, high, "log")

    @cached_property
    def formula(self) -> Formula:
        return parse(self.text, list(self.variables))

    @cached_property
    def fresh(self) -> tuple[Floats, Floats]:
        inputs = self.sample(FRESH_POINTS, np.random.default_rng(zlib.crc32(self.name.encode())))
        return inputs, self.formula.evaluate(inputs)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Uniform points, on each variable's own scale."""
        columns = [
            np.exp(rng.uniform(np.log(low), np.log(high), count)) if scale else rng.uniform(low, high, count)
            for low, high, *scale in self.variables.values()
        ]
        return np.column_stack(columns)

    def disguised(self, rng: np.random.Generator) -> Self:
        """The same law with its variables shuffled and renamed."""
        order = rng.permutation(len(self.variables))
        ranges = list(self.variables.values())
        text = to_python(self.formula, [f"v{place}" for place in order.argsort()])
        return type(self)(self.name, text, {f"v{place}": ranges[column] for place, column in enumerate(order)})

    def error(self, formula: Formula) -> float:
        """1 - R² against the clean law."""
        inputs, values = self.fresh
        with np.errstate(all="ignore"):
            return float(np.nan_to_num(np.mean((formula.evaluate(inputs) - values) ** 2) / values.var(), nan=np.inf))

    def is_solved_by(self, formula: Formula) -> bool:
        return self.error(formula) < SOLVED

    def has_form_of(self, formula: Formula) -> bool:
        """Whether the formula is short enough, and is solved once its constants are fitted to clean points."""
        return formula.size <= 2 * self.formula.size + 6 and self.is_solved_after_refit(formula)

    def is_solved_after_refit(self, formula: Formula) -> bool:
        free = _with_free_numbers(formula)
        inputs = self.sample(FRESH_POINTS, np.random.default_rng(0))
        values, start = self.formula.evaluate(inputs), np.array(free.constants)
        weights = 1 / (np.abs(values) + np.median(np.abs(values)))

        def residuals(ratios: Floats) -> Floats:
            return np.nan_to_num((free.with_constants(ratios * start).evaluate(inputs) - values) * weights, nan=1e3)

        def jacobian(ratios: Floats) -> Floats:
            return np.nan_to_num(free.with_constants(ratios * start).gradient(inputs) * start * weights[:, None])

        if len(start):
            with np.errstate(all="ignore"):
                fitted = least_squares(residuals, np.ones(len(start)), jacobian, method="lm", max_nfev=200)
            free = free.with_constants(fitted.x * start)
        return self.is_solved_by(free)


def _with_free_numbers(formula: Formula) -> Formula:
    """Every number becomes a constant to fit, except a whole exponent, whose base may be negative."""
    codes = bytearray(formula.codes)
    for node, (code, value) in enumerate(zip(formula.codes, formula.values, strict=True)):
        is_exponent = codes[node + 1 : node + 2] == bytes([op.POWER])
        if code == op.NUMBER and not (is_exponent and value.is_integer()):
            codes[node] = op.CONSTANT
    return Formula(bytes(codes), formula.values)


@dataclass(frozen=True)
class Instrument:
    """How labels differ from the law."""

    relative: float = 0.0
    additive: float = 0.0  # as a share of the law's standard deviation
    digits: int = 17

    def deviation(self, law: Law, values: Floats) -> Floats:
        return np.hypot(self.relative * values, self.additive * law.fresh[1].std())

    def measure(self, law: Law, inputs: Floats, rng: np.random.Generator) -> Floats:
        values = law.formula.evaluate(inputs)
        labels = values + self.deviation(law, values) * rng.normal(size=len(values))
        return np.array([float(f"{label:.{self.digits}g}") for label in labels])

    def table(self, law: Law, rows: int) -> tuple[Law, Floats, Floats]:
        """The law in disguise, uniform rows and their labels: the same ones each time."""
        rng = np.random.default_rng(zlib.crc32(law.name.encode()))
        inputs = (law := law.disguised(rng)).sample(rows, rng)
        return law, inputs, self.measure(law, inputs, rng)

    @property
    def is_clean(self) -> bool:
        return self == Instrument()

    def accepts(self, law: Law, formula: Formula) -> bool:
        """Clean labels must give the law itself, and others its form."""
        return law.is_solved_by(formula) if self.is_clean else law.has_form_of(formula)

    def excess_error(self, law: Law, formula: Formula) -> float:
        """The formula's error against the clean law, in units of the noise."""
        inputs, values = law.fresh
        noise = np.hypot(self.deviation(law, values), values * 10.0**-self.digits)
        with np.errstate(all="ignore"):
            squares = np.mean((formula.evaluate(inputs) - values) ** 2) / np.mean(noise**2)
        return float(np.nan_to_num(np.sqrt(squares), nan=np.inf))
