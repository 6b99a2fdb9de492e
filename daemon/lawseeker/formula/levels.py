"""Constants that have a value for each level of a group.

A group's column holds the number of each row's level, and such a constant is the sum of each value times whether the
column equals its number. Kernels therefore fit it like any other formula.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.parameters import Parameter
from lawseeker.formula.tree import Node, apply, constant, number, variable

Levels = Mapping[int, tuple[str, ...]]  # the names of the levels of each column that is a group


class Named(NamedTuple):
    """A constant with all its values: one, or one for each level of the group in `column`."""

    parameter: Parameter
    values: tuple[float, ...]
    column: int | None = None
    levels: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.parameter.name or ""

    @property
    def leaves(self) -> list[Parameter]:
        return [replace(self.parameter, level=level) for level in self.levels] or [self.parameter]

    @property
    def tree(self) -> Node:
        if self.column is None:
            return constant(self.values[0])
        flags = (apply(op.EQUALS, variable(self.column), number(level)) for level in range(len(self.values)))
        return reduce(
            partial(apply, op.ADD), map(partial(apply, op.MULTIPLY), map(constant, self.values), flags, strict=True)
        )


def replaced(formula: Formula, stand_in: Callable[[Named], Node]) -> Node:
    """The tree with something in place of each constant, from left to right."""
    parameters = iter(formula.parameters or [Parameter()] * len(formula.constants))

    def rebuild(node: Node) -> Node:
        if node.code == op.CONSTANT:
            return stand_in(Named(next(parameters), (node.value,)))
        if terms := _terms_by_level(node):
            own = [next(parameters) for _ in terms]
            values, column = tuple(term.children[0].value for term in terms), terms[0].children[1].children[0].code
            levels = tuple(each.level or "" for each in own)
            return stand_in(Named(replace(own[0], level=None), values, column - op.VARIABLE, levels))
        return node._replace(children=tuple(map(rebuild, node.children)))

    return rebuild(formula.tree)


def constants_of(formula: Formula) -> dict[str, Named]:
    """Those of a formula whose constants all have names."""
    found: dict[str, Named] = {}
    replaced(formula, lambda named: found.setdefault(named.name, named).tree)
    return found


def rebuilt(formula: Formula, constants: Mapping[str, Named]) -> Formula:
    """With these in place of the constants of their names."""
    parameters: list[Parameter] = []

    def stand_in(old: Named) -> Node:
        new = constants.get(old.name, old)
        parameters.extend(new.leaves)
        return new.tree

    tree = replaced(formula, stand_in)
    return replace(Formula.from_tree(tree), parameters=tuple(parameters), source=formula.source)


def shared(named: Named) -> Named:
    """With its median value at all levels."""
    return Named(named.parameter, (sorted(named.values)[len(named.values) // 2],))


def pooled(formula: Formula) -> Formula:
    """The form alone, with every constant shared."""
    if op.EQUALS not in formula.codes:
        return formula
    return rebuilt(formula, {name: shared(named) for name, named in constants_of(formula).items()})


def symbolic(
    formula: Formula, names: Sequence[str], *, only_by_level: bool = False
) -> tuple[Formula, dict[str, Named]]:
    """The formula with each named constant as a further variable, and those constants by their symbols.

    A symbol is the constant's name, with underscores if a variable has that name too.
    """
    if not formula.parameters:
        return formula, {}
    found: dict[str, Named] = {}

    def stand_in(named: Named) -> Node:
        if not named.name or (only_by_level and not named.levels):
            return named.tree
        found.setdefault(named.name, named)
        return variable(len(names) + list(found).index(named.name))

    form, symbols = Formula.from_tree(replaced(formula, stand_in)), {}
    for symbol, named in found.items():
        while symbol in names or (symbol != named.name and symbol in found):
            symbol += "_"
        symbols[symbol] = named
    return form, symbols


def _terms_by_level(node: Node) -> list[Node]:
    """The terms of a constant that has a value for each level. Empty for any other subtree."""
    terms = []
    while node.code == op.ADD and _is_term(node.children[1]):
        node, term = node.children
        terms.append(term)
    return [node, *reversed(terms)] if _is_term(node) else []


def _is_term(node: Node) -> bool:
    codes = [child.code for child in node.children]
    return node.code == op.MULTIPLY and codes == [op.CONSTANT, op.EQUALS] and _is_flag(*node.children[1].children)


def _is_flag(group: Node, level: Node) -> bool:
    return group.code >= op.VARIABLE and level.code == op.NUMBER
