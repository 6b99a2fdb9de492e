"""The evaluator behind every reported prediction.

It calls the C library as Python's `math` does, so a printed formula gives the same bits.
"""

import math

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import kernel
from lawseeker.formula.kernels import binary_scalar, unary_scalar
from lawseeker.formula.program import ARITY, Program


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
                stack[top] = binary_scalar(code, stack[top], last) if ARITY[code] == 2 else unary_scalar(code, last)
                if not math.isfinite(stack[top]):  # Python raises here, even if a later step would hide it
                    stack[0] = math.nan
                    break
        results[row] = stack[0]
    return results
