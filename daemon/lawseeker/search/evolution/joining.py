"""Crossover by variables: what one parent says of some variables is joined with what another says of the rest.

Holding a variable at one value takes all of its effect out of a parent, however the parent is spelt. The gap is then
filled by another parent, or by the plain part that fits it best. All constants are inherited as they were tuned.
"""

import itertools
from collections.abc import Iterator, Set

import numpy as np

from lawseeker.fitting.problem import WEIGHTS
from lawseeker.fitting.score import weigh
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, apply, constant, variable
from lawseeker.search.archive import formula_at, front_slots, ranked_slots, weighting_at
from lawseeker.search.contest import Contest
from lawseeker.search.evolution.parts import PartFitter

LEAST_ROWS = 7
_PARTS_KEPT, _CROSSES = 6, 6  # in a step
_PARENTS, _FRONT = 40, 8
_FRONT_SHARE = 0.25  # of the parents: a short one has less to unlearn
_ROOT_SHARE, _ALL_USES_SHARE = 0.5, 0.7  # of the gaps: in the whole parent, and else around all uses of the variable
_ADDING_SHARE, _OFFSET_SHARE = 0.25, 0.15  # of the parts: as a term, and else as a factor with an offset
_ABSENT_ODDS = 0.15  # of a variable that the parent lacks, against one that it has
_DRAWS = 20
_LONGEST = 120  # nodes, before the held variables are folded away


class Joining:
    def __init__(self, contest: Contest, rng: np.random.Generator) -> None:
        self._contest, self._rng, self._fitter = contest, rng, PartFitter(contest.settings, rng)
        self._inputs = contest.data.inputs
        self._columns = [column for column in contest.data.numeric if len(set(self._inputs[:, column])) > 2]
        self._tried: set[object] = set()

    @property
    def candidates(self) -> int:
        return self._fitter.candidates

    def step(self) -> list[Formula]:
        if not (self._columns and len(ranked_slots(self._contest.archive))):
            return []
        trees = [*self._with_new_parts(), *(tree for _ in range(_CROSSES) for tree in self._crossed())]
        return [simplified(Formula.from_tree(tree)) for tree in trees if tree.size <= _LONGEST]

    def _slot(self) -> int:
        archive = self._contest.archive
        if self._rng.random() < _FRONT_SHARE:
            return int(self._rng.choice(front_slots(archive, _FRONT)))
        ranked = ranked_slots(archive)[:_PARENTS]
        return int(ranked[int((len(ranked) + 1) ** self._rng.random() ** 2) - 1])

    def _crossed(self) -> Iterator[Node]:
        first, second = (formula_at(self._contest.archive, self._slot()) for _ in range(2))
        if not (subtrees := [node for node in second.tree.postfix() if node.children]):
            return
        taken = Formula.from_tree(subtrees[self._rng.integers(len(subtrees))]).columns
        if first.columns - taken and taken and first.form != second.form:
            point = self._inputs[_usual_row(self._contest.data.labels)]
            halves = _held(first.tree, taken, point), _held(second.tree, second.columns - taken, point)
            value = float(second.evaluate(point[None])[0])
            if second.codes[-1] in (op.ADD, op.SUBTRACT) and self._rng.random() < 0.5:
                yield apply(op.SUBTRACT, apply(op.ADD, *halves), constant(value))
            elif value:
                yield apply(op.DIVIDE, apply(op.MULTIPLY, *halves), constant(value))

    def _with_new_parts(self) -> Iterator[Node]:
        """The parent is linearised at the gap, which gives the values that a part would need to have."""
        slot, parent, column, node, adds = self._gap()
        scorer = self._contest.assessor.scorer
        weigh(parent.to_program(), scorer, weighting_at(self._contest.archive, slot))
        old = parent.subtree(node)
        values, slopes = old.evaluate(self._inputs), _slopes(parent, node, self._inputs)
        rest = _held(old.tree, {column}, self._inputs[_usual_row(values)])
        remains = Formula.from_tree(rest).evaluate(self._inputs)
        wanted = values + (self._contest.data.labels - parent.evaluate(self._inputs)) / slopes
        targets = wanted - remains if adds else wanted / remains
        weights = np.abs(scorer.problem.weights[WEIGHTS, : len(values)] * slopes * (1 if adds else remains))
        rows = np.isfinite(targets * weights) & (weights > 0)
        if rows.sum() < LEAST_ROWS or not np.ptp(line := self._inputs[rows, column]):
            return
        has_offset = adds or self._rng.random() < _OFFSET_SHARE
        parts = self._fitter.ranked(variable(column), line, targets[rows], weights[rows], has_offset)
        for part in itertools.islice(parts, _PARTS_KEPT):
            yield parent.grafted(node, apply(op.ADD if adds else op.MULTIPLY, rest, part))

    def _gap(self) -> tuple[int, Formula, int, int, bool]:
        """A parent's slot and formula, a variable, the node where its part goes, and whether that is added."""
        rng = self._rng
        for _ in range(_DRAWS):
            parent = formula_at(self._contest.archive, slot := self._slot())
            odds = np.array([1.0 if column in parent.columns else _ABSENT_ODDS for column in self._columns])
            column, node = int(rng.choice(self._columns, p=odds / odds.sum())), parent.size - 1
            if rng.random() > _ROOT_SHARE:
                uses = [place for place, code in enumerate(parent.codes) if code == op.VARIABLE + column]
                uses = uses if rng.random() < _ALL_USES_SHARE or not uses else [int(rng.choice(uses))]
                last, first = max(uses, default=0), min(uses, default=node)
                node = int(rng.choice([at for at in range(last, parent.size) if parent.starts[at] <= first]))
            adds = bool(rng.random() < _ADDING_SHARE)
            if (key := (parent.codes, column, node, adds)) not in self._tried:
                self._tried.add(key)
                break
        return slot, parent, column, node, adds


def _usual_row(values: Floats) -> int:
    """One whose value is well away from zero, and not extreme."""
    return int(np.abs(values).argsort()[len(values) * 2 // 3])


def _held(tree: Node, columns: Set[int], point: Floats) -> Node:
    return tree.substitute([constant(x) if at in columns else variable(at) for at, x in enumerate(point.tolist())])


def _slopes(formula: Formula, node: int, inputs: Floats) -> Floats:
    """Of the formula by the value of one node."""
    codes, end = formula.codes.replace(bytes([op.CONSTANT]), bytes([op.NUMBER])), node + 1
    marked = codes[:end] + bytes([op.CONSTANT, op.ADD]) + codes[end:]
    return Formula(marked, (*formula.values[:end], 0.0, 0.0, *formula.values[end:])).gradient(inputs)[:, 0]
