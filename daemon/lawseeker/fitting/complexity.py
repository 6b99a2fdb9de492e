"""What it costs, in nats, to write down the form of a formula."""

import math

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.program import Program, subtree_start

_COSTS = {
    (op.CONSTANT, op.NUMBER): 1.0,
    (op.MULTIPLY, op.DIVIDE): 0.9,
    (op.ADD, op.SUBTRACT, op.POWER): 1.3,
    (op.SQUARE, op.RECIPROCAL): 2.3,
    (op.SQRT, op.EXP): 2.3,
    (op.LOG,): 2.8,
    (op.SIN, op.COS): 3.3,
    (op.TANH, op.ATAN): 4.5,
    (op.TAN, op.ASIN, op.ACOS): 4.5,
}
NODE_COSTS = np.zeros(op.VARIABLE)
for _codes, _cost in _COSTS.items():
    NODE_COSTS[list(_codes)] = _cost

_NESTING_COST = 2.5  # laws seldom put one transcendental function inside another
_VARIABLE_EXPONENT_COST = 4.0
_ODD_NUMBER_COST = 6.0


@helper
def _number_cost(value: float) -> float:
    size = abs(value)
    if size == math.pi:
        return 1.0
    for denominator in (1.0, 2.0):
        numerator = size * denominator
        if numerator == np.rint(numerator):
            return math.log(max(1.0, numerator * denominator / 2.0))
    return _ODD_NUMBER_COST


@hot_kernel
def form_cost(program: Program, variables: int) -> float:
    """The cost of everything but the values of the free constants."""
    codes = program.codes
    variable_cost = 1.0 + 0.5 * math.log(variables)
    cost = 0.0
    for node in range(len(codes)):
        code = codes[node]
        cost += variable_cost if code >= op.VARIABLE else NODE_COSTS[code]
        if code == op.NUMBER:
            cost += _number_cost(program.values[node])
        elif op.EXP <= code <= op.TANH:
            for inner in range(subtree_start(codes, node), node):
                cost += _NESTING_COST * (op.EXP <= codes[inner] <= op.TANH)
        elif code == op.POWER and codes[node - 1] > op.NUMBER:
            for inner in range(subtree_start(codes, node - 1), node):
                cost += _VARIABLE_EXPONENT_COST * (codes[inner] >= op.VARIABLE)
    return cost
