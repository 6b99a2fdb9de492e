"""Matches a function of the labels, over a monomial, with a sum of up to four entries that have free coefficients."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np

from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.randomness import new_stream
from lawseeker.formula.tree import Node, apply, variable
from lawseeker.search.bank import Bank, Kind
from lawseeker.search.matching.collisions import NONE, leading, new_matches
from lawseeker.search.matching.sum_kernels import SumJobs, Terms, match_sums
from lawseeker.search.matching.targets import (
    OUTER_FUNCTIONS,
    Match,
    Rows,
    allot,
    batches,
    coefficients,
    exponent,
    targets,
    transforms,
)
from lawseeker.search.monomials import lattice, monomial_tree, monomial_values
from lawseeker.search.settings import Settings

_POWERS = transforms(("y", "t", 0), ("1/y", "1/t", 1), ("y**2", "sqrt(t)", 2), ("1/y**2", "1/sqrt(t)", 3))
_LOGARITHM = transforms(("log(y)", "exp(t)", 1))
_OTHERS = [*_LOGARITHM, *transforms(("sqrt(y)", "t**2", 4), ("1/sqrt(y)", "1/t**2", 5)), *OUTER_FUNCTIONS]
_MULTIPLIERS = _PIVOTS = 3000
_PAIRED = 200
_JOB_OVERHEAD = 150
_COEFFICIENT_NATS = 3.0
_MATCHES = 10
_TARGET, _MULTIPLIER, _OFFSET, _PIVOT, _COST = range(5)


class SumMatcher:
    """With `free_exponents` the target is the logarithm of the labels, and every power of a variable is given."""

    def __init__(self, rows: Rows, bank: Bank, free_exponents: bool, settings: Settings, rng: np.random.Generator):
        self._rows, self._bank, self._rng = rows, bank, rng
        self._powers = [] if free_exponents else list(targets(rows, _POWERS, settings))
        self._targets = [*self._powers, *targets(rows, _LOGARITHM if free_exponents else _OTHERS, settings)]
        self._degrees = np.array([1 + (op.SQRT in (n.code for n in each.inverse.postfix())) for each in self._targets])
        self._log_columns = np.flatnonzero((rows.inputs > 0).all(axis=0) & free_exponents)
        self._given = np.log(rows.inputs[:, self._log_columns].T).copy()
        self._lattice = lattice(rows.inputs.shape[1], _MULTIPLIERS)
        self._multipliers = monomial_values(self._lattice.exponents, rows.inputs)
        self._matches = new_matches(_MATCHES)

    def search(self, work: int) -> Iterator[int]:
        """Try the cheapest combinations that fit in `work`, yielding the work of each part."""
        if not self._targets or len(self._rows.labels) - len(self._given) < 2:
            return
        entries = self._bank.entries_of(Kind.MONOMIAL | Kind.PRODUCT | Kind.SUM | Kind.FUNCTION)
        terms = Terms(self._bank.values, self._bank.costs, entries, self._given, _COEFFICIENT_NATS)
        plans = self._all_plans(entries[1:_PIVOTS], terms.costs)
        counts = allot(plans[:, _COST], terms.costs[entries], work, _JOB_OVERHEAD)
        self._plans, counts = plans[counts > 0], counts[counts > 0]
        stream = new_stream(self._rng)
        for batch in batches(counts + _JOB_OVERHEAD):
            plans = self._plans[batch]
            pivots, costs = plans[:, _OFFSET : _PIVOT + 1].copy(), plans[:, _COST].copy()
            match_sums(
                terms, SumJobs(*self._aims(plans), pivots, costs, counts[batch]), batch.start, stream, self._matches
            )
            yield int((counts[batch] + _JOB_OVERHEAD).sum())

    def best(self) -> Iterator[Match]:
        for (job, first, second), residual in leading(self._matches):
            if tree := self._tree(self._plans[job], first, second, residual):
                yield Match(tree, residual)

    def _all_plans(self, pivots: Ints, costs: Ints) -> Ints:
        """Each target, with or without a constant term, and with a monomial, a further term, or cheap ones of both."""
        usable = np.flatnonzero(np.isfinite(self._multipliers * (1 / self._multipliers)).all(axis=1))
        both = np.add.outer(self._lattice.costs[usable[1:_PAIRED]], costs[pivots[:_PAIRED]])
        cheapest = np.unravel_index(np.argsort(both, axis=None, kind="stable")[:_MULTIPLIERS], both.shape)
        few = usable[1:][cheapest[0]], pivots[cheapest[1]]
        multipliers = np.r_[0, np.zeros(len(pivots), int), usable[1:], few[0]]
        terms = np.r_[NONE, pivots, np.full(len(usable) - 1, NONE), few[1]]
        bits = self._lattice.costs[multipliers] + 2 * (multipliers > 0) + (terms != NONE) * (costs[terms] + 1)
        spare = len(self._rows.labels) - len(self._given) - 2
        blocks = []
        for index, target in enumerate(self._targets):
            for offset in (NONE, 0):
                keep = (terms != NONE) + int(offset != NONE) <= spare
                keep &= (multipliers == 0) | (index < len(self._powers))
                fields = index, multipliers[keep], offset, terms[keep], bits[keep] + target.bits + 2 * (offset != NONE)
                blocks.append(np.column_stack(np.broadcast_arrays(*fields)))
        return np.concatenate(blocks)

    def _aims(self, plans: Ints) -> tuple[Floats, Floats]:
        """Each plan's target values and weights. The labels are divided by the plan's monomial before any power."""
        values = np.array([target.values for target in self._targets])[plans[:, _TARGET]]
        errors = np.array([target.errors for target in self._targets])[plans[:, _TARGET]]
        multipliers = self._multipliers[plans[:, _MULTIPLIER]] ** self._degrees[plans[:, _TARGET], None]
        return values / multipliers, np.abs(multipliers) / errors

    def _tree(self, plan: Ints, first: int, second: int, residual: float) -> Node | None:
        """The formula of the label, unless its coefficients overflow."""
        entries = [entry for entry in (plan[_OFFSET], plan[_PIVOT], first, second) if entry != NONE]
        trees = [*map(self._bank.tree, entries), *(apply(op.LOG, variable(j)) for j in self._log_columns.tolist())]
        (target,), (weights,) = self._aims(plan[None])
        columns = np.vstack([self._bank.values[entries], self._given]) * weights
        norms = np.linalg.norm(columns, axis=1).clip(min=1e-300)
        if not (np.isfinite(norms).all() and np.isfinite(target * weights).all()):
            return None
        solution = np.linalg.lstsq((columns / norms[:, None]).T, target * weights)[0] / norms
        if not np.isfinite(2 * solution).all():
            return None
        factors = coefficients(solution[: len(entries)].tolist(), residual)
        factors += [exponent(value, residual) for value in solution[len(entries) :]]
        total = reduce(partial(apply, op.ADD), map(partial(apply, op.MULTIPLY), factors, trees, strict=False))
        multiplier = monomial_tree(self._lattice.exponents[plan[_MULTIPLIER]] * self._degrees[plan[_TARGET]])
        inner = apply(op.MULTIPLY, multiplier, total)
        return self._targets[plan[_TARGET]].inverse.substitute([inner])
