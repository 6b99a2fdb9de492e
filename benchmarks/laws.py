"""Laws to find, the experiments that measure them, and how a result is judged."""

import zlib
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import least_squares

from lawseeker.fitting.boundaries import placed
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.formula.printer import to_python
from lawseeker.formula.round_numbers import roundest

SOLVED = 1e-14  # 1 - R² on fresh points
SOLVED_MEDIAN = 1e-7  # relative error there, since R² sees only the largest values
FRESH_POINTS = 200
MOST_EXCESS = 2.0  # the error, in units of the noise, beyond which `converged` is false
_REDRAWN_BY = 0.1
_DEGREES = 180  # in half a turn, which is as round as π


@dataclass(frozen=True)
class Law:
    name: str
    text: str
    variables: dict[str, tuple]  # (low, high) or (low, high, "log")
    suite: str = ""
    is_held_out: bool = False  # from all tuning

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
        """The same law with its variables shuffled and renamed, and its real constants drawn afresh."""
        order = rng.permutation(len(self.variables))
        ranges = list(self.variables.values())
        formula = _redrawn(self.formula, rng)
        if not np.isfinite(formula.evaluate(self.sample(10 * FRESH_POINTS, rng))).all():
            formula = self.formula
        text = to_python(formula, [f"v{place}" for place in order.argsort()])
        return replace(self, text=text, variables={f"v{place}": ranges[column] for place, column in enumerate(order)})

    def is_solved_by(self, formula: Formula) -> bool:
        inputs, values = self.fresh
        with np.errstate(all="ignore"):
            errors, unit = np.abs(formula.evaluate(inputs) - values), np.abs(values).max()
            relative = np.where(errors == 0, 0.0, errors / np.abs(values))
            return bool(
                np.mean((errors / unit) ** 2) < SOLVED * np.var(values / unit) and np.median(relative) < SOLVED_MEDIAN
            )

    def has_form_of(self, formula: Formula) -> bool:
        """Whether the formula is short enough, and is solved once its constants are fitted to clean points."""
        return formula.size <= 2 * self.formula.size + 6 and self.is_solved_after_refit(formula)

    def is_solved_after_refit(self, formula: Formula) -> bool:
        inputs = self.sample(FRESH_POINTS, np.random.default_rng(0))
        if formula.is_piecewise:  # a threshold is known no better than the gap between the points that it is fitted to
            inputs = np.vstack([inputs, self.fresh[0]])
        values = self.formula.evaluate(inputs)
        weights = 1 / (np.abs(values) + np.median(np.abs(values[values != 0])))
        free = _with_free_numbers(formula)
        with np.errstate(all="ignore"):
            for _ in range(1 + 2 * (op.IF in formula.codes)):
                free = _refitted(placed(free, inputs, values, weights), inputs, values, weights)
        return self.is_solved_by(free)


def _refitted(free: Formula, inputs: Floats, values: Floats, weights: Floats) -> Formula:
    start = np.array(free.constants)

    def residuals(ratios: Floats) -> Floats:
        return np.nan_to_num((free.with_constants(ratios * start).evaluate(inputs) - values) * weights, nan=1e3)

    def jacobian(ratios: Floats) -> Floats:
        return np.nan_to_num(free.with_constants(ratios * start).gradient(inputs) * start * weights[:, None])

    if not len(start):
        return free
    return free.with_constants(
        least_squares(residuals, np.ones(len(start)), jacobian, method="lm", max_nfev=200).x * start
    )


def _redrawn(formula: Formula, rng: np.random.Generator) -> Formula:
    """Each number that is not round moves a little, and keeps its count of digits. Equal numbers stay equal."""
    moved = {}
    for size in dict.fromkeys(map(abs, formula.values)):
        if size not in (0, _DEGREES) and not roundest(size, 1e-9 * size):
            digits = max(len(Decimal(repr(size)).normalize().as_tuple().digits), 2)
            moved[size] = float(f"{size * rng.uniform(1 - _REDRAWN_BY, 1 + _REDRAWN_BY):.{digits}g}")
    return Formula(formula.codes, tuple(float(np.copysign(moved.get(abs(v), v), v)) for v in formula.values))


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

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        """Noise of either kind, from 0.1% to 10%."""
        size = float(10 ** rng.uniform(-3, -1))
        return cls(relative=size) if rng.random() < 2 / 3 else cls(additive=size)

    def deviation(self, law: Law, values: Floats) -> Floats:
        return np.hypot(self.relative * values, self.additive * law.fresh[1].std())

    def measure(self, law: Law, inputs: Floats, rng: np.random.Generator) -> Floats:
        values = law.formula.evaluate(inputs)
        labels = values + self.deviation(law, values) * rng.normal(size=len(values))
        return (
            labels
            if self.digits == Instrument.digits
            else np.array([float(f"{label:.{self.digits}g}") for label in labels])
        )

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
        """The root mean square of the formula's error against the clean law, each in units of its point's noise."""
        inputs, values = law.fresh
        noise = np.hypot(self.deviation(law, values), values * 10.0 ** (1 - self.digits) / 2)
        with np.errstate(all="ignore"):
            errors = formula.evaluate(inputs) - values
            squares = np.mean(np.where(errors == 0, 0.0, errors / noise) ** 2)
        return float(np.nan_to_num(np.sqrt(squares), nan=np.inf))

    def refutes(self, law: Law, formula: Formula) -> bool:
        """Whether it would be a false verdict to call the formula converged."""
        if not formula.columns <= law.formula.columns:
            return True
        return not law.is_solved_by(formula) if self.is_clean else self.excess_error(law, formula) > MOST_EXCESS
