"""What a program learns in its lifetime: the Bison Seeker finds its constants, and least squares polishes them."""

from typing import NamedTuple

import numpy as np

from lawseeker.fitting.alignment import Alignment, align
from lawseeker.fitting.bison import LARGE_HERD, Herd, new_herd
from lawseeker.fitting.bison_tuning import tune
from lawseeker.fitting.levenberg import Normal, new_normal, polish
from lawseeker.fitting.problem import MAX_CONSTANTS, Problem
from lawseeker.formula import operators as op
from lawseeker.formula.arrays import Floats
from lawseeker.formula.compiler import helper
from lawseeker.formula.evaluator import evaluate
from lawseeker.formula.program import ARITY, Program, count_constants, subtree_start
from lawseeker.formula.randomness import Stream, chance
from lawseeker.search.evolution.alphabet import Alphabet, put, random_scale
from lawseeker.search.evolution.pool import ALIGNMENT_NODES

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
def learn(
    line: Program,
    length: int,
    problem: Problem,
    schooling: Schooling,
    school: School,
    alphabet: Alphabet,
    stream: Stream,
) -> tuple[Alignment, int]:
    """Score, and perhaps tune, the program at the start of `line`. Also returns the work done, in evaluations."""
    program = Program(line.codes[:length], line.values[:length])
    # With as many constants as labels any program fits exactly, and selection would have nothing to go by.
    tunable = 0 < count_constants(program.codes) <= min(MAX_CONSTANTS, problem.rows - 1) - 2
    polishing = tunable and chance(stream, schooling.polish_share)
    work = 0
    if tunable and chance(stream, schooling.bison_share):
        polishing = schooling.polish_steps > 0
        if _set_box(program, school.box, polishing, alphabet, stream):
            iterations, aligned = schooling.bison_iterations, np.bool_(True)  # a literal would compile `tune` anew
            tune(program, problem, school.herd, school.box[0], school.box[1], iterations, aligned, stream)
            work += school.herd.shape.size * (iterations + 1)
    while True:
        evaluate(program, problem.columns, problem.tape, problem.lines)
        fit = align(problem)
        if not polishing or fit.misfit == np.inf:
            return fit, work + 1
        put(line, put(line, length, op.CONSTANT, fit.scale), op.MULTIPLY, 0.0)
        put(line, put(line, length + 2, op.CONSTANT, fit.offset), op.ADD, 0.0)
        end = length + ALIGNMENT_NODES
        polish(Program(line.codes[:end], line.values[:end]), problem, school.normal, schooling.polish_steps)
        work += 1 + _EVALUATIONS_A_POLISHING_STEP * schooling.polish_steps
        polishing = False


@helper
def _set_box(program: Program, box: Floats, nonlinear_only: bool, alphabet: Alphabet, stream: Stream) -> bool:
    """Centre a box on the constants, scaled to each or to the data, and say whether it leaves any room to search."""
    constant = count_constants(program.codes)
    nonlinear_from = len(program.codes) if nonlinear_only else 0
    roomy = False
    for node in range(len(program.codes) - 1, -1, -1):
        code, value = program.codes[node], program.values[node]
        if code == op.CONSTANT:
            reach = 0.0
            if node >= nonlinear_from:
                reach = 2.0 * abs(value) if chance(stream, 0.5) else 3.0 * random_scale(alphabet, stream)
                roomy = True
            constant -= 1
            box[0, constant], box[1, constant] = value - reach, value + reach
        elif node < nonlinear_from and (ARITY[code] == 1 or code == op.POWER or code == op.DIVIDE):
            nonlinear_from = subtree_start(program.codes, node - 1 if code == op.DIVIDE else node)
    return roomy
