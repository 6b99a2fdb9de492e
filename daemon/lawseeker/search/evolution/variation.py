"""New programs from old: StackGP's spawning, two-point crossover, seven mutations and repair (Haut, section 3.2.3).

StackGP's two stacks amount to one postfix program, in which the top of the operator stack comes first. Every variation
here replaces one stretch of the parent with a stretch of a donor, and `splice` repairs the result.
"""

from typing import NamedTuple

from lawseeker.formula.arrays import Codes
from lawseeker.formula.compiler import helper, inlined
from lawseeker.formula.program import ARITY, Program, subtree_start
from lawseeker.formula.randomness import Stream, below, chance
from lawseeker.search.evolution.alphabet import Alphabet, put, put_leaf, random_operator

REPLACE_LEAF, REPLACE_OPERATOR, PUSH, POP, INSERT, CROSS_WITH_RANDOM, APPEND, MUTATIONS = range(8)
_MOST_RANDOM_OPERATORS = 7
_BRANCHING = 0.25  # the chance that a random program starts a new subtree before an operator


class Edit(NamedTuple):
    """Put `donor[first:last]` in the place of `parent[start:end]`."""

    start: int
    end: int
    first: int
    last: int


@helper
def spawn(donor: Program, alphabet: Alphabet, stream: Stream) -> int:
    """Write random code to `donor`, and return its length."""
    length, depth = put_leaf(donor, 0, alphabet, stream), 1
    for _ in range(below(stream, _MOST_RANDOM_OPERATORS + 1)):
        code = random_operator(alphabet, stream)
        for _ in range(max(ARITY[code] - depth, 0) + chance(stream, _BRANCHING)):
            length = put_leaf(donor, length, alphabet, stream)
            depth += 1
        length = put(donor, length, code, 0.0)
        depth += 1 - ARITY[code]
    return length


@helper
def cross(parent: Codes, donor: Codes, stream: Stream) -> Edit:
    """Two-point crossover: the operators between two points, each with the leaves that it takes, change places."""
    a, b, c, d = _cut(parent, stream), _cut(parent, stream), _cut(donor, stream), _cut(donor, stream)
    return Edit(min(a, b), max(a, b), min(c, d), max(c, d))


@helper
def mutate(kind: int, parent: Program, donor: Program, alphabet: Alphabet, stream: Stream) -> Edit:
    """Write the new code of one of the `MUTATIONS` to `donor`, and say where it goes."""
    codes, root = parent.codes, len(parent.codes) - 1
    node = below(stream, root + 1)
    if kind == CROSS_WITH_RANDOM:
        return cross(codes, donor.codes[: spawn(donor, alphabet, stream)], stream)
    if kind == POP:
        return Edit(0, _cut(codes, stream), 0, put_leaf(donor, 0, alphabet, stream))
    if kind == REPLACE_LEAF or (kind == REPLACE_OPERATOR and root == 0):
        while ARITY[codes[node]]:
            node = below(stream, root + 1)
        return Edit(node, node + 1, 0, put_leaf(donor, 0, alphabet, stream))

    code = random_operator(alphabet, stream)
    if kind == REPLACE_OPERATOR:
        while not ARITY[codes[node]]:
            node = below(stream, root + 1)
        start = subtree_start(codes, node - 1) if ARITY[code] < ARITY[codes[node]] else node
        length = put_leaf(donor, 0, alphabet, stream) if ARITY[code] > ARITY[codes[node]] else 0
        return Edit(start, node + 1, 0, put(donor, length, code, 0.0))

    node = 0 if kind == PUSH else root if kind == APPEND else node
    start, length = node + 1, 0
    if ARITY[code] == 2:
        length = put_leaf(donor, 0, alphabet, stream)
        if chance(stream, 0.5):  # the new leaf is the left operand
            start = subtree_start(codes, node)
            for moved in range(start, node + 1):
                length = put(donor, length, codes[moved], parent.values[moved])
    return Edit(start, node + 1, 0, put(donor, length, code, 0.0))


@helper
def splice(parent: Program, donor: Program, edit: Edit, child: Program, alphabet: Alphabet, stream: Stream) -> int:
    """Write the edited program to `child`, and return its length, or zero if there is no room for it.

    An operator that lacks an operand gets a random leaf, and code whose result nothing takes is dropped.
    """
    length = depth = 0
    for source, first, end in (
        (parent, 0, edit.start),
        (donor, edit.first, edit.last),
        (parent, edit.end, len(parent.codes)),
    ):
        for node in range(first, end):
            code = source.codes[node]
            if length + max(ARITY[code] - depth, 0) >= len(child.codes):
                return 0
            while depth < ARITY[code]:
                length = put_leaf(child, length, alphabet, stream)
                depth += 1
            length = put(child, length, code, source.values[node])
            depth += 1 - ARITY[code]
    unused = subtree_start(child.codes, length - 1) if depth > 1 else 0
    if unused:
        for node in range(unused, length):
            put(child, node - unused, child.codes[node], child.values[node])
    return length - unused


@inlined
def _cut(codes: Codes, stream: Stream) -> int:
    """A random place in the operator stack: after the first leaf, or after any operator."""
    while True:
        node = below(stream, len(codes))
        if node == 0 or ARITY[codes[node]]:
            return node + 1
