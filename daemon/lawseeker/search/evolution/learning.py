"""What a program learns in its lifetime: the Bison Seeker finds its constants, and least squares polishes them."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.alignment import align
from lawseeker.fitting.bison import LARGE_HERD, Herd, new_herd
from lawseeker.fitting.bison_tuning import tune
from lawseeker.fitting.levenberg import Normal, new_normal, polish
from lawseeker.fitting.problem import Problem
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Codes, Floats
from lawseeker.formula.compiler import helper, pasted
from lawseeker.formula.evaluator import evaluate_while_defined
from lawseeker.formula.parameters import MAX_CONSTANTS
from lawseeker.formula.program import ARITY, Program, count_constants, subtree_start
from lawseeker.formula.randomness import Stream, chance
from lawseeker.search.evolution.alphabet import Alphabet, put, random_scale

NO_LESSON, _POLISH_ONLY, _BISON_FIRST = range(3)
_ALIGNMENT_CONSTANTS = 2
_EVALUATIONS_A_POLISHING_STEP = 3  # about what one costs


class Schooling(NamedTuple):
    """How much tuning there is. The shares are of the programs that have free constants."""

    bison_share: float
    bison_iterations: int
    polish_share: float  # whatever the herd has tuned is polished too, if there are any steps
    polish_steps: int
    lamarckian: bool  # offspring inherit what was learned


class School(NamedTuple):
    """Scratch space for tuning."""

    herd: Herd
    normal: Normal
    box: Floats  # the lows, then the highs


def new_school() -> School:
    return School(new_herd(MAX_CONSTANTS, LARGE_HERD), new_normal(), np.zeros((2, MAX_CONSTANTS)))


@helper
def choose_lesson(codes: Codes, rows: int, schooling: Schooling, stream: Stream) -> int:
    # With as many constants as labels any program fits exactly, and selection would have nothing to go by.
    if not 0 < count_constants(codes) <= min(MAX_CONSTANTS, rows - 1) - _ALIGNMENT_CONSTANTS:
        return NO_LESSON
    if chance(stream, schooling.bison_share):
        return _BISON_FIRST
    return _POLISH_ONLY if chance(stream, schooling.polish_share) else NO_LESSON


@pasted
def learn(
    lesson: int,
    line: Program,
    length: int,
    problem: Problem,
    schooling: Schooling,
    school: School,
    alphabet: Alphabet,
    stream: Stream,
) -> int:
    """Tune the program at the start of `line`, and return the work done, in evaluations."""
    program = Program(line.codes[:length], line.values[:length])
    polishing = schooling.polish_steps > 0
    work = 0
    if lesson == _BISON_FIRST and _set_box(program, school.box, polishing, alphabet, stream):
        iterations, aligned = schooling.bison_iterations, np.bool_(True)  # a literal would compile `tune` anew
        tune(program, problem, school.herd, school.box[0], school.box[1], iterations, aligned, stream)
        work += school.herd.shape.size * (iterations + 1)
    if polishing:
        evaluate_while_defined(program, problem.columns, problem.tape, problem.lines)
        fit = align(problem)
        work += 1
        if fit.misfit < np.inf:
            end = put(line, put(line, length, op.CONSTANT, fit.scale), op.MULTIPLY, 0.0)
            end = put(line, put(line, end, op.CONSTANT, fit.offset), op.ADD, 0.0)
            polish(Program(line.codes[:end], line.values[:end]), problem, school.normal, schooling.polish_steps)
            work += _EVALUATIONS_A_POLISHING_STEP * schooling.polish_steps
    return work


@helper
def _set_box(program: Program, box: Floats, nonlinear_only: bool, alphabet: Alphabet, stream: Stream) -> bool:
    """Centre a box on the constants, scaled to each or to the data, and say whether it leaves any room to search."""
    constant = count_constants(program.codes)
    nonlinear_from = len(program.codes) if nonlinear_only else 0
    roomy = False
    for node in range(len(program.codes) - 1, -1, -1):
        code, value = program.codes[node], program.values[node]
        if code == op.CONSTANT:
            radius = 0.0
            if node >= nonlinear_from:
                radius = 2.0 * abs(value) if chance(stream, 0.5) else 3.0 * random_scale(alphabet, stream)
                roomy = True
            constant -= 1
            box[0, constant], box[1, constant] = value - radius, value + radius
        elif node < nonlinear_from and (ARITY[code] == 1 or code == op.POWER or code == op.DIVIDE):
            nonlinear_from = subtree_start(program.codes, node - 1 if code == op.DIVIDE else node)
    return roomy
