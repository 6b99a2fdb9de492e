"""The evaluator behind every reported prediction.

It calls the C library as Python's `math` does, so a printed formula gives the same bits.
"""

import math

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, kernel
from lawseeker.formula.program import ARITY, Program


@helper
def _apply(code: int, a: float, b: float) -> float:
    if code == op.ADD:
        return a + b
    if code == op.SUBTRACT:
        return a - b
    if code == op.MULTIPLY:
        return a * b
    if code == op.DIVIDE:
        return a / b
    if code == op.POWER:
        return math.pow(a, b)
    if code == op.SQUARE:
        return a * a
    if code == op.RECIPROCAL:
        return 1.0 / a
    if code == op.SQRT:
        return math.sqrt(a)
    if code == op.EXP:
        return math.exp(a)
    if code == op.LOG:
        return math.log(a)
    if code == op.SIN:
        return math.sin(a)
    if code == op.COS:
        return math.cos(a)
    if code == op.TAN:
        return math.tan(a)
    if code == op.ASIN:
        return math.asin(a)
    if code == op.ACOS:
        return math.acos(a)
    if code == op.ATAN:
        return math.atan(a)
    return math.tanh(a)


@kernel
def evaluate_exactly(program: Program, inputs: Floats) -> Floats:
    results = np.empty(len(inputs))
    stack = np.empty(len(program.codes))
    for row in range(len(inputs)):
        top = -1
        for node in range(len(program.codes)):
            code = program.codes[node]
            last = stack[top]
            top += 1 - ARITY[code]
            if code >= op.VARIABLE:
                stack[top] = inputs[row, code - op.VARIABLE]
            elif code <= op.NUMBER:
                stack[top] = program.values[node]
            else:
                stack[top] = _apply(code, stack[top], last)
                if not math.isfinite(stack[top]):  # Python raises here, even if a later step would hide it
                    stack[0] = math.nan
                    break
        results[row] = stack[0]
    return results
