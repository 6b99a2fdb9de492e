"""A formula as Python holds it: an immutable postfix program that is known to be well formed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.evaluator import aligned_zeros, differentiate, new_tape, padded
from lawseeker.formula.exact import evaluate_exactly
from lawseeker.formula.program import ARITY, Program
from lawseeker.formula.tree import Node

_ARITY = {code: int(ARITY[code]) for code in (op.CONSTANT, op.NUMBER, *op.NAMES, *range(op.VARIABLE, 256))}


@dataclass(frozen=True)
class Formula:
    codes: bytes
    values: tuple[float, ...]  # one for each node; zero where the node is no constant or number

    def __post_init__(self) -> None:
        if len(self.codes) > op.MAX_LENGTH:
            raise ValueError(f"a formula has at most {op.MAX_LENGTH} nodes, and this one has {len(self.codes)}")
        depth = 0
        for code in self.codes:
            if depth < _ARITY.get(code, op.MAX_LENGTH):
                raise ValueError("not a postfix program")
            depth += 1 - _ARITY[code]
        if depth != 1 or len(self.values) != len(self.codes):
            raise ValueError("not a postfix program")

    @classmethod
    def from_tree(cls, tree: Node) -> Self:
        nodes = list(tree.postfix())
        return cls(bytes(node.code for node in nodes), tuple(node.value for node in nodes))

    @classmethod
    def from_program(cls, program: Program) -> Self:
        return cls(program.codes.tobytes(), tuple(np.where(program.codes <= op.NUMBER, program.values, 0.0).tolist()))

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

    def with_constants(self, constants: Iterable[float]) -> Self:
        program = self.to_program()
        program.values[program.codes == op.CONSTANT] = list(constants)
        return self.from_program(program)

    def evaluate(self, inputs: Floats) -> Floats:
        """The value at each row of `inputs`: NaN where the formula is undefined."""
        return evaluate_exactly(self.to_program(), self._checked(inputs))

    def gradient(self, inputs: Floats) -> Floats:
        """The derivative by each free constant, with one row for each row of `inputs`."""
        out = aligned_zeros(1 + len(self.constants), len(inputs))
        differentiate(self.to_program(), padded(self._checked(inputs).T), new_tape(), out)
        return out[1:, : len(inputs)].T

    def _checked(self, inputs: Floats) -> Floats:
        inputs = np.require(inputs, float, ["C", "W"])  # one layout, so that kernels compile once
        needed = max(self.codes) - op.VARIABLE + 1
        if inputs.ndim != 2 or inputs.shape[1] < needed:
            raise ValueError(f"expected a table with {needed} columns, not an array of shape {inputs.shape}")
        return inputs
