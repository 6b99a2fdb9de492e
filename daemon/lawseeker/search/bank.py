"""Every small expression in the variables, the cheapest first, as its values on some rows. Equal ones are kept once."""

import itertools
import weakref
from collections.abc import Iterator, Sequence
from enum import IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import hot_kernel
from lawseeker.formula.evaluator import evaluate, new_tape
from lawseeker.formula.formula import Formula
from lawseeker.formula.lanes import WIDTH
from lawseeker.formula.parser import parse
from lawseeker.formula.randomness import scramble
from lawseeker.formula.tree import Node, apply, number, variable
from lawseeker.search.monomials import lattice, monomial_tree, monomial_values
from lawseeker.search.settings import Settings


class Kind(IntFlag):
    """The outermost operation of an entry."""

    MONOMIAL = 1
    PRODUCT = 2
    SCALED = 4
    SUM = 8
    FUNCTION = 16
    TRANSCENDENTAL = 32  # anywhere inside


class Step(NamedTuple):
    formula: Formula  # of one entry or two
    bits: int
    kind: int
    skips: int  # the kinds of operand on which it would repeat another step, or nest functions


def _steps(bits_by_text: dict[str, int], kind: Kind, skips: int = 0) -> list[Step]:
    return [Step(parse(text, "ab"), bits, int(kind), int(skips)) for text, bits in bits_by_text.items()]


_SCALINGS = {"2*a": 5, "a/2": 5, "3*a": 7, "a/3": 7, "4*a": 8, "a/4": 8, "pi*a": 7, "2*pi*a": 7, "a/(2*pi)": 8}
_FUNCTIONS = {f"{entry.name}(a)": entry.bits for entry in op.TABLE.values() if entry.is_transcendental}
_FUNCTIONS |= {"exp(-a)": 5, "exp(a) - 1": 6, "1 - exp(-a)": 6, "a**b": 7, "b**a": 7}
_ALGEBRAIC = {f"{e.name}(a)": e.bits for e in op.TABLE.values() if e.bits and not (e.is_transcendental or e.power)}
_STEPS = [
    *_steps({"a*b": 1, "a/b": 1, "b/a": 1}, Kind.PRODUCT, Kind.SCALED),
    *_steps({"a + b": 2, "a - b": 2, "1 + a": 3, "1 - a": 3}, Kind.SUM),
    *_steps(
        {"a**2": 2, "1/a": 3, "sqrt(a)": op.TABLE[op.SQRT].bits, "a**3": 6}, Kind.PRODUCT, Kind.SCALED | Kind.MONOMIAL
    ),
    *_steps(_SCALINGS, Kind.SCALED, Kind.SCALED),
    *_steps(_FUNCTIONS, Kind.FUNCTION | Kind.TRANSCENDENTAL, Kind.TRANSCENDENTAL),
    *_steps(_ALGEBRAIC, Kind.FUNCTION, Kind.SCALED),
]
_MONOMIAL, _READY = -1, -2  # in place of a step: from the lattice, or given as a formula of the variables
_GROUP_BITS = 2
_OF_DEGREES = _steps({"sin(pi*a/180)": 6, "cos(pi*a/180)": 6, "tan(pi*a/180)": 8}, Kind.FUNCTION | Kind.TRANSCENDENTAL)
_DEGREES = (7, 360)  # a variable whose greatest size lies between these is no angle in radians
_FACTOR_BITS = 0.5
_REUSE_BITS = 2  # for joining two entries that share a variable: laws seldom do
_MOST_BITS = 60
_MOST_MONOMIALS = 40_000
_BLOCK = 400_000  # values at a time, so that growth can pause
_COST, _KIND, _USES, _STEP, _LEFT, _RIGHT, _NEGATED = _NOTES = range(7)


class Bank:
    """Entry 0 is the number one. Every entry is signed so that it is not negative on the first row."""

    def __init__(self, inputs: Floats, capacity: int, settings: Settings) -> None:
        self._inputs = inputs
        self._ready = [Step(group, _GROUP_BITS, int(Kind.MONOMIAL), 0) for group in settings.groups]
        self._ready += _in_degrees(inputs, settings)
        self._steps = [step for step in _STEPS if settings.permits(step.formula)]
        self._lattice = lattice(inputs.shape[1], _MOST_MONOMIALS, bits_per_factor=_FACTOR_BITS)
        self._values = np.empty((capacity, len(inputs)))
        self._notes = np.empty((capacity, len(_NOTES)), np.int32)
        self._seen = np.zeros(1024, np.uint64)
        self._values[0], self._notes[0] = 1.0, (0, Kind.MONOMIAL, 0, _MONOMIAL, 0, 0, 0)
        self._size = 1
        self._tape = new_tape()
        self._growth = Bank._enumerate(weakref.proxy(self))  # a cycle would hold all this memory until a collection

    def __len__(self) -> int:
        return self._size

    @property
    def values(self) -> Floats:
        return self._values[: self._size]

    @property
    def costs(self) -> Ints:
        return self._notes[: self._size, _COST].astype(int)

    def entries_of(self, kinds: int) -> Ints:
        return np.flatnonzero(self._notes[: self._size, _KIND] & kinds)

    def grow(self, size: int) -> Iterator[int]:
        """Add entries until there are `size`, yielding the number of values that each block took."""
        while self._size < min(size, len(self._values)) and (work := next(self._growth, None)) is not None:
            yield work

    def tree(self, entry: int) -> Node:
        step, left, right, negated = self._notes[entry, _STEP:].tolist()
        if step == _MONOMIAL:
            tree = monomial_tree(self._lattice.exponents[left])
        elif step == _READY:
            tree = self._ready[left].formula.tree
        else:
            tree = self._steps[step].formula.tree.substitute([self.tree(left), self.tree(right)])
        return apply(op.MULTIPLY, number(-1), tree) if negated else tree

    def _enumerate(self) -> Iterator[int]:
        variables = self._inputs.shape[1]
        reuse_bits = min(variables - 1, _REUSE_BITS)
        levels = [np.zeros(0, int)]  # the entries of each cost
        for cost in range(1, _MOST_BITS):
            first = self._size
            for index, ready in ((index, each) for index, each in enumerate(self._ready) if each.bits == cost):
                yield self._append(ready.formula.evaluate(self._inputs)[None], cost, ready.kind, 0, _READY, index, 0)
            chosen = np.flatnonzero(self._lattice.costs == cost)
            exponents = self._lattice.exponents[chosen]
            uses = np.bitwise_or.reduce((exponents != 0) << np.arange(variables) % 31, axis=1)
            yield self._append(
                monomial_values(exponents, self._inputs), cost, Kind.MONOMIAL, uses, _MONOMIAL, chosen, 0
            )
            for reuses, (index, step) in itertools.product((False, True), enumerate(self._steps)):
                for left, right in Bank._operands(self, step, cost - step.bits - reuses * reuse_bits, reuses, levels):
                    kinds = step.kind | (self._kinds(left) | self._kinds(right)) & int(Kind.TRANSCENDENTAL)
                    uses = self._notes[left, _USES] | self._notes[right, _USES]
                    yield self._append(self._applied(step, left, right), cost, kinds, uses, index, left, right)
            levels.append(np.arange(first, self._size))

    def _kinds(self, entries: Ints) -> Ints:
        return self._notes[entries, _KIND].astype(int)

    def _operands(self, step: Step, bits: int, reuses: bool, levels: Sequence[Ints]) -> Iterator[tuple[Ints, Ints]]:
        """Blocks of the operands that cost `bits` together. A step of one entry has entry 0 as its second."""

        def usable(cost: int) -> Ints:
            return levels[cost][self._kinds(levels[cost]) & step.skips == 0]

        if len(step.formula.columns) == 1:
            pairs = [(usable(bits), np.zeros(1, int))] if bits > 0 and not reuses else []
        else:
            pairs = [(usable(bits - cost), usable(cost)) for cost in range(1, bits // 2 + 1)]
        for all_lefts, rights in pairs:
            block = _BLOCK // (len(self._inputs) * len(rights) or _BLOCK) + 1
            for start in range(0, len(all_lefts) * bool(len(rights)), block):
                lefts = all_lefts[start : start + block, None]
                wanted = (lefts > rights) & ((self._notes[lefts, _USES] & self._notes[rights, _USES] != 0) == reuses)
                if step.kind == Kind.PRODUCT:  # the lattice already has the products of monomials
                    wanted &= self._kinds(lefts) & self._kinds(rights) & int(Kind.MONOMIAL) == 0
                row, column = np.nonzero(wanted)
                if len(row):
                    yield lefts[row, 0], rights[column]

    def _applied(self, step: Step, left: Ints, right: Ints) -> Floats:
        shape = (len(left), len(self._inputs))
        count = shape[0] * shape[1]
        lines = np.empty((3, -(-count // WIDTH) * WIDTH))
        lines[:, count:] = 1.0
        for line, entries in zip(lines, (left, right)[: len(step.formula.columns)], strict=False):
            self._values.take(entries, axis=0, out=line[:count].reshape(shape), mode="clip")
        evaluate(step.formula.to_program(), lines[:2], self._tape, lines[2:])
        return lines[2, :count].reshape(shape)

    def _append(self, values: Floats, *fields: ArrayLike) -> int:
        """`fields` are the entries' notes, all but the last."""
        notes = np.empty((len(values), len(_NOTES)), np.int32)
        for field, column in enumerate((*fields, 0)):
            notes[:, field] = column
        if len(self._seen) < 2 * (needed := min(self._size + len(values), len(self._values))):
            self._seen = np.zeros(2 << needed.bit_length(), np.uint64)
            _keep_new(self.values[1:], self._notes[1:], self._values, self._notes, 1, self._seen)
        self._size = _keep_new(values, notes, self._values, self._notes, self._size, self._seen)
        return int(values.size)


def _in_degrees(inputs: Floats, settings: Settings) -> Iterator[Step]:
    sizes = np.abs(inputs).max(axis=0)
    for column, step in itertools.product(np.flatnonzero((_DEGREES[0] < sizes) & (sizes <= _DEGREES[1])), _OF_DEGREES):
        if settings.permits(step.formula):
            yield step._replace(formula=Formula.from_tree(step.formula.tree.substitute([variable(int(column))])))


@hot_kernel
def _keep_new(values: Floats, notes: NDArray, kept: Floats, kept_notes: NDArray, size: int, seen: NDArray) -> int:
    """Append the vectors that are finite, not constant and not yet in the hash set `seen`. Return the new size."""
    for index in range(len(values)):
        if size == len(kept):
            break
        sign = -1.0 if values[index, 0] < 0 else 1.0
        key, extent, variation = np.uint64(0), 0.0, 0.0
        for row in range(values.shape[1]):
            value = sign * values[index, row] + 0.0
            kept[size, row] = value
            extent += abs(value)
            variation += abs(value - kept[size, 0])
            # The last 20 bits are rounded away: they differ between spellings of one expression.
            key = key * np.uint64(1_000_003) + (
                (np.float64(value).view(np.uint64) + np.uint64(1 << 19)) >> np.uint64(20)
            )
        if not (1e-140 < extent < 1e140 and variation > 1e-9 * extent):
            continue
        key = scramble(key) | np.uint64(1)
        slot = np.int64(key >> np.uint64(8)) & (len(seen) - 1)
        while seen[slot] != 0 and seen[slot] != key:
            slot = (slot + 1) & (len(seen) - 1)
        if seen[slot] == 0:
            seen[slot] = key
            for field in range(notes.shape[1]):
                kept_notes[size, field] = notes[index, field]
            kept_notes[size, _NEGATED] |= sign < 0
            size += 1
    return size
