"""Grows formulas one constant at a time, each where the residuals call for it most.

A constant that comes to vary with a variable, again and again, makes a polynomial in Horner's form. Under a fraction
bar that is a rational function, in an exponent a power that drifts, and on a leading law a correction.
"""

import math
from collections.abc import Iterator

import numpy as np

from lawseeker.fitting.levenberg import linearise
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.evaluator import CHUNK
from lawseeker.formula.formula import Formula
from lawseeker.search.approximation.fitter import Candidate, Descent, Fitter
from lawseeker.search.approximation.terms import Term

MOST_ROWS = CHUNK  # the tape holds the derivative by every node for this many
_CHILDREN = 3
_NEW = 1e-13  # the least share of a direction's square that the present constants must leave
_COST_A_NODE = 0.15  # nats, by which a short term is preferred
_ONE, _NO_VALUE = (op.NUMBER, 1.0), 0.0


class Grower:
    def __init__(self, fitter: Fitter, terms: list[Term], rng: np.random.Generator) -> None:
        self._fitter, self._rng = fitter, rng
        self._terms: list[Term | None] = [None, *terms]  # none stands for a plain constant
        values = np.array([np.ones(len(fitter.data)), *(term.values(fitter.data.inputs) for term in terms)])
        self._values = _unit_rows(values * fitter.weights)
        self._costs = _COST_A_NODE * np.array([term.linear.size if term else 1 for term in self._terms])

    def children(self, parent: Candidate) -> Iterator[Descent]:
        """The few most promising formulas with one more constant, by chance in proportion to their promise."""
        formula, cost, family = parent.descent
        kinds, gains = self._gains(formula, parent.constants)
        odds = (gains - self._costs).ravel() + self._rng.gumbel(size=gains.size)
        for index in np.argsort(-odds)[:_CHILDREN].tolist():
            kind, term = divmod(index, len(self._terms))
            alike = np.flatnonzero(kinds == kind)
            is_scaled, node = divmod(int(alike[self._rng.integers(len(alike))]), formula.size)
            if child := self._grown(formula, node, bool(is_scaled), self._terms[term]):
                yield Descent(child, cost + math.log(gains.size), family)

    def _gains(self, formula: Formula, constants: int) -> tuple[Ints, Floats]:
        """A term may be added to a node or scale it, and many such sites are of one kind to first order.

        Returns the kind of each site, and the nats that each term would gain at each kind.
        """
        problem, rows, size = self._fitter.problem, len(self._fitter.data), formula.size
        linearise(formula.to_program(), problem, self._fitter.normal)
        unfitted = np.linalg.qr(problem.lines[1 : 1 + constants, :rows].T, "complete")[0][:, constants:]
        slopes = problem.tape.adjoints[:size, :rows]
        sites = _unit_rows(np.vstack([slopes, slopes * problem.tape.values[:size, :rows]]))
        _, firsts, kinds = np.unique(np.abs(sites @ np.cos(np.arange(rows))).round(9), True, True)
        directions = (sites[firsts, None] * self._values).reshape(-1, rows)
        new, residuals = directions @ unfitted, problem.lines[0, :rows] @ unfitted
        squares = np.einsum("ij,ij->i", new, new) + _NEW * np.einsum("ij,ij->i", directions, directions)
        shares = np.fmin(np.fmax((new @ residuals) ** 2 / squares / (residuals @ residuals), 0), 1 - 1e-12)
        return kinds, -0.5 * (rows - constants) * np.log1p(-shares).reshape(len(firsts), -1)

    def _grown(self, formula: Formula, node: int, is_scaled: bool, term: Term | None) -> Formula | None:
        """The same function with one more constant at the node, unless that makes it too long."""
        nodes = list(zip(formula.codes, formula.values, strict=True))
        if not term and formula.codes[node] == op.NUMBER:
            nodes[node] = op.CONSTANT, formula.values[node]
        else:
            nodes[node + 1 : node + 1] = self._insertion(is_scaled, term)
        codes, values = zip(*nodes, strict=True)
        return Formula(bytes(codes), values) if len(nodes) <= self._fitter.most_nodes else None

    def _insertion(self, is_scaled: bool, term: Term | None) -> list[tuple[int, float]]:
        """The nodes that turn e into e + c*u, or into one of e*exp(c*u), e*(1 + c*u) and e/(1 + c*u)."""
        plus, times, over = ((code, _NO_VALUE) for code in (op.ADD, op.MULTIPLY, op.DIVIDE))
        if not term:
            return [(op.CONSTANT, float(is_scaled)), times if is_scaled else plus]
        linear, exponential = (list(zip(each.codes, each.values, strict=True)) for each in term)
        scalings = [*exponential, times], [_ONE, *linear, plus, times], [_ONE, *linear, plus, over]
        return scalings[self._rng.integers(len(scalings))] if is_scaled else [*linear, plus]


def _unit_rows(lines: Floats) -> Floats:
    finite = np.where(np.isfinite(lines), lines, 0.0)
    return finite / np.abs(finite).max(axis=1, keepdims=True).clip(min=1e-300)
