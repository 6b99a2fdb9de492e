"""The small expressions that edits insert, and the choice of the one that best explains a parent's residuals."""

import functools
import math
from typing import NamedTuple

import numpy as np

from lawseeker.fitting.problem import Problem
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper, kernel
from lawseeker.formula.evaluator import CHUNK, Tape, aligned_zeros, backward, dot, evaluate, forward, new_tape
from lawseeker.formula.formula import Formula
from lawseeker.formula.lanes import WIDTH, fma, load, spread, store, total
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.program import Program
from lawseeker.formula.rewriting import simplified
from lawseeker.search.bank import Bank, Kind
from lawseeker.search.edits.templates import ADDS, DIVIDES, MULTIPLIES, Shelf, shelve
from lawseeker.search.settings import Settings

_ATOMS_PER_VARIABLE = 300
_MOST_ATOMS = 2000


class Atoms(NamedTuple):
    """The cheapest first, starting with the variables. Values are those on the problem's first chunk of rows."""

    shelf: Shelf
    values: Floats
    logarithms: Floats  # of the magnitudes


class Parent(NamedTuple):
    """A formula linearised on the first chunk of rows."""

    tape: Tape
    basis: Floats  # orthonormal: what refitting its constants can do
    lines: Floats  # the residual that this leaves, and room for a direction and a candidate


def new_parent(problem: Problem) -> Parent:
    width = min(CHUNK, problem.columns.shape[1])
    return Parent(new_tape(), aligned_zeros(MAX_CONSTANTS + 1, width), aligned_zeros(3, width))


def new_atoms(problem: Problem, settings: Settings) -> Atoms:
    variables = len(problem.columns)
    shelf = _shelf(variables, _reduced(settings))
    values = _values(shelf, problem.columns[:, :CHUNK].copy(), problem.tape)
    usable = np.isfinite(values).all(axis=1) & (values != values[:, :1]).any(axis=1)
    usable[:variables] = True
    with np.errstate(divide="ignore"):
        return Atoms(Shelf(*(part[usable] for part in shelf)), values[usable], np.log(np.abs(values[usable])))


def small_expressions(variables: int, settings: Settings) -> list[Formula]:
    """The cheapest first, starting with the variables."""
    return _expressions(variables, _reduced(settings))


def _reduced(settings: Settings) -> Settings:
    """To what bears on atoms, so that one list serves many searches."""
    return Settings(tuple({*settings.operators} | op.PIECEWISE), groups=settings.groups)


@functools.lru_cache(maxsize=16)
def _shelf(variables: int, settings: Settings) -> Shelf:
    return shelve(_expressions(variables, settings))


@functools.lru_cache(maxsize=16)
def _expressions(variables: int, settings: Settings) -> list[Formula]:
    count = min(_ATOMS_PER_VARIABLE * variables, _MOST_ATOMS)
    bank = Bank(np.random.default_rng(0).uniform(0.6, 1.6, (6, variables)), 2 * count, settings)
    with np.errstate(all="ignore"):
        sum(bank.grow(2 * count))
    entries = bank.entries_of(Kind.MONOMIAL | Kind.PRODUCT | Kind.SUM | Kind.FUNCTION)[1:count]
    formulas = [Formula(bytes([op.VARIABLE + column]), (0.0,)) for column in range(variables)]
    formulas += [simplified(Formula.from_tree(tree)) for tree in map(bank.tree, entries) if tree.size <= op.MAX_LENGTH]
    return [formula for formula in dict.fromkeys(formulas) if settings.permits(formula)]


@kernel
def _values(shelf: Shelf, columns: Floats, tape: Tape) -> Floats:
    values = np.empty((len(shelf.sizes), columns.shape[1]))
    for atom, size in enumerate(shelf.sizes):
        evaluate(Program(shelf.codes[atom, :size], shelf.values[atom, :size]), columns, tape, values[atom:])
    return values


@helper
def _project_out(basis: Floats, rank: int, lines: Floats, line: int) -> None:
    for axis in range(rank):
        overlap = dot(basis, axis, lines, line)
        for at in range(0, lines.shape[1], WIDTH):
            store(lines, line, at, fma(load(basis, axis, at), -overlap, load(lines, line, at)))


@helper
def study_parent(program: Program, problem: Problem, parent: Parent) -> int:
    """Linearise the program under the problem's weights, and return the rank of its derivatives."""
    tape, basis = parent.tape, parent.basis
    width = forward(program, problem.columns, 0, tape)
    backward(program, width, tape)
    rank = 0
    for node in range(len(program.codes)):
        if program.codes[node] == op.CONSTANT:
            for at in range(0, width, WIDTH):
                store(basis, rank, at, load(tape.adjoints, node, at) * load(problem.weights, 0, at))
            before = dot(basis, rank, basis, rank)
            _project_out(basis, rank, basis, rank)
            after = dot(basis, rank, basis, rank)
            if 1e-16 * before < after < np.inf:
                for at in range(0, width, WIDTH):
                    store(basis, rank, at, load(basis, rank, at) / math.sqrt(after))
                rank += 1
    for at in range(0, width, WIDTH):
        residual = load(problem.labels, 0, at) - load(tape.values, len(program.codes) - 1, at)
        store(parent.lines, 0, at, residual * load(problem.weights, 0, at))
    _project_out(basis, rank, parent.lines, 0)
    return rank


@helper
def best_atom(
    atoms: Atoms, count: int, problem: Problem, parent: Parent, rank: int, node: int, effect: int
) -> tuple[int, float]:
    """Of the first `count` atoms, the one that a linear step says would shorten the description most, and that step."""
    lines, width = parent.lines, parent.lines.shape[1]
    for at in range(0, width, WIDTH):
        direction = load(parent.tape.adjoints, node, at) * load(problem.weights, 0, at)
        store(lines, 1, at, direction if effect == ADDS else direction * load(parent.tape.values, node, at))
    is_factor = effect in (MULTIPLIES, DIVIDES)
    values = atoms.logarithms if is_factor else atoms.values
    squares = dot(lines, 0, lines, 0)
    best, best_step, best_share, best_length = 0, 0.0, 0.0, np.inf
    for atom in range(count):
        norm, overlap = spread(0.0), spread(0.0)
        for at in range(0, width, WIDTH):
            change = load(lines, 1, at) * load(values, atom, at)
            store(lines, 2, at, change)
            norm, overlap = fma(change, change, norm), fma(change, load(lines, 0, at), overlap)
        whole = rest = total(norm)
        for axis in range(rank):
            rest -= dot(parent.basis, axis, lines, 2) ** 2
        step = total(overlap) / rest
        if is_factor and effect == DIVIDES:
            step = -step
        share = step * step * rest / squares
        if share > best_share and rest > 1e-10 * whole and (not is_factor or 0.3 < step < 3.0):
            length = 0.5 * (problem.rows - rank) * math.log(max(1.0 - share, 1e-6)) + math.log(atom + 1.0)
            if length < best_length:
                best, best_step, best_share, best_length = atom, step, share, length
    return best, best_step
