"""The operators and leaves that new code is drawn from."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats
from lawseeker.formula.compiler import helper, inlined
from lawseeker.formula.program import Program
from lawseeker.formula.randomness import Stream, below, uniform

_PI, _E, _INTEGER, _REAL, _KINDS_OF_NUMBER = range(5)


class Alphabet(NamedTuple):
    operators: Codes  # each as many times as its odds
    variables: int
    scales: Floats  # sizes that a constant may need


def new_alphabet(operators: Sequence[int], columns: Floats) -> Alphabet:
    if not operators:
        raise ValueError("evolution needs at least one operator")
    operators = [code for code in operators if code not in op.PIECEWISE] or operators  # a blind breakpoint is no use
    table = np.repeat(np.array(operators, np.uint8), [op.TABLE[code].odds for code in operators])
    sizes = np.abs(columns).max(axis=1, initial=0)
    sizes = np.where((sizes > 1e-100) & (sizes < 1e100), sizes, 1.0)
    return Alphabet(table, len(columns), np.concatenate([sizes, 1 / sizes, np.ones_like(sizes)]))


@inlined
def random_operator(alphabet: Alphabet, stream: Stream) -> int:
    return int(alphabet.operators[below(stream, len(alphabet.operators))])


@inlined
def random_scale(alphabet: Alphabet, stream: Stream) -> float:
    return float(alphabet.scales[below(stream, len(alphabet.scales))])


@inlined
def put(program: Program, node: int, code: int, value: float) -> int:
    """Write one node, and return the index of the next."""
    program.codes[node], program.values[node] = code, value
    return node + 1


@helper
def put_leaf(program: Program, node: int, alphabet: Alphabet, stream: Stream) -> int:
    """A uniform choice among the variables, π, e, an integer from -3 to 3 and a real, which alone is tuned."""
    kind = below(stream, _KINDS_OF_NUMBER + alphabet.variables)
    code, value = op.NUMBER, 0.0
    if kind >= _KINDS_OF_NUMBER:
        code = op.VARIABLE + kind - _KINDS_OF_NUMBER
    elif kind == _REAL:
        code, value = op.CONSTANT, uniform(stream, -3.0, 3.0) * random_scale(alphabet, stream)
    elif kind == _INTEGER:
        value = below(stream, 7) - 3.0
    else:
        value = math.pi if kind == _PI else math.e
    return put(program, node, code, value)
