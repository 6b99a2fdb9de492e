"""A formula as a tree: the view that parsing, printing and rewriting work on."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lawseeker.formula import operators as op


class Node(NamedTuple):
    code: int
    children: tuple[Node, ...] = ()
    value: float = 0.0

    @property
    def is_numeric(self) -> bool:
        return self.code <= op.NUMBER

    @property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children)

    def postfix(self) -> Iterator[Node]:
        for child in self.children:
            yield from child.postfix()
        yield self

    def substitute(self, inputs: Sequence[Node]) -> Node:
        """This tree with variable j replaced by `inputs[j]`."""
        if self.code >= op.VARIABLE:
            return inputs[self.code - op.VARIABLE]
        return self._replace(children=tuple(child.substitute(inputs) for child in self.children))


def apply(code: int, *children: Node) -> Node:
    return Node(code, children)


def variable(column: int) -> Node:
    return Node(op.VARIABLE + column)


def number(value: float) -> Node:
    return Node(op.NUMBER, (), float(value))


def constant(value: float) -> Node:
    return Node(op.CONSTANT, (), float(value))


LOG_OF_TEN = number(math.log(10))  # log10(x) is held as log(x) over this
