"""The evaluator behind every reported prediction.

It calls the C library as Python's `math` does, so a printed formula gives the same bits.
"""

import math

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import kernel
from lawseeker.formula.kernels import binary_scalar, conditional_scalar, unary_scalar
from lawseeker.formula.program import ARITY, Program


@kernel
def evaluate_exactly(program: Program, inputs: Floats) -> Floats:
    results = np.empty(len(inputs))
    stack = np.empty(len(program.codes))
    for row in range(len(inputs)):
        top = -1
        for node in range(len(program.codes)):
            code = program.codes[node]
            top += 1 - ARITY[code]
            if code >= op.VARIABLE:
                stack[top] = inputs[row, code - op.VARIABLE]
            elif code <= op.NUMBER:
                stack[top] = program.values[node]
            else:
                if code == op.IF:
                    first, second = stack[top + 1], stack[top + 2]
                    value = conditional_scalar(code, stack[top], first, second, stack[top + 3])
                else:
                    first, second = stack[top], stack[top + ARITY[code] - 1]
                    value = binary_scalar(code, first, second) if ARITY[code] == 2 else unary_scalar(code, first)
                # Python raises here, even if a later step would hide it, but never looks at a piece that it skips.
                stack[top] = (
                    value if math.isfinite(value) and not (math.isnan(first) or math.isnan(second)) else math.nan
                )
        results[row] = stack[0]
    return results
