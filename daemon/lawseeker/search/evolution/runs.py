"""StackGP as a source of offspring: each step is a run that begins from members of the population."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import add

import numpy as np

from lawseeker.fitting.problem import WEIGHTS, Problem
from lawseeker.formula import operators as op
from lawseeker.formula.evaluator import padded
from lawseeker.formula.formula import Formula
from lawseeker.formula.randomness import new_stream
from lawseeker.formula.tree import Node, apply, constant, variable
from lawseeker.search.evolution.alphabet import new_alphabet
from lawseeker.search.evolution.generations import Tally, evolve, new_nursery
from lawseeker.search.evolution.learning import Schooling, new_school
from lawseeker.search.evolution.pool import CAPACITY, ELITES, ERROR, LONGEST, Pool, new_pool, phenotype, pool_of
from lawseeker.search.evolution.selection import take_layers
from lawseeker.search.settings import Settings

_STEP_WORK = 2.4e6  # in evaluations of one node on few rows
_ROWS_THAT_DOUBLE_WORK = 100
_BISON_SHARE, _BISON_ITERATIONS = 0.1, 3
_POLISH_SHARE, _POLISH_STEPS = 0.3, 5


class Evolution:
    def __init__(self, problem: Problem, settings: Settings, rng: np.random.Generator) -> None:
        groups = settings.groups[: op.MAX_VARIABLES - len(problem.columns)]
        self._atoms = [variable(column) for column in range(len(problem.columns))] + [group.tree for group in groups]
        self._problem = _with_columns(problem, groups)
        self._label_squares = float(np.square(problem.labels * problem.weights[WEIGHTS]).sum()) or 1.0
        self.alphabet = new_alphabet(settings.operators, self._problem.columns)
        self._operators = settings.operators
        self._school, self._nursery, self._stream = new_school(), new_nursery(), new_stream(rng)
        self._run, self.elites = new_pool(CAPACITY), new_pool(2 * ELITES)
        self.work = _STEP_WORK / (1 + problem.rows / _ROWS_THAT_DOUBLE_WORK)
        self.schooling = _schooling(settings)
        self.tally = Tally(0, 0, 0, 0)

    @property
    def candidates(self) -> int:
        """How many programs have been scored."""
        return self.tally.candidates

    def step(self, parents: Sequence[Formula] = ()) -> list[Formula]:
        """Evolve for a fixed amount of work, and return the best Pareto layers, each formula as `c*f + c`.

        The first few dozen `parents` that the settings' operators can write join the random programs at the start.
        """
        run, seeds = self._run, pool_of(list(islice(_usable(parents, self._operators), 2 * ELITES)))
        run.members[0] = 0
        tally = evolve(
            run,
            seeds,
            self._problem,
            self._label_squares,
            self.alphabet,
            self.schooling,
            self._school,
            self._nursery,
            self.work,
            self._stream,
        )
        self.tally = Tally(*map(add, self.tally, tally, strict=True))
        take_layers(run, self.elites, self._nursery.seen, self._nursery.least)
        return list(self._aligned(self.elites))

    def _aligned(self, pool: Pool) -> Iterator[Formula]:
        for member in np.argsort(pool.fits[: pool.members[0], ERROR], kind="stable"):
            _, scale, offset = pool.fits[member]
            body = phenotype(pool, member).tree.substitute(self._atoms)
            tree = apply(op.ADD, apply(op.MULTIPLY, constant(scale), body), constant(offset))
            if sum(1 for _ in tree.postfix()) <= op.MAX_LENGTH:
                yield Formula.from_tree(tree)


def _schooling(settings: Settings) -> Schooling:
    herding, polishing = settings.tuning in ("both", "bison"), settings.tuning in ("both", "levenberg")
    return Schooling(
        bison_share=_BISON_SHARE * herding,
        bison_iterations=_BISON_ITERATIONS,
        polish_share=_POLISH_SHARE * polishing,
        polish_steps=_POLISH_STEPS * polishing,
        lamarckian=settings.inheritance == "lamarck",
    )


def _with_columns(problem: Problem, groups: Sequence[Formula]) -> Problem:
    inputs = problem.columns.T
    return problem._replace(columns=padded(np.vstack([problem.columns, *(group.evaluate(inputs) for group in groups)])))


def _usable(seeds: Sequence[Formula], operators: Sequence[int]) -> Iterator[Formula]:
    for seed in seeds:
        body = Formula.from_tree(_unaligned(seed.tree))
        if body.size <= LONGEST and (op.TABLE.keys() & body.codes).issubset(operators):
            yield body


def _unaligned(tree: Node) -> Node:
    """The tree without the outer scales and offsets that alignment puts back."""
    if tree.code in (op.ADD, op.SUBTRACT, op.MULTIPLY, op.DIVIDE):
        left, right = tree.children
        if right.is_numeric:
            return _unaligned(left)
        if left.is_numeric and tree.code != op.DIVIDE:
            return _unaligned(right)
    return tree
