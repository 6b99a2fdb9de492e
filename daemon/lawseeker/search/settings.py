"""What a search may use, and how much work it may do."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self, get_args

from lawseeker.fitting.priors import Priors
from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula
from lawseeker.formula.tree import Node
from lawseeker.search.options import Inheritance, Proposer, Tuning

_PRIORS = Priors()


@dataclass(frozen=True)
class Settings:
    operators: tuple[int, ...] = op.operator_codes(op.OPERATORS)
    proposers: tuple[Proposer, ...] = get_args(Proposer)
    tuning: Tuning = "both"
    inheritance: Inheritance = "lamarck"
    guesses: tuple[Formula, ...] = ()  # from `Vocabulary.guess`; they compete on the same score
    groups: tuple[Formula, ...] = ()  # dimensionless products of the variables, offered as atoms
    priors: Priors = _PRIORS
    catalogue: bool = True  # whether the standard models compete
    standards: tuple[Formula, ...] = ()  # the user's additions to those, which compete either way

    def __post_init__(self) -> None:
        if not (self.proposers or self.guesses):
            raise ValueError("with no proposers only the guesses are fitted, and there is none: give one")
        names = [guess.source.name for guess in self.guesses if guess.source]
        if len(names) < len(self.guesses) or len(set(names)) < len(names):
            raise ValueError(f"each guess needs a name or a formula of its own, and they are: {', '.join(names)}")
        _check_choices("proposer", self.proposers, get_args(Proposer))
        _check_choices("tuning", [self.tuning], get_args(Tuning))
        _check_choices("inheritance", [self.inheritance], get_args(Inheritance))

    def for_variables(self, names: Iterable[str]) -> Self:
        """Without the functions that variables of these names hide, such as `abs`."""
        hidden = {op.FUNCTIONS.get(name) for name in names}
        return replace(self, operators=tuple(code for code in self.operators if code not in hidden) or (op.MULTIPLY,))

    def for_a_part(self, *, with_standards: bool = False) -> Self:
        """For a smaller problem, which has other variables."""
        part = replace(self, guesses=(), groups=(), proposers=self.proposers or get_args(Proposer))
        return part if with_standards else replace(part, catalogue=False, standards=())

    @property
    def permitting(self) -> Callable[[Formula], bool]:
        """`permits`, which need not look at a formula if all operators are allowed."""
        return bool if len(self.operators) == len(op.OPERATORS) else self.permits

    def permits(self, formula: Formula) -> bool:
        """Whether the formula keeps to the operators.

        Sums and products are always there, since every formula is scaled and shifted to fit. A whole power is a
        product, and a reciprocal a division.
        """
        allowed = {op.CONSTANT, op.NUMBER, op.ADD, op.SUBTRACT, op.MULTIPLY, op.SQUARE, op.EQUALS, *self.operators}
        allowed.update(code for guess in (*self.guesses, *self.standards) for code in guess.codes)
        if allowed & {op.DIVIDE, op.RECIPROCAL}:
            allowed |= {op.DIVIDE, op.RECIPROCAL}
        return all(
            node.code in allowed or node.code >= op.VARIABLE or (node.code == op.POWER and _is_whole(node.children[1]))
            for node in formula.tree.postfix()
        )


def _check_choices(what: str, chosen: Iterable[str], choices: tuple[str, ...]) -> None:
    if unknown := set(chosen) - set(choices):
        raise ValueError(f"unknown {what} {min(unknown)!r}: choose from {', '.join(choices)}")


def _is_whole(node: Node) -> bool:
    return node.code == op.NUMBER and node.value >= 0 and node.value.is_integer()


@dataclass(frozen=True)
class Budget:
    """A search stops at the first limit that it meets. With `steps` alone, the seed fixes the result."""

    seconds: float = float("inf")
    steps: int | None = None  # a step is one proposer's turn, some tens of milliseconds

    def __post_init__(self) -> None:
        if not self.seconds >= 0:
            raise ValueError(f"seconds must be zero or more, not {self.seconds}")
        if self.steps is not None and not self.steps >= 1:
            raise ValueError(f"steps must be one or more, not {self.steps}")
