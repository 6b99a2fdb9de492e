"""What it costs, in nats, to write down the form of a formula."""

import math

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.program import ARITY, Program, subtree_start

_COSTS = {
    (op.CONSTANT, op.NUMBER): 1.0,
    (op.MULTIPLY, op.DIVIDE): 0.9,
    (op.ADD, op.SUBTRACT, op.POWER): 1.3,
    (op.EXP,): 1.8,
    (op.SQUARE, op.RECIPROCAL, op.SQRT): 2.3,
    (op.LOG,): 2.8,
    (op.SIN, op.COS): 3.5,
    (op.TAN, op.ASIN, op.ACOS, op.ATAN, op.TANH): 5.0,
}
_NODE_COSTS = np.zeros(op.VARIABLE)
for _codes, _cost in _COSTS.items():
    _NODE_COSTS[list(_codes)] = _cost

_NESTING_COST = 2.5  # laws seldom put one transcendental function or fitted power inside another
_VARIABLE_EXPONENT_COST = 4.0
_COMPOUND_FRACTION_COST = 0.5  # a/(1 + b/x) for a*x/(x + b), which is also defined at zero
_ODD_WAVE_COST = 1.5  # a sine under a fraction bar, or of a quotient, is mostly a stand-in for a gentle curve
_QUADRATURE_BONUS = 1.5  # a root over a sum of powers is one idea
_QUARTER_COST = 3.0
_ODD_NUMBER_COST = 10.0
_COINCIDENCE_COST = 2.5


@helper
def _number_cost(value: float) -> float:
    size = abs(value)
    if size == math.pi:
        return 1.0
    for denominator in (1.0, 2.0, 4.0):
        numerator = size * denominator
        if numerator == np.rint(numerator):
            return math.log(max(1.0, numerator * denominator / 2.0)) + _QUARTER_COST * (denominator == 4)
    return _ODD_NUMBER_COST


@helper
def _is_transcendental(codes: Codes, node: int) -> bool:
    return bool(op.EXP <= codes[node] <= op.TANH or (codes[node] == op.POWER and codes[node - 1] != op.NUMBER))


@helper
def _exponent_cost(size: float, is_free: bool, base: int) -> float:
    """High powers, and odd powers of brackets, can mimic almost any curve but are rare in laws."""
    cost = 2.5 * math.log(max(1.0, size / 2.2))
    if not is_free and size > 2 and size != np.rint(size):
        cost += 2.0
    if base < op.VARIABLE and (is_free or size > 2):
        cost += 2.0
    return cost


@helper
def _count_inside(codes: Codes, root: int, code: int) -> int:
    count = 0
    for node in range(subtree_start(codes, root), root + 1):
        count += codes[node] == code
    return count


@helper
def _denominator_cost(codes: Codes, root: int) -> float:
    cost = 0.0
    for node in range(subtree_start(codes, root), root + 1):
        if codes[node] == op.DIVIDE:
            cost += _COMPOUND_FRACTION_COST * (1 + 2 * (codes[subtree_start(codes, node - 1) - 1] <= op.NUMBER))
        elif op.SIN <= codes[node] <= op.TAN:
            cost += _ODD_WAVE_COST
    return cost


@helper
def _operator_cost(program: Program, node: int) -> float:
    """What an operator costs beyond its code, for what stands inside it."""
    codes, code, last = program.codes, program.codes[node], node - 1
    cost = 0.0
    if _is_transcendental(codes, node):
        for inner in range(subtree_start(codes, node), node):
            cost += _NESTING_COST * _is_transcendental(codes, inner)
    if code == op.DIVIDE:
        cost += _denominator_cost(codes, last)
    elif code == op.POWER and codes[last] <= op.NUMBER:
        cost += _exponent_cost(abs(program.values[last]), codes[last] == op.CONSTANT, codes[last - 1])
    elif code == op.POWER:
        for inner in range(subtree_start(codes, last), node):
            cost += _VARIABLE_EXPONENT_COST * (codes[inner] >= op.VARIABLE)
    elif op.SIN <= code <= op.TAN:
        cost += _ODD_WAVE_COST * (_count_inside(codes, last, op.DIVIDE) > 0)
    elif code == op.SQRT and codes[last] in (op.ADD, op.SUBTRACT) and _count_inside(codes, last, op.POWER):
        cost -= _QUADRATURE_BONUS
    return cost


@hot_kernel
def form_cost(program: Program, variables: int) -> float:
    """The cost of everything but the values of the free constants."""
    variable_cost = 1.0 + 0.5 * math.log(variables)
    cost = 0.0
    for node, code in enumerate(program.codes):
        cost += variable_cost if code >= op.VARIABLE else _NODE_COSTS[code]
        if code == op.NUMBER:
            cost += _number_cost(program.values[node])
        elif ARITY[code]:
            cost += _operator_cost(program, node)
    return cost


@helper
def _luck(codes: Codes, root: int) -> float:
    """How much luck it takes for a subtree's units to work out: none without variables outside functions."""
    node, start, quotients, variables = root, subtree_start(codes, root), 0, 0
    while node >= start:
        quotients += codes[node] == op.DIVIDE
        variables += codes[node] >= op.VARIABLE
        node = (subtree_start(codes, node) if op.EXP <= codes[node] <= op.TANH else node) - 1
    return 0.0 if variables == 0 else 0.25 if quotients and variables > 1 else 1.0


@helper
def coincidence_cost(program: Program) -> float:
    """The cost of the places where a formula holds only in lucky units, as `x - 1` and `exp(x)` do.

    Noisy labels cannot show that such a place is exact, and a search would use each as a constant that costs nothing.
    """
    codes, places = program.codes, 0.0
    scalable = 0  # a stack of bits: whether each pending subtree has a free overall scale
    for node, code in enumerate(codes):
        last, before = scalable & 1, scalable >> 1 & 1
        scalable >>= ARITY[code]
        own = int(code == op.CONSTANT)
        if code == op.NUMBER and abs(program.values[node]) != 1 and node + 1 < len(codes):
            places += 1.4 * (codes[node + 1] != op.POWER)
        elif code in (op.MULTIPLY, op.DIVIDE):
            own = last | before
        elif code in (op.ADD, op.SUBTRACT):
            own = last & before
            places += 0.0 if last | before else _luck(codes, node)
        elif code == op.POWER:
            own = before
        elif ARITY[code]:
            own = last if code <= op.SQRT else 0
            is_angle = op.SIN <= code <= op.TAN  # angles have one natural unit
            places += _luck(codes, node - 1) * (0.6 if is_angle else 1.0) if code > op.SQRT and not last else 0.0
        scalable = scalable << 1 | own
    return _COINCIDENCE_COST * (places + 1.8 * (1 - (scalable & 1)))


@helper
def decimal_cost(value: float, error: float) -> float:
    """The cost of a constant as a short decimal, which is how the constants of a simulator are typed."""
    size = abs(value)
    if not 1e-290 < size < 1e290:
        return np.inf
    mantissa = size / 10.0 ** math.floor(math.log10(size))
    for digits in range(1, 7):
        deviation = abs(mantissa - np.rint(mantissa)) / mantissa
        if deviation < 1e-9:
            return 4.0 + digits * math.log(10.0) + math.log1p(deviation * size / error)
        mantissa *= 10.0
    return np.inf
