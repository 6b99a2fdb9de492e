"""A weighted least-squares problem as the optimisers' kernels see it."""

from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import hot_kernel, inlined
from lawseeker.formula.evaluator import Tape, aligned_zeros, evaluate, new_tape, padded
from lawseeker.formula.lanes import WIDTH, fma, load, spread, total
from lawseeker.formula.program import Program

MAX_CONSTANTS = 16  # the optimisers leave a program with more as it is


class Problem(NamedTuple):
    """The data and the scratch space for fitting one program at a time. Lines are padded to whole lanes."""

    rows: int
    columns: Floats  # one line for each variable
    labels: Floats  # one line
    weights: Floats  # one line, which multiplies the residuals; zero for the padding
    lines: Floats  # scratch: a program's values, then its derivative by each constant
    tape: Tape


def new_problem(inputs: Floats, labels: Floats, weights: Floats | float = 1.0) -> Problem:
    rows = len(labels)
    weight_line = aligned_zeros(1, rows)
    weight_line[0, :rows] = weights
    lines = aligned_zeros(1 + MAX_CONSTANTS, rows)
    return Problem(rows, padded(inputs.T), padded(labels[None]), weight_line, lines, new_tape())


@inlined
def squared_residuals(problem: Problem) -> float:
    """The weighted sum of squares of the values in `problem.lines[0]`: infinite if any value is not finite."""
    running = spread(0.0)
    for at in range(0, problem.labels.shape[1], WIDTH):
        residual = (load(problem.labels, 0, at) - load(problem.lines, 0, at)) * load(problem.weights, 0, at)
        running = fma(residual, residual, running)
    squares = total(running)
    return squares if squares < np.inf else np.inf


@hot_kernel
def misfit(program: Program, problem: Problem) -> float:
    """Evaluate the program into `problem.lines[0]`, and return its weighted sum of squared residuals."""
    evaluate(program, problem.columns, problem.tape, problem.lines)
    return squared_residuals(problem)
