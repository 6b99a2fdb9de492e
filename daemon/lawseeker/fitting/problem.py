"""A weighted least-squares problem as the optimisers' kernels see it."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.evaluator import Tape, aligned_zeros, dot, evaluate, new_tape, padded
from lawseeker.formula.lanes import WIDTH, fma, load, spread, store, total
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.program import Program

WEIGHTS, LOADINGS = range(2)


class Problem(NamedTuple):
    """The data and the scratch space for fitting one program at a time. Lines are padded to whole lanes."""

    rows: int
    columns: Floats  # one line for each variable
    labels: Floats  # one line
    weights: Floats  # WEIGHTS multiply the residuals, and a block's error moves those by LOADINGS; zero for the padding
    blocks: Ints  # of each row; empty if no rows share an error
    block_sums: Floats  # scratch: two lines
    lines: Floats  # scratch: a program's values, then its derivative by each constant, and last its weighted residuals
    tape: Tape


def new_problem(inputs: Floats, labels: Floats, weights: Floats | float = 1.0, blocks: Ints | None = None) -> Problem:
    rows = len(labels)
    weight_lines = aligned_zeros(2, rows)
    weight_lines[WEIGHTS, :rows] = weights
    numbers = np.zeros(0, int) if blocks is None else np.unique(blocks, return_inverse=True)[1]
    sums = np.zeros((2, numbers.max(initial=-1) + 1))
    lines = aligned_zeros(2 + MAX_CONSTANTS, rows)
    return Problem(rows, padded(inputs.T), padded(labels[None]), weight_lines, numbers, sums, lines, new_tape())


def with_room(problem: Problem, constants: int, nodes: int) -> Problem:
    """With scratch space for a program that is larger than the search's."""
    return problem._replace(lines=aligned_zeros(2 + constants, problem.rows), tape=new_tape(nodes))


@helper
def decorrelate(blocks: Ints, weights: Floats, entries: Floats, sums: Floats) -> None:
    """Shrink each block's share of the weighted entries, which makes least squares on them generalised."""
    for block in range(sums.shape[1]):
        sums[0, block] = sums[1, block] = 0.0
    for row in range(len(blocks)):
        sums[0, blocks[row]] += weights[LOADINGS, row] ** 2
        sums[1, blocks[row]] += weights[LOADINGS, row] * entries[row]
    for row in range(len(blocks)):
        root = math.sqrt(1.0 + sums[0, blocks[row]])
        entries[row] -= weights[LOADINGS, row] * sums[1, blocks[row]] / (root * (1 + root))


@inlined
def squared_residuals(problem: Problem) -> float:
    """The weighted sum of squares of the values in `problem.lines[0]`: infinite if any value is not finite."""
    running, last = spread(0.0), len(problem.lines) - 1
    for at in range(0, problem.labels.shape[1], WIDTH):
        residual = (load(problem.labels, 0, at) - load(problem.lines, 0, at)) * load(problem.weights, WEIGHTS, at)
        store(problem.lines, last, at, residual)
        running = fma(residual, residual, running)
    squares = total(running)
    if len(problem.blocks):
        decorrelate(problem.blocks, problem.weights, problem.lines[last], problem.block_sums)
        squares = dot(problem.lines, last, problem.lines, last)
    return squares if squares < np.inf else np.inf


@hot_kernel
def misfit(program: Program, problem: Problem) -> float:
    """Evaluate the program into `problem.lines[0]`, and return its weighted sum of squared residuals."""
    evaluate(program, problem.columns, problem.tape, problem.lines)
    return squared_residuals(problem)
