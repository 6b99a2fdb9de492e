"""A formula as Python holds it: an immutable postfix program that is known to be well formed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.evaluator import aligned_zeros, differentiate, magnify, new_tape, padded
from lawseeker.formula.exact import evaluate_exactly
from lawseeker.formula.parameters import Parameter, Source, owners_of
from lawseeker.formula.program import ARITY, Program
from lawseeker.formula.tree import Node

_ARITY = {code: int(ARITY[code]) for code in (op.CONSTANT, op.NUMBER, *op.TABLE, *range(op.VARIABLE, 256))}


@dataclass(frozen=True)
class Formula:
    codes: bytes
    values: tuple[float, ...]  # one for each node; zero where the node is no constant or number
    parameters: tuple[Parameter, ...] = ()  # one for each constant, unless all are anonymous
    source: Source | None = None

    def __post_init__(self) -> None:
        if len(self.codes) > (op.MAX_GROUPED_LENGTH if op.EQUALS in self.codes else op.MAX_LENGTH):
            raise ValueError(f"a formula has at most {op.MAX_LENGTH} nodes, and this one has {len(self.codes)}")
        depth = 0
        for code in self.codes:
            if depth < _ARITY.get(code, op.MAX_LENGTH):
                raise ValueError("not a postfix program")
            depth += 1 - _ARITY[code]
        if depth != 1 or len(self.values) != len(self.codes):
            raise ValueError("not a postfix program")
        if self.parameters and len(self.parameters) != self.codes.count(op.CONSTANT):
            raise ValueError("expected one parameter for each constant")

    @classmethod
    def from_tree(cls, tree: Node) -> Self:
        nodes = list(tree.postfix())
        return cls(bytes(node.code for node in nodes), tuple(node.value for node in nodes))

    @classmethod
    def from_program(cls, program: Program, like: Formula | None = None) -> Self:
        """With the parameters and source of `like`."""
        values = tuple(np.where(program.codes <= op.NUMBER, program.values, 0.0).tolist())
        return cls(program.codes.tobytes(), values, like.parameters if like else (), like.source if like else None)

    def to_program(self) -> Program:
        """A copy that kernels may change."""
        return Program(np.frombuffer(bytearray(self.codes), np.uint8), np.array(self.values, float))

    @cached_property
    def tree(self) -> Node:
        stack: list[Node] = []
        for code, value in zip(self.codes, self.values, strict=True):
            split = len(stack) - _ARITY[code]
            stack[split:] = [Node(code, tuple(stack[split:]), value)]
        return stack[0]

    @cached_property
    def starts(self) -> list[int]:
        """Where each node's subtree starts."""
        starts: list[int] = []
        for node, code in enumerate(self.codes):
            start = node
            for _ in range(_ARITY[code]):
                start = starts[start - 1]
            starts.append(start)
        return starts

    def operands(self, node: int) -> list[int]:
        """The roots of a node's operands."""
        roots = [node - 1]
        while self.starts[roots[0]] > self.starts[node]:
            roots.insert(0, self.starts[roots[0]] - 1)
        return roots

    def subtree(self, node: int) -> Formula:
        return Formula(self.codes[self.starts[node] : node + 1], self.values[self.starts[node] : node + 1])

    def grafted(self, node: int, branch: Node) -> Node:
        """The tree with the branch in place of a node's subtree."""

        def rebuilt(root: int) -> Node:
            if root == node or not _ARITY[self.codes[root]]:
                return branch if root == node else Node(self.codes[root], (), self.values[root])
            return Node(self.codes[root], tuple(map(rebuilt, self.operands(root))))

        return rebuilt(self.size - 1)

    @property
    def is_piecewise(self) -> bool:
        return not op.PIECEWISE.isdisjoint(self.codes)

    @property
    def size(self) -> int:
        return len(self.codes)

    @property
    def constants(self) -> tuple[float, ...]:
        """The free constants, in the order in which they are printed."""
        return tuple(value for code, value in zip(self.codes, self.values, strict=True) if code == op.CONSTANT)

    @property
    def columns(self) -> set[int]:
        """The input columns that the formula reads."""
        return {code - op.VARIABLE for code in self.codes if code >= op.VARIABLE}

    @cached_property
    def owners(self) -> list[int]:
        """For each constant, the first that it is tied to."""
        return owners_of(self.parameters) if self.parameters else list(range(len(self.constants)))

    @cached_property
    def free_leaves(self) -> list[int]:
        """The constants that a fit has to find: tied ones count once, and fixed ones not at all."""
        fixed = {leaf for leaf, parameter in enumerate(self.parameters) if parameter.is_fixed}
        return sorted(set(self.owners) - fixed)

    @property
    def free_constants(self) -> int:
        return len(self.free_leaves)

    @property
    def form(self) -> Self:
        """Equal for formulas that differ only in the values of their constants."""
        return self.with_constants([1.0] * len(self.constants))

    @property
    def anonymous(self) -> Self:
        """With each appearance of a constant on its own, as the search holds formulas."""
        return type(self)(self.codes, self.values)

    def with_constants(self, constants: Iterable[float]) -> Self:
        program = self.to_program()
        program.values[program.codes == op.CONSTANT] = list(constants)
        return self.from_program(program, self)

    def rounded(self, digits: Iterable[int]) -> Self:
        """With each node's number rounded to its count of significant digits, unless that is zero."""
        values = (
            float(f"{value:.{count}g}") if count else value for value, count in zip(self.values, digits, strict=True)
        )
        return replace(self, values=tuple(values))

    def evaluate(self, inputs: Floats) -> Floats:
        """The value at each row of `inputs`: NaN where the formula is undefined."""
        return evaluate_exactly(self.to_program(), self._checked(inputs))

    def gradient(self, inputs: Floats) -> Floats:
        """The derivative by each constant, with one row for each row of `inputs`."""
        out = aligned_zeros(1 + len(self.constants), len(inputs))
        differentiate(self.to_program(), padded(self._checked(inputs).T), new_tape(self.size), out)
        return out[1:, : len(inputs)].T

    def free_gradient(self, inputs: Floats) -> Floats:
        """Likewise by each of the `free_leaves`, with which those that are tied to it move."""
        gradient, folded = self.gradient(inputs), np.zeros((len(self.owners), len(inputs)))
        np.add.at(folded, self.owners, gradient.T)
        return folded[self.free_leaves].T

    def magnification(self, inputs: Floats) -> Floats:
        """How far each value moves if every step of its arithmetic errs by a share of one, to first order."""
        out = aligned_zeros(1, len(inputs))
        magnify(self.to_program(), padded(self._checked(inputs).T), new_tape(self.size), out)
        return out[0, : len(inputs)]

    def _checked(self, inputs: Floats) -> Floats:
        inputs = np.require(inputs, float, ["C", "W"])  # one layout, so that kernels compile once
        needed = max(self.codes) - op.VARIABLE + 1
        if inputs.ndim != 2 or inputs.shape[1] < needed:
            raise ValueError(f"expected a table with {needed} columns, not an array of shape {inputs.shape}")
        return inputs
