"""Postfix programs as kernels see them, and the questions that they ask about their shape."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats
from lawseeker.formula.compiler import helper


def by_code(trait: Callable[[op.Operator], object], kind: type) -> NDArray[Any]:
    """A column of the operator table for kernels to read. It is zero for leaves."""
    return np.array([trait(op.TABLE[code]) if code in op.TABLE else 0 for code in range(256)], kind)


ARITY = by_code(lambda entry: entry.arity, np.int8)
IS_TRANSCENDENTAL = by_code(lambda entry: entry.is_transcendental, np.bool_)
IS_PIECEWISE = by_code(lambda entry: entry.is_piecewise, np.bool_)
IS_PERIODIC = by_code(lambda entry: entry.period is not None, np.bool_)


class Program(NamedTuple):
    """Two arrays of one length that hold a well-formed program: kernels check no bounds."""

    codes: Codes
    values: Floats


@helper
def subtree_start(codes: Codes, root: int) -> int:
    """The index of the first node of the subtree that ends at `root`."""
    missing = 1
    start = root + 1
    while missing:
        start -= 1
        missing += ARITY[codes[start]] - 1
    return start


@helper
def operand(codes: Codes, node: int, place: int) -> int:
    """The root of one of a node's operands, counted from the first."""
    root = node - 1
    for _ in range(ARITY[codes[node]] - 1 - place):
        root = subtree_start(codes, root) - 1
    return root


@helper
def count_constants(codes: Codes) -> int:
    count = 0
    for code in codes:
        count += code == op.CONSTANT
    return count


@helper
def read_constants(program: Program, constants: Floats) -> int:
    """Copy the free constants out, in postfix order, and return their number."""
    count = 0
    for node in range(len(program.codes)):
        if program.codes[node] == op.CONSTANT:
            constants[count] = program.values[node]
            count += 1
    return count


@helper
def write_constants(program: Program, constants: Floats) -> None:
    count = 0
    for node in range(len(program.codes)):
        if program.codes[node] == op.CONSTANT:
            program.values[node] = constants[count]
            count += 1
