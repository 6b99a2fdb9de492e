"""What a search may use, and how much work it may do."""

from dataclasses import dataclass
from typing import Literal, get_args

from lawseeker.formula import operators as op
from lawseeker.formula.formula import Formula

Proposer = Literal["evolution", "matching", "edits"]
Tuning = Literal["both", "bison", "levenberg", "none"]
Inheritance = Literal["lamarck", "baldwin"]


@dataclass(frozen=True)
class Settings:
    operators: tuple[int, ...] = op.operator_codes(op.OPERATORS)
    proposers: tuple[Proposer, ...] = get_args(Proposer)
    tuning: Tuning = "both"
    inheritance: Inheritance = "lamarck"
    guesses: tuple[Formula, ...] = ()  # the user's own, which compete on the same score
    groups: tuple[Formula, ...] = ()  # dimensionless products of the variables, offered as atoms


@dataclass(frozen=True)
class Budget:
    """A search stops at the first limit that it meets. With `steps` alone, the seed fixes the result."""

    seconds: float = float("inf")
    steps: int | None = None  # a step is one proposer's turn, some tens of milliseconds
