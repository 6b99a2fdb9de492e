"""The catalogue as a proposer: each standard model is fitted in each variable that it might concern."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lawseeker.fitting.seeking import ruggedness, seek
from lawseeker.formula.formula import Formula
from lawseeker.formula.guesses import standard_models
from lawseeker.formula.levels import Named, constants_of, rebuilt
from lawseeker.formula.parameters import Parameter
from lawseeker.formula.rewriting import simplified
from lawseeker.formula.tree import Node, variable
from lawseeker.search.contest import Contest

_FIRST_STEP = 4  # and every fourfold of it. Most exact laws are found before
_MOST_VARIABLES = 2
_SPARE_LABELS = 2
_EASY = 3  # constants, which the first places of one herd are enough for
_MOST_ITERATIONS = 40
_SCREENING_STEPS = 8
_IN_REACH = 30.0  # nats behind the leader
_SEEDS = 3
_ROUNDING_COST = 2.5  # nats


class Standards:
    def __init__(self, contest: Contest, rng: np.random.Generator) -> None:
        self._contest, self._rng, self._passes = contest, rng, 0
        self._was_won = contest.is_won

    def step(self, number: int) -> None:
        if number == _FIRST_STEP * 4**self._passes and not self._contest.is_won:
            self._fit_all(len(self._contest.data) - _SPARE_LABELS)

    def finish(self) -> None:
        """A law that has just been found may have a name."""
        contest = self._contest
        if not contest.is_won and not self._passes:
            self._fit_all(len(contest.data) - _SPARE_LABELS)
        elif contest.is_won and not (self._was_won or contest.leader.formula.source):
            self._passes = 0
            self._fit_all(contest.leader.formula.free_constants)

    def _fit_all(self, most_constants: int) -> None:
        contest, assessor = self._contest, self._contest.assessor
        assessor.distrust(contest.leader.suspects)
        for formula in self._placed():
            difficulty = max(ruggedness(formula) - _EASY, 0)
            if formula.free_constants <= most_constants and (difficulty or not self._passes):
                iterations = min(difficulty * 3**self._passes, _MOST_ITERATIONS)
                program, score = assessor.fit(seek(formula, assessor, self._rng, iterations), _SCREENING_STEPS)
                if score.length < contest.leader.description_length + _IN_REACH:
                    contest.offer(_with_roundings(Formula.from_program(program, formula)))
        self._passes += 1
        if not contest.data.levels:  # for the search to build on
            contest.offer(simplified(model.formula.anonymous) for model in contest.ranked_named()[:_SEEDS])

    def _placed(self) -> Iterator[Formula]:
        """With more variables than a standard model has, only those of the leader are worth trying."""
        contest, settings = self._contest, self._contest.settings
        columns = contest.whole.numeric
        if len(columns) > _MOST_VARIABLES or contest.is_won:
            columns = sorted({column for each in contest.outward([contest.leader.formula]) for column in each.columns})
        if len(columns) > _MOST_VARIABLES or not contest.fit_steps:
            return
        permits, least = settings.permitting, len(columns) if contest.is_won else 1
        for standard in filter(permits, (*(standard_models() if settings.catalogue else ()), *settings.standards)):
            for chosen in itertools.permutations(columns, len(standard.columns)):
                leaf = contest.origins.counted if standard.source and standard.source.any_origin else variable
                if len(chosen) >= least:
                    yield placed(standard, chosen, leaf)


def _with_roundings(fitted: Formula) -> Iterator[Formula]:
    yield fitted
    if (source := fitted.source) and source.rounded:
        halves = {name: round(2 * constants_of(fitted)[name].values[0]) / 2 for name in source.rounded}
        fixed = {name: Named(Parameter(name, half, half), (half,)) for name, half in halves.items()}
        name, cost = f"{source.name} with a round exponent", source.cost + _ROUNDING_COST
        yield replace(rebuilt(fitted, fixed), source=source._replace(name=name, cost=cost))


def placed(formula: Formula, columns: Sequence[int], leaf: Callable[[int], Node] = variable) -> Formula:
    """With each of its variables moved to one of the columns."""
    moved = Formula.from_tree(formula.tree.substitute(list(map(leaf, columns))))
    return replace(formula, codes=moved.codes, values=moved.values)
