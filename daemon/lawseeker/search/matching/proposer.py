"""Runs the matchers on a growing bank: each depth has four times the work of the last."""

import itertools
import weakref
from collections.abc import Iterator

import numpy as np

from lawseeker.fitting.data import LEAST_LABELS, Data
from lawseeker.fitting.model import Model
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.program import IS_TRANSCENDENTAL
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply, constant
from lawseeker.search.bank import Bank
from lawseeker.search.matching.products import ProductMatcher
from lawseeker.search.matching.quadratics import quadratic_matches
from lawseeker.search.matching.sums import SumMatcher
from lawseeker.search.matching.targets import EXACT_MATCH, WORK_PER_CALL, Match, Rows
from lawseeker.search.settings import Settings

_MATCHERS: tuple[type[ProductMatcher | SumMatcher], ...] = (ProductMatcher, SumMatcher)
_MOST_ROWS = 24
_FIRST_BANK = 2000
_LARGEST_BANK = 400_000
_MOST_VALUES = 5_000_000  # in the bank, which bounds the memory
_WORK_PER_ENTRY = 30
_WORK_PER_MATCH = 30_000
_DEEPEST = 7
_VALUES_PER_UNIT = 4  # of work, when the bank grows
_NEAR = 1e-2  # rows closer than this, in units of the inputs' spread, tell matching the same thing


class Matching:
    def __init__(self, data: Data, leader: Model, settings: Settings, rng: np.random.Generator, depth: int) -> None:
        """The leader tells which labels are wild, and `depth` how far these labels were searched before."""
        trusted = data.take(leader.trusted(len(data)))
        chosen = trusted.take(_distinct_rows(trusted.inputs, _MOST_ROWS))
        self._rows = Rows(chosen.inputs, chosen.labels, _errors(chosen.labels, leader))
        self._settings, self._rng = settings, rng
        self.depth = depth
        self.candidates = 0
        self._seen: set[Node] = set()
        # A cycle would hold the bank's memory until a collection.
        self._parts = Matching._deepen(weakref.proxy(self)) if len(chosen) >= LEAST_LABELS else iter(())

    def step(self) -> list[Formula]:
        """Ends early at an exact match, which may well end the round."""
        work = 0
        formulas: list[Formula] = []
        with np.errstate(all="ignore"):
            for part in self._parts:
                if not isinstance(part, Match):
                    self.candidates += part
                    work += part
                elif part.tree not in self._seen:
                    self._seen.add(part.tree)
                    formulas += _formulas(part.tree)
                    work += WORK_PER_CALL if part.residual < EXACT_MATCH else _WORK_PER_MATCH
                if work >= WORK_PER_CALL:
                    break
        return formulas

    def _deepen(self) -> Iterator[int | Match]:
        """Yields work as it is done, and the matches of each matcher as it ends."""
        bank = Bank(self._rows.inputs, min(_LARGEST_BANK, _MOST_VALUES // len(self._rows.labels)), self._settings)
        while True:
            size = _FIRST_BANK * 4 ** min(self.depth, _DEEPEST)
            yield from (values // _VALUES_PER_UNIT for values in bank.grow(size))
            for free_exponents, kind in itertools.product((False, True), _MATCHERS):
                matcher = kind(self._rows, bank, free_exponents, self._settings, self._rng)
                yield from matcher.search(size * _WORK_PER_ENTRY // (1 + 2 * free_exponents))
                yield from matcher.best()
                yield _WORK_PER_MATCH
            yield from quadratic_matches(self._rows, self._settings) if self.depth == 0 else ()
            self.depth += 1


def _errors(labels: Floats, leader: Model) -> Floats:
    """Relative errors, unless a leader that fits well has found the noise to be additive."""
    sizes = np.abs(labels)
    typical = np.median(sizes[sizes > 0]) if sizes.any() else 1.0
    if leader.r_squared > 0.99 and leader.freedom > 5 and leader.noise.additive:
        return leader.noise.deviation(labels) / leader.noise.deviation(np.array(typical)) * typical
    return np.where(sizes > 0, sizes, typical)


def _distinct_rows(inputs: Floats, count: int) -> Ints:
    """Up to `count` rows that lie far apart, by rank, so that skewed scales do not hide the small values."""
    spread = np.minimum(np.ptp(inputs, axis=0), np.abs(inputs)).clip(min=1e-300)
    ranks = inputs.argsort(axis=0).argsort(axis=0)
    distances = np.full(len(inputs), np.inf)
    chosen: list[int] = []
    while len(chosen) < count and distances.max() > 0:
        chosen.append(row := int(distances.argmax()))
        distances = np.minimum(distances, ((ranks - ranks[row]) ** 2).sum(axis=1))
        distances[(np.abs(inputs - inputs[row]) <= _NEAR * spread[row]).all(axis=1)] = 0
    return np.array(chosen, int)


def _formulas(tree: Node) -> Iterator[Formula]:
    """The match as found and, unless it is wholly round, with constants to fit inside its functions and brackets."""
    try:
        yield (formula := simplified(Formula.from_tree(tree)))
        if formula.constants:
            yield simplified(Formula.from_tree(_loosened(formula.tree)))
    except ValueError:  # too long to be a formula
        return


def _loosened(node: Node) -> Node:
    children = [_loosened(child) for child in node.children]
    if node.code in (op.ADD, op.SUBTRACT) or (IS_TRANSCENDENTAL[node.code] and node.code != op.LOG):
        children[-1] = apply(op.MULTIPLY, constant(1), children[-1])
    return node._replace(children=tuple(children))
