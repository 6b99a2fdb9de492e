"""Cutting and joining postfix programs in place."""

from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats, Ints
from lawseeker.formula.compiler import helper, inlined
from lawseeker.formula.program import ARITY, Program, operand

_ROOM = 4 * op.MAX_LENGTH  # for the parent, two copies of its subtree, an atom or graft, and a template


class Draft(NamedTuple):
    """A child under construction."""

    codes: Codes
    values: Floats
    slots: Ints  # the template's slot that each new constant fills, or -1
    parents: Ints  # scratch for `merge_constants`, as are the next two
    chains: Ints
    signs: Floats


def new_draft() -> Draft:
    slots, parents, chains = np.zeros((3, _ROOM), int)
    return Draft(np.zeros(_ROOM, np.uint8), np.zeros(_ROOM), slots, parents, chains, np.zeros(_ROOM))


@inlined
def put(draft: Draft, size: int, code: int, value: float, slot: int) -> int:
    draft.codes[size], draft.values[size], draft.slots[size] = code, value, slot
    return size + 1


@helper
def extend(draft: Draft, size: int, program: Program, start: int, stop: int) -> int:
    for node in range(start, stop):
        size = put(draft, size, program.codes[node], program.values[node], -1)
    return size


@helper
def has_idle_operator(codes: Codes) -> bool:
    """Whether any operator acts on numbers alone, or any condition compares them."""
    for node in range(1, len(codes)):
        last = operand(codes, node, 2) if codes[node] == op.IF else node - 1
        if ARITY[codes[node]] and codes[last] <= op.NUMBER and codes[last - (ARITY[codes[node]] > 1)] <= op.NUMBER:
            return True
    return False


@inlined
def _family(code: int) -> int:
    if code in (op.ADD, op.SUBTRACT):
        return op.ADD
    return op.MULTIPLY if code in (op.MULTIPLY, op.DIVIDE) else -1


@helper
def _trace_chains(draft: Draft, size: int) -> None:
    """For each operand of a run of sums or of products, note the run's top node and whether it is inverted in it."""
    draft.parents[size - 1] = draft.chains[size - 1] = -1
    for node in range(size - 1, 0, -1):
        code = draft.codes[node]
        family = _family(code)
        continues = draft.chains[node] >= 0 and family == _family(draft.codes[draft.chains[node]])
        for side in range(ARITY[code]):
            child = operand(draft.codes, node, ARITY[code] - 1 - side)
            draft.parents[child] = node
            draft.chains[child] = -1 if family < 0 else draft.chains[node] if continues else node
            inverted = side == 0 and code != family
            draft.signs[child] = (draft.signs[node] if continues else 1.0) * (-1.0 if inverted else 1.0)


@helper
def _absorb(draft: Draft, size: int, kept: int, gone: int) -> int:
    """Fold the number at `gone` into the constant at `kept`, remove it with its operator, and return the new size."""
    parent, sign = draft.parents[gone], draft.signs[kept] * draft.signs[gone]
    if _family(draft.codes[parent]) == op.ADD:
        draft.values[kept] += sign * draft.values[gone]
    else:
        draft.values[kept] *= draft.values[gone] if sign > 0 else 1.0 / draft.values[gone]
    length = 0
    for node in range(size):
        if node != gone and node != parent:
            length = put(draft, length, draft.codes[node], draft.values[node], -1)
    return length


@helper
def merge_constants(draft: Draft, size: int) -> int:
    """Leave one constant in each run of sums or of products where that only takes a deletion. Return the new size."""
    _trace_chains(draft, size)
    gone = size - 1
    while gone > 0:
        gone -= 1
        parent = draft.parents[gone]
        if draft.codes[gone] > op.NUMBER or draft.chains[gone] < 0:
            continue
        if gone != parent - 1 and draft.codes[parent] != _family(draft.codes[parent]):
            continue  # the left of a difference or a quotient
        for kept in range(size):
            if kept != gone and draft.codes[kept] == op.CONSTANT and draft.chains[kept] == draft.chains[gone]:
                size = _absorb(draft, size, kept, gone)
                _trace_chains(draft, size)
                gone = size - 1
                break
    return size
