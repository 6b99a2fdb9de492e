"""Plain parts in one variable: every simple function of every simple argument, placed by the Bison Seeker."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.bison import LARGE_HERD, new_herd
from lawseeker.fitting.bison_tuning import tune
from lawseeker.fitting.complexity import form_cost, new_grammar
from lawseeker.fitting.levenberg import new_normal, polish
from lawseeker.fitting.problem import new_problem
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.parser import parse
from lawseeker.formula.program import Program
from lawseeker.formula.randomness import new_stream
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply, constant, variable
from lawseeker.search.settings import Settings

# z is the variable in a unit that makes it about one. Each other name is a constant, with a box of its own.
_SLOTS = ("z", "size", "power", "place", "steepness", "frequency", "phase", "fitted")
_SCALED = [f"(exp(size)*{power})" for power in ("z", "1/z", "z**2", "1/z**2", "sqrt(z)", "z**power")]
_SHIFTED = ["(exp(steepness)*(z - place))", "(exp(steepness)*(place - z))", "(exp(steepness)**2*(z - place)**2)"]
_FUNCTIONS = ("exp(-u)", "exp(u)", "1 + u", "1 - u", "1/(1 + u)", "1/(1 - u)", "1 - exp(-u)", "exp(u) - 1")
_RARER = (
    "1/(exp(u) - 1)",
    "log(1 + u)",
    "tanh(u)",
    "atan(u)",
    "sin(u)",
    "cos(u)",
    "(1 + u)**power",
    "1/(1 + u)**2",
    "1/sqrt(1 + u)",
    "sqrt(1 + u)",
)
_WAVES = ("cos(frequency*z + phase)", "sin(frequency*z)", "cos(frequency*z)", "sin(frequency*z)**2")
_PARTS = [
    *("z", "1/z", "z**2", "1/z**2", "sqrt(z)", "z**power", "log(exp(size)*z)", "exp(fitted*z)", "exp(fitted/z)"),
    *(outer.replace("u", inner) for outer, inner in itertools.product(_FUNCTIONS, _SCALED)),
    *(outer.replace("u", inner) for outer, inner in itertools.product(_RARER, _SCALED[:3])),
    *(f"{lead}*{outer}".replace("u", _SCALED[0]) for lead in ("z", "z**power") for outer in ("exp(-u)", "1/(1 + u)")),
    *(f"1/(1 + exp({inner}))" for inner in _SHIFTED[:2]),
    *(outer.replace("u", _SHIFTED[2]) for outer in ("exp(-u)", "1/(1 + u)", "1 + u", "1/sqrt(1 + u)")),
    *("(z - place)**2", "abs(z - place)", "exp(fitted/(z + exp(size)))", "exp(-exp(steepness)*log(z/place)**2)"),
    *("1/(1 + exp(size)*z + exp(size)/z)", "exp(-exp(size)*z) - exp(-exp(size)*z)"),
    "1/(1 + " + " + ".join(f"exp({inner})" for inner in _SHIFTED[:2]) + ")",
    *_WAVES,
    *(f"1 + fitted*{wave}" for wave in _WAVES[:2]),
    *("min(z, place)", "max(z, place)", "max(0, z - place)", "max(0, place - z)", "1 if z < place else fitted"),
    *("min(z, place)**power", "max(z, place)**power"),
]
_ITERATIONS, _ITERATIONS_FOR_A_WAVE = 3, 25
_POLISHING_STEPS = 8
_BINS = 128
_POWERS, _FITTED = (-3.0, 4.0), (-2.0, 2.0)
_SIZE_MARGIN = 2.5  # in the logarithm: how far outside the labels' range an argument may reach one
_STEEPNESSES = (0.5, 30.0)  # over the range
_NATS_A_CONSTANT = 4.0


class Part(NamedTuple):
    formula: Formula  # with its scale and any offset
    slots: Ints  # of each of the constants that come before those
    cost: float
    iterations: int


class Fitted(NamedTuple):
    length: float  # roughly, and comparable for one set of targets
    program: Program
    argument: Node

    @property
    def tree(self) -> Node:
        return Formula.from_program(self.program).tree.substitute([self.argument])


@functools.lru_cache(maxsize=16)
def _parts(settings: Settings, has_offset: bool, waves_only: bool) -> list[Part]:
    grammar, parts = new_grammar(settings.priors, 1), []
    for marked in filter(settings.permits, (parse(text, _SLOTS) for text in (_WAVES[:2] if waves_only else _PARTS))):
        slots = [code - op.VARIABLE for code in marked.codes if code > op.VARIABLE]
        leaves = [variable(0), *(constant(1 + place / 7) for place in range(len(_SLOTS)))]
        tree = apply(op.MULTIPLY, marked.tree.substitute(leaves), constant(1))
        formula = Formula.from_tree(apply(op.ADD, tree, constant(1)) if has_offset else tree)
        cost = form_cost(simplified(formula).to_program(), grammar) + _NATS_A_CONSTANT * len(slots)
        is_wave = _SLOTS.index("frequency") in slots
        parts.append(Part(formula, np.array(slots, int), cost, _ITERATIONS_FOR_A_WAVE if is_wave else _ITERATIONS))
    return parts


class PartFitter:
    def __init__(self, settings: Settings, rng: np.random.Generator) -> None:
        self._settings, self._rng = Settings(settings.operators, priors=settings.priors), rng
        self._herd, self._normal, self._stream = new_herd(MAX_CONSTANTS, LARGE_HERD), new_normal(), new_stream(rng)
        self._uses_bison = settings.tuning in ("both", "bison")
        self._steps = _POLISHING_STEPS if settings.tuning in ("both", "levenberg") else 0
        self.candidates = 0

    def fits(
        self, argument: Node, values: Floats, targets: Floats, weights: Floats, *, has_offset: bool, waves_only: bool
    ) -> list[Fitted]:
        """The parts of an argument with these values, fitted to the targets."""
        if len(values) > _BINS:
            values, targets, weights = _binned(values, targets, weights)
        unit = float(np.median(np.abs(values[values != 0])))
        problem, boxes = new_problem(values[:, None] / unit, targets, weights), _boxes(values / unit)
        scaled, fits = apply(op.MULTIPLY, constant(1 / unit), argument), []
        for part in _parts(self._settings, has_offset, waves_only):
            program, count = part.formula.to_program(), len(part.slots)
            nodes, (lows, highs) = np.flatnonzero(program.codes == op.CONSTANT), np.zeros((2, count + 2))
            lows[:count], highs[:count] = boxes[:, part.slots]
            program.values[nodes[:count]] = self._rng.uniform(lows[:count], highs[:count])
            if self._uses_bison and count:
                tune(program, problem, self._herd, lows, highs, part.iterations, np.True_, self._stream)
            squares = max(polish(program, problem, self._normal, self._steps), 1e-300)
            fits.append(Fitted(0.5 * (len(values) - count) * math.log(squares) + part.cost, program, scaled))
        self.candidates += len(fits)
        return [fit for fit in fits if fit.length < np.inf]


def _binned(values: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The means of neighbouring rows say nearly all that the rows say of a smooth part."""
    bins, masses = values.argsort().argsort() * _BINS // len(values), (weights / weights.max()) ** 2 + 1e-300
    totals = np.bincount(bins, masses)
    return np.bincount(bins, masses * values) / totals, np.bincount(bins, masses * targets) / totals, np.sqrt(totals)


def _boxes(values: Floats) -> Floats:
    """The lows and the highs of the slots."""
    low, high, logs = values.min(), values.max(), np.log(np.abs(values[values != 0]))
    sizes = -logs.max() - _SIZE_MARGIN, -np.quantile(logs, 0.1) + _SIZE_MARGIN
    frequencies = 0.0, math.pi * min(len(values), 60) / (high - low)
    steepnesses = np.log(np.divide(_STEEPNESSES, high - low))
    return np.transpose([(0, 0), sizes, _POWERS, (low, high), steepnesses, frequencies, (-math.pi, math.pi), _FITTED])
