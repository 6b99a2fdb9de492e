"""The search's evaluator: values and derivatives of a program, eight rows an instruction.

Every matrix here has one line for each quantity and one column for each row of the data, padded by `padded`.
"""

from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, hot_kernel, inlined
from lawseeker.formula.kernels import (
    binary_slopes,
    binary_value,
    conditional_slopes,
    conditional_value,
    unary_slope,
    unary_value,
)
from lawseeker.formula.lanes import WIDTH, fma, if_equal, if_less, load, magnitude, spread, store, total
from lawseeker.formula.program import ARITY, Program

CHUNK = 128  # rows at a time, so that the tape stays in the first-level cache


class Tape(NamedTuple):
    """Scratch space for one evaluation at a time."""

    values: Floats  # of each node, on the present chunk of rows
    adjoints: Floats  # the derivative of the result by each node
    starts: Ints  # where each node's subtree starts


def new_tape(nodes: int = op.MAX_LENGTH) -> Tape:
    return Tape(aligned_zeros(nodes, CHUNK), aligned_zeros(nodes, CHUNK), np.zeros(nodes, int))


def aligned_zeros(lines: int, rows: int) -> Floats:
    """A matrix with room for `rows` whose every block of lanes lies in one cache line."""
    width = -(-rows // WIDTH) * WIDTH
    memory = np.zeros(lines * width + WIDTH)
    start = -memory.ctypes.data // memory.itemsize % WIDTH
    return memory[start : start + lines * width].reshape(lines, width)


def padded(lines: Floats) -> Floats:
    """`lines`, widened to whole lanes by repeating the first row of the data. Sums must weigh the padding by zero."""
    matrix = aligned_zeros(*lines.shape)
    matrix[:] = lines[:, :1]
    matrix[:, : lines.shape[1]] = lines
    return matrix


@inlined
def dot(left: Floats, left_line: int, right: Floats, right_line: int) -> float:
    running = spread(0.0)
    for at in range(0, left.shape[1], WIDTH):
        running = fma(load(left, left_line, at), load(right, right_line, at), running)
    return total(running)


@helper
def apply_operator(code: int, lines: Floats, left: int, right: int, result: int, width: int) -> None:
    """Put an operator's value into one line of a matrix from two others. A unary operator reads `right`."""
    if ARITY[code] == 2:
        for at in range(0, width, WIDTH):
            store(lines, result, at, binary_value(code, load(lines, left, at), load(lines, right, at)))
    else:
        for at in range(0, width, WIDTH):
            store(lines, result, at, unary_value(code, load(lines, right, at)))


@inlined
def conditional_operands(starts: Ints, node: int) -> tuple[int, int, int, int]:
    """The roots of a, g, c and b in `a if g < c else b`."""
    c = starts[node - 1] - 1
    g = starts[c] - 1
    return starts[g] - 1, g, c, node - 1


@helper
def forward(program: Program, columns: Floats, first: int, tape: Tape) -> int:
    """Record every node's value on the chunk of rows from `first`, and return the chunk's width.

    Chunks come in their order, since what reads no variable is recorded for the first alone.
    """
    width = min(CHUNK, columns.shape[1] - first)
    values, starts, last_variable = tape.values, tape.starts, -1
    for node in range(len(program.codes)):
        code = int(program.codes[node])
        if first and code < op.VARIABLE and starts[node] > last_variable:
            continue
        starts[node] = node
        if code >= op.VARIABLE:
            last_variable = node
            for at in range(0, width, WIDTH):
                store(values, node, at, load(columns, code - op.VARIABLE, first + at))
        elif code <= op.NUMBER:
            for at in range(0, width, WIDTH):
                store(values, node, at, program.values[node])
        elif code == op.IF:
            a, g, c, b = conditional_operands(starts, node)
            starts[node] = starts[a]
            for at in range(0, width, WIDTH):
                compared, threshold = load(values, g, at), load(values, c, at)
                value = conditional_value(code, load(values, a, at), compared, threshold, load(values, b, at))
                store(values, node, at, value)
        else:
            left = starts[node - 1] - 1 if ARITY[code] == 2 else node - 1
            starts[node] = starts[left]
            if code == op.POWER and program.codes[node - 1] == op.NUMBER and program.values[node - 1] == 2:
                apply_operator(op.SQUARE, values, left, left, node, width)
            else:
                apply_operator(code, values, left, node - 1, node, width)
    return width


@helper
def backward(program: Program, width: int, tape: Tape) -> None:
    """After `forward`, record the derivative of the result by every node."""
    values, adjoints = tape.values, tape.adjoints
    root = len(program.codes) - 1
    for at in range(0, width, WIDTH):
        store(adjoints, root, at, 1.0)
    for node in range(root, 0, -1):
        code, right = int(program.codes[node]), node - 1
        if ARITY[code] == 1:
            for at in range(0, width, WIDTH):
                slope = unary_slope(code, load(values, right, at), load(values, node, at))
                store(adjoints, right, at, load(adjoints, node, at) * slope)
        elif ARITY[code] == 2:
            left = tape.starts[right] - 1
            for at in range(0, width, WIDTH):
                a, b = load(values, left, at), load(values, right, at)
                by_left, by_right = binary_slopes(code, a, b, load(values, node, at))
                store(adjoints, left, at, load(adjoints, node, at) * by_left)
                store(adjoints, right, at, load(adjoints, node, at) * by_right)
        elif code == op.IF:
            operands = conditional_operands(tape.starts, node)
            for at in range(0, width, WIDTH):
                g, c = load(values, operands[1], at), load(values, operands[2], at)
                slopes = conditional_slopes(code, g, g, c, g, g)  # they depend on the comparison alone
                for place in range(len(operands)):
                    store(adjoints, operands[place], at, load(adjoints, node, at) * slopes[place])


@inlined
def _copy_chunk(source: Floats, source_line: int, target: Floats, target_line: int, first: int, width: int) -> None:
    for at in range(0, width, WIDTH):
        store(target, target_line, first + at, load(source, source_line, at))


@hot_kernel
def evaluate(program: Program, columns: Floats, tape: Tape, out: Floats) -> None:
    """Write the program's values to `out[0]`."""
    for first in range(0, columns.shape[1], CHUNK):
        width = forward(program, columns, first, tape)
        _copy_chunk(tape.values, len(program.codes) - 1, out, 0, first, width)


@helper
def evaluate_while_defined(program: Program, columns: Floats, tape: Tape, out: Floats) -> None:
    """Likewise, up to the first chunk with a value that is not finite, which is enough to spoil any sum."""
    for first in range(0, columns.shape[1], CHUNK):
        width, zeros = forward(program, columns, first, tape), spread(0.0)
        for at in range(0, width, WIDTH):
            value = load(tape.values, len(program.codes) - 1, at)
            store(out, 0, first + at, value)
            zeros += 0.0 * value
        if total(zeros) != 0:
            return


@hot_kernel
def differentiate(program: Program, columns: Floats, tape: Tape, out: Floats) -> None:
    """Write the program's values to `out[0]`, and its derivative by free constant k to `out[1 + k]`."""
    for first in range(0, columns.shape[1], CHUNK):
        width = forward(program, columns, first, tape)
        backward(program, width, tape)
        line = 0
        _copy_chunk(tape.values, len(program.codes) - 1, out, line, first, width)
        for node in range(len(program.codes)):
            if program.codes[node] == op.CONSTANT:
                line += 1
                for at in range(0, width, WIDTH):
                    slope = load(tape.adjoints, node, at)  # NaN in a piece that is undefined where it is not in force
                    store(out, line, first + at, if_equal(slope, slope, slope, 0.0))


@hot_kernel
def magnify(program: Program, columns: Floats, tape: Tape, out: Floats) -> None:
    """Write to `out[0]` the sum over the nodes of the size of each one's value times the result's slope by it."""
    for first in range(0, columns.shape[1], CHUNK):
        width = forward(program, columns, first, tape)
        backward(program, width, tape)
        for at in range(0, width, WIDTH):
            running = spread(0.0)
            for node in range(len(program.codes)):
                part = magnitude(load(tape.values, node, at) * load(tape.adjoints, node, at))
                running += if_less(part, np.inf, part, 0.0)
            store(out, 0, first + at, running)
