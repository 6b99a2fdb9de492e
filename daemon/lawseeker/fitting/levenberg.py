"""Levenberg-Marquardt on a program's free constants, with analytic derivatives."""

import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.problem import MAX_CONSTANTS, Problem, misfit, squared_residuals
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.evaluator import differentiate, dot
from lawseeker.formula.lanes import WIDTH, load, store
from lawseeker.formula.program import Program, count_constants, read_constants, write_constants

_FIRST_DAMPING = 1e-5
_LEAST_DAMPING = 1e-15
_MOST_DAMPING = 1e4
_SMALLEST_GAIN = 1e-4  # a step that removes less than this share of the misfit is the last


class Normal(NamedTuple):
    """Scratch space for the normal equations."""

    curvature: Floats  # the lower triangle of JᵀJ
    factor: Floats  # the Cholesky factor of the damped curvature
    slope: Floats  # Jᵀr
    step: Floats
    constants: Floats


def new_normal() -> Normal:
    return Normal(*np.zeros((2, MAX_CONSTANTS, MAX_CONSTANTS)), *np.zeros((3, MAX_CONSTANTS)))


@hot_kernel
def linearise(program: Program, problem: Problem, normal: Normal) -> float:
    """Fill the normal equations at the present constants, and return the misfit there.

    `problem.lines` is left with the weighted residuals, then the weighted derivatives.
    """
    count = count_constants(program.codes)
    if count > MAX_CONSTANTS:
        return np.inf
    lines = problem.lines
    differentiate(program, problem.columns, problem.tape, lines)
    squares = squared_residuals(problem)
    for at in range(0, lines.shape[1], WIDTH):
        weight = load(problem.weights, 0, at)
        store(lines, 0, at, (load(problem.labels, 0, at) - load(lines, 0, at)) * weight)
        for line in range(1, count + 1):
            store(lines, line, at, load(lines, line, at) * weight)
    for i in range(count):
        normal.slope[i] = dot(lines, i + 1, lines, 0)
        for j in range(i + 1):
            normal.curvature[i, j] = dot(lines, i + 1, lines, j + 1)
    return squares


@helper
def factorise(normal: Normal, count: int, damping: float) -> None:
    """Cholesky's factor, with its diagonal inverted. A constant that adds nothing gets zero there and never moves."""
    factor = normal.factor
    for i in range(count):
        for j in range(i + 1):
            rest = normal.curvature[i, j] * (1.0 + damping if i == j else 1.0)
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if i > j:
                factor[i, j] = rest * factor[j, j]
            else:
                factor[i, i] = 1.0 / math.sqrt(rest) if 0.0 < rest < np.inf else 0.0


@helper
def _solve(normal: Normal, count: int) -> None:
    factor, step = normal.factor, normal.step
    for i in range(count):
        rest = normal.slope[i]
        for k in range(i):
            rest -= factor[i, k] * step[k]
        step[i] = rest * factor[i, i]
    for i in range(count - 1, -1, -1):
        rest = step[i]
        for k in range(i + 1, count):
            rest -= factor[k, i] * step[k]
        step[i] = rest * factor[i, i]


@hot_kernel
def polish(program: Program, problem: Problem, normal: Normal, steps: int) -> float:
    """Move the free constants downhill, trying at most `steps` steps, and return the misfit, which never grows."""
    count = count_constants(program.codes)
    if count == 0 or count > MAX_CONSTANTS or steps == 0:
        return misfit(program, problem)
    read_constants(program, normal.constants)
    best = linearise(program, problem, normal)
    damping = _FIRST_DAMPING
    for left in range(steps - 1, -1, -1):
        if not 0.0 < best < np.inf or damping > _MOST_DAMPING:
            break
        factorise(normal, count, damping)
        _solve(normal, count)
        for i in range(count):
            normal.step[i] += normal.constants[i]
        write_constants(program, normal.step)
        trial = misfit(program, problem)
        if trial >= best:
            damping = max(damping * 30.0, _FIRST_DAMPING)
            continue
        read_constants(program, normal.constants)
        stalled = trial > best * (1.0 - _SMALLEST_GAIN) and damping <= _FIRST_DAMPING
        best = trial
        if stalled or left == 0:
            break
        damping = max(damping * 0.05, _LEAST_DAMPING)
        linearise(program, problem, normal)
    write_constants(program, normal.constants)
    return best
