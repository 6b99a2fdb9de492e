"""What matching aims at: the labels on a few rows, and the functions of them that undo a law's outermost step."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.parser import parse
from lawseeker.formula.round_numbers import roundest
from lawseeker.formula.tree import Node, apply, constant, number
from lawseeker.search.settings import Settings

WORK_PER_CALL = 700_000
EXACT_MATCH = 1e-9  # a residual below this


class Rows(NamedTuple):
    inputs: Floats
    labels: Floats
    errors: Floats  # of the labels, up to one scale: the label's size where the noise is relative


class Match(NamedTuple):
    tree: Node
    residual: float  # relative


class Transform(NamedTuple):
    forward: Formula
    inverse: Formula
    bits: int


class Target(NamedTuple):
    values: Floats
    errors: Floats
    inverse: Node  # the label, as a function of variable 0
    bits: int


def transforms(*specifications: tuple[str, str, int]) -> list[Transform]:
    return [Transform(parse(forward, "y"), parse(inverse, "t"), bits) for forward, inverse, bits in specifications]


OUTER_FUNCTIONS = transforms(
    ("sin(y)", "asin(t)", 6),
    ("tan(y)", "atan(t)", 6),
    ("cos(y)", "acos(t)", 7),
    ("sin(pi*y/180)", "180*asin(t)/pi", 7),
    ("tan(pi*y/180)", "180*atan(t)/pi", 7),
    ("cos(pi*y/180)", "180*acos(t)/pi", 7),
    ("exp(y)", "log(t)", 6),
    ("asin(y)", "sin(t)", 8),
    ("log((1 + y)/(1 - y))/2", "tanh(t)", 8),
)


def targets(rows: Rows, choices: list[Transform], settings: Settings) -> Iterator[Target]:
    """The transforms that can be undone on these labels, or on their negatives."""
    for forward, inverse, bits in choices:
        for sign in (1, -1) if settings.permits(inverse) else ():
            labels = sign * rows.labels[:, None]
            values = forward.evaluate(labels)
            errors = np.abs(forward.evaluate(labels + 1e-7 * rows.errors[:, None]) - values) * 1e7
            undone = np.abs(inverse.evaluate(values[:, None]) - labels[:, 0]) <= 1e-9 * rows.errors
            if undone.all() and np.isfinite(values / errors).all():
                tree = inverse.tree if sign > 0 else apply(op.MULTIPLY, number(-1), inverse.tree)
                yield Target(values, errors, tree, bits)
                break


def allot(job_costs: Ints, item_costs: Ints, work: int, overhead: int) -> Ints:
    """How many of the cheapest items each job tries, so that job and item stay under one cost and all fit in `work`."""
    costs, which, repeats = np.unique(job_costs, return_inverse=True, return_counts=True)
    counts = np.zeros(len(costs), int)
    for bound in range(int(costs[0]), int(costs[-1] + item_costs[-1]) + 1):
        wider = item_costs.searchsorted(bound - costs, side="right")
        wider[wider < min(overhead, len(item_costs))] = 0
        if repeats @ (wider + overhead * (wider > 0)) > work and counts.any():
            break
        counts = wider
    return counts[which]


def batches(work: Ints) -> Iterator[slice]:
    """Runs of jobs that each make one short call of a kernel."""
    edges = np.flatnonzero(np.diff(np.cumsum(work) // WORK_PER_CALL, prepend=-1))
    return (slice(start, stop) for start, stop in zip(edges, [*edges[1:], len(work)], strict=True))


def coefficients(values: Sequence[float], residual: float) -> list[Node]:
    """Round numbers where an exact match has them, and otherwise constants to fit."""
    numbers = [roundest(abs(value), 1e-8 * abs(value)) if residual < EXACT_MATCH else None for value in values]
    return [
        number(np.copysign(each.value, value)) if each and (all(numbers) or each.is_plain) else constant(value)
        for value, each in zip(values, numbers, strict=True)
    ]


def exponent(value: float, residual: float) -> Node:
    """The nearest half if the match's residual cannot tell it from `value`, and otherwise a constant to fit."""
    nearest = round(2 * value) / 2
    return number(nearest) if abs(value - nearest) < 10 * residual + EXACT_MATCH else constant(value)
