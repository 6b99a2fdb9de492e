"""Matches the labels with a monomial times powers of up to three entries. In logarithms that is a sum of vectors."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import null_space

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.lanes import WIDTH
from lawseeker.formula.randomness import new_stream
from lawseeker.formula.tree import Node, apply, number, variable
from lawseeker.search.bank import Bank, Kind
from lawseeker.search.matching.collisions import leading, new_matches
from lawseeker.search.matching.product_kernels import Keys, match_products, product_table
from lawseeker.search.matching.targets import (
    OUTER_FUNCTIONS,
    Match,
    Rows,
    Target,
    allot,
    batches,
    coefficients,
    exponent,
    targets,
    transforms,
)
from lawseeker.search.monomials import lattice, monomial_tree, product
from lawseeker.search.settings import Settings

_TRANSFORMS = [
    *transforms(("y", "t", 0), ("y - 1", "1 + t", 4), ("y + 1", "t - 1", 6), ("log(y)", "exp(t)", 5)),
    *transforms(("1/y - 1", "1/(1 + t)", 6), ("log(1 - y)", "1 - exp(t)", 8)),
    *OUTER_FUNCTIONS,
]
_POWERS = np.array([1, -1, 2, -2, 0.5, -0.5, 3, -3, -1.5])
_POWER_BITS = np.array([0, 0, 2, 2, 2, 2, 5, 5, 5])
_LARGEST_TABLE = 2**18
_MOST_PARTNERS = 20_000
_LOOKUPS_PER_UNIT = 4  # a lookup is this much quicker than the unit of work
_MATCHES = 6


class ProductMatcher:
    """The monomial comes from a lattice of small exponents or, with `free_exponents`, is projected out."""

    def __init__(self, rows: Rows, bank: Bank, free_exponents: bool, settings: Settings, rng: np.random.Generator):
        self._bank, self._rng, self._free_exponents = bank, rng, free_exponents
        self._usable = (rows.inputs != 0).all(axis=1) & np.isfinite(np.log(np.abs(rows.labels) / rows.errors))
        self._rows = Rows(*(part[self._usable] for part in rows))
        self._weights = np.abs(self._rows.labels) / self._rows.errors
        self._logs = np.log(np.abs(self._rows.inputs))
        ones = np.ones((len(self._logs), 1))
        self._given = np.hstack([ones, self._logs]) if free_exponents else ones
        self._freedom = len(self._logs) - self._given.shape[1]
        self._targets = [target for target in targets(self._rows, _TRANSFORMS, settings) if target.values.all()]
        self._matches = new_matches(_MATCHES)

    def search(self, work: int) -> Iterator[int]:
        """Try the cheapest combinations that fit in `work`, yielding the work of each part."""
        if self._freedom < (1 if self._free_exponents else 2) or not self._targets:
            return
        frame = self._frame()
        factors = self._factor_keys(frame, min(work // 8, len(self._bank) + _MOST_PARTNERS))
        size = min(len(self._bank), _LARGEST_TABLE)
        if self._free_exponents:
            keys = Keys(factors.points[:size], factors.costs[:size])
        else:
            self._lattice = lattice(self._logs.shape[1], min(1 << size.bit_length(), _LARGEST_TABLE))
            keys = Keys(self._lattice.exponents @ (self._logs.T @ frame), self._lattice.costs)
        table = product_table(keys, min(self._freedom, WIDTH), new_stream(self._rng))
        yield 2 * (len(factors.costs) + size)

        aims = np.log(np.abs([target.values for target in self._targets])) @ frame
        costs = np.add.outer([target.bits for target in self._targets], factors.costs[:_MOST_PARTNERS])
        counts = allot(costs.ravel(), factors.costs, work * _LOOKUPS_PER_UNIT, overhead=8).reshape(costs.shape)
        self._job_targets, self._partners = np.nonzero(counts > np.arange(costs.shape[1]))
        chosen = self._job_targets, self._partners
        jobs = Keys(aims[self._job_targets] - factors.points[self._partners], costs[chosen])
        spans = np.column_stack([self._partners, counts[chosen]])  # each pair once
        efforts = (spans[:, 1] - spans[:, 0]) // _LOOKUPS_PER_UNIT
        for batch in batches(efforts):
            some = Keys(jobs.points[batch], jobs.costs[batch])
            match_products(table, factors, some, spans[batch], self._freedom, batch.start, self._matches)
            yield int(efforts[batch].sum())

    def best(self) -> Iterator[Match]:
        for (job, factor, key), residual in leading(self._matches):
            members = [self._partners[job], factor, key] if self._free_exponents else [self._partners[job], factor]
            tree = product((self._bank.tree(self._entries[each]), self._powers[each]) for each in members)
            if not self._free_exponents:
                tree = apply(op.MULTIPLY, monomial_tree(self._lattice.exponents[key]), tree)
            yield from self._completed(tree, self._targets[self._job_targets[job]], residual)

    def _frame(self) -> Floats:
        """Rows × 8: the map to coordinates in which the given vectors vanish."""
        basis = null_space((self._given * self._weights[:, None]).T)
        mixed = basis @ np.linalg.qr(self._rng.normal(size=(basis.shape[1], min(basis.shape[1], WIDTH))))[0]
        frame = np.zeros((len(basis), WIDTH))
        frame[:, : mixed.shape[1]] = mixed * self._weights[:, None] / np.sqrt(mixed.shape[1])
        return frame

    def _factor_keys(self, frame: Floats, count: int) -> Keys:
        """The cheapest powers of sums and functions. The first is the empty product."""
        entries = np.r_[0, self._bank.entries_of(Kind.SUM | Kind.FUNCTION)]
        points = np.log(np.abs(self._bank.values[entries][:, self._usable])) @ frame
        defined = np.isfinite(points[:, 0])
        entries, points = entries[defined], points[defined]
        costs = np.add.outer(self._bank.costs[entries], _POWER_BITS).astype(np.int8)
        costs[0, 1:] = np.iinfo(np.int8).max
        order = np.argsort(costs, axis=None, kind="stable")[: min(count, costs.size - len(_POWERS) + 1)]
        which, power = np.divmod(order, len(_POWERS))
        self._entries, self._powers = entries[which], _POWERS[power] * (which > 0)
        return Keys(points[which] * self._powers[:, None], costs[which, power].astype(int))

    def _completed(self, tree: Node, target: Target, residual: float) -> Iterator[Match]:
        """The formula of the label, with the scale, and any free exponents, that the match left open."""
        inputs = self._rows.inputs
        rest = _quotient(target.values, tree, inputs)
        if not (np.isfinite(rest).all() and rest.all()):
            return
        weighted = self._given * self._weights[:, None], np.log(np.abs(rest)) * self._weights
        for column, value in enumerate(np.linalg.lstsq(*weighted)[0][1:]):
            power = number(round(value)) if (inputs[:, column] < 0).any() else exponent(value, residual)
            tree = apply(op.MULTIPLY, tree, apply(op.POWER, variable(column), power))
        scale = float(np.median(_quotient(target.values, tree, inputs)))
        if np.isfinite(scale):
            tree = apply(op.MULTIPLY, *coefficients([scale], residual), tree)
            yield Match(target.inverse.substitute([tree]), residual)


def _quotient(values: Floats, tree: Node, inputs: Floats) -> Floats:
    """NaN if the tree is too long to be a formula."""
    return values / (Formula.from_tree(tree).evaluate(inputs) if tree.size <= op.MAX_LENGTH else np.nan)
