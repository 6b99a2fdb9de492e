"""Crossover by variables: what one parent says of some variables is joined with what another says of the rest.

Holding a variable at one value takes all of its effect out of a parent, however the parent is spelt. The gap is then
filled by another parent, or by the plain part that fits it best. All constants are inherited as they were tuned.
"""

from collections.abc import Iterator, Set
from typing import NamedTuple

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
from lawseeker.search.edits.atoms import small_expressions
from lawseeker.search.evolution.parts import PartFitter

LEAST_ROWS = 7
_GAPS, _CROSSES = 3, 6  # in a step
_PARTS_KEPT = 4  # for a gap
_SPARING_SHARE = 0.5  # of the gaps, which spare the terms or factors that have other variables too
_PARENTS, _FRONT = 40, 8
_FRONT_SHARE = 0.2  # of the parents: a short one has less to unlearn
_NEAREST_SHARE, _ROOT_SHARE = 0.5, 0.2  # of the gaps: right around the argument, and in the whole parent
_ALL_USES_SHARE = 0.85  # of the variables, that are held wherever they stand
_CHAINS = (op.ADD, op.SUBTRACT, op.MULTIPLY, op.DIVIDE)
_ADDING_SHARE, _OFFSET_SHARE = 0.25, 0.15  # of the parts: as a term, and else as a factor with an offset
_ABSENT_ODDS = 0.15  # of a variable that the parent lacks, against one that it has
_WAVE_SHARE, _GROUP_SHARE = 0.15, 0.2  # of the gaps: for a wave, and for a part of a subtree in several variables
_ANGLES, _ANGLE_CHOICES, _LARGEST_GROUP = 50, 200, 12
_DRAWS = 20
_LONGEST = 120  # nodes, before the held variables are folded away


class _Gap(NamedTuple):
    slot: int
    parent: Formula
    node: int  # whose subtree the part joins
    argument: Formula | None  # of the part, whose variables are held there. With none, it is a wave of any angle
    adds: bool  # or else multiplies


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
        trees = [tree for _ in range(_GAPS) for tree in self._with_new_parts()]
        trees += [tree for _ in range(_CROSSES) for tree in self._crossed()]
        return [simplified(Formula.from_tree(tree)) for tree in trees if tree.size <= _LONGEST]

    def _slot(self) -> int:
        archive = self._contest.archive
        if self._rng.random() < _FRONT_SHARE:
            return int(self._rng.choice(front_slots(archive, _FRONT)))
        ranked = ranked_slots(archive)[:_PARENTS]
        return int(ranked[int((len(ranked) + 1) ** self._rng.random() ** 3) - 1])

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
        slot, parent, node, argument, adds = self._gap()
        scorer, old = self._contest.assessor.scorer, parent.subtree(node)
        weigh(parent.to_program(), scorer, weighting_at(self._contest.archive, slot))
        values, slopes = old.evaluate(self._inputs), _slopes(parent, node, self._inputs)
        hold = _held_where_alone if self._rng.random() < _SPARING_SHARE else _held
        rest = hold(old.tree, argument.columns if argument else set(), self._inputs[_usual_row(values)])
        remains = Formula.from_tree(rest).evaluate(self._inputs)
        wanted = values + (self._contest.data.labels - parent.evaluate(self._inputs)) / slopes
        targets = wanted - remains if adds else wanted / remains
        weights = np.abs(scorer.problem.weights[WEIGHTS, : len(values)] * slopes * (1 if adds else remains))
        rows, fits = np.isfinite(targets * weights) & (weights > 0), []
        options = {"has_offset": adds or self._rng.random() < _OFFSET_SHARE, "waves_only": not argument}
        for each in [argument] if argument else self._angles():
            line = each.evaluate(self._inputs[rows])
            if rows.sum() >= LEAST_ROWS and 0 < np.ptp(line) < np.inf:
                fits += self._fitter.fits(each.tree, line, targets[rows], weights[rows], **options)
        for fit in sorted(fits, key=lambda fit: fit.length)[:_PARTS_KEPT]:
            yield parent.grafted(node, apply(op.ADD if adds else op.MULTIPLY, rest, fit.tree))

    def _angles(self) -> list[Formula]:
        """Small expressions, the cheaper the likelier. A wave is not seen until its angle is all but right."""
        atoms = small_expressions(self._contest.data.variables, self._contest.settings)
        places = np.unique((min(len(atoms), _ANGLE_CHOICES) ** self._rng.uniform(0.2, 1, _ANGLES)).astype(int) - 1)
        return [atoms[place] for place in places]

    def _gap(self) -> _Gap:
        for _ in range(_DRAWS):
            gap = self._any_gap()
            key = gap.parent.codes, gap.node, gap.argument and gap.argument.codes, gap.adds
            if key not in self._tried:
                break
        self._tried.add(key)
        return gap

    def _any_gap(self) -> _Gap:
        rng, draw = self._rng, self._rng.random()
        parent = formula_at(self._contest.archive, slot := self._slot())
        root, adds = parent.size - 1, bool(rng.random() < _ADDING_SHARE)
        if draw < _WAVE_SHARE:
            return _Gap(slot, parent, root if rng.random() < 0.5 else int(rng.integers(parent.size)), None, adds)
        groups = [at for at, start in enumerate(parent.starts) if 2 <= at - start < _LARGEST_GROUP]
        groups = [at for at in groups if len(parent.subtree(at).columns) > 1]
        if groups and draw < _WAVE_SHARE + _GROUP_SHARE:
            argument = parent.subtree(last := int(rng.choice(groups)))
            first = parent.starts[last]
        else:  # a variable that a parent needs many times is likely to stand in for a part that it lacks
            odds = np.array(
                [parent.codes.count(op.VARIABLE + column) ** 1.5 or _ABSENT_ODDS for column in self._columns]
            )
            argument = Formula.from_tree(variable(int(rng.choice(self._columns, p=odds / odds.sum()))))
            uses = [place for place, code in enumerate(parent.codes) if code == argument.codes[0]]
            uses = uses if rng.random() < _ALL_USES_SHARE or not uses else [int(rng.choice(uses))]
            last, first = max(uses, default=0), min(uses, default=root)
        around = [at for at in range(last, parent.size) if parent.starts[at] <= first]
        if (draw := rng.random()) < _NEAREST_SHARE:
            # The first sum or product that has other variables too tells how the argument enters.
            mixed = (
                at for at in around if parent.codes[at] in _CHAINS and parent.subtree(at).columns - argument.columns
            )
            node = next(mixed, root)
            return _Gap(slot, parent, node, argument, parent.codes[node] in (op.ADD, op.SUBTRACT))
        return _Gap(
            slot, parent, root if draw < _NEAREST_SHARE + _ROOT_SHARE else int(rng.choice(around)), argument, adds
        )


def _usual_row(values: Floats) -> int:
    """One whose value is well away from zero, and not extreme."""
    return int(np.abs(values).argsort()[len(values) * 2 // 3])


def _held(tree: Node, columns: Set[int], point: Floats) -> Node:
    return tree.substitute([constant(x) if at in columns else variable(at) for at, x in enumerate(point.tolist())])


def _held_where_alone(tree: Node, columns: Set[int], point: Floats) -> Node:
    if Formula.from_tree(tree).columns <= columns:
        return _held(tree, columns, point)
    chain = (op.ADD, op.SUBTRACT) if tree.code in (op.ADD, op.SUBTRACT) else (op.MULTIPLY, op.DIVIDE)
    parts = (
        _held_where_alone(each, columns, point)
        if each.code in chain or Formula.from_tree(each).columns <= columns
        else each
        for each in tree.children
    )
    return tree._replace(children=tuple(parts))


def _slopes(formula: Formula, node: int, inputs: Floats) -> Floats:
    """Of the formula by the value of one node."""
    codes, end = formula.codes.replace(bytes([op.CONSTANT]), bytes([op.NUMBER])), node + 1
    marked = codes[:end] + bytes([op.CONSTANT, op.ADD]) + codes[end:]
    return Formula(marked, (*formula.values[:end], 0.0, 0.0, *formula.values[end:])).gradient(inputs)[:, 0]
