"""Levenberg-Marquardt on a program's free constants, with analytic derivatives."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.problem import Problem, decorrelate, misfit, squared_residuals
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Flags, Floats
from lawseeker.formula.compiler import helper, hot_kernel, inlined, pasted
from lawseeker.formula.evaluator import differentiate, dot
from lawseeker.formula.lanes import WIDTH, load, store
from lawseeker.formula.parameters import Parameter, ParameterTable, table_of
from lawseeker.formula.program import Program, count_constants, read_constants, subtree_start, write_constants

_FIRST_DAMPING = 1e-4
_LEAST_DAMPING = 1e-15
_MOST_DAMPING = 1e4
_SMALLEST_GAIN = 1e-4


class Normal(NamedTuple):
    """The parameters to fit, and scratch space for their normal equations."""

    table: ParameterTable
    curvature: Floats  # the lower triangle of JᵀJ
    factor: Floats  # the Cholesky factor of the damped curvature
    slope: Floats  # Jᵀr
    step: Floats
    constants: Floats
    linear: Flags  # which constants the values are jointly linear in
    first_damping: float  # less suits a start that is close, in a valley that is narrow
    smallest_gain: float  # a step that removes less than this share of the misfit is the last


def new_normal(first_damping: float = _FIRST_DAMPING, parameters: Sequence[Parameter] = ()) -> Normal:
    table = table_of(parameters)
    room = len(table.owners)
    curvature, factor = np.zeros((2, room, room))
    slope, step, constants = np.zeros((3, room))
    return Normal(table, curvature, factor, slope, step, constants, np.zeros(room, bool), first_damping, _SMALLEST_GAIN)


@inlined
def is_free(table: ParameterTable, leaf: int) -> bool:
    return bool(table.owners[leaf] == leaf and table.lows[leaf] < table.highs[leaf])


@hot_kernel
def linearise(program: Program, problem: Problem, normal: Normal) -> float:
    """Fill the normal equations at the present constants, and return the misfit there.

    `problem.lines` is left with the weighted residuals, then the weighted derivatives. A parameter has its
    whole derivative at its first leaf, and a fixed one has none.
    """
    count = count_constants(program.codes)
    if count > len(normal.step):
        return np.inf
    lines = problem.lines
    differentiate(program, problem.columns, problem.tape, lines)
    squares = squared_residuals(problem)
    for at in range(0, lines.shape[1], WIDTH):
        weight = load(problem.weights, 0, at)
        store(lines, 0, at, (load(problem.labels, 0, at) - load(lines, 0, at)) * weight)
        for line in range(1, count + 1):
            store(lines, line, at, load(lines, line, at) * weight)
    for leaf in range(count - 1, -1, -1):
        if not is_free(normal.table, leaf):
            for at in range(0, lines.shape[1], WIDTH):
                owner = 1 + normal.table.owners[leaf]
                store(lines, owner, at, load(lines, owner, at) + load(lines, 1 + leaf, at))
                store(lines, 1 + leaf, at, 0.0)
    for line in range(count + 1 if len(problem.blocks) else 0):
        decorrelate(problem.blocks, problem.weights, lines[line], problem.block_sums)
    for i in range(count):
        normal.slope[i] = dot(lines, i + 1, lines, 0)
        for j in range(i + 1):
            normal.curvature[i, j] = dot(lines, i + 1, lines, j + 1)
    return squares


@helper
def _find_linear(codes: Codes, linear: Flags) -> int:
    """Flag the free constants that are coefficients of the terms of the outermost sum, and return their number."""
    found = 0
    for index in range(len(linear)):
        linear[index] = False
    node = len(codes) - 1
    while node >= 0:
        if codes[node] == op.ADD or codes[node] == op.SUBTRACT:
            node -= 1
            continue
        coefficient = _coefficient_of(codes, node)
        if coefficient >= 0:
            linear[count_constants(codes[:coefficient])] = True
            found += 1
        node = subtree_start(codes, node) - 1
    return found


@helper
def _coefficient_of(codes: Codes, node: int) -> int:
    """The node of a free constant that multiplies the whole subtree, or -1."""
    while codes[node] == op.MULTIPLY or codes[node] == op.DIVIDE:
        if codes[node] == op.MULTIPLY and codes[node - 1] == op.CONSTANT:
            return node - 1
        node = subtree_start(codes, node - 1) - 1
    return node if codes[node] == op.CONSTANT else -1


@helper
def _take_step(program: Program, normal: Normal, count: int, damping: float, only_linear: bool) -> None:
    """Solve the damped normal equations by Cholesky's method, and add the solution to the program's constants."""
    factor, step, table = normal.factor, normal.step, normal.table
    read_constants(program, step)
    for i in range(count):
        is_held = step[i] >= table.highs[i] if normal.slope[i] > 0 else step[i] <= table.lows[i]  # by a bound
        for j in range(i + 1):
            rest = normal.curvature[i, j] * (1.0 + damping if i == j else 1.0)
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if i > j:
                factor[i, j] = rest * factor[j, j]
            else:  # the diagonal is kept inverted, so zero holds a constant still
                moves = 0.0 < rest < np.inf and not is_held and (normal.linear[i] or not only_linear)
                factor[i, i] = 1.0 / math.sqrt(rest) if moves else 0.0
        rest = normal.slope[i]
        for k in range(i):
            rest -= factor[i, k] * step[k]
        step[i] = rest * factor[i, i]
    for i in range(count - 1, -1, -1):
        rest = step[i]
        for k in range(i + 1, count):
            rest -= factor[k, i] * step[k]
        step[i] = rest * factor[i, i]
    index = 0
    for node in range(len(program.codes)):
        if program.codes[node] == op.CONSTANT:
            moved = program.values[node] + step[table.owners[index]]
            program.values[node] = min(max(moved, table.lows[index]), table.highs[index])
            index += 1


@pasted
def _rescale(program: Program, problem: Problem, normal: Normal, count: int, squares: float) -> float:
    """Solve the linear coefficients first if they are far off, since they scale every other derivative."""
    read_constants(program, normal.constants)
    _take_step(program, normal, count, _LEAST_DAMPING, True)
    gain = 0.0
    for index in range(count):
        gain += normal.step[index] * normal.slope[index] if normal.linear[index] else 0.0
    if gain > 0.5 * squares:
        rescaled = linearise(program, problem, normal)
        if rescaled < squares:
            return rescaled
        write_constants(program, normal.constants)
        return linearise(program, problem, normal)
    write_constants(program, normal.constants)
    return squares


@hot_kernel
def polish(program: Program, problem: Problem, normal: Normal, steps: int) -> float:
    """Move the free constants downhill, trying at most `steps` steps, and return the misfit, which never grows.

    A step that overshoots has its linear coefficients solved again before it is given up. That follows the curved
    valleys of forms such as a*exp(b/x), along which damped steps crawl.
    """
    count = count_constants(program.codes)
    if count == 0 or count > len(normal.step) or steps == 0:
        return misfit(program, problem)
    linear = _find_linear(program.codes, normal.linear)
    separable = 0 < linear < count
    best = linearise(program, problem, normal)
    if separable and best < np.inf:
        best = _rescale(program, problem, normal, count, best)
    read_constants(program, normal.constants)
    damping = normal.first_damping if linear < count else _LEAST_DAMPING
    for left in range(steps - 1, -1, -1):
        if not 0.0 < best < np.inf or damping > _MOST_DAMPING:
            break
        _take_step(program, normal, count, damping, False)
        trial = misfit(program, problem)
        corrected = separable and best * (1.0 + _SMALLEST_GAIN) < trial < np.inf
        if corrected:
            linearise(program, problem, normal)
            _take_step(program, normal, count, _LEAST_DAMPING, True)
            trial = misfit(program, problem)
        stalled = abs(trial - best) <= best * normal.smallest_gain and damping <= normal.first_damping
        improved = trial < best
        if improved:
            best, damping = trial, max(damping * 0.03, _LEAST_DAMPING)
            read_constants(program, normal.constants)
        else:
            damping = max(damping * 30.0, normal.first_damping)
            write_constants(program, normal.constants)
        if stalled or left == 0:
            break
        if improved or corrected:
            linearise(program, problem, normal)
    return best
