"""Searches parts of the labels for pieces, and offers the best ways to put those together.

A part is a cap, which is the rows at one end of a variable, a group or the label, or else a regime of the best
assembly. Rows that a piece meets exactly are left out, so that the search goes on with those that are unexplained.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from lawseeker.fitting.model import Model
from lawseeker.fitting.specification import Specification
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Flags, Floats, Ints
from lawseeker.formula.formula import Formula
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import apply, constant
from lawseeker.search.archive import formula_at, front_slots
from lawseeker.search.contest import Contest, sample_rows
from lawseeker.search.population import Piece
from lawseeker.search.regimes.assembly import Assembler, Assembly, quantities_of
from lawseeker.search.regimes.pieces import EXACT, branches, losses_of, regressions

LEAST_ROWS, _MOST_ROWS = 6, 120
_PIECES_KEPT, _PIECES_A_SEARCH = 16, 3
_TURNS = 2  # on a part, once an assembly is in reach
_CAP_SHARE, _CAP_SIZES, _SMALLEST_CAP = 0.35, (0.15, 0.65), 4  # of the searches; as shares of the open rows; rows
_BY_LABEL, _BY_VARIABLE = 0.2, 0.6  # of the caps
_OFFERED = 4  # assemblies
_BEHIND = 25.0  # nats by which an assembly may be longer than one piece alone: a joint fit may gain so much
_MOST_SEARCHES, _BREAKTHROUGH = 4, 20.0  # a step goes on while the best assembly gains so many nats
_REGRESSIONS = 12  # caps in a step
_LONGEST = 70


class Splitting:
    def __init__(
        self,
        contest: Contest,
        pieces: Sequence[Piece],
        searcher: Callable[[Contest], Callable[[], object]],
        rng: np.random.Generator,
    ) -> None:
        """`searcher` gives what takes one turn in a contest."""
        self._contest, self._searcher, self._rng = contest, searcher, rng
        self._data = contest.data.take(sample_rows(contest.data, _MOST_ROWS))
        smooth = tuple(code for code in contest.settings.operators if code not in op.PIECEWISE) or (op.MULTIPLY,)
        self._settings = replace(contest.settings.for_a_part(), operators=smooth)
        self._quantities = quantities_of(self._data.inputs)
        self._search: tuple[bytes, Contest, Callable[[], object]] | None = None
        self._offered: set[Formula] = set()
        self._best: Assembly | None = None
        self._open = np.ones(len(self._data), bool)
        self.pieces, self.candidates = (
            [e for e in pieces if max(e.formula.columns, default=0) < self._data.variables],
            0,
        )

    def step(self) -> list[Formula]:
        caps = (self._data.take(self._cap(self._open_rows())) for _ in range(_REGRESSIONS))
        assemblies = self._assembled([*branches(self._contest.leader), *itertools.chain(*map(regressions, caps))])
        for _ in range(_MOST_SEARCHES):
            before = self._best.length if self._best else np.inf
            assemblies = self._assembled(self._searched(self._rows(), _TURNS if assemblies else 1))
            if not (self._best and self._best.length < before - _BREAKTHROUGH and self._open.any()):
                break
        trees = (tree for each in assemblies[:_OFFERED] for tree in each.spellings if tree.size <= _LONGEST)
        new = [each for each in dict.fromkeys(map(Formula.from_tree, trees)) if each not in self._offered]
        self._offered.update(new)
        self.candidates += len(new)
        return list(map(simplified, new))

    def _rows(self) -> Ints:
        rows = self._open_rows()
        if self._rng.random() > _CAP_SHARE or len(rows) <= _SMALLEST_CAP:
            regimes = [each for each in (self._best.regimes if self._best else ()) if self._open[each].any()]
            if len(rows) < len(self._data):
                return rows
            if len(regimes) > 1:
                return np.sort(regimes[self._rng.integers(len(regimes))])
        return self._cap(rows)

    def _open_rows(self) -> Ints:
        return np.flatnonzero(self._open | ~self._open.any())

    def _cap(self, rows: Ints) -> Ints:
        rng, lines, draw = self._rng, self._quantities.values, self._rng.random()
        choices = min(len(lines), self._data.variables ** (1 if draw < _BY_LABEL + _BY_VARIABLE else 2))
        line = lines[rng.integers(choices)] if draw > _BY_LABEL and choices else self._data.labels
        size = max(_SMALLEST_CAP, round(len(rows) * rng.uniform(*_CAP_SIZES)))
        return np.sort(rows[(line[rows] * rng.choice([-1, 1])).argsort()[:size]])

    def _searched(self, rows: Ints, turns: int) -> list[Piece]:
        """A part that comes twice running is searched further."""
        if not self._search or self._search[0] != rows.tobytes():
            data = replace(
                self._data.take(rows), extent=self._data.extent[:0], specification=Specification(), space=None
            )
            part = Contest(data, self._settings)
            seeds = [each.formula for each in self.pieces[: _PIECES_KEPT // 2]]
            scaled = (apply(op.MULTIPLY, constant(1), each.tree) for each in seeds if each.size < _LONGEST)
            part.offer(simplified(Formula.from_tree(tree)) for tree in scaled)
            part.update_leader()
            self._search = rows.tobytes(), part, self._searcher(part)
        _, part, take_turn = self._search
        for _ in range(turns * (len(rows) >= 3)):
            if not part.is_won:
                take_turn()
        shorter = (formula_at(part.archive, slot) for slot in front_slots(part.archive, _PIECES_A_SEARCH + 1)[1:])
        models: list[Model | None] = [part.leader, *(() if part.is_won else map(part.assessor.assess, shorter))]
        return [Piece(each.formula, each.noise, each.complexity) for each in part.outward_models(filter(None, models))]

    def _assembled(self, new: Iterable[Piece]) -> list[Assembly]:
        """Also keeps the pieces that are in use or save most, and notes which rows are open."""
        pieces = list({piece.formula: piece for piece in (*self.pieces, *new)}.values())
        values = np.array([piece.formula.evaluate(self._data.inputs) for piece in pieces])
        losses = np.array(
            [losses_of(piece, line, self._data.labels) for piece, line in zip(pieces, values, strict=True)]
        )
        costs, trees = np.array([piece.cost for piece in pieces]), [piece.formula.tree for piece in pieces]
        assembler = Assembler(trees, values, losses, costs, self._quantities)
        alone = assembler.alone(np.arange(len(self._data)))
        assemblies = assembler.assemblies() if len(self._quantities.trees) else []
        self._best = assemblies[0] if assemblies else alone
        savings = (losses[alone.pieces[0]] - losses).clip(min=0).sum(axis=1) - costs
        used = [piece for each in (*assemblies[:_OFFERED], alone) for piece in each.pieces]
        self.pieces = [pieces[at] for at in dict.fromkeys([*used, *np.argsort(-savings).tolist()])][:_PIECES_KEPT]
        self._open = self._unexplained(values, costs)
        return [each for each in assemblies if each.length < alone.length + _BEHIND]

    def _unexplained(self, values: Floats, costs: Floats) -> Flags:
        """A piece explains the rows that it meets exactly, if they are so many that it cannot be by chance."""
        data = self._data
        are_met = np.abs(values - data.labels) <= EXACT * np.abs(data.labels) + 4 * data.rounding.deviation(data.labels)
        points = np.array([len(set(data.point_keys[rows])) for rows in are_met])
        is_fine = (data.rounding.deviation(data.labels) < 1e-4 * np.ptp(data.labels)).all()
        return ~are_met[is_fine & (points >= 3) & ~are_met.all(axis=1) & (20.0 * points > costs + 20)].any(axis=0)
