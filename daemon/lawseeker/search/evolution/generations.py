"""The generation loop (Haut, Algorithm 5 and Table 1)."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.alignment import align
from lawseeker.fitting.problem import Problem
from lawseeker.formula.arrays import Floats, Ints
from lawseeker.formula.compiler import helper, hot_kernel
from lawseeker.formula.evaluator import evaluate_while_defined
from lawseeker.formula.program import Program
from lawseeker.formula.randomness import Stream, below
from lawseeker.search.evolution.alphabet import Alphabet
from lawseeker.search.evolution.learning import NO_LESSON, School, Schooling, choose_lesson, learn
from lawseeker.search.evolution.pool import (
    CAPACITY,
    ERROR,
    LONGEST,
    OFFSET,
    POPULATION,
    SCALE,
    Pool,
    draft_copy,
    genotype,
    new_pool,
)
from lawseeker.search.evolution.selection import (
    EXACT,
    SEEN_SLOTS,
    TOURNAMENT,
    hold_tournaments,
    is_new_fit,
    is_new_program,
    take_layers,
)
from lawseeker.search.evolution.variation import MUTATIONS, Edit, cross, mutate, spawn, splice

_MUTANTS, _CROSSES = POPULATION * 79 // 100, POPULATION * 11 // 100  # the other offspring are spawned
_BREEDING_WORK, _SCORING_WORK = 20, 4  # for one offspring, in evaluations of one node


class Nursery(NamedTuple):
    """Scratch space for breeding, which runs can share."""

    children: Pool
    donor: Program
    winners: Ints
    seen: Ints
    least: Floats


class Tally(NamedTuple):
    generations: int
    candidates: int  # offspring that were scored
    nodes: int  # of all those offspring
    tuned: int  # how many of them had their constants tuned


def new_nursery() -> Nursery:
    donor = Program(np.zeros(2 * LONGEST, np.uint8), np.zeros(2 * LONGEST))
    winners = np.zeros(_MUTANTS + _CROSSES + TOURNAMENT, int)
    return Nursery(new_pool(CAPACITY), donor, winners, np.zeros(SEEN_SLOTS, int), np.zeros(LONGEST + 1))


@hot_kernel
def evolve(
    run: Pool,
    seeds: Pool,
    problem: Problem,
    label_squares: float,
    alphabet: Alphabet,
    schooling: Schooling,
    school: School,
    nursery: Nursery,
    work: float,
    stream: Stream,
) -> Tally:
    """Breed generations in `run` for `work` evaluations of one node. An empty run starts from seeds and random code."""
    parents, children, seen = run, nursery.children, nursery.seen
    generations = candidates = nodes = tuned = 0
    while work > 0 or generations % 2:  # an even number leaves the last generation in `run`
        if parents.members[0]:
            hold_tournaments(parents, nursery.winners, stream)
        take_layers(parents, children, seen, nursery.least)
        for birth in range(0 if parents.members[0] else -seeds.members[0], POPULATION):
            draft = children.members[0]
            if birth < 0:
                draft_copy(seeds, -1 - birth, children)
            else:
                _breed(birth, parents, children, nursery.winners, nursery.donor, alphabet, stream)
            work -= _BREEDING_WORK
            length = children.lengths[draft]
            if length == 0 or not is_new_program(genotype(children, draft), seen):
                continue
            for node in range(length):
                children.learned[draft, node] = children.genes[draft, node]
            line = Program(children.codes[draft], children.learned[draft])
            program = Program(line.codes[:length], line.values[:length])
            evaluations = 1
            lesson = choose_lesson(program.codes, problem.rows, schooling, stream)
            if lesson != NO_LESSON:
                evaluations += learn(lesson, line, length, problem, schooling, school, alphabet, stream)
            evaluate_while_defined(program, problem.columns, problem.tape, problem.lines)
            fit = align(problem)
            work -= evaluations * (length + _SCORING_WORK)
            candidates += 1
            nodes += length
            tuned += evaluations > 2  # more than finding that it is invalid
            # Single precision ties errors that differ only by rounding, so that the smaller program wins.
            error = max(np.float64(np.float32(fit.misfit / label_squares)), EXACT)
            if error < np.inf and is_new_fit(error, length, seen):
                children.fits[draft, ERROR] = error
                children.fits[draft, SCALE], children.fits[draft, OFFSET] = fit.scale, fit.offset
                for node in range(length if schooling.lamarckian else 0):
                    children.genes[draft, node] = children.learned[draft, node]
                children.members[0] += 1
        parents, children = children, parents
        generations += 1
    return Tally(generations, candidates, nodes, tuned)


@helper
def _breed(
    birth: int, parents: Pool, children: Pool, winners: Ints, donor: Program, alphabet: Alphabet, stream: Stream
) -> None:
    """Draft one child: a mutant, a cross or a random program, by its place in the order of birth."""
    if birth >= _MUTANTS + _CROSSES or parents.members[0] == 0:
        parent = Program(donor.codes[:0], donor.values[:0])
        edit = Edit(0, 0, 0, spawn(donor, alphabet, stream))
    else:
        parent = genotype(parents, winners[birth])
        if birth < _MUTANTS:
            edit = mutate(below(stream, MUTATIONS), parent, donor, alphabet, stream)
        else:
            donor = genotype(parents, winners[below(stream, _MUTANTS)])
            edit = cross(parent.codes, donor.codes, stream)
    draft = children.members[0]
    child = Program(children.codes[draft, :LONGEST], children.genes[draft, :LONGEST])
    children.lengths[draft] = splice(parent, donor, edit, child, alphabet, stream)
